#include "snmp-subagent/walker.h"

#include "snmp-subagent/walker_value.h"

/* The part of an OID that is still to be matched. */
struct rest {
	const oid *name;
	size_t length;
};

/*
 * If @rest starts with @prefix, removes that and returns 0. Otherwise empties @rest, and returns
 * less than 0 if it sorted before every OID with that prefix, or more than 0 if after.
 */
static int descend(struct rest *rest, const oid *prefix, size_t length)
{
	int order = snmp_oid_compare(rest->name, IBC_MIN(rest->length, length), prefix, length);

	if (order) {
		rest->length = 0;
		return order;
	}
	rest->name += length;
	rest->length -= length;
	return 0;
}

void walker_show(struct mib_walker *walker, const struct ibc_snapshot *snapshot)
{
	walker->view.snapshot = snapshot;
	memset(walker->gaps, 0, sizeof(walker->gaps));
}

static const struct mib_column *find_column(const struct mib_table *table, oid number)
{
	for (size_t i = 0; i < table->column_count; i++) {
		const struct mib_column *column = &table->columns[i];

		if (number >= column->number && number - column->number <= column->more)
			return column;
	}
	return NULL;
}

static size_t index_of(const struct mib_rows *rows, const struct mib_view *view, const void *row,
		       oid *index)
{
	if (rows->index)
		return rows->index(row, index);
	return ((const struct mib_indirect_rows *)rows)->index(view, row, index);
}

/*
 * The position of the first row whose index is not before @index, or the number of rows. *@exact
 * is that row if @index is its own, and else NULL. @index is only ever compared, never decoded, so
 * it may be any sequence of numbers at all. The search begins at @guess, which may be any number.
 */
static size_t seek(const struct mib_rows *rows, const struct mib_view *view, const oid *index,
		   size_t length, size_t guess, const void **exact)
{
	size_t low = 0;
	size_t high;
	const char *first = rows->first(view, &high);

	*exact = NULL;
	for (size_t middle = IBC_MIN(guess, high - 1); low < high;
	     middle = low + (high - low) / 2) {
		const void *row = first + middle * rows->size;
		oid own[MIB_INDEX_SIZE];
		int order = snmp_oid_compare(own, index_of(rows, view, row, own), index, length);

		if (order == 0) {
			*exact = row;
			return middle;
		}
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct mib_cell walker_find(const struct mib_walker *walker, const oid *name, size_t length)
{
	const struct mib_module *module = walker->module;
	struct mib_cell cell = { .view = &walker->view };
	struct rest below_root = { name, length };

	if (descend(&below_root, module->root, module->root_length))
		return cell;
	for (size_t i = 0; i < module->table_count && !cell.column; i++) {
		const struct mib_table *table = &module->tables[i];
		struct rest rest = below_root;

		if (descend(&rest, table->path, table->path_length) || !rest.length)
			continue;
		cell.column = find_column(table, rest.name[0]);
		if (!cell.column)
			continue;
		cell.element = rest.name[0] - cell.column->number;
		cell.index_at = length - rest.length + 1;
		seek(table->rows, cell.view, rest.name + 1, rest.length - 1, 0, &cell.row);
	}
	return cell;
}

int walker_get(const struct mib_walker *walker, netsnmp_variable_list *varbind)
{
	struct mib_cell cell = walker_find(walker, varbind->name, varbind->name_length);

	if (!cell.column)
		return SNMP_NOSUCHOBJECT;
	if (!cell.row || !value_read(&cell))
		return SNMP_NOSUCHINSTANCE;
	return value_encode(&cell, varbind) ? SNMP_ERR_NOERROR : SNMP_ERR_GENERR;
}

/*
 * Reads the first instance from row @start on. Leaves its position in *@found, and in @gap the rows
 * that had none. Within one snapshot values can expire but never appear, so a gap stays empty.
 */
static bool read_from(struct mib_cell *cell, const struct mib_rows *rows, size_t start,
		      struct walker_gap *gap, size_t *found)
{
	size_t count;
	const char *first = rows->first(cell->view, &count);
	size_t position = start;

	while (position < count) {
		if (position >= gap->start && position < gap->end) {
			start = IBC_MIN(start, gap->start);
			position = gap->end;
			continue;
		}
		cell->row = first + position * rows->size;
		if (value_read(cell))
			break;
		position++;
	}
	if (position > start)
		*gap = (struct walker_gap){ start, position };
	*found = position;
	return position < count;
}

/* Reads the first instance in @table that comes after @rest, which may be incomplete or empty. */
static bool read_next(struct mib_cell *cell, const struct mib_table *table, struct rest rest,
		      struct walker_gap *gaps, size_t *last_row)
{
	oid asked = rest.length ? rest.name[0] : 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct mib_column *column = &table->columns[i];
		oid last = column->number + column->more;

		for (oid number = IBC_MAX(asked, column->number); number <= last; number++) {
			/* Gaps are kept only for the whole table; one node has few rows. */
			struct walker_gap *gap =
				cell->view->scope ? &(struct walker_gap){ 0 } : &gaps[number];
			const void *exact = NULL;
			size_t start = 0;

			if (number == asked)
				start = seek(table->rows, cell->view, rest.name + 1,
					     rest.length - 1, *last_row, &exact);
			cell->column = column;
			cell->element = number - column->number;
			if (read_from(cell, table->rows, start + (exact != NULL), gap, last_row))
				return true;
		}
	}
	return false;
}

static bool set_name(netsnmp_variable_list *varbind, const struct mib_module *module,
		     const struct mib_table *table, const struct mib_cell *cell)
{
	oid name[MAX_OID_LEN];
	size_t length = module->root_length + table->path_length;

	memcpy(name, module->root, module->root_length * sizeof(oid));
	memcpy(name + module->root_length, table->path, table->path_length * sizeof(oid));
	name[length++] = cell->column->number + cell->element;
	length += index_of(table->rows, cell->view, cell->row, name + length);
	return snmp_set_var_objid(varbind, name, length) == 0;
}

int walker_get_next(struct mib_walker *walker, netsnmp_variable_list *varbind)
{
	const struct mib_module *module = walker->module;
	struct mib_cell cell = { .view = &walker->view };
	struct rest below_root = { varbind->name, varbind->name_length };

	if (descend(&below_root, module->root, module->root_length) > 0)
		return SNMP_ERR_NOERROR;
	for (size_t i = 0; i < module->table_count; i++) {
		const struct mib_table *table = &module->tables[i];
		struct rest rest = below_root;

		if (descend(&rest, table->path, table->path_length) > 0 ||
		    !read_next(&cell, table, rest, walker->gaps[i], &walker->last_row))
			continue;
		if (!set_name(varbind, module, table, &cell) || !value_encode(&cell, varbind))
			return SNMP_ERR_GENERR;
		break;
	}
	return SNMP_ERR_NOERROR;
}

void walker_answer(struct mib_walker *walker, int mode, netsnmp_request_info *requests)
{
	for (netsnmp_request_info *request = requests; request; request = request->next) {
		if (request->processed)
			continue;

		int status = mode == MODE_GET ? walker_get(walker, request->requestvb)
					      : walker_get_next(walker, request->requestvb);

		if (status)
			netsnmp_request_set_error(request, status);
	}
}

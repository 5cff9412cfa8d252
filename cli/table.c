#include "cli/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "core/base/text.h"

#define GAP 2
#define INDENT 4
#define CELL_SIZE 1024
#define NARROWEST_NAME 14
#define NARROWEST_LINK 25
#define NARROWEST_SENTENCE 24
#define NARROWEST_HEADING 12
#define CUT_MARK ".."

struct cell {
	char *text;
	enum colour colour;
};

struct table {
	const struct column *columns;
	size_t column_count;
	size_t widths[TABLE_MOST_COLUMNS];	/* 0 for a column that is left out */
	size_t cell_widths[TABLE_MOST_COLUMNS]; /* the same, without the headings */
	bool is_sentence_below;			/* the last column has lines of its own */
	struct cell *cells;
	size_t cell_count;
	size_t room;
};

/* The bytes at the start of @text that take at most @most columns, and in *@width how many. */
static size_t measure(const char *text, size_t most, size_t *width)
{
	size_t length = 0;

	for (*width = 0; text[length];) {
		wchar_t character;
		int bytes = mbtowc(&character, text + length, MB_CUR_MAX);
		int columns = bytes > 0 ? wcwidth(character) : 1;

		if (columns < 0)
			columns = 1;
		if (*width + columns > most)
			break;
		*width += columns;
		length += IBC_MAX(bytes, 1);
	}
	return length;
}

static size_t width_of(const char *text)
{
	size_t width;

	measure(text, SIZE_MAX, &width);
	return width;
}

struct table *table_create(const struct column *columns, size_t count)
{
	struct table *table = output_need(calloc(1, sizeof(*table)));

	table->columns = columns;
	table->column_count = count;
	return table;
}

void table_add(struct table *table, enum colour colour, const char *format, ...)
{
	size_t *width = &table->widths[table->cell_count % table->column_count];
	char text[CELL_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	ibc_text_printable(text, sizeof(text), text, sizeof(text));
	if (table->cell_count == table->room) {
		table->room = 2 * table->room + TABLE_MOST_COLUMNS;
		table->cells =
			output_need(reallocarray(table->cells, table->room, sizeof(struct cell)));
	}
	table->cells[table->cell_count++] = (struct cell){ output_need(strdup(text)), colour };

	size_t needed = width_of(text);

	*width = IBC_MAX(*width, needed);
}

static size_t total_width(const struct table *table)
{
	size_t total = 0;

	for (size_t i = 0; i < table->column_count - table->is_sentence_below; i++)
		if (table->widths[i])
			total += (total ? GAP : 0) + table->widths[i];
	return total;
}

/* Takes from the column that is widest, again and again, but leaves each its @least. */
static void narrow_to(struct table *table, size_t room, const size_t *least)
{
	while (total_width(table) > room) {
		size_t *widest = NULL;

		for (size_t i = 0; i < table->column_count; i++)
			if (table->widths[i] > least[i] && (!widest || table->widths[i] > *widest))
				widest = &table->widths[i];
		if (!widest)
			return;
		--*widest;
	}
}

static void narrow(struct table *table, size_t room, enum column_kind kind, size_t narrowest)
{
	size_t least[TABLE_MOST_COLUMNS];

	for (size_t i = 0; i < table->column_count; i++)
		least[i] = table->columns[i].kind == kind ? narrowest : SIZE_MAX;
	narrow_to(table, room, least);
}

/* A heading may be a port's name, and far longer than the values below it. */
static void narrow_headings(struct table *table, size_t room)
{
	size_t least[TABLE_MOST_COLUMNS];

	for (size_t i = 0; i < table->column_count; i++)
		least[i] = IBC_MAX(table->cell_widths[i], NARROWEST_HEADING);
	narrow_to(table, room, least);
}

/* What costs the reader least comes first. */
static void fit(struct table *table, size_t room)
{
	size_t last = table->column_count - 1;

	narrow(table, room, COLUMN_SENTENCE, NARROWEST_SENTENCE);
	if (table->columns[last].kind == COLUMN_SENTENCE && table->widths[last] &&
	    total_width(table) > room) {
		table->is_sentence_below = true;
		table->widths[last] = IBC_MAX(room, INDENT + NARROWEST_SENTENCE) - INDENT;
	}
	for (size_t i = table->column_count; i-- && total_width(table) > room;)
		if (table->columns[i].kind == COLUMN_OPTIONAL)
			table->widths[i] = 0;
	if (!table->is_sentence_below)
		narrow_headings(table, room);
	narrow(table, room, COLUMN_NAME, NARROWEST_NAME);
	narrow(table, room, COLUMN_LINK, NARROWEST_LINK);
}

static void put_plain(output_writer *write, const char *text)
{
	write(COLOUR_NONE, text, strlen(text));
}

static void put_blanks(output_writer *write, size_t count)
{
	static const char blanks[] = "                ";

	for (size_t part; count; count -= part) {
		part = IBC_MIN(count, sizeof(blanks) - 1);
		write(COLOUR_NONE, blanks, part);
	}
}

static void print_sentence(output_writer *write, const char *text, enum colour colour, size_t width,
			   size_t indent)
{
	for (size_t used;;) {
		size_t length = measure(text, width, &used);
		const char *blank = text[length] ? memrchr(text, ' ', length + 1) : NULL;

		if (blank)
			length = blank - text;
		write(colour, text, length);
		text += length + strspn(text + length, " ");
		if (!text[0])
			return;
		put_plain(write, "\n");
		put_blanks(write, indent);
	}
}

void table_paragraph(const char *label, const char *text)
{
	size_t indent = strlen(label);
	size_t width = output_width();

	fputs(label, stdout);
	print_sentence(output_coloured, text, COLOUR_NONE,
		       IBC_MAX(width, indent + NARROWEST_SENTENCE) - indent, indent);
	putchar('\n');
}

/* Returns the columns that it took. */
static size_t print_without_middle(output_writer *write, const char *text, enum colour colour,
				   size_t width)
{
	if (width_of(text) <= width) {
		write(colour, text, strlen(text));
		return width_of(text);
	}

	size_t start_width, skipped;
	size_t start = measure(text, (width - strlen(CUT_MARK)) / 2, &start_width);
	size_t end_room = width - strlen(CUT_MARK) - start_width;
	size_t to_skip = width_of(text) - end_room;
	const char *end = text + measure(text, to_skip, &skipped);

	/* The cut falls inside a wide character. */
	if (skipped < to_skip)
		end = text + measure(text, to_skip + 1, &skipped);
	write(colour, text, start);
	put_plain(write, CUT_MARK);
	write(colour, end, strlen(end));
	return start_width + strlen(CUT_MARK) + width_of(end);
}

/* The two ends of a link are cut apart, so that each keeps its port's number. */
static size_t print_link(output_writer *write, const char *text, enum colour colour, size_t width)
{
	const char *arrow = strstr(text, " <-> ") ? " <-> " : " -> ";
	const char *found = strstr(text, arrow);

	if (!found)
		return print_without_middle(write, text, colour, width);

	char near[CELL_SIZE];
	const char *far = found + strlen(arrow);
	size_t room = width - strlen(arrow);
	size_t near_room = room - IBC_MIN(width_of(far), room / 2);

	ibc_text_format(near, sizeof(near), "%.*s", (int)(found - text), text);

	size_t used = print_without_middle(write, near, colour, near_room);

	write(colour, arrow, strlen(arrow));
	return used + strlen(arrow) + print_without_middle(write, far, colour, room - used);
}

static void print_row(output_writer *write, const struct table *table, const struct cell *cells)
{
	size_t start = 0;  /* of the column */
	size_t cursor = 0; /* blanks are printed only before text, so that no line ends in one */

	for (size_t i = 0; i < table->column_count; i++) {
		enum column_kind kind = table->columns[i].kind;
		const char *text = cells[i].text;
		size_t width = table->widths[i];
		size_t needed = width_of(text);
		bool is_number = kind == COLUMN_NUMBER || kind == COLUMN_OPTIONAL;

		if (!width)
			continue;
		if (text[0] && kind == COLUMN_SENTENCE && table->is_sentence_below) {
			put_plain(write, "\n");
			start = INDENT;
			cursor = 0;
		}
		if (text[0]) {
			size_t at = start + (is_number && needed < width ? width - needed : 0);

			put_blanks(write, at - cursor);
			if (needed <= width)
				write(cells[i].colour, text, strlen(text));
			else if (kind == COLUMN_SENTENCE)
				print_sentence(write, text, cells[i].colour, width, start);
			else if (kind == COLUMN_LINK)
				needed = print_link(write, text, cells[i].colour, width);
			else
				needed = print_without_middle(write, text, cells[i].colour, width);
			cursor = at + needed;
		}
		start += width + GAP;
	}
	put_plain(write, "\n");
}

void table_write(struct table *table, output_writer *write, size_t width)
{
	struct cell headings[TABLE_MOST_COLUMNS];
	bool has_headings = table->columns[0].heading && table->cell_count;

	memcpy(table->cell_widths, table->widths, sizeof(table->widths));
	for (size_t i = 0; i < TABLE_MOST_COLUMNS; i++)
		headings[i] = (struct cell){ (char *)"", COLOUR_BOLD };
	for (size_t i = 0; has_headings && i < table->column_count; i++) {
		size_t needed = width_of(table->columns[i].heading);

		headings[i].text = (char *)table->columns[i].heading;
		if (table->widths[i])
			table->widths[i] = IBC_MAX(table->widths[i], needed);
	}
	fit(table, width);
	if (has_headings)
		print_row(write, table, headings);
	for (size_t i = 0; i + table->column_count <= table->cell_count; i += table->column_count)
		print_row(write, table, &table->cells[i]);
	for (size_t i = 0; i < table->cell_count; i++)
		free(table->cells[i].text);
	free(table->cells);
	free(table);
}

void table_finish(struct table *table)
{
	table_write(table, output_coloured, output_width());
}

/* The rows of known nodes, links, problems and acknowledgements. */
#include "core/ledger/internal.h"

static void write_identity(struct ibc_connection *connection,
			   const struct ibc_known_identity *identity)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_KNOWN_NODE))
		return;
	ibc_put_text(&row, identity->key);
	ibc_put_text(&row, identity->name);
	ibc_put_number(&row, (int64_t)identity->guid);
	ibc_put_number(&row, identity->type);
	ibc_put_number(&row, identity->is_local);
	ibc_put_number(&row, identity->is_forgotten);
	ibc_cursor_run(&row);
}

static void visit_identity(struct ibc_cursor *row, const char *key,
			   const struct ibc_known_visitor *visitor)
{
	struct ibc_known_identity identity = { 0 };

	ibc_text_copy(identity.key, sizeof(identity.key), key);
	ibc_get_text(row, identity.name, sizeof(identity.name));
	identity.guid = (uint64_t)ibc_get_number(row);

	int64_t type = ibc_get_number(row);

	identity.type = type >= IBC_NODE_ADAPTER && type <= IBC_NODE_ROUTER ? type : 0;
	identity.is_local = ibc_get_number(row);
	identity.is_forgotten = ibc_get_number(row);
	visitor->node(visitor->context, &identity);
}

static void write_link(struct ibc_connection *connection, const char *key,
		       const struct ibc_known_link *link)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_KNOWN_LINK))
		return;
	ibc_put_text(&row, key);
	ibc_put_number(&row, link->port);
	ibc_put_text(&row, link->peer_key);
	ibc_put_number(&row, link->peer_port);
	ibc_put_number(&row, link->history.was_up);
	ibc_put_number(&row, link->history.best_lanes);
	ibc_put_number(&row, link->history.best_mbps);
	ibc_cursor_run(&row);
}

static void visit_link(struct ibc_cursor *row, const char *key,
		       const struct ibc_known_visitor *visitor)
{
	struct ibc_known_link link = { .port = (uint8_t)ibc_get_number(row) };

	ibc_get_text(row, link.peer_key, sizeof(link.peer_key));
	link.peer_port = (uint8_t)ibc_get_number(row);
	link.history.was_up = ibc_get_number(row);
	link.history.best_lanes = (uint8_t)ibc_get_number(row);
	link.history.best_mbps = (uint32_t)ibc_get_number(row);
	if (link.port)
		visitor->link(visitor->context, key, &link);
}

static void write_problem(struct ibc_connection *connection, const char *key,
			  const struct ibc_known_problem *problem)
{
	const struct ibc_finding *finding = &problem->finding;
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_PROBLEM))
		return;
	ibc_put_text(&row, key);
	ibc_put_number(&row, problem->port);
	ibc_put_number(&row, problem->kind);
	ibc_put_number(&row, finding->severity);
	ibc_put_number(&row, problem->is_acknowledged);
	ibc_put_number(&row, (int64_t)problem->acknowledged_level);
	ibc_put_number(&row, (int64_t)finding->level);
	ibc_put_number(&row, finding->counters);
	ibc_put_time(&row, finding->since);
	ibc_put_time(&row, finding->confirmed_at);
	ibc_put_text(&row, finding->evidence);
	ibc_put_number(&row, problem->was_logged);
	ibc_put_number(&row, problem->was_notified);
	ibc_cursor_run(&row);
}

/* These two give 0 for a number that this version does not know. */
static enum ibc_problem_kind get_kind(struct ibc_cursor *row)
{
	int64_t kind = ibc_get_number(row);

	return kind > 0 && kind < IBC_PROBLEM_KIND_END ? kind : 0;
}

static enum ibc_severity get_severity(struct ibc_cursor *row)
{
	int64_t severity = ibc_get_number(row);

	return severity > 0 && severity <= IBC_SEVERITY_CRITICAL ? severity : 0;
}

static void visit_problem(struct ibc_cursor *row, const char *key,
			  const struct ibc_known_visitor *visitor)
{
	struct ibc_known_problem problem = { .port = (uint8_t)ibc_get_number(row) };
	struct ibc_finding *finding = &problem.finding;

	problem.kind = get_kind(row);
	finding->severity = get_severity(row);
	problem.is_acknowledged = ibc_get_number(row);
	problem.acknowledged_level = (uint64_t)ibc_get_number(row);
	finding->level = (uint64_t)ibc_get_number(row);
	finding->counters = (ibc_counter_set)ibc_get_number(row) & IBC_ALL_COUNTERS;
	finding->since = ibc_get_time(row);
	finding->confirmed_at = ibc_get_time(row);
	ibc_get_text(row, finding->evidence, sizeof(finding->evidence));
	problem.was_logged = ibc_get_number(row);
	problem.was_notified = ibc_get_number(row);
	if (problem.kind && finding->severity && finding->since != IBC_NEVER &&
	    finding->confirmed_at != IBC_NEVER)
		visitor->problem(visitor->context, key, &problem);
}

void ibc_write_acknowledgement(struct ibc_connection *connection,
			       const struct ibc_known_acknowledgement *acknowledgement)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_ADD_ACKNOWLEDGEMENT))
		return;
	ibc_put_time(&row, acknowledgement->at);
	ibc_put_text(&row, acknowledgement->key);
	ibc_put_number(&row, acknowledgement->port);
	ibc_put_number(&row, acknowledgement->kind);
	ibc_put_number(&row, acknowledgement->severity);
	ibc_put_number(&row, (int64_t)acknowledgement->level);
	ibc_cursor_run(&row);
	ibc_connection_run(connection, IBC_SQL_TRIM_ACKNOWLEDGEMENTS, 0);
}

enum ibc_row_result ibc_read_acknowledgement(struct ibc_connection *connection, int64_t after,
					     struct ibc_known_acknowledgement *acknowledgement)
{
	struct ibc_cursor row;
	bool is_found = false;

	if (ibc_cursor_start(&row, connection, IBC_SQL_NEXT_ACKNOWLEDGEMENT)) {
		ibc_put_number(&row, after);
		is_found = ibc_cursor_run(&row);
	}
	if (!is_found)
		return connection->error ? IBC_ROW_UNKNOWN : IBC_ROW_NONE;
	acknowledgement->number = ibc_get_number(&row);
	acknowledgement->at = ibc_get_time(&row);
	ibc_get_text(&row, acknowledgement->key, sizeof(acknowledgement->key));
	acknowledgement->port = (uint8_t)ibc_get_number(&row);
	acknowledgement->kind = get_kind(&row);
	acknowledgement->severity = get_severity(&row);
	acknowledgement->level = (uint64_t)ibc_get_number(&row);
	ibc_cursor_end(&row);
	return acknowledgement->number > after ? IBC_ROW_FOUND : IBC_ROW_UNKNOWN;
}

static void write_followed(struct ibc_connection *connection, int64_t last_number)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, IBC_SQL_SAVE_FOLLOWED))
		return;
	ibc_put_number(&row, last_number);
	ibc_cursor_run(&row);
}

static void delete_rows(struct ibc_connection *connection, enum ibc_statement which,
			const char *key)
{
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, which))
		return;
	ibc_put_text(&row, key);
	ibc_cursor_run(&row);
}

void ibc_write_known_node(struct ibc_connection *connection, const struct ibc_known_node *node)
{
	const char *key = node->identity.key;

	delete_rows(connection, IBC_SQL_DELETE_KNOWN_LINKS, key);
	delete_rows(connection, IBC_SQL_DELETE_PROBLEMS, key);
	if (node->is_removed)
		delete_rows(connection, IBC_SQL_DELETE_KNOWN_NODE, key);
	else
		write_identity(connection, &node->identity);
	for (size_t i = 0; i < node->link_count; i++)
		write_link(connection, key, &node->links[i]);
	for (size_t i = 0; i < node->problem_count; i++)
		write_problem(connection, key, &node->problems[i]);
	for (size_t i = 0; i < node->acknowledgement_count; i++)
		ibc_write_acknowledgement(connection, &node->acknowledgements[i]);
	if (node->acknowledgements_followed)
		write_followed(connection, node->acknowledgements_followed);
}

static void visit_rows(struct ibc_connection *connection, enum ibc_statement which,
		       void (*visit)(struct ibc_cursor *row, const char *key,
				     const struct ibc_known_visitor *visitor),
		       const struct ibc_known_visitor *visitor)
{
	char key[IBC_KEY_SIZE];
	struct ibc_cursor row;

	if (!ibc_cursor_start(&row, connection, which))
		return;
	while (ibc_cursor_run(&row)) {
		ibc_get_text(&row, key, sizeof(key));
		if (key[0])
			visit(&row, key, visitor);
	}
	ibc_cursor_end(&row);
}

bool ibc_read_known(struct ibc_connection *connection, const struct ibc_known_visitor *visitor)
{
	visit_rows(connection, IBC_SQL_LOAD_KNOWN_NODES, visit_identity, visitor);
	visit_rows(connection, IBC_SQL_LOAD_KNOWN_LINKS, visit_link, visitor);
	visit_rows(connection, IBC_SQL_LOAD_PROBLEMS, visit_problem, visitor);
	return !connection->error;
}

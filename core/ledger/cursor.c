/* Values to and from SQLite. */
#include "core/ledger/internal.h"

bool ibc_cursor_start(struct ibc_cursor *cursor, struct ibc_connection *connection,
		      enum ibc_statement which)
{
	*cursor = (struct ibc_cursor){
		.connection = connection,
		.statement = ibc_connection_statement(connection, which),
		.wall_offset = ibc_wall_offset(connection->clock),
	};
	return cursor->statement != NULL;
}

void ibc_put_number(struct ibc_cursor *cursor, int64_t number)
{
	sqlite3_bind_int64(cursor->statement, ++cursor->at, number);
}

void ibc_put_text(struct ibc_cursor *cursor, const char *text)
{
	sqlite3_bind_text(cursor->statement, ++cursor->at, text, -1, SQLITE_STATIC);
}

void ibc_put_blob(struct ibc_cursor *cursor, const uint8_t *blob, size_t size)
{
	sqlite3_bind_blob(cursor->statement, ++cursor->at, blob, (int)size, SQLITE_STATIC);
}

void ibc_put_time(struct ibc_cursor *cursor, ibc_usec time)
{
	if (time == IBC_NEVER)
		sqlite3_bind_null(cursor->statement, ++cursor->at);
	else
		ibc_put_number(cursor, time + cursor->wall_offset);
}

bool ibc_cursor_run(struct ibc_cursor *cursor)
{
	cursor->at = 0;
	return ibc_connection_step(cursor->connection, cursor->statement);
}

int64_t ibc_get_number(struct ibc_cursor *cursor)
{
	return sqlite3_column_int64(cursor->statement, cursor->at++);
}

void ibc_get_text(struct ibc_cursor *cursor, char *out, size_t size)
{
	const char *text = (const char *)sqlite3_column_text(cursor->statement, cursor->at++);

	ibc_text_printable(out, size, text ? text : "", size);
}

const uint8_t *ibc_get_blob(struct ibc_cursor *cursor, size_t *size)
{
	const uint8_t *blob = sqlite3_column_blob(cursor->statement, cursor->at);

	*size = (size_t)sqlite3_column_bytes(cursor->statement, cursor->at++);
	return blob;
}

/* Never in the future, whatever was done to the wall clock. */
ibc_usec ibc_get_time(struct ibc_cursor *cursor)
{
	const struct ibc_clock *clock = cursor->connection->clock;
	int64_t wall = ibc_get_number(cursor);
	ibc_usec latest = clock->wall(clock);

	return wall <= 0 ? IBC_NEVER : IBC_MIN(wall, latest) - cursor->wall_offset;
}

void ibc_cursor_end(struct ibc_cursor *cursor)
{
	sqlite3_reset(cursor->statement);
}

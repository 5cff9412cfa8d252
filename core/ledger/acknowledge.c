#include "core/ledger/acknowledge.h"

#include "core/ledger/internal.h"

bool ibc_ledger_acknowledge(const struct ibc_options *options, const struct ibc_log *log,
			    const struct ibc_problem *problem)
{
	struct ibc_connection connection = { .options = options,
					     .log = *log,
					     .clock = &ibc_system_clock,
					     .verb = "write",
					     .consequence = "nothing is acknowledged",
					     .client = "command",
					     .folder.lock_fd = -1 };
	struct ibc_known_acknowledgement acknowledgement = { .at = ibc_now(connection.clock),
							     .port = problem->ends[0].port,
							     .kind = problem->kind,
							     .severity = problem->severity,
							     .level = problem->level };
	bool is_empty;

	ibc_text_copy(acknowledgement.key, sizeof(acknowledgement.key), problem->ends[0].key);

	bool is_open = ibc_connection_open_folder(&connection, IBC_FOLDER_LOOK) &&
		       ibc_connection_open(&connection, SQLITE_OPEN_READWRITE) &&
		       ibc_connection_execute(&connection, "PRAGMA busy_timeout = 1000") &&
		       ibc_connection_check_format(&connection, &is_empty);

	if (is_open)
		ibc_write_acknowledgement(&connection, &acknowledgement);

	bool is_written = is_open && !connection.error;

	ibc_connection_close(&connection);
	ibc_folder_close(&connection.folder);
	return is_written;
}

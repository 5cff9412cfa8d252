#include "core/ledger/running.h"

#include "core/ledger/internal.h"

bool ibc_ledger_plugin_is_running(const struct ibc_options *options)
{
	const struct ibc_options of_plugin = { .front_end = IBC_PLUGIN, .shard = options->shard };
	struct ibc_connection connection = { .options = &of_plugin, .folder.lock_fd = -1 };

	ibc_connection_name_client(&connection);

	bool is_running =
		ibc_folder_open(&connection.folder, options->state_dir, IBC_FOLDER_LOOK) == 0 &&
		ibc_folder_client_is_running(&connection.folder, connection.client);

	ibc_folder_close(&connection.folder);
	return is_running;
}

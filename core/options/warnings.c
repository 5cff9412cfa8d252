/* Settings that are accepted, since a refusal stops all of collectd, but can't do what they say. */
#include "core/options/name_file.h"
#include "core/options/selection.h"

static void warn_of_ports(const struct ibc_options *options, const struct ibc_log *log)
{
	for (size_t i = 0; i < ibc_selection_count(options->selection); i++) {
		const struct ibc_selection_entry *entry = ibc_selection_at(options->selection, i);

		if (!entry->can_match)
			ibc_log(log, IBC_LOG_WARNING,
				"Port \"%s\" can match no port: expected a name such as mlx5_0:1, "
				"or a regular expression between slashes",
				ibc_excerpt(entry->text));
	}
	if (options->ignore_selected && !options->selection)
		ibc_log(log, IBC_LOG_WARNING,
			"IgnoreSelected leaves out no port, since there is no Port");
}

static void warn_of_fabric(const struct ibc_options *options, const struct ibc_log *log)
{
	const struct {
		const char *setting;
		bool is_given;
	} settings[] = {
		{ "FabricPort", options->fabric_port_count > 0 },
		{ "Shards", options->shards > 1 },
		{ "RemoteSeries", options->remote_series.given },
		{ "AutoClear \"fabric\"", options->auto_clear == IBC_SCOPE_FABRIC },
		{ "AllowReset \"fabric\"", options->allow_reset == IBC_SCOPE_FABRIC },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(settings); i++)
		if (settings[i].is_given && options->fabric == IBC_FABRIC_NONE)
			ibc_log(log, IBC_LOG_WARNING,
				"%s concerns remote ports, but none is read while Fabric is "
				"\"none\"",
				settings[i].setting);
}

void ibc_options_warn(const struct ibc_options *options, const struct ibc_log *log)
{
	warn_of_ports(options, log);
	warn_of_fabric(options, log);
	if (options->auto_clear == IBC_SCOPE_LOCAL && options->source == IBC_USE_SYSFS)
		ibc_log(log, IBC_LOG_WARNING,
			"AutoClear \"local\" clears nothing, since it needs the PMA and Source is "
			"\"sysfs\"");
	if (options->name_file)
		ibc_name_file_warn(options->name_file, false, log);
}

int ibc_options_check_files(const struct ibc_options *options, char *error)
{
	const struct ibc_name_file *file = options->name_file;

	if (!file || !file->fault[0])
		return 0;
	return ibc_refuse(error, "NodeNameMap \"%s\": %s", ibc_excerpt(file->path), file->fault);
}

#include "core/options/options.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/near_match.h"
#include "core/base/text.h"
#include "core/options/node_names.h"
#include "core/options/selection.h"
#include "core/options/values.h"

#define FIELD(name) offsetof(struct ibc_options, name)
#define DAY 86400
#define NO_SOCKET "only the subagent has a control socket"
#define PLUGIN_ONLY "only the collectd plugin takes this option"

static const struct ibc_word sources[] = {
	{ "auto", IBC_USE_AUTO },
	{ "pma", IBC_USE_PMA },
	{ "sysfs", IBC_USE_SYSFS },
	{ NULL, 0 },
};

static const struct ibc_word fabrics[] = {
	{ "none", IBC_FABRIC_NONE },
	{ "switches", IBC_FABRIC_SWITCHES },
	{ "all", IBC_FABRIC_ALL },
	{ NULL, 0 },
};

static const struct ibc_word details[] = {
	{ "auto", IBC_DETAILS_AUTO },
	{ "none", IBC_DETAILS_NONE },
	{ NULL, 0 },
};

static const struct ibc_word scopes[] = {
	{ "none", IBC_SCOPE_NONE },
	{ "local", IBC_SCOPE_LOCAL },
	{ "fabric", IBC_SCOPE_FABRIC },
	{ NULL, 0 },
};

static const struct ibc_word event_choices[] = {
	{ "ports", IBC_EVENTS_PORTS },
	{ "problems", IBC_EVENTS_PROBLEMS },
	{ "both", IBC_EVENTS_BOTH },
	{ NULL, 0 },
};

static const struct ibc_word series_groups[] = {
	{ "state", IBC_SERIES_STATE },
	{ "subnet", IBC_SERIES_SUBNET },
	{ "traffic", IBC_SERIES_TRAFFIC },
	{ "errors", IBC_SERIES_ERRORS },
	{ "accounting", IBC_SERIES_ACCOUNTING },
	{ "driver", IBC_SERIES_DRIVER },
	{ "ipoib", IBC_SERIES_IPOIB },
	{ "details", IBC_SERIES_DETAILS },
	{ "all", IBC_SERIES_ALL },
	{ "none", 0 },
	{ NULL, 0 },
};

static const struct ibc_option table[] = {
	{ "Port", ibc_set_port, .repeats = true },
	{ "IgnoreSelected", ibc_set_boolean, FIELD(ignore_selected), .initial = "false" },
	{ "Source", ibc_set_word, FIELD(source), "auto", .words = sources },
	{ "SysfsRoot", ibc_set_text, FIELD(sysfs_root), .initial = "/sys" },
	{ "TrafficCounter", ibc_set_traffic_counter, .repeats = true },
	{ "StateDir", ibc_set_text, FIELD(state_dir), .initial = "/var/lib/ibcounters" },
	{ "Fabric", ibc_set_word, FIELD(fabric), "none", .words = fabrics },
	{ "FabricPort", ibc_set_fabric_port, .repeats = true },
	{ "DiscoveryInterval", ibc_set_seconds, FIELD(discovery_interval), "300", .least = 0.1,
	  .most = 7 * DAY },
	{ "NodeNameMap", .set = ibc_set_node_names },
	{ "Shard", ibc_set_whole, FIELD(shard), "1", .least = 1, .most = 65536 },
	{ "Shards", ibc_set_whole, FIELD(shards), "1", .least = 1, .most = 65536 },
	{ "MaxInFlight", ibc_set_whole, FIELD(max_in_flight), "64", .least = 1, .most = 1024 },
	{ "MaxInFlightPerNode", ibc_set_whole, FIELD(max_in_flight_per_node), "2", .least = 1,
	  .most = 1024 },
	{ "MadTimeout", ibc_set_seconds, FIELD(mad_timeout), "0.2", .least = 0.01, .most = 5 },
	{ "MKeyFile", .set = ibc_set_mkey },
	{ "PKey", .set = ibc_set_pkey },
	{ "ServiceLevel", ibc_set_whole, FIELD(service_level), .most = 15 },
	{ "Details", ibc_set_word, FIELD(details), "auto", .words = details },
	{ "DetailInterval", ibc_set_seconds, FIELD(detail_interval), "300", .least = 0.1,
	  .most = DAY },
	{ "XmitWaitOctets", ibc_set_whole, FIELD(xmit_wait_octets), .least = 1,
	  .most = UINT16_MAX },
	{ "ErrorRateThreshold", ibc_set_real, FIELD(error_rate_threshold), "120", .most = 1e12 },
	{ "ErrorRateWindow", ibc_set_seconds, FIELD(error_rate_window), "300", .least = 1,
	  .most = DAY },
	{ "Events", ibc_set_word, FIELD(events), "ports", .words = event_choices },
	{ "ExpectPorts", ibc_set_whole, FIELD(expect_ports), .most = 4096 },
	{ "ExpectRate", ibc_set_real, FIELD(expect_gbps), .most = 1e5 },
	{ "BitErrorLimit", ibc_set_real, FIELD(limits.bit_error_rate), "1e-12", .most = 1 },
	{ "RetrainLimit", ibc_set_real, FIELD(limits.retrains_an_hour), "24", .most = 1e12 },
	{ "DropLimit", ibc_set_real, FIELD(limits.drops_an_hour), "2400", .most = 1e12 },
	{ "WaitShareLimit", ibc_set_real, FIELD(limits.wait_share), "0.1", .most = 1 },
	{ "WaitPerPacketLimit", ibc_set_real, FIELD(limits.wait_per_packet), "100", .most = 1e12 },
	{ "FlapLimit", ibc_set_whole, FIELD(limits.flaps), "3", .most = 1000 },
	{ "FlapWindow", ibc_set_seconds, FIELD(limits.flap_window), "3600", .least = 1,
	  .most = 7 * DAY },
	{ "DownGrace", ibc_set_seconds, FIELD(down_grace), "0", .most = DAY },
	{ "AutoClear", ibc_set_word, FIELD(auto_clear), "none", .words = scopes },
	{ "ResetGap", ibc_set_seconds, FIELD(reset_gap), "0.01", .most = 60 },
	{ "AllowReset", ibc_set_word, FIELD(allow_reset), "local", .words = scopes,
	  .refusal[IBC_PLUGIN] = "only the subagent takes this option, since resets are asked for "
				 "over SNMP" },
	{ "Interval", ibc_set_seconds, FIELD(interval), "5", .least = 0.01, .most = DAY,
	  .refusal[IBC_PLUGIN] = "the plugin follows collectd's interval; set that in a "
				 "<LoadPlugin ibcounters> block" },
	{ "ControlSocket", ibc_set_control_socket, FIELD(control_socket), IBC_CONTROL_DEFAULT_PATH,
	  .refusal[IBC_PLUGIN] = NO_SOCKET },
	{ "ControlGroup", ibc_set_text, FIELD(control_group), .refusal[IBC_PLUGIN] = NO_SOCKET },
	{ "PluginName", ibc_set_plugin_name, FIELD(plugin_name), "ibcounters",
	  .refusal[IBC_SUBAGENT] = PLUGIN_ONLY },
	{ "Series", ibc_set_series, FIELD(series), .words = series_groups, .repeats = true,
	  .refusal[IBC_SUBAGENT] = PLUGIN_ONLY },
	{ "RemoteSeries", ibc_set_series, FIELD(remote_series), .words = series_groups,
	  .repeats = true, .refusal[IBC_SUBAGENT] = PLUGIN_ONLY },
};

const char *ibc_options_key(size_t index)
{
	return index < IBC_ARRAY_SIZE(table) ? table[index].key : NULL;
}

int ibc_options_init(struct ibc_options *options, enum ibc_front_end front_end)
{
	char error[IBC_OPTION_ERROR_SIZE];
	int status = 0;

	*options = (struct ibc_options){ .front_end = front_end, .pkey = -1, .service_level = -1 };
	for (size_t i = 0; i < IBC_ARRAY_SIZE(table) && !status; i++)
		if (table[i].initial)
			status = table[i].set(options, &table[i], table[i].initial, error);
	if (status)
		ibc_options_free(options);
	return status;
}

static const struct ibc_option *find_option(const char *key)
{
	for (size_t i = 0; i < IBC_ARRAY_SIZE(table); i++)
		if (ibc_input_is_word(key, table[i].key))
			return &table[i];
	return NULL;
}

static int refuse_key(const char *key, char *error)
{
	struct ibc_near_matches near = { .word = key };
	char advice[IBC_MESSAGE_SIZE] = "";

	for (size_t i = 0; i < IBC_ARRAY_SIZE(table); i++)
		ibc_near_matches_offer(&near, table[i].key);
	ibc_near_matches_append(&near, advice, sizeof(advice));
	return ibc_refuse(error, "unknown option; see ibcounters.conf(5)%s", advice);
}

static int apply(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	if (option->refusal[options->front_end])
		return ibc_refuse(error, "%s", option->refusal[options->front_end]);
	if (!*value)
		return ibc_refuse(error, "the value is missing");
	if (strlen(value) >= IBC_MAX_LINE)
		return ibc_refuse(error, "longer than the limit of %d bytes", IBC_MAX_LINE - 1);
	return option->set(options, option, value, error);
}

static int name_setting(int status, const char *key, const char *value, char *error)
{
	return ibc_refuse_at(status, error, "%s \"%s\"", ibc_excerpt(key), ibc_excerpt(value));
}

int ibc_options_set(struct ibc_options *options, const char *key, const char *value, char *error)
{
	const struct ibc_option *option = find_option(key);
	int status = option ? apply(options, option, value, error) : refuse_key(key, error);

	return status ? name_setting(status, key, value, error) : 0;
}

int ibc_options_set_list(struct ibc_options *options, const char *key, const char *const *values,
			 size_t count, char *error)
{
	const struct ibc_option *option = find_option(key);
	int status = ibc_options_set(options, key, count ? values[0] : "", error);

	if (!status && count > 1 && !option->repeats)
		return name_setting(ibc_refuse(error, "this option takes only one value"), key,
				    values[1], error);
	for (size_t i = 1; i < count && !status; i++)
		status = ibc_options_set(options, key, values[i], error);
	return status;
}

int ibc_options_finish(struct ibc_options *options, char *error)
{
	if (options->shard > options->shards)
		return ibc_refuse(error, "Shard \"%u\": expected at most Shards, which is %u",
				  options->shard, options->shards);
	options->limits.window = options->error_rate_window;
	if (!options->series.given)
		options->series.groups = IBC_SERIES_ALL;
	if (!options->remote_series.given)
		options->remote_series.groups = options->series.groups;
	return 0;
}

void ibc_options_free(struct ibc_options *options)
{
	ibc_selection_free(options->selection);
	ibc_node_names_free(options->node_names);
	free(options->name_file);
	free(options->sysfs_root);
	free(options->state_dir);
	free(options->fabric_ports);
	free(options->control_socket);
	free(options->control_group);
	free(options->plugin_name);
	*options = (struct ibc_options){ 0 };
}

bool ibc_options_select_port(const struct ibc_options *options, const char *key, unsigned int port)
{
	char name[IBC_PORT_NAME_SIZE];

	/* With no Port at all, collectd's plugins take everything whatever IgnoreSelected says. */
	if (!options->selection)
		return true;
	ibc_text_format(name, sizeof(name), "%s:%u", key, port);
	return ibc_selection_matches(options->selection, name) != options->ignore_selected;
}

/*
 * SplitMix64's finalizer: vendors hand out GUIDs in even steps, which a plain remainder would
 * put in few shards. Hosts that run different versions must agree, so this must never change.
 */
static uint64_t mix(uint64_t guid)
{
	guid = (guid ^ guid >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	guid = (guid ^ guid >> 27) * UINT64_C(0x94d049bb133111eb);
	return guid ^ guid >> 31;
}

bool ibc_options_select_node(const struct ibc_options *options, uint64_t guid)
{
	return mix(guid) % options->shards + 1 == options->shard;
}

#include "collectd-plugin/values.h"

#include "collectd-plugin/details.h"
#include "collectd-plugin/identity.h"
#include "collectd-plugin/send.h"
#include "collectd-plugin/series.h"

#include <utils_cache.h>

#define STOCK_PLUGIN "infiniband"
#define LAST_TYPE "derive"
#define LAST_INSTANCE "mads_timed_out"

static value_list_t list_at(const struct sweep *sweep, ibc_usec time)
{
	value_list_t list = { .time = to_cdtime(time + sweep->snapshot->wall_offset) };

	ibc_text_copy(list.plugin, sizeof(list.plugin), sweep->options->plugin_name);
	return list;
}

/* Sends each series of @table whose counters are all among @wanted. */
static void send_counters(value_list_t *list, const struct series *table, const uint64_t *totals,
			  uint32_t wanted)
{
	for (const struct series *series = table; series->type; series++) {
		value_t values[2] = { to_derive(0), to_derive(0) };

		if (series_counters(series) & ~wanted)
			continue;
		for (size_t i = 0; i < series->width; i++)
			if (series->counter[i] != SERIES_UNUSED)
				values[i] = to_derive(totals[series->counter[i]]);
		dispatch(list, series->type, series->instance, values, series->width);
	}
}

/* The stock plugin cuts 2.5 Gb/s to 2. Its series must carry on without a step. */
static gauge_t rate_in_gbps(const struct ibc_options *options, uint32_t mbps)
{
	uint32_t cut = strcmp(options->plugin_name, STOCK_PLUGIN) == 0 ? mbps % 1000 : 0;

	return (mbps - cut) / 1000.0;
}

static void send_status(value_list_t *list, const struct ibc_options *options,
			const struct ibc_port_status *status, unsigned int groups)
{
	const struct {
		const char *type;
		enum ibc_series_group group;
		enum ibc_status_field field;
		gauge_t value;
	} fields[] = {
		{ "ib_state", IBC_SERIES_STATE, IBC_HAS_STATE, status->state },
		{ "ib_phys_state", IBC_SERIES_STATE, IBC_HAS_PHYS_STATE, status->phys_state },
		{ "ib_rate", IBC_SERIES_STATE, IBC_HAS_RATE,
		  rate_in_gbps(options, status->rate_mbps) },
		{ "ib_cap_mask", IBC_SERIES_SUBNET, IBC_HAS_CAP_MASK, status->cap_mask },
		{ "ib_lid", IBC_SERIES_SUBNET, IBC_HAS_LID, status->lid },
		{ "ib_lid_mask_count", IBC_SERIES_SUBNET, IBC_HAS_LMC, status->lmc },
		{ "ib_sm_lid", IBC_SERIES_SUBNET, IBC_HAS_SM_LID, status->sm_lid },
		{ "ib_sm_sl", IBC_SERIES_SUBNET, IBC_HAS_SM_SL, status->sm_sl },
	};

	for (size_t i = 0; i < IBC_ARRAY_SIZE(fields); i++)
		if ((groups & fields[i].group) && (status->known & fields[i].field))
			send_gauge(list, fields[i].type, "", fields[i].value);
}

static ibc_counter_set counters_in(unsigned int groups)
{
	return (groups & IBC_SERIES_TRAFFIC ? IBC_TRAFFIC_COUNTERS : 0) |
	       (groups & IBC_SERIES_ERRORS ? IBC_ERROR_COUNTERS : 0);
}

void values_send_port(const struct sweep *sweep, const struct ibc_port_view *port)
{
	const struct ibc_options *options = sweep->options;
	const struct ibc_node_view *node = port->node;
	unsigned int groups =
		node->is_local ? options->series.groups : options->remote_series.groups;
	value_list_t list = list_at(sweep, port->fresh ? port->sampled_at : sweep->ended_at);

	identity_host(list.host, node);
	identity_instance(list.plugin_instance, node, port->number);
	if (!node->is_local && node->description[0])
		list.meta = meta_data_create();
	if (list.meta)
		meta_data_add_string(list.meta, META_DESCRIPTION, node->description);

	if (port->status_fresh)
		send_status(&list, options, &port->status, groups);
	send_counters(&list, port_series, port->total, port->fresh & counters_in(groups));
	if (port->fresh && (groups & IBC_SERIES_ACCOUNTING)) {
		send_gauge(&list, "count", "saturated", __builtin_popcount(port->saturated));
		send_derive(&list, "outside_resets", port->outside_resets);
	}
	if (groups & IBC_SERIES_DETAILS)
		details_send(sweep, port, list);
	meta_data_destroy(list.meta);
}

static void send_driver_value(const struct sweep *sweep, const struct ibc_driver_view *value)
{
	char instance[DATA_MAX_NAME_LEN];

	if (!value->fresh)
		return;

	value_list_t list = list_at(sweep, value->sampled_at);

	identity_instance(list.plugin_instance, value->node,
			  value->port ? value->port : IDENTITY_WHOLE_NODE);
	ibc_text_format(instance, sizeof(instance), "hw_%s", value->name);
	if (value->is_gauge)
		send_gauge(&list, "gauge", instance, (gauge_t)value->total);
	else
		send_derive(&list, instance, value->total);
}

static void send_interface(const struct sweep *sweep, const struct ibc_ipoib_view *interface)
{
	value_list_t list = list_at(sweep, interface->sampled_at);

	ibc_text_copy(list.plugin_instance, sizeof(list.plugin_instance), interface->link.name);
	send_counters(&list, ipoib_series, interface->total, interface->fresh);
}

void values_send_health(const struct sweep *sweep)
{
	const struct ibc_snapshot *snapshot = sweep->snapshot;
	value_list_t list = list_at(sweep, sweep->ended_at);

	send_gauge(&list, "duration", "sweep", (gauge_t)snapshot->sweep_duration / IBC_SECOND);
	send_gauge(&list, "count", "ports", (gauge_t)snapshot->port_count);
	send_gauge(&list, "count", "unreachable_ports", (gauge_t)snapshot->unreachable_ports);
	for (enum ibc_problem_kind kind = IBC_PROBLEM_DOWN; kind < IBC_PROBLEM_KIND_END; kind++) {
		char instance[DATA_MAX_NAME_LEN];

		ibc_text_format(instance, sizeof(instance), "problems_%s",
				ibc_problem_kind_name(kind));
		send_gauge(&list, "count", instance, snapshot->health.of_kind[kind]);
	}
	send_gauge(&list, "count", "unjudged_ports", snapshot->health.unjudged_ports);
	send_derive(&list, "mads_sent", snapshot->mads.sent);
	send_derive(&list, LAST_INSTANCE, snapshot->mads.timed_out);
}

void values_send_host(const struct sweep *sweep)
{
	const struct ibc_snapshot *snapshot = sweep->snapshot;
	unsigned int groups = sweep->options->series.groups;

	if (groups & IBC_SERIES_DRIVER)
		for (size_t i = 0; i < snapshot->driver_value_count; i++)
			send_driver_value(sweep, &snapshot->driver_values[i]);
	if (groups & IBC_SERIES_IPOIB)
		for (size_t i = 0; i < snapshot->interface_count; i++)
			send_interface(sweep, &snapshot->interfaces[i]);
}

bool values_arrived(const struct ibc_options *options)
{
	char name[6 * DATA_MAX_NAME_LEN];
	gauge_t *rates = NULL;
	size_t count;

	ibc_text_format(name, sizeof(name), "%s/%s/" LAST_TYPE "-" LAST_INSTANCE, hostname_g,
			options->plugin_name);

	bool found = uc_get_rate_by_name(name, &rates, &count) == 0;

	free(rates);
	return found;
}

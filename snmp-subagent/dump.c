#include "snmp-subagent/dump.h"

#include <inttypes.h>

/* A last resort: every wait in the core has a limit, and the largest fabric takes far less. */
#define LONGEST_WAIT (300 * IBC_SECOND)
#define NAME_OF(names, value)                                                                      \
	((size_t)(value) < IBC_ARRAY_SIZE(names) && (names)[value] ? (names)[value] : "unknown")

static void print_heading(FILE *out, const char *what)
{
	fprintf(out, "  %-36s %20s %20s\n", what, "Total", "Current");
}

static void print_value(FILE *out, const char *name, uint64_t total, uint64_t current,
			const char *remark)
{
	fprintf(out, "  %-36s %20" PRIu64 " %20" PRIu64 "%s\n", name, total, current, remark);
}

static void print_link(FILE *out, const struct ibc_port_view *port)
{
	static const char *const layers[] = {
		[IBC_LINK_INFINIBAND] = "InfiniBand",
		[IBC_LINK_ETHERNET] = "Ethernet",
		[IBC_LINK_OMNI_PATH] = "Omni-Path",
	};
	static const char *const states[] = {
		[IBC_STATE_DOWN] = "down",
		[IBC_STATE_INIT] = "init",
		[IBC_STATE_ARMED] = "armed",
		[IBC_STATE_ACTIVE] = "active",
	};
	const struct ibc_port_status *status = &port->status;

	fprintf(out, "  link: %s, state %s", NAME_OF(layers, status->link_layer),
		NAME_OF(states, status->known & IBC_HAS_STATE ? status->state : 0));
	if (status->known & IBC_HAS_RATE)
		fprintf(out, ", %g Gb/s", status->rate_mbps / 1000.0);
	if ((status->known & IBC_HAS_RATE) && status->speed != IBC_SPEED_UNKNOWN)
		fprintf(out, " (%uX %s)", status->lanes, ibc_speeds[status->speed].name);
	if (status->known & IBC_HAS_LID)
		fprintf(out, ", LID %u", status->lid);
	if (port->peer_guid)
		fprintf(out, ", peer 0x%016" PRIx64 ":%u", port->peer_guid, port->peer_port);
	fputc('\n', out);
}

static const char *reason_for_absence(const struct ibc_port_view *port)
{
	if ((port->status.known & IBC_HAS_STATE) && port->status.state == IBC_STATE_DOWN &&
	    !port->recent)
		return "the link is down";
	if (port->source == IBC_SOURCE_NONE && port->local)
		return "no source gives counters";
	if (!port->reachable)
		return "the port does not answer";
	return port->source == IBC_SOURCE_PMA ? "not offered by the PMA" : "not readable in sysfs";
}

static void print_counters(FILE *out, const struct ibc_port_view *port)
{
	char absent[IBC_COUNTER_NAMES_SIZE];

	if (port->recent)
		print_heading(out, "Counter");
	ibc_for_each_counter(counter, port->recent)
		print_value(out, ibc_counters[counter].name, port->total[counter],
			    ibc_port_current(port, counter),
			    port->saturated & IBC_BIT(counter) ? "  saturated" : "");
	if (port->recent == IBC_ALL_COUNTERS)
		return;
	ibc_counters_describe(absent, sizeof(absent), IBC_ALL_COUNTERS & ~port->recent);
	fprintf(out, "  absent (%s): %s\n", reason_for_absence(port), absent);
}

static void print_port(FILE *out, const struct ibc_port_view *port)
{
	static const char *const sources[] = {
		[IBC_SOURCE_PMA] = "pma",
		[IBC_SOURCE_SYSFS] = "sysfs",
		[IBC_SOURCE_NONE] = "none",
	};

	fprintf(out, "%s:%u \"%s\"\n", port->node->key, port->number, ibc_node_name(port->node));
	print_link(out, port);
	if (port->local && port->local->driver[0])
		fprintf(out, "  driver: %s\n", port->local->driver);
	fprintf(out, "  source: %s\n", NAME_OF(sources, port->source));
	if (port->local && port->local->missing[0])
		fprintf(out, "  missing: %s\n", port->local->missing);
	print_counters(out, port);
	fputc('\n', out);
}

static bool same_owner(const struct ibc_driver_view *a, const struct ibc_driver_view *b)
{
	return a->node == b->node && a->port == b->port;
}

static void print_driver_values(FILE *out, const struct ibc_driver_view *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct ibc_driver_view *value = &values[i];

		if (i == 0 || !same_owner(value, value - 1)) {
			if (value->port)
				fprintf(out, "%s:%u hw_counters\n", value->node->key, value->port);
			else
				fprintf(out, "%s hw_counters\n", value->node->key);
			print_heading(out, "Driver value");
		}
		print_value(out, value->name, value->total, value->current,
			    value->is_gauge ? "  gauge" : "");
		if (i + 1 == count || !same_owner(value, value + 1))
			fputc('\n', out);
	}
}

static void print_interface(FILE *out, const struct ibc_ipoib_view *interface)
{
	static const char *const modes[] = {
		[IBC_IPOIB_DATAGRAM] = "datagram",
		[IBC_IPOIB_CONNECTED] = "connected",
	};
	const struct ibc_ipoib_link *link = &interface->link;

	fprintf(out, "%s IPoIB\n  ifindex %" PRIu32 ", P_Key 0x%04x, mode %s, ", link->name,
		link->ifindex, link->pkey, NAME_OF(modes, link->mode));
	if (link->device[0])
		fprintf(out, "port %s:%u\n", link->device, link->port);
	else
		fputs("port unknown\n", out);
	print_heading(out, "Statistic");
	for (unsigned int i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		if (interface->recent & IBC_BIT(i))
			print_value(out, ibc_ipoib_counter_names[i], interface->total[i],
				    interface->current[i], "");
		else
			fprintf(out, "  absent (not readable in sysfs): %s\n",
				ibc_ipoib_counter_names[i]);
	}
	fputc('\n', out);
}

void dump_print(FILE *out, const struct ibc_snapshot *snapshot, const struct ibc_options *options)
{
	for (size_t i = 0; i < snapshot->port_count; i++)
		print_port(out, &snapshot->ports[i]);
	print_driver_values(out, snapshot->driver_values, snapshot->driver_value_count);
	for (size_t i = 0; i < snapshot->interface_count; i++)
		print_interface(out, &snapshot->interfaces[i]);
	if (!snapshot->port_count)
		fprintf(out,
			"No port: %s/class/infiniband has none, or Port and IgnoreSelected leave "
			"none.\n",
			options->sysfs_root);
	fprintf(out,
		"Ports: %zu, unreachable: %zu. Sweep: %.1f ms. MADs sent: %" PRIu64
		", timed out: %" PRIu64 ", refused: %" PRIu64 ".\n",
		snapshot->port_count, snapshot->unreachable_ports,
		(double)snapshot->sweep_duration / IBC_MILLISECOND, snapshot->mads.sent,
		snapshot->mads.timed_out, snapshot->mads.refused);
}

bool dump_run(FILE *out, const struct ibc_options *options, const struct ibc_log *log)
{
	struct ibc_options without_details = *options;
	struct ibc_setup setup = { .options = &without_details, .log = *log, .read_only = true };
	struct ibc_monitor *monitor;

	/* A dump shows none, so it asks no device for them. */
	without_details.details = IBC_DETAILS_NONE;

	int error = ibc_monitor_start(&monitor, &setup);

	if (error) {
		ibc_log(log, IBC_LOG_ERROR, "can't start reading: %s", ibc_strerror(error));
		return false;
	}

	const struct ibc_snapshot *snapshot = ibc_monitor_wait_whole(monitor, LONGEST_WAIT);
	bool whole = ibc_snapshot_is_whole(snapshot);

	ibc_monitor_stop(monitor);
	dump_print(out, snapshot, options);
	ibc_snapshot_release(snapshot);
	if (!whole)
		ibc_log(log, IBC_LOG_ERROR, "gave up waiting for the fabric: ports are missing");
	return whole;
}

#include "cli/hardware_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "cli/counter_names.h"
#include "cli/format.h"
#include "cli/probe.h"
#include "cli/table.h"

#define PKEY_FULL_MEMBER 0x8000

static const char *link_layer(const struct probe *probe)
{
	static const char *const names[] = { "unknown", "InfiniBand", "Ethernet", "Omni-Path" };

	return names[probe->status.port.link_layer];
}

static const char *or_null(const char *text)
{
	return text[0] ? text : NULL;
}

static const char *or_unknown(const char *text)
{
	return text && text[0] ? text : "unknown";
}

static void add_value(struct table *table, const struct ibc_sample *sample, unsigned int counter)
{
	if (sample->present & IBC_BIT(counter))
		table_add(table, COLOUR_NONE, "%" PRIu64, sample->value[counter]);
	else
		table_add(table, COLOUR_NONE, "%s", sample->present ? "-" : "");
}

static void print_counters(const struct probe *probe)
{
	static const struct column columns[] = {
		{ "  IN PERFQUERY", COLUMN_TEXT },
		{ "PortCounters", COLUMN_NUMBER },
		{ "Extended", COLUMN_NUMBER },
		{ "sysfs", COLUMN_NUMBER },
		{ "", COLUMN_TEXT },
	};
	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));
	const struct ibc_sample *pma = probe->before;
	ibc_counter_set differ;
	ibc_counter_set compared = probe_compare(probe, &differ);

	ibc_for_each_counter(counter, pma[0].present | pma[1].present | probe->sysfs.present) {
		table_add(table, COLOUR_NONE, "  %s", perfquery_names[counter]);
		add_value(table, &pma[IBC_PORT_COUNTERS], counter);
		add_value(table, &pma[IBC_PORT_COUNTERS_EXT], counter);
		add_value(table, &probe->sysfs, counter);
		table_add(table, COLOUR_NONE, "%s", differ & IBC_BIT(counter) ? "differs" : "");
	}
	table_finish(table);
	if (compared)
		printf("  sysfs and the PMA agree on %d of %d counters\n",
		       __builtin_popcount(compared & ~differ), __builtin_popcount(compared));
}

static void print_port(const struct probe *probe)
{
	const struct ibc_host_status *status = &probe->status;
	struct phrase rate = format_link_rate(&status->port);

	printf("\n%s:%u: driver %s, model %s, firmware %s, board %s\n", probe->name.device,
	       probe->name.port, or_unknown(status->driver), or_unknown(probe->model),
	       or_unknown(probe->firmware), or_unknown(probe->board));
	printf("  link: %s, %s%s%s", link_layer(probe), or_unknown(format_state(&status->port)),
	       rate.text[0] ? ", " : "", rate.text);
	if (probe->pkey[0] && status->pma == IBC_PMA_UMAD)
		printf(", P_Key %s (%s member)", probe->pkey,
		       strtoul(probe->pkey, NULL, 0) & PKEY_FULL_MEMBER ? "full" : "limited");
	putchar('\n');
	if (status->smi.device[0])
		printf("  planes: %u, through %s\n", status->planes, status->smi.device);
	if (status->physical.device[0])
		printf("  a plane or virtual function of %s:%u\n", status->physical.device,
		       status->physical.port);
	if (probe->has_capabilities)
		printf("  PMA: CapMask 0x%04X, CapMask2 0x%07" PRIX32 "\n", probe->capability_mask,
		       probe->capability_mask2);
	if (probe->trouble[0])
		printf("  PMA: %s\n", probe->trouble);
	print_counters(probe);
}

static void put_sample(json_object *object, const char *name, const struct ibc_sample *sample)
{
	put_counters(object, name, sample->present, sample->value);
}

static void put_port(json_object *object, const struct probe *probe)
{
	const struct ibc_host_status *status = &probe->status;
	ibc_counter_set differ;

	probe_compare(probe, &differ);
	put_place(object, probe->name.device, probe->name.port, probe->name.device);
	put_text(object, "driver", or_null(status->driver));
	put_text(object, "model", or_null(probe->model));
	put_text(object, "firmware", or_null(probe->firmware));
	put_text(object, "board", or_null(probe->board));
	put_text(object, "link_layer", link_layer(probe));
	put_text(object, "state", format_state(&status->port));
	put_known_count(object, "rate_mbps", link_has_rate(&status->port), status->port.rate_mbps);
	put_known_count(object, "pkey", probe->pkey[0], strtoul(probe->pkey, NULL, 0));
	put_known_count(object, "planes", status->smi.device[0], status->planes);
	put_known_count(object, "cap_mask", probe->has_capabilities, probe->capability_mask);
	put_known_count(object, "cap_mask2", probe->has_capabilities, probe->capability_mask2);
	put_text(object, "pma_trouble", or_null(probe->trouble));
	put_sample(object, "port_counters", &probe->before[IBC_PORT_COUNTERS]);
	put_sample(object, "extended", &probe->before[IBC_PORT_COUNTERS_EXT]);
	put_sample(object, "sysfs", &probe->sysfs);
	put_counter_names(object, "differ", differ);
}

void report_ports(json_object *report, const struct ibc_options *options)
{
	struct utsname system = { 0 };
	json_object *ports = NULL;
	size_t count;
	struct probe *probes = probe_ports(options, &count);

	uname(&system);
	if (report) {
		put_text(report, "version", IBC_VERSION);
		put_text(report, "kernel", system.release);
		put_text(report, "machine", system.machine);
		ports = put_array(report, "ports");
	} else if (count) {
		printf("\nHardware report: ibcounters " IBC_VERSION " on Linux %s, %s\n",
		       system.release, system.machine);
	}
	for (size_t i = 0; i < count; i++) {
		if (ports)
			put_port(put_object(ports, NULL), &probes[i]);
		else
			print_port(&probes[i]);
	}
	free(probes);
}

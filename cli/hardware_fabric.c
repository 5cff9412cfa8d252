/* Sweeps the switches with more and more requests in flight to each. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/hardware_report.h"
#include "cli/source.h"
#include "cli/table.h"

#define MOST_IN_FLIGHT 16

struct trial {
	unsigned int in_flight;
	uint64_t switches;
	uint64_t ports; /* of switches, and not down */
	uint64_t ports_read;
	ibc_usec duration;
	struct ibc_mad_stats mads;
};

static void count_ports(struct trial *trial, const struct ibc_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->node_count; i++)
		trial->switches += !snapshot->nodes[i].is_local;
	for (size_t i = 0; i < snapshot->port_count; i++) {
		const struct ibc_port_view *port = &snapshot->ports[i];

		if (port->local || port->status.state == IBC_STATE_DOWN)
			continue;
		trial->ports++;
		trial->ports_read += port->fresh != 0;
	}
}

static bool run_trial(struct trial *trial, const struct ibc_options *given)
{
	struct ibc_options options = *given;
	struct ibc_monitor *monitor;

	options.fabric = IBC_FABRIC_SWITCHES;
	options.details = IBC_DETAILS_NONE;
	options.max_in_flight_per_node = trial->in_flight;
	if (!source_start_looking(&monitor, &options))
		return false;

	const struct ibc_snapshot *snapshot = ibc_monitor_wait_whole(monitor, SOURCE_SWEEP_TIMEOUT);
	bool is_whole = ibc_snapshot_is_whole(snapshot);

	ibc_monitor_stop(monitor);
	count_ports(trial, snapshot);
	trial->duration = snapshot->sweep_duration;
	trial->mads = snapshot->mads;
	ibc_snapshot_release(snapshot);
	if (!is_whole)
		return output_error("--fabric: gave up waiting for a sweep");
	return trial->switches || output_error("--fabric: no switch was found; it takes root, and "
					       "an active InfiniBand port");
}

static void put_trial(json_object *object, const struct trial *trial)
{
	put_count(object, "in_flight", trial->in_flight);
	put_count(object, "switches", trial->switches);
	put_count(object, "ports", trial->ports);
	put_count(object, "ports_read", trial->ports_read);
	put_real(object, "seconds", (double)trial->duration / IBC_SECOND);
	put_count(object, "sent", trial->mads.sent);
	put_count(object, "timed_out", trial->mads.timed_out);
	put_count(object, "refused", trial->mads.refused);
}

static void add_trial(struct table *table, const struct trial *trial)
{
	table_add(table, COLOUR_NONE, "%u", trial->in_flight);
	table_add(table, COLOUR_NONE, "%" PRIu64, trial->switches);
	table_add(table, COLOUR_NONE, "%" PRIu64 " of %" PRIu64, trial->ports_read, trial->ports);
	table_add(table, COLOUR_NONE, "%.1f ms", (double)trial->duration / IBC_MILLISECOND);
	table_add(table, COLOUR_NONE, "%" PRIu64, trial->mads.sent);
	table_add(table, COLOUR_NONE, "%" PRIu64, trial->mads.timed_out);
	table_add(table, COLOUR_NONE, "%" PRIu64, trial->mads.refused);
}

bool report_fabric(json_object *report, const struct ibc_options *options)
{
	static const struct column columns[] = {
		{ "IN FLIGHT", COLUMN_NUMBER },	 { "SWITCHES", COLUMN_NUMBER },
		{ "PORTS READ", COLUMN_NUMBER }, { "SWEEP", COLUMN_NUMBER },
		{ "SENT", COLUMN_NUMBER },	 { "TIMED OUT", COLUMN_NUMBER },
		{ "REFUSED", COLUMN_NUMBER },
	};
	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));
	json_object *trials = report ? put_array(report, "fabric") : NULL;
	bool has_switches = false;

	for (unsigned int in_flight = 1; in_flight <= MOST_IN_FLIGHT; in_flight *= 2) {
		struct trial trial = { .in_flight = in_flight };

		if (!run_trial(&trial, options))
			break;
		has_switches = true;
		if (trials)
			put_trial(put_object(trials, NULL), &trial);
		else
			add_trial(table, &trial);
		/* A switch that has begun to lose requests is spared any more of them. */
		if (trial.mads.timed_out || trial.mads.refused)
			break;
	}
	if (has_switches && !report)
		putchar('\n');
	table_finish(table);
	return has_switches;
}

#include "cli/show_details.h"

#include <math.h>
#include <stdio.h>

#include "cli/table.h"
#include "core/snapshot/detail_lookup.h"

static void add_count(struct table *table, bool is_known, uint64_t count, bool is_full)
{
	table_add(table, is_full ? COLOUR_YELLOW : COLOUR_NONE, "%s%s",
		  is_known ? format_count(count).text : "-", is_known && is_full ? " (full)" : "");
}

static void show_drops(const struct ibc_snapshot *snapshot, const struct cable *cable)
{
	const struct column columns[] = { { "DROP REASON", COLUMN_TEXT },
					  { "IN PERFQUERY", COLUMN_NAME },
					  { cable->names[0].text, COLUMN_NUMBER },
					  { cable->names[1].text, COLUMN_NUMBER } };
	const struct ibc_drop_view *drops[2] = { NULL };
	ibc_detail_set shown = 0;

	for (size_t end = 0; end < cable->count; end++) {
		drops[end] = ibc_snapshot_drops(snapshot, cable->ends[end]);
		for (int reason = 0; drops[end] && reason < IBC_DROP_REASON_COUNT; reason++)
			if (drops[end]->total[reason])
				shown |= drops[end]->known & IBC_BIT(reason);
	}
	if (!shown)
		return;

	struct table *table = table_create(columns, 2 + cable->count);

	ibc_for_each_counter(reason, shown) {
		table_add(table, COLOUR_NONE, "%s", ibc_drop_reasons[reason].name);
		table_add(table, COLOUR_NONE, "%s", ibc_drop_reasons[reason].perfquery_name);
		for (size_t end = 0; end < cable->count; end++) {
			const struct ibc_drop_view *of_end = drops[end];

			if (of_end)
				add_count(table, of_end->known & IBC_BIT(reason),
					  of_end->total[reason],
					  of_end->saturated & IBC_BIT(reason));
			else
				add_count(table, false, 0, false);
		}
	}
	putchar('\n');
	table_finish(table);
}

static void add_ber(struct table *table, float ber)
{
	if (ber < 0)
		table_add(table, COLOUR_NONE, "-");
	else
		table_add(table, COLOUR_NONE, "%.1e", ber);
}

static void add_lanes(struct table *table, const struct ibc_snapshot *snapshot,
		      const struct cable *cable, const struct ibc_fec_view *fec)
{
	for (unsigned int lane = 0; lane < IBC_MAX(fec[0].lanes, fec[1].lanes); lane++) {
		table_add(table, COLOUR_NONE, "Corrected on lane %u", lane);
		for (size_t end = 0; end < cable->count; end++) {
			const struct ibc_fec_lane_view *lanes =
				ibc_snapshot_fec_lanes(snapshot, cable->ends[end]);

			if (lanes && lane < fec[end].lanes && fec[end].mode != IBC_FEC_NONE)
				add_count(table, true, lanes[lane].total[IBC_LANE_CORRECTED],
					  lanes[lane].saturated & IBC_BIT(IBC_LANE_CORRECTED));
			else
				add_count(table, false, 0, false);
		}
	}
}

static void show_fec(const struct ibc_snapshot *snapshot, const struct cable *cable)
{
	const struct column columns[] = { { "FEC", COLUMN_TEXT },
					  { cable->names[0].text, COLUMN_NUMBER },
					  { cable->names[1].text, COLUMN_NUMBER } };
	struct ibc_fec_view fec[2] = { { .raw_ber = IBC_NO_RATE }, { .raw_ber = IBC_NO_RATE } };
	unsigned int counters[2] = { 0 };

	for (size_t end = 0; end < cable->count; end++) {
		const struct ibc_fec_view *view = ibc_snapshot_fec(snapshot, cable->ends[end]);

		if (view) {
			fec[end] = *view;
			counters[end] = ibc_fec_counters_of(view->mode);
		}
	}
	if (!counters[0] && !counters[1])
		return;

	struct table *table = table_create(columns, 1 + cable->count);

	table_add(table, COLOUR_NONE, "Mode");
	for (size_t end = 0; end < cable->count; end++)
		table_add(table, COLOUR_NONE, "%s",
			  counters[end] ? ibc_fec_mode_name(fec[end].mode) : "-");
	table_add(table, COLOUR_NONE, "Raw bit error rate, estimated");
	for (size_t end = 0; end < cable->count; end++)
		add_ber(table, fec[end].raw_ber);
	ibc_for_each_counter(counter, counters[0] | counters[1]) {
		table_add(table, COLOUR_NONE, "%s", ibc_fec_counter_names[counter]);
		for (size_t end = 0; end < cable->count; end++)
			add_count(table, counters[end] & IBC_BIT(counter), fec[end].total[counter],
				  fec[end].saturated & IBC_BIT(counter));
	}
	add_lanes(table, snapshot, cable, fec);
	putchar('\n');
	table_finish(table);
}

void show_details(const struct ibc_snapshot *snapshot, const struct cable *cable)
{
	show_drops(snapshot, cable);
	show_fec(snapshot, cable);
}

/* Adds "total", and "saturated" with the names of the members of @full. */
static void put_totals(json_object *object, const char *const *names, const uint64_t *totals,
		       unsigned int known, unsigned int full)
{
	json_object *total = put_object(object, "total");
	json_object *saturated = put_array(object, "saturated");

	ibc_for_each_counter(counter, known) {
		put_count(total, names[counter], totals[counter]);
		if (full & IBC_BIT(counter))
			put_text(saturated, NULL, names[counter]);
	}
}

static void put_drops(json_object *object, const struct ibc_drop_view *drops)
{
	const char *names[IBC_DROP_REASON_COUNT];

	for (int reason = 0; reason < IBC_DROP_REASON_COUNT; reason++)
		names[reason] = ibc_drop_reasons[reason].name;
	put_totals(object, names, drops->total, drops->known & IBC_ALL_DROP_REASONS,
		   drops->saturated);

	json_object *unexplained = put_object(object, "unexplained");

	for (int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		if (drops->known & ibc_drop_reasons_of(parent))
			put_count(unexplained, ibc_counters[ibc_drop_parents[parent]].name,
				  drops->unexplained[parent]);
}

static void put_fec(json_object *object, const struct ibc_fec_view *fec,
		    const struct ibc_fec_lane_view *lanes)
{
	put_text(object, "mode", ibc_fec_mode_name(fec->mode));
	put_real(object, "raw_ber", fec->raw_ber < 0 ? NAN : fec->raw_ber);
	put_totals(object, ibc_fec_counter_names, fec->total, ibc_fec_counters_of(fec->mode),
		   fec->saturated);

	json_object *array = put_array(object, "lanes");

	for (unsigned int i = 0; lanes && i < fec->lanes; i++) {
		json_object *lane = put_object(array, NULL);

		put_real(lane, "raw_ber", lanes[i].raw_ber < 0 ? NAN : lanes[i].raw_ber);
		put_totals(lane, ibc_fec_lane_counter_names, lanes[i].total,
			   ibc_fec_lane_counters_of(fec->mode), lanes[i].saturated);
	}
}

void put_details(json_object *object, const struct ibc_snapshot *snapshot,
		 const struct ibc_port_view *port)
{
	const struct ibc_drop_view *drops = ibc_snapshot_drops(snapshot, port);
	const struct ibc_fec_view *fec = ibc_snapshot_fec(snapshot, port);
	const struct ibc_wait *wait = &port->wait;

	put_real(object, "wait_share", wait->unit == IBC_WAIT_SHARE ? wait->value : NAN);
	put_real(object, "wait_per_packet", wait->unit == IBC_WAIT_PER_PACKET ? wait->value : NAN);
	if (drops)
		put_drops(put_object(object, "drops"), drops);
	else
		put_null(object, "drops");
	if (fec)
		put_fec(put_object(object, "fec"), fec, ibc_snapshot_fec_lanes(snapshot, port));
	else
		put_null(object, "fec");
}

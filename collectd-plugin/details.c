#include "collectd-plugin/details.h"

#include "collectd-plugin/send.h"
#include "core/snapshot/detail_lookup.h"

static const char *const reason_series[IBC_DROP_REASON_COUNT] = {
	[IBC_DROP_LOCAL_PHYSICAL] = "drop_local_physical",
	[IBC_DROP_MALFORMED] = "drop_malformed",
	[IBC_DROP_BUFFER_OVERRUN] = "drop_buffer_overrun",
	[IBC_DROP_DLID_MAPPING] = "drop_dlid_mapping",
	[IBC_DROP_VL_MAPPING] = "drop_vl_mapping",
	[IBC_DROP_LOOPING] = "drop_looping",
	[IBC_DROP_INACTIVE] = "drop_inactive",
	[IBC_DROP_NEIGHBOR_MTU] = "drop_neighbor_mtu",
	[IBC_DROP_SW_LIFETIME] = "drop_sw_lifetime",
	[IBC_DROP_HOQ_LIFETIME] = "drop_hoq_lifetime",
};

static const char *const unexplained_series[IBC_DROP_PARENT_COUNT] = {
	[IBC_PARENT_RCV_ERRORS] = "drop_unexplained_errors",
	[IBC_PARENT_RELAY_ERRORS] = "drop_unexplained_switch_relay_errors",
	[IBC_PARENT_XMIT_DISCARDS] = "drop_unexplained_discards",
};

static const char *const fec_series[IBC_FEC_COUNTER_COUNT] = {
	[IBC_FEC_CORRECTED_BLOCKS] = "fec_corrected_blocks",
	[IBC_FEC_UNCORRECTABLE_BLOCKS] = "fec_uncorrectable_blocks",
	[IBC_FEC_CORRECTED_SYMBOLS] = "fec_corrected_symbols",
	[IBC_FEC_SYNC_HEADER_ERRORS] = "fec_sync_header_errors",
	[IBC_FEC_UNKNOWN_BLOCKS] = "fec_unknown_blocks",
};

/* Each follows "fec_lane0_" and the like. */
static const char *const lane_series[IBC_LANE_COUNTER_COUNT] = {
	[IBC_LANE_CORRECTED] = "corrected",
	[IBC_LANE_UNCORRECTABLE] = "uncorrectable",
	[IBC_LANE_ERRORS_DETECTED] = "errors_detected",
};

static void send_wait(value_list_t *list, const struct ibc_wait *wait)
{
	if (wait->unit == IBC_WAIT_SHARE)
		send_gauge(list, "percent", "xmit_wait", 100 * (gauge_t)wait->value);
	else if (wait->unit == IBC_WAIT_PER_PACKET)
		send_gauge(list, "gauge", "xmit_wait_per_packet", wait->value);
}

static void send_drops(value_list_t *list, const struct ibc_drop_view *drops)
{
	ibc_for_each_counter(reason, drops->known)
		send_derive(list, reason_series[reason], drops->total[reason]);
	for (unsigned int parent = 0; parent < IBC_DROP_PARENT_COUNT; parent++)
		if (drops->known & ibc_drop_reasons_of(parent))
			send_derive(list, unexplained_series[parent], drops->unexplained[parent]);
	send_gauge(list, "count", "drop_saturated", __builtin_popcount(drops->saturated));
}

/* A full count is left out: collectd would give it a rate of 0, as it does a flawless link. */
static void send_fec(value_list_t *list, const struct ibc_fec_view *fec,
		     const struct ibc_fec_lane_view *lanes)
{
	int saturated = __builtin_popcount(fec->saturated);
	char instance[DATA_MAX_NAME_LEN];

	ibc_for_each_counter(counter, ibc_fec_counters_of(fec->mode) & ~fec->saturated)
		send_derive(list, fec_series[counter], fec->total[counter]);
	for (const struct ibc_fec_lane_view *lane = lanes; lane < lanes + fec->lanes; lane++) {
		saturated += __builtin_popcount(lane->saturated);
		ibc_for_each_counter(counter,
				     ibc_fec_lane_counters_of(lane->mode) & ~lane->saturated) {
			ibc_text_format(instance, sizeof(instance), "fec_lane%u_%s", lane->lane,
					lane_series[counter]);
			send_derive(list, instance, lane->total[counter]);
		}
	}
	if (fec->raw_ber >= 0)
		send_gauge(list, "gauge", "fec_estimated_raw_ber", fec->raw_ber);
	send_gauge(list, "count", "fec_saturated", saturated);
}

void details_send(const struct sweep *sweep, const struct ibc_port_view *port, value_list_t list)
{
	const struct ibc_snapshot *snapshot = sweep->snapshot;
	const struct ibc_drop_view *drops = ibc_snapshot_drops(snapshot, port);
	const struct ibc_fec_view *fec = ibc_snapshot_fec(snapshot, port);

	if (port->fresh)
		send_wait(&list, &port->wait);
	if (port->fresh && drops)
		send_drops(&list, drops);
	/* Sent in each interval, a whole DetailInterval's counts would make one interval's rate. */
	if (!fec || fec->added_at <= sweep->fec_sent_until)
		return;
	list.time = to_cdtime(fec->sampled_at + snapshot->wall_offset);
	list.interval =
		to_cdtime(IBC_MAX(sweep->options->detail_interval, sweep->options->interval));
	send_fec(&list, fec, ibc_snapshot_fec_lanes(snapshot, port));
}

ibc_usec details_sent_until(const struct sweep *sweep)
{
	ibc_usec until = sweep->fec_sent_until;

	for (size_t i = 0; i < sweep->snapshot->fec_count; i++)
		until = IBC_MAX(until, sweep->snapshot->fec[i].added_at);
	return until;
}

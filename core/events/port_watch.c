#include "core/events/port_watch.h"

#include "core/model/discovery_pass.h"

/* Some devices count a down only once the link is back, and we may read that a sweep late. */
#define DOWN_CREDIT_SWEEPS 3

/* A lost node's links get no events of their own: the one about the node stands for them. */
static bool has_state(const struct ibc_port_view *port)
{
	return !port->node->lost && port->status_fresh && (port->status.known & IBC_HAS_STATE);
}

/* A link that waits for a subnet manager carries no more traffic than a dead one. */
static bool is_up(const struct ibc_port_view *port)
{
	return port->status.state >= IBC_STATE_ACTIVE;
}

static void watch_state(struct ibc_port_watch *watch, const struct ibc_subject *subject)
{
	if (is_up(subject->port)) {
		ibc_alarm_clear(subject, &watch->down, IBC_EVENT_LINK_DOWN, 0);
	} else if (!watch->down.state) {
		watch->down_credit = DOWN_CREDIT_SWEEPS;
		if (watch->state_seen)
			ibc_alarm_raise(subject, &watch->down, IBC_EVENT_LINK_DOWN, 0, 0);
		else
			watch->down.state = IBC_ALARM_INHERITED;
	}
	watch->state_seen = true;
}

static void watch_rate(struct ibc_port_watch *watch, const struct ibc_subject *subject)
{
	const struct ibc_port_status *status = &subject->port->status;

	/* A link that is down reports whatever it would train from. */
	if (!is_up(subject->port) || !(status->known & IBC_HAS_RATE) || !status->rate_mbps)
		return;

	uint64_t peer = subject->port->peer_guid;

	/* Another node at the other end may well be slower. */
	if (peer && watch->peer && watch->peer != peer)
		watch->best_mbps = watch->best_lanes = 0;
	watch->peer = peer ? peer : watch->peer;

	bool narrower = status->lanes && status->lanes < watch->best_lanes;

	if (!narrower && status->rate_mbps >= watch->best_mbps) {
		watch->best_mbps = status->rate_mbps;
		watch->best_lanes = status->lanes;
		ibc_alarm_clear(subject, &watch->degraded, IBC_EVENT_LINK_DEGRADED, 0);
	} else if (!watch->degraded.state || status->rate_mbps < watch->last_mbps) {
		ibc_alarm_raise(subject, &watch->degraded, IBC_EVENT_LINK_DEGRADED, 0,
				watch->best_mbps);
	}
	watch->last_mbps = status->rate_mbps;
}

/* True if the port's state was read after LinkDowned was seen to rise. */
static bool state_is_newer(const struct ibc_port_watch *watch, const struct ibc_subject *subject)
{
	if (!has_state(subject->port) || subject->now <= watch->downed_at)
		return false;
	return subject->node->is_local || subject->discovery_began_at >= watch->downed_at ||
	       subject->now - watch->downed_at >= IBC_LONGEST_DISCOVERY_WAIT;
}

/*
 * A flap is a rise in LinkDowned that no reported down accounts for. Either may show first, so a
 * rise waits for a newer state, and a down leaves a credit for a few sweeps. A rise of 3 with the
 * link found down is one down and 2 flaps; with the link found up, 3 flaps.
 */
static void watch_flaps(struct ibc_port_watch *watch, const struct ibc_subject *subject,
			uint32_t downs)
{
	const struct ibc_port_view *port = subject->port;
	bool settled = watch->downs && state_is_newer(watch, subject);
	uint32_t flaps = settled ? watch->downs : 0;
	uint32_t waiting = watch->downs - flaps + downs;

	if (watch->down_credit && (waiting || flaps)) {
		if (waiting)
			waiting--;
		else
			flaps--;
		watch->down_credit = 0;
	}
	if (waiting && (settled || !watch->downs))
		watch->downed_at = port->sampled_at;
	watch->downs = (uint16_t)IBC_MIN(waiting, UINT16_MAX);
	if (flaps)
		ibc_announce(subject, IBC_EVENT_LINK_FLAPPED, IBC_BIT(IBC_LINK_DOWNED), flaps);

	/* A down that is never counted, as on a stuck counter, must not hide a later flap. */
	if (watch->down_credit && !watch->down.state && (port->fresh & IBC_BIT(IBC_LINK_DOWNED)))
		watch->down_credit--;
}

/*
 * A window opens with the first error. The alarm goes on as soon as it holds more errors than the
 * threshold allows in a whole window, and off after a whole window with at most half as many, or
 * when the counters that rose are reset.
 */
static void watch_errors(struct ibc_port_watch *watch, const struct ibc_subject *subject,
			 const struct ibc_meter_step *step)
{
	const struct ibc_options *options = subject->options;
	bool was_reset = !(watch->erring & ~step->reset);

	/* Also with the alarm off, since an earlier one's all-clear may still wait for room. */
	if (was_reset || !watch->error_rate.state)
		ibc_alarm_clear(subject, &watch->error_rate, IBC_EVENT_ERROR_RATE_HIGH, 0);
	if (was_reset) {
		watch->window_span = watch->errors = watch->erring = 0;
		if (!step->rose)
			return;
	}
	watch->errors = (uint32_t)IBC_MIN(
		watch->errors + ibc_rise_sum(&step->rise, IBC_ERROR_COUNTERS), UINT32_MAX);
	watch->erring |= step->rose;
	watch->window_span += step->rise.span;

	double excess = ibc_excess(watch->errors, options->error_rate_threshold,
				   IBC_MAX(watch->window_span, options->error_rate_window));

	if (!watch->error_rate.state && excess > 1)
		ibc_alarm_raise(subject, &watch->error_rate, IBC_EVENT_ERROR_RATE_HIGH,
				watch->erring,
				(uint64_t)(ibc_per_hour(watch->errors, watch->window_span) + 0.5));
	if (watch->window_span < options->error_rate_window)
		return;
	if (excess <= 0.5)
		ibc_alarm_clear(subject, &watch->error_rate, IBC_EVENT_ERROR_RATE_HIGH, 0);
	watch->window_span = watch->errors = 0;
	if (!watch->error_rate.state)
		watch->erring = 0;
}

static void watch_saturation(struct ibc_port_watch *watch, const struct ibc_subject *subject,
			     ibc_counter_set seen_before)
{
	const struct ibc_port_view *port = subject->port;
	ibc_counter_set stuck = (port->saturated & port->fresh) | (watch->saturated & ~port->fresh);
	ibc_counter_set newly = stuck & ~watch->saturated & seen_before;

	if (newly)
		ibc_alarm_raise(subject, &watch->saturation, IBC_EVENT_COUNTER_SATURATED, stuck, 0);
	else if (!stuck)
		ibc_alarm_clear(subject, &watch->saturation, IBC_EVENT_COUNTER_SATURATED,
				watch->saturated);
	else if (!watch->saturation.state)
		watch->saturation.state = IBC_ALARM_INHERITED;
	watch->saturated = stuck;
}

void ibc_port_watch_update(struct ibc_port_watch *watch, const struct ibc_subject *subject)
{
	const struct ibc_port_view *port = subject->port;
	ibc_counter_set seen_before = watch->meter.seen;
	struct ibc_meter_step step;

	ibc_meter_read(&watch->meter, port, &step);
	if (subject->node->lost)
		watch->down_credit = DOWN_CREDIT_SWEEPS;
	if (has_state(port)) {
		watch_state(watch, subject);
		watch_rate(watch, subject);
	}
	/* The port whose errors it repeats raises their alarms. */
	if (port->repeats_errors)
		return;
	watch_flaps(watch, subject, (uint32_t)step.rise.by[IBC_LINK_DOWNED]);
	if (!port->fresh)
		return;
	if (subject->options->error_rate_threshold > 0)
		watch_errors(watch, subject, &step);
	watch_saturation(watch, subject, seen_before);
}

bool ibc_port_watch_owes_all_clear(const struct ibc_port_watch *watch)
{
	return watch->down.owes_notification || watch->degraded.owes_notification ||
	       watch->error_rate.owes_notification || watch->saturation.owes_notification;
}

#include "core/events/problem_events.h"

static struct ibc_event event_about(const struct ibc_node_view *node,
				    const struct ibc_problem *problem, ibc_usec now)
{
	return (struct ibc_event){
		.kind = IBC_EVENT_PROBLEM_RAISED,
		.condition = IBC_EVENT_PROBLEM_RAISED,
		.at = now,
		.node = *node,
		.port = problem->ends[0].port ? problem->ends[0].port : IBC_SEVERAL_PORTS,
		.peer = problem->ends[1],
		.problem_kind = problem->kind,
		.severity = problem->severity,
	};
}

void ibc_problem_announce(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			  const struct ibc_node_view *node, const struct ibc_problem *problem,
			  ibc_usec now, bool is_news)
{
	struct ibc_event event = event_about(node, problem, now);

	ibc_event_describe_problem(&event, problem);
	if (is_news) {
		ibc_alarm_send(outbox, alarm, &event, true);
	} else if (alarm->state != IBC_ALARM_SUPPRESSED) {
		ibc_outbox_record(outbox, &event);
		alarm->state = alarm->state ? alarm->state : IBC_ALARM_RECORDED;
	}
}

void ibc_problem_announce_end(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			      const struct ibc_node_view *node, const struct ibc_problem *problem,
			      ibc_usec now)
{
	struct ibc_event event = event_about(node, problem, now);

	event.kind = IBC_EVENT_PROBLEM_CLEARED;
	ibc_event_describe_problem(&event, problem);
	ibc_alarm_send_all_clear(outbox, alarm, &event);
}

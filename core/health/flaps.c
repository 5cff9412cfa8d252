/* The problem flapping. */
#include <inttypes.h>

#include "core/base/array.h"
#include "core/health/internal.h"

/* A reboot takes a link down several times: for the shutdown, the firmware and the driver. */
#define LONGEST_REBOOT (600 * IBC_SECOND)
/* Some devices count a down only once the link is back, and we may read that late. */
#define LATE_INTERVALS 3
#define MOST_DOWNS 64 /* entries of a port */

/* The two counts are of the same downs. The second serves where LinkDowned is absent or stuck. */
struct ibc_down {
	ibc_usec at;
	uint64_t counted; /* by LinkDowned */
	uint64_t seen;	  /* as a change of state */
};

static struct ibc_down sum_downs(const struct ibc_health_port *port)
{
	struct ibc_down sum = { 0 };

	for (size_t i = 0; i < port->down_count; i++) {
		sum.at = port->downs[i].at;
		sum.counted += port->downs[i].counted;
		sum.seen += port->downs[i].seen;
	}
	return sum;
}

static void drop_downs_since(struct ibc_health_port *port, ibc_usec since)
{
	while (port && port->down_count && port->downs[port->down_count - 1].at >= since)
		port->down_count--;
}

static void start_anew(struct ibc_health *health, struct ibc_health_port *port)
{
	if (!port)
		return;
	port->down_count = 0;
	ibc_problem_end(health, port->node, port, IBC_PROBLEM_FLAPPING);
}

static void add_down(struct ibc_health_port *port, struct ibc_down down)
{
	/* Past this many the verdict is sure, and only the times get less exact. */
	if (port->down_count == MOST_DOWNS) {
		port->downs[1].counted += port->downs[0].counted;
		port->downs[1].seen += port->downs[0].seen;
		ibc_array_remove(port->downs, &port->down_count, sizeof(down), 0);
	}
	if (IBC_ARRAY_APPEND(port->downs, &port->down_count))
		port->downs[port->down_count - 1] = down;
}

void ibc_flaps_observe(struct ibc_health *health, struct ibc_health_port *port,
		       const struct ibc_meter_step *step, bool has_rebooted)
{
	const struct ibc_options *options = health->options;
	struct ibc_health_port *other = ibc_other_end(port);
	const struct ibc_open_problem *open =
		ibc_problem_find(port->problems, IBC_PROBLEM_FLAPPING);
	/* Where the downs were only seen, there is no counter for a reset to name. */
	bool is_reset = sum_downs(port).counted || (open && open->known.finding.counters)
				? step->reset & IBC_BIT(IBC_LINK_DOWNED)
				: step->was_reset && (open || port->down_count);
	const struct ibc_down down = { health->now, step->rise.by[IBC_LINK_DOWNED],
				       port->down_since == health->now &&
					       port->up_at != IBC_NEVER };

	if (is_reset) {
		start_anew(health, port);
		start_anew(health, other);
	}
	if (has_rebooted) {
		drop_downs_since(port, health->now - LONGEST_REBOOT);
		drop_downs_since(other, health->now - LONGEST_REBOOT);
		port->rebooted_at = health->now;
	}
	while (port->down_count && health->now - port->downs->at >= options->limits.flap_window)
		ibc_array_remove(port->downs, &port->down_count, sizeof(down), 0);

	ibc_usec rebooted_at = IBC_MAX(port->rebooted_at, other ? other->rebooted_at : IBC_NEVER);

	if ((down.counted || down.seen) &&
	    health->now - rebooted_at > LATE_INTERVALS * options->interval)
		add_down(port, down);
}

/* Nobody can tell until its node is back and its counters are read, which is a little later. */
static bool may_be_rebooting(const struct ibc_health_port *port)
{
	return port->node->presence != IBC_PRESENT ||
	       (port->missed_a_sweep && port->view && port->view->reachable);
}

enum ibc_verdict ibc_rule_flapping(const struct ibc_health *health,
				   const struct ibc_health_port *port, struct ibc_finding *finding)
{
	const struct ibc_limits *limits = &health->options->limits;
	struct ibc_down sum = sum_downs(port);
	uint64_t downs = IBC_MAX(sum.counted, sum.seen);
	bool may_reboot = may_be_rebooting(port) || (port->peer && may_be_rebooting(port->peer));

	if (!limits->flaps || downs < limits->flaps || may_reboot)
		return ibc_problem_hold(health, port, IBC_PROBLEM_FLAPPING, limits->flap_window);
	finding->severity = IBC_SEVERITY_CRITICAL;
	finding->level = downs;
	finding->counters = sum.counted ? IBC_BIT(IBC_LINK_DOWNED) : 0;
	finding->since = port->downs->at;
	finding->confirmed_at = sum.at;
	ibc_text_format(finding->evidence, sizeof(finding->evidence),
			"went down %" PRIu64 " time%s in %s", downs, downs == 1 ? "" : "s",
			ibc_duration(limits->flap_window));
	return IBC_FAULTY;
}

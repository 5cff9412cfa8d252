/* The problem degraded. */
#include "core/health/internal.h"

/* Ports announce 8X and 12X, but no cable of today has more lanes than this. */
#define MOST_LANES 4
#define SPLIT_LANES 2

enum {
	WIDTH_4X = 0x02,
	WIDTH_2X = 0x10
};

/* In the order of the bits of struct ibc_link_modes. */
static const enum ibc_speed speeds[] = {
	IBC_SPEED_SDR, IBC_SPEED_DDR, IBC_SPEED_QDR, IBC_SPEED_FDR,
	IBC_SPEED_EDR, IBC_SPEED_HDR, IBC_SPEED_NDR, IBC_SPEED_XDR
};

/* A width and a speed. Either is 0 if it is not known, or is not at issue. */
struct mode {
	unsigned int lanes;
	enum ibc_speed speed;
};

static struct mode best_of(struct ibc_link_modes modes)
{
	struct mode best = { 0 };

	if (modes.widths & (WIDTH_4X | WIDTH_2X))
		best.lanes = modes.widths & WIDTH_4X ? MOST_LANES : SPLIT_LANES;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(speeds); i++)
		if (modes.speeds & IBC_BIT(i))
			best.speed = speeds[i];
	return best;
}

static bool has_rate(const struct ibc_health_port *port)
{
	return ibc_port_is_up(port) && (port->view->status.known & IBC_HAS_RATE) &&
	       port->view->status.rate_mbps;
}

static void say_mode(struct ibc_finding *finding, struct mode mode)
{
	if (mode.lanes)
		ibc_text_append(finding->evidence, sizeof(finding->evidence), "%uX%s", mode.lanes,
				mode.speed ? " " : "");
	if (mode.speed)
		ibc_text_append(finding->evidence, sizeof(finding->evidence), "%s",
				ibc_speeds[mode.speed].name);
}

/* Writes such as "1X; both ends can do 4X". False if the link is no worse than @wanted. */
static bool falls_short(const struct ibc_port_status *link, struct mode wanted, const char *phrase,
			struct ibc_finding *finding)
{
	if (!link->lanes || link->lanes >= wanted.lanes)
		wanted.lanes = 0;
	if (!link->speed || link->speed >= wanted.speed)
		wanted.speed = 0;
	if (!wanted.lanes && !wanted.speed)
		return false;
	say_mode(finding,
		 (struct mode){ wanted.lanes ? link->lanes : 0, wanted.speed ? link->speed : 0 });
	ibc_text_append(finding->evidence, sizeof(finding->evidence), "; %s ", phrase);
	say_mode(finding, wanted);
	return true;
}

static bool is_below(const struct ibc_port_status *link, double gbps, const char *phrase,
		     struct ibc_finding *finding)
{
	if (link->rate_mbps >= gbps * 1000 - 0.5)
		return false;
	ibc_text_format(finding->evidence, sizeof(finding->evidence), "%g Gb/s; %s %g Gb/s",
			link->rate_mbps / 1000.0, phrase, gbps);
	return true;
}

/*
 * The best that both ends support and that most of the switch's other links to the same type of
 * node have. A 2X link is taken for half of a split port.
 */
static struct mode of_like_links(const struct ibc_health_port *port)
{
	struct ibc_link_modes supported = port->source->discovery.supported;
	unsigned int links = 0, wide = 0, by_speed[IBC_SPEED_COUNT] = { 0 };
	struct mode mode = { 0 };

	for_each_port_of(like, port->node) {
		if (like == port || !has_rate(like) || !like->peer ||
		    like->peer->node->identity.type != port->peer->node->identity.type)
			continue;
		links++;
		wide += like->view->status.lanes >= MOST_LANES;
		by_speed[like->view->status.speed]++;
	}
	if (2 * wide > links && (supported.widths & WIDTH_4X) &&
	    port->view->status.lanes != SPLIT_LANES)
		mode.lanes = MOST_LANES;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(speeds); i++)
		if (2 * by_speed[speeds[i]] > links && (supported.speeds & IBC_BIT(i)))
			mode.speed = speeds[i];
	return mode;
}

static bool is_degraded(const struct ibc_health *health, const struct ibc_health_port *port,
			struct ibc_finding *finding)
{
	const struct ibc_port_status *link = &port->view->status;
	const struct ibc_cable_history *history = &port->history;

	if (falls_short(link, best_of(port->source->discovery.enabled), "both ends can do",
			finding))
		return true;
	if (link->rate_mbps < history->best_mbps &&
	    (falls_short(link, (struct mode){ .lanes = history->best_lanes }, "it has been",
			 finding) ||
	     is_below(link, history->best_mbps / 1000.0, "it has been", finding)))
		return true;
	if (port->node->identity.is_local &&
	    is_below(link, health->options->expect_gbps, "ExpectRate is", finding))
		return true;
	return port->node->identity.type == IBC_NODE_SWITCH && port->peer &&
	       falls_short(link, of_like_links(port), "like links of its switch have", finding);
}

/* A local link that has just come up may lead to another node now, which only discovery tells. */
static bool awaits_discovery(const struct ibc_health *health, const struct ibc_health_port *port)
{
	if (!port->peer)
		return false;
	return health->snapshot->discovering ||
	       (health->now - port->disturbed_at < IBC_LONGEST_DISCOVERY_WAIT &&
		(!port->view->peer_guid || health->setup.discovery->began_at < port->disturbed_at));
}

enum ibc_verdict ibc_rule_degraded(const struct ibc_health *health,
				   const struct ibc_health_port *port, struct ibc_finding *finding)
{
	if (!has_rate(port))
		return IBC_UNCHANGED;
	/* Only discovery reads a remote port's rate. */
	if (port->node->identity.is_local ? awaits_discovery(health, port)
					  : !health->has_new_discovery)
		return IBC_UNCHANGED;
	if (!is_degraded(health, port, finding))
		return IBC_HEALTHY;
	finding->severity = IBC_SEVERITY_WARNING;
	finding->level = UINT32_MAX / port->view->status.rate_mbps;
	finding->since = health->now;
	return IBC_FAULTY;
}

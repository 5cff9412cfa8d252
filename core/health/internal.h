/* Shared by the files of this folder. Each calls only those that are declared above its own. */
#ifndef IBC_HEALTH_INTERNAL_H
#define IBC_HEALTH_INTERNAL_H

#include "core/events/alarm.h"
#include "core/health/health.h"
#include "core/snapshot/meter.h"

struct ibc_open_problem {
	struct ibc_open_problem *next; /* of the same port or node, by kind */
	struct ibc_known_problem known;
	struct ibc_alarm alarm;
	ibc_usec saved_at;
};

/* A port that is read, or the other end of one's cable. Port 0 of a switch has no cable. */
struct ibc_health_port {
	struct ibc_health_node *node;
	/* Kept while the link is down. A multi-plane port leads back to only one of its peers. */
	struct ibc_health_port *peer;
	struct ibc_open_problem *problems;
	/* Both are valid only while a snapshot is judged, and NULL if it lacks the port. */
	struct ibc_port_view *view;
	const struct ibc_port *source;

	struct ibc_cable_history history;
	ibc_usec up_at; /* when it was last seen active */
	ibc_usec down_since;
	uint8_t number;
	bool is_to_be_visited; /* health.c */

	/* rises.c */
	bool missed_a_sweep;
	bool fec_is_stuck;    /* its count of uncorrectable blocks */
	bool may_be_training; /* its link may have come up since its last sample */
	uint32_t outside_resets;
	uint32_t uncorrectable; /* the low half of the total at fec_sampled_at */
	ibc_usec fec_sampled_at;
	ibc_usec reset_at;     /* on request */
	ibc_usec disturbed_at; /* its link was last known to be down, or to have gone down */
	struct ibc_meter meter;
	struct ibc_error_windows *windows; /* NULL while nothing rises; it needs only free() */

	/* flaps.c */
	struct ibc_down *downs; /* oldest first */
	size_t down_count;
	ibc_usec rebooted_at;

	/* congestion.c */
	ibc_usec waiting_since; /* above its limit in every sweep */
};

enum ibc_presence {
	IBC_UNSURE, /* it is too early to say */
	IBC_PRESENT,
	IBC_ABSENT,
	IBC_FORGOTTEN
};

struct ibc_health_node {
	struct ibc_known_identity identity;
	struct ibc_health_port **ports; /* by number */
	size_t port_count;
	struct ibc_open_problem *problems;
	const struct ibc_node_view *view; /* as for a port */
	uint32_t index;			  /* among the nodes, at the last report */
	bool is_read;			  /* the options select it; else it is only a peer */
	bool is_found;			  /* by the last discovery */
	bool is_needed;			  /* while unneeded nodes are removed */
	bool is_unsaved;
	struct ibc_known_acknowledgement *acknowledgements; /* unsaved ones */
	size_t acknowledgement_count;

	/* presence.c */
	enum ibc_presence presence;
	ibc_usec answered_at;
	ibc_usec silent_since;

	/* causes.c. These describe an absent node, and are worked out anew for each snapshot. */
	struct ibc_health_node *cause;	    /* itself, or the node that it is absent with */
	struct ibc_health_port *cut_off_by; /* the end that still answers of its only link */
	uint32_t links_down;
	uint32_t nodes_behind;
	uint32_t adapters; /* of its host, if it stands for several */
	struct ibc_health_node *next_to_visit;

	/* absence.c */
	ibc_usec explained_at; /* when it was last unreachable, missing or behind another fault */
	ibc_usec cut_off_at;   /* when its only link was last down */
};

/* The acknowledgements that other front ends have written to the ledger, by their numbers there. */
struct ibc_told {
	struct ibc_waiting_acknowledgement *waiting; /* for their problem to show here too */
	size_t count;
	int64_t last_read;
	int64_t followed; /* none up to this one waits */
};

struct ibc_health {
	struct ibc_health_setup setup;
	const struct ibc_options *options;
	struct ibc_health_node **nodes; /* by key */
	size_t node_count;
	struct ibc_ended_problem *ended; /* their all-clears wait for room */

	/* Of the snapshot that is judged. */
	struct ibc_snapshot *snapshot;
	unsigned int parts;
	ibc_usec now;
	bool has_new_discovery;
	uint64_t discoveries;
	bool may_have_unneeded_nodes;

	struct ibc_told told; /* acknowledge.c */

	/* saving.c */
	bool is_loaded;
	bool may_have_unsaved_nodes;
	ibc_usec loaded_at;
	uint64_t session;
	struct ibc_known_node *removed; /* a list */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define IBC_FOR_EACH(type, name, array, count)                                                     \
	for (struct type **name##_at = (array), *name;                                             \
	     name##_at && name##_at < (array) + (count) && ((name) = *name##_at); name##_at++)
#define for_each_node(node, health)                                                                \
	IBC_FOR_EACH(ibc_health_node, node, (health)->nodes, (health)->node_count)
#define for_each_port_of(port, node)                                                               \
	IBC_FOR_EACH(ibc_health_port, port, (node)->ports, (node)->port_count)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool ibc_port_has_state(const struct ibc_health_port *port)
{
	return port && port->view && (port->view->status.known & IBC_HAS_STATE);
}

/* Where the state is not known, neither of these is true. Waiting for a subnet manager is down. */
static inline bool ibc_port_is_up(const struct ibc_health_port *port)
{
	return ibc_port_has_state(port) && port->view->status.state >= IBC_STATE_ACTIVE;
}

static inline bool ibc_port_is_down(const struct ibc_health_port *port)
{
	return ibc_port_has_state(port) && port->view->status.state < IBC_STATE_ACTIVE;
}

/* The other end, if the two are one cable and no more. */
static inline struct ibc_health_port *ibc_other_end(const struct ibc_health_port *port)
{
	return port->peer && port->peer->peer == port ? port->peer : NULL;
}

enum ibc_verdict {
	IBC_HEALTHY,
	IBC_UNCHANGED, /* nothing new is known: an open problem stays, and none begins */
	IBC_FAULTY
};

/* A rule for one end of a cable. It fills in @finding, which is zeroed, only for IBC_FAULTY. */
typedef enum ibc_verdict ibc_port_rule(const struct ibc_health *health,
				       const struct ibc_health_port *port,
				       struct ibc_finding *finding);

/* nodes.c. Those that add return NULL if out of memory. */

struct ibc_health_node *ibc_health_find_node(const struct ibc_health *health, const char *key);
struct ibc_health_node *ibc_health_add_node(struct ibc_health *health, const char *key);
struct ibc_health_port *ibc_health_find_port(const struct ibc_health_node *node,
					     unsigned int number);
struct ibc_health_port *ibc_health_add_port(struct ibc_health_node *node, uint8_t number);
void ibc_health_free_node(struct ibc_health_node *node);
/* The stand-in for this host, which has the problem of too few ports. */
bool ibc_health_is_host(const struct ibc_health_node *node);

/* problems.c. @port is NULL for a problem of @node itself. */

struct ibc_open_problem *ibc_problem_find(struct ibc_open_problem *list,
					  enum ibc_problem_kind kind);
void ibc_problem_describe(const struct ibc_health *health, const struct ibc_health_node *node,
			  const struct ibc_health_port *port, const struct ibc_open_problem *open,
			  struct ibc_problem *problem);
/* Opens it without an event, for one that an earlier run has raised. */
void ibc_problem_restore(const struct ibc_health *health, struct ibc_health_node *node,
			 struct ibc_health_port *port, const struct ibc_known_problem *known);
/* Opens it, or brings it up to date. */
void ibc_problem_confirm(struct ibc_health *health, struct ibc_health_node *node,
			 struct ibc_health_port *port, enum ibc_problem_kind kind,
			 const struct ibc_finding *finding);
/* These do nothing if there is no such problem. */
void ibc_problem_end(struct ibc_health *health, struct ibc_health_node *node,
		     struct ibc_health_port *port, enum ibc_problem_kind kind);
void ibc_problem_move(struct ibc_health *health, struct ibc_health_port *from,
		      struct ibc_health_port *to, enum ibc_problem_kind kind,
		      const struct ibc_finding *finding);
void ibc_problems_end_all(struct ibc_health *health, struct ibc_health_node *node,
			  struct ibc_health_port *port);
void ibc_problems_send_all_clears(struct ibc_health *health);
void ibc_problems_free_ended(struct ibc_health *health);
bool ibc_problem_is_worse(enum ibc_problem_kind kind, uint64_t level, uint64_t before);
/* The verdict for a port with no new evidence: a problem stays for @hold after the last. */
enum ibc_verdict ibc_problem_hold(const struct ibc_health *health,
				  const struct ibc_health_port *port, enum ibc_problem_kind kind,
				  ibc_usec hold);

/* links.c */

/* Gives the nodes and ports their views, and follows the cables that discovery has found. */
void ibc_links_follow_snapshot(struct ibc_health *health);
/* Its being down is no longer a problem, and neither is anything else about it. */
void ibc_link_forget(struct ibc_health *health, struct ibc_health_port *port);
void ibc_node_forget(struct ibc_health *health, struct ibc_health_node *node);
/* Frees the nodes that have left and that nothing leads to. */
void ibc_links_remove_unneeded(struct ibc_health *health);

/* presence.c, causes.c and absence.c, in that order */

void ibc_presence_update(struct ibc_health *health);
void ibc_causes_find(struct ibc_health *health);
void ibc_absence_judge_nodes(struct ibc_health *health);
ibc_port_rule ibc_rule_down;

/* flaps.c and congestion.c, then rises.c, which calls their first functions with each step */

void ibc_flaps_observe(struct ibc_health *health, struct ibc_health_port *port,
		       const struct ibc_meter_step *step, bool has_rebooted);
ibc_port_rule ibc_rule_flapping;
void ibc_congestion_observe(const struct ibc_health *health, struct ibc_health_port *port,
			    ibc_usec span);
ibc_port_rule ibc_rule_congested;
/* For both ends of the cable at @port. */
void ibc_rises_observe(struct ibc_health *health, struct ibc_health_port *port);
ibc_port_rule ibc_rule_errors, ibc_rule_drops, ibc_rule_stuck;

/* degraded.c */

ibc_port_rule ibc_rule_degraded;

/* acknowledge.c */

void ibc_health_read_acknowledgements(struct ibc_health *health);

/* saving.c */

void ibc_health_load(struct ibc_health *health);

/* report.c: into the snapshot. False if out of memory. */

bool ibc_health_report(struct ibc_health *health);

#endif

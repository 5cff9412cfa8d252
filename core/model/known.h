/* What is remembered of a node across restarts: its cables and its open problems. Plain data. */
#ifndef IBC_MODEL_KNOWN_H
#define IBC_MODEL_KNOWN_H

#include "core/model/problem.h"

#define IBC_EVIDENCE_SIZE 192

/* Why a rule holds that something is wrong. */
struct ibc_finding {
	enum ibc_severity severity;
	uint64_t level;		  /* rises as it grows worse; each kind has its own scale */
	ibc_counter_set counters; /* those whose reset ends it */
	ibc_usec since;
	ibc_usec confirmed_at; /* when it last showed */
	char evidence[IBC_EVIDENCE_SIZE];
};

struct ibc_known_problem {
	uint8_t port; /* 0 for the node itself */
	enum ibc_problem_kind kind;
	bool was_logged; /* its beginning; so its end is too. The same goes for the next. */
	bool was_notified;
	bool is_acknowledged;
	uint64_t acknowledged_level;
	struct ibc_finding finding;
};

/* What a port's present cable has done. */
struct ibc_cable_history {
	bool was_up;
	uint8_t best_lanes;
	uint32_t best_mbps;
};

struct ibc_known_link {
	uint8_t port;
	uint8_t peer_port;
	char peer_key[IBC_KEY_SIZE]; /* empty if the other end is unknown */
	struct ibc_cable_history history;
};

struct ibc_known_identity {
	char key[IBC_KEY_SIZE];
	char name[IBC_NAME_SIZE]; /* see ibc_end_name() */
	uint64_t guid;
	enum ibc_node_type type;
	bool is_local;
	bool is_forgotten; /* its absence is no problem, until it has answered again */
};

/* How one front end tells the other of an acknowledgement. */
struct ibc_known_acknowledgement {
	int64_t number; /* rises; the ledger gives it */
	ibc_usec at;
	char key[IBC_KEY_SIZE];
	uint8_t port;
	enum ibc_problem_kind kind;
	enum ibc_severity severity;
	uint64_t level;
};

/* It replaces all that was stored of the node. It and its arrays come from malloc(). */
struct ibc_known_node {
	struct ibc_known_node *next;
	struct ibc_known_identity identity;
	bool is_removed;
	struct ibc_known_link *links;
	size_t link_count;
	struct ibc_known_problem *problems;
	size_t problem_count;
	struct ibc_known_acknowledgement *acknowledgements; /* new ones, which are added */
	size_t acknowledgement_count;
	/* If not 0, other readers' acknowledgements up to this number are never read again. */
	int64_t acknowledgements_followed;
};

/* Frees @node and those that follow it. */
void ibc_known_nodes_free(struct ibc_known_node *node);

/* Takes in what was stored: every node first, then every link, then every problem. */
struct ibc_known_visitor {
	void (*node)(void *context, const struct ibc_known_identity *identity);
	void (*link)(void *context, const char *key, const struct ibc_known_link *link);
	void (*problem)(void *context, const char *key, const struct ibc_known_problem *problem);
	void *context;
};

#endif

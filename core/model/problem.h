/* What is wrong with a cable or a node, and the limits by which that is judged. Plain data. */
#ifndef IBC_MODEL_PROBLEM_H
#define IBC_MODEL_PROBLEM_H

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/counters.h"
#include "core/model/node.h"

/* The numbers of these two are stored in the ledger, and are those of the MIB. */
enum ibc_problem_kind {
	IBC_PROBLEM_DOWN = 1,
	IBC_PROBLEM_FLAPPING,
	IBC_PROBLEM_ERRORS,
	IBC_PROBLEM_DEGRADED,
	IBC_PROBLEM_STUCK,
	IBC_PROBLEM_DROPS,
	IBC_PROBLEM_CONGESTED,
	IBC_PROBLEM_UNREACHABLE,
	IBC_PROBLEM_MISSING,
	IBC_PROBLEM_KIND_END
};

enum ibc_severity {
	IBC_SEVERITY_NONE,
	IBC_SEVERITY_INFO,
	IBC_SEVERITY_WARNING,
	IBC_SEVERITY_CRITICAL
};

/* The names in the MIB, such as "flapping" and "critical". Any other number gives "none". */
const char *ibc_problem_kind_name(enum ibc_problem_kind kind);
const char *ibc_severity_name(enum ibc_severity severity);

/* The key of the problem that this host has fewer active ports than ExpectPorts. */
#define IBC_HOST_KEY "host"

/* One end of a cable. The snapshot has a row for it only if that port is read. */
struct ibc_end {
	char key[IBC_KEY_SIZE];	  /* empty if this end is unknown */
	char name[IBC_NAME_SIZE]; /* see ibc_end_name() */
	uint8_t port;		  /* 0 for a whole node */
};

/* What problems call a node: its name from the map, else a remote one's description, else its key.
 */
const char *ibc_end_name(const struct ibc_node_view *node);

struct ibc_problem {
	struct ibc_end ends[2]; /* the first shows the evidence, and is the row's index */
	uint8_t kind;		/* enum ibc_problem_kind */
	uint8_t severity;	/* enum ibc_severity */
	bool acknowledged;
	uint8_t evidence_at; /* where in the text the evidence begins, after the ends */
	ibc_usec since;
	uint64_t level; /* as in struct ibc_finding */
	/* Such as "leaf4:25 <-> spine1:14: SymbolErrors 72,000/h at leaf4, for 4 min". */
	char text[IBC_MESSAGE_SIZE];
};

/* Names the problems to acknowledge. Either end of a cable will do. */
struct ibc_acknowledgement {
	char key[IBC_KEY_SIZE];
	unsigned int port;    /* 0 for the problems of the node itself */
	unsigned int kind;    /* enum ibc_problem_kind, or 0 for every kind */
	unsigned int matched; /* the result: how many problems it named */
};

/* The options that problems are judged by. A limit of 0 turns its rule off. */
struct ibc_limits {
	double bit_error_rate;	 /* errors for each bit that the link can carry */
	double retrains_an_hour; /* recoveries, link integrity errors and buffer overruns */
	double drops_an_hour;
	double wait_share;	/* of the link's time, from 0 to 1 */
	double wait_per_packet; /* ticks, where the share is not known */
	ibc_usec window;	/* the least time over which a rate is judged */
	unsigned int flaps;	/* downs within flap_window */
	ibc_usec flap_window;
};

/* What has been concluded about one port. */
struct ibc_port_health {
	/* Over the time in which they have been rising, up to a window or two; else 0. */
	float errors_an_hour; /* of the counters that blame its cable */
	float drops_an_hour;
	uint32_t last_peer; /* see ibc_port_last_peer() */
	uint8_t last_peer_port;
	uint8_t severity; /* the worst of its cable's problems that are not acknowledged */
	bool unjudged;	  /* it is up, or may be, and its errors can't be read */
	bool was_up;	  /* and its link has not been forgotten since */
};

/* A node that is, or last was, at the other end of a port. */
struct ibc_peer {
	char key[IBC_KEY_SIZE];
	char name[IBC_NAME_SIZE];
};

/* What has been concluded about everything. */
struct ibc_health_view {
	uint32_t count;				/* of problems that are not acknowledged */
	uint32_t of_kind[IBC_PROBLEM_KIND_END]; /* the same, by kind */
	uint8_t severity;			/* the worst of them */
	uint32_t links;				/* cables that are up, each counted once */
	uint32_t unjudged_ports;		/* those that no problem accounts for */
	/* Why "no problems" would not mean "healthy". Empty if everything could be judged. */
	char unjudged[IBC_MESSAGE_SIZE];
	struct ibc_limits limits;
};

#endif

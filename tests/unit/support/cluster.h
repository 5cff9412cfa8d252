/*
 * A cluster on the rig, with names, for the tests of problems. Each leaf has this host or none on
 * port 1, hosts on ports 2 to 5, a spine on each of 7 and 8, and nothing on 6.
 */
#ifndef TESTS_SUPPORT_CLUSTER_H
#define TESTS_SUPPORT_CLUSTER_H

#include "tests/unit/support/rig.h"

#define CLUSTER_LEAVES 3
#define CLUSTER_HOSTS 4 /* of each leaf */
/* The sweeps in ErrorRateWindow, and in which any fault has been judged. */
#define WINDOW_SWEEPS 60
#define SETTLING_SWEEPS 12

struct cluster {
	struct mock_node *spines[2];				/* "spine0" */
	struct mock_node *leaves[CLUSTER_LEAVES];		/* "leaf0", which this host is on */
	struct mock_node *hosts[CLUSTER_LEAVES][CLUSTER_HOSTS]; /* "node00" to "node23" */
};

extern struct cluster cluster;

#define LEAF(leaf, number) (&cluster.leaves[leaf]->port[number])
#define SPINE(spine, number) (&cluster.spines[spine]->port[number])
#define HOST(leaf, host) (&cluster.hosts[leaf][host]->port[1])

/* Both front ends have Fabric all and Events problems, and neither is started. */
TCase *cluster_add_case(Suite *suite, const char *name);
struct mock_node *cluster_add_node(enum ibc_node_type type, unsigned int ports, const char *name);

/* Takes all links of @node down, as when it loses power, and brings those of the last such back. */
void cluster_power_off(struct mock_node *node);
void cluster_power_on(void);
/* Sweeps of the subagent, with traffic on every link, which shows that one is back. */
void cluster_sweeps(unsigned int count);
/* Runs sweeps until a discovery has read every link anew. */
void cluster_rediscover(void);

/* A line "KIND TEXT" for each problem that is not acknowledged, without ", for" and the rest. */
const char *cluster_problems(const struct front_end *front_end);
/* Empties the subagent's queue: "+KIND" for each raise and "-KIND" for each clear, or the name. */
const char *cluster_notifications(void);
/* Through the subagent. These return how many problems they matched. */
unsigned int cluster_acknowledge(const struct mock_node *node, unsigned int port);
unsigned int cluster_acknowledge_row(const char *key, unsigned int port, unsigned int kind);

#define expect_problems(text) ck_assert_str_eq(cluster_problems(AGENT), text)
#define expect_notifications(text) ck_assert_str_eq(cluster_notifications(), text)

#endif

#include "tests/unit/support/cluster.h"

#include <string.h>

#define FIRST_GUID 0x0002c90300c00000
#define MOST_PORTS 8

struct cluster cluster;

static struct mock_port *unlinked[MOST_PORTS][2];
static size_t unlinked_count;

struct mock_node *cluster_add_node(enum ibc_node_type type, unsigned int ports, const char *name)
{
	struct mock_node *node =
		mock_add_node(rig.fabric, type, FIRST_GUID + 0x10 * rig.fabric->node_count, ports);

	ibc_text_copy(node->description, sizeof(node->description), name);
	return node;
}

static void setup(void)
{
	char name[IBC_NAME_SIZE];

	for (size_t leaf = 0; leaf < CLUSTER_LEAVES; leaf++) {
		ibc_text_format(name, sizeof(name), "leaf%zu", leaf);
		cluster.leaves[leaf] = cluster_add_node(IBC_NODE_SWITCH, MOST_PORTS, name);
		for (size_t host = 0; host < CLUSTER_HOSTS; host++) {
			ibc_text_format(name, sizeof(name), "node%zu%zu", leaf, host);
			cluster.hosts[leaf][host] = cluster_add_node(IBC_NODE_ADAPTER, 1, name);
			mock_link(LEAF(leaf, 2 + host), HOST(leaf, host));
		}
	}
	for (size_t spine = 0; spine < IBC_ARRAY_SIZE(cluster.spines); spine++) {
		ibc_text_format(name, sizeof(name), "spine%zu", spine);
		cluster.spines[spine] = cluster_add_node(IBC_NODE_SWITCH, MOST_PORTS, name);
		for (size_t leaf = 0; leaf < CLUSTER_LEAVES; leaf++)
			mock_link(SPINE(spine, 1 + leaf), LEAF(leaf, 7 + spine));
	}
	mock_link(rig.port, LEAF(0, 1));
	for_each_front_end(front_end) {
		rig_option(front_end, "Fabric", "all");
		rig_option(front_end, "Events", "problems");
	}
	rig_option(AGENT, "AllowReset", "fabric");
}

TCase *cluster_add_case(Suite *suite, const char *name)
{
	TCase *tcase = rig_add_case(suite, name);

	tcase_add_checked_fixture(tcase, setup, NULL);
	return tcase;
}

void cluster_power_off(struct mock_node *node)
{
	unlinked_count = 0;
	for (struct mock_port *port = node->port + 1; port <= node->port + node->port_count;
	     port++) {
		if (!port->peer)
			continue;
		unlinked[unlinked_count][0] = port;
		unlinked[unlinked_count++][1] = port->peer;
		mock_unlink(port);
	}
}

void cluster_power_on(void)
{
	for (size_t i = 0; i < unlinked_count; i++)
		mock_link(unlinked[i][0], unlinked[i][1]);
}

void cluster_sweeps(unsigned int count)
{
	while (count--) {
		for (size_t i = 0; i < rig.fabric->node_count; i++) {
			struct mock_node *node = rig.fabric->nodes[i];

			for (unsigned int number = 1; number <= node->port_count; number++) {
				if (!node->port[number].peer)
					continue;
				mock_count(&node->port[number], IBC_RCV_PACKETS, 1000);
				mock_count(&node->port[number], IBC_XMIT_PACKETS, 1000);
			}
		}
		rig_sweep(AGENT);
	}
}

void cluster_rediscover(void)
{
	uint64_t wanted = rig_snapshot(AGENT)->discoveries + 2;

	while (rig_snapshot(AGENT)->discoveries < wanted)
		cluster_sweeps(1);
}

const char *cluster_problems(const struct front_end *front_end)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(front_end);
	static char lines[4096];

	lines[0] = '\0';
	for (size_t i = 0; i < snapshot->problem_count; i++) {
		const struct ibc_problem *problem = &snapshot->problems[i];
		const char *end = strstr(problem->text, ", for ");

		if (!end)
			end = strstr(problem->text, "; last seen");
		if (!problem->acknowledged)
			ibc_text_append(lines, sizeof(lines), "%s%s %.*s", lines[0] ? "\n" : "",
					ibc_problem_kind_name(problem->kind),
					end ? (int)(end - problem->text) : IBC_MESSAGE_SIZE,
					problem->text);
	}
	return lines;
}

const char *cluster_notifications(void)
{
	static char words[4096];
	struct ibc_event event;

	words[0] = '\0';
	while (ibc_events_take(ibc_collector_events(AGENT->collector), &event)) {
		bool is_of_problem = ibc_event_is_of_problem(event.kind);

		if (words[0])
			ibc_text_append(words, sizeof(words), " ");
		if (is_of_problem)
			ibc_text_append(words, sizeof(words), "%c",
					event.kind == IBC_EVENT_PROBLEM_RAISED ? '+' : '-');
		ibc_text_append(words, sizeof(words), "%s",
				is_of_problem ? ibc_problem_kind_name(event.problem_kind)
					      : ibc_event_name(event.kind));
	}
	return words;
}

static void mark_done(struct ibc_command *command)
{
	command->done = NULL;
}

unsigned int cluster_acknowledge_row(const char *key, unsigned int port, unsigned int kind)
{
	struct ibc_acknowledgement request = { .port = port, .kind = kind };
	struct ibc_command command = { IBC_COMMAND_ACKNOWLEDGE, .acknowledgements = &request,
				       .acknowledgement_count = 1, .done = mark_done,
				       .deadline = rig.clock.now + IBC_RESET_BUDGET };

	ibc_text_copy(request.key, sizeof(request.key), key);
	ibc_collector_submit(AGENT->collector, &command);
	rig_until(!command.done);
	return request.matched;
}

unsigned int cluster_acknowledge(const struct mock_node *node, unsigned int port)
{
	char key[IBC_KEY_SIZE];

	rig_key(key, node);
	return cluster_acknowledge_row(key, port, 0);
}

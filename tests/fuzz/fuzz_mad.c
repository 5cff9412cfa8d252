/*
 * A whole collector discovers, reads and resets a small fabric whose replies are tampered with.
 * Input: a byte for the switch's profile, a byte for the reset, then any number of struct edit.
 *
 *	mlx5_0 - near switch = far switch - adapter
 */
#include <errno.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/unit/support/rig.h"

#define MOST_EDITS 16
#define TARGET_PORT 2

/* An edit's size, if it is more than that of its bytes. */
enum {
	CUT_SHORT = 9,
	TIME_OUT,
	SIZE_COUNT
};

struct edit {
	uint8_t query; /* a row of queries[] */
	uint8_t skip;  /* replies to that query to let pass first */
	uint8_t times; /* 0: all after those */
	uint8_t at;
	uint8_t size;
	uint8_t bytes[8];
};

static const struct {
	uint8_t class;
	uint16_t attribute;
	uint8_t usual_replies; /* an edit that skipped more would be wasted */
} queries[] = {
	{ MOCK_DIRECTED, MOCK_NODE_INFO, 8 },	{ MOCK_DIRECTED, MOCK_NODE_DESCRIPTION, 4 },
	{ MOCK_DIRECTED, MOCK_SWITCH_INFO, 2 }, { MOCK_DIRECTED, MOCK_PORT_INFO, 12 },
	{ MOCK_SMP, MOCK_NODE_INFO, 10 },	{ MOCK_PMA, MOCK_CLASS_PORT_INFO, 4 },
	{ MOCK_PMA, MOCK_PORT_COUNTERS, 36 },	{ MOCK_PMA, MOCK_PORT_COUNTERS_EXT, 36 },
};

static struct scene {
	struct edit edits[MOST_EDITS];
	size_t edit_count;
	unsigned int replies[IBC_ARRAY_SIZE(queries)];
	bool has_forged_identity;
	bool has_huge_counts; /* so a total may wrap, as a Counter64 does */
	struct mock_port *target;
	const struct ibc_snapshot *previous;
} scene;

static void apply(const struct edit *edit, struct ibc_mad_arrival *reply)
{
	size_t size = edit->size % SIZE_COUNT;

	if (size == CUT_SHORT)
		reply->length = edit->at;
	else if (size == TIME_OUT)
		reply->status = ETIMEDOUT;
	else
		memcpy(reply->mad + edit->at, edit->bytes, IBC_MIN(size, IBC_MAD_SIZE - edit->at));
}

static void tamper(void *context, const struct mock_request *request, struct ibc_mad_arrival *reply)
{
	size_t query = 0;

	for (; queries[query].class != request->class ||
	       queries[query].attribute != request->attribute;
	     query++)
		require(query + 1 < IBC_ARRAY_SIZE(queries));

	unsigned int before = scene.replies[query]++;

	for (const struct edit *edit = scene.edits; edit < scene.edits + scene.edit_count; edit++) {
		unsigned int skip = edit->skip % queries[query].usual_replies;

		if (edit->query % IBC_ARRAY_SIZE(queries) != query || before < skip ||
		    (edit->times && before >= skip + edit->times))
			continue;
		apply(edit, reply);
		scene.has_forged_identity |= request->class == MOCK_SMP;
	}
	if (request->attribute == MOCK_PORT_COUNTERS_EXT)
		for (size_t at = MOCK_AT_DATA + 8; at < IBC_MAD_SIZE; at += 8)
			scene.has_huge_counts |= reply->mad[at] != 0;
}

static void check_port(const struct ibc_port_view *port)
{
	const struct ibc_port_view *was =
		ibc_snapshot_port(scene.previous, port->node->key, port->number);

	require(is_printable(port->node->key) && is_printable(port->node->description));
	require(!port->local || is_printable(port->local->missing));
	require(port->number != IBC_SEVERAL_PORTS && port->status.speed < IBC_SPEED_COUNT);
	if (was && !scene.has_huge_counts)
		ibc_for_each_counter(counter, was->recent & port->recent)
			require(port->total[counter] >= was->total[counter]);
}

static void check_published(void *context)
{
	if (!AGENT->collector)
		return;

	const struct ibc_snapshot *snapshot = rig_snapshot(AGENT);
	struct ibc_event event;

	for (const struct ibc_port_view *port = snapshot->ports;
	     port < snapshot->ports + snapshot->port_count; port++) {
		require(ibc_snapshot_port(snapshot, port->node->key, port->number) == port);
		check_port(port);
	}
	while (ibc_events_take(ibc_collector_events(AGENT->collector), &event))
		require(is_printable(event.text));
	ibc_snapshot_release(scene.previous);
	scene.previous = ibc_snapshot_hold(snapshot);
}

static void set_up(struct input *input, const struct mock_profile *profile)
{
	rig_setup();

	struct mock_node *near = rig_add_switch(rig.port, 3);
	struct mock_node *far = rig_add_switch(&near->port[2], 3);

	mock_link(&near->port[3], &far->port[3]);
	mock_link(&far->port[2], &mock_add_node(rig.fabric, IBC_NODE_ADAPTER, 0xb00, 2)->port[2]);
	rig_fill(rig.port);
	far->profile = *profile;

	scene = (struct scene){ .target = &far->port[TARGET_PORT] };
	scene.edit_count = IBC_MIN(input->size / sizeof(struct edit), MOST_EDITS);
	memcpy(scene.edits, input->data, scene.edit_count * sizeof(struct edit));
	rig.wire->tamper = tamper;
	AGENT->setup.published = check_published;
	rig_option(AGENT, "Fabric", "all");
	rig_option(AGENT, "AllowReset", "fabric");
	/* A ledger would take most of the time. */
	rig_option(AGENT, "StateDir", "/dev/null/none");
	rig_open(AGENT);
	scene.previous = ibc_snapshot_hold(rig_snapshot(AGENT));
}

static void sweep(void)
{
	mock_count(scene.target, SYMBOLS, 3);
	mock_count(scene.target, IBC_XMIT_OCTETS, 1000);
	rig_sweep(AGENT);
}

/* Each reset asks for the counter that has select bit 0 in its attribute. */
static void check_sets(const struct ibc_reset *reset)
{
	const struct mock_request *set = mock_nth(rig.wire, 0, .method = MOCK_SET);
	bool is_extended = reset->kind == IBC_RESET_EXT_SELECT;

	require(is_printable(reset->why));
	require(rig_sets() <= (reset->kind == IBC_RESET_COUNTERS ? 2 : 1));
	for (size_t i = 1; set; set = mock_nth(rig.wire, i++, .method = MOCK_SET)) {
		bool is_twin = !is_extended && set->attribute == MOCK_PORT_COUNTERS_EXT;

		require(set->class == MOCK_PMA && set->port == scene.target->number);
		require(set->select == (is_twin ? 1U << 16 : 1));
		require(set->node == scene.target->node || scene.has_forged_identity);
	}
}

void fuzz_one(struct input *input)
{
	static const struct mock_profile *const profiles[] = {
		&mock_modern, &mock_everything, &mock_connectx, &mock_no_cast, &mock_narrow_only,
	};
	const struct mock_profile *profile =
		profiles[take_number(input, 1) % IBC_ARRAY_SIZE(profiles)];
	enum ibc_reset_kind kind = take_number(input, 1) % (IBC_RESET_EXT_SELECT + 1);

	set_up(input, profile);
	rig_until(rig_snapshot(AGENT)->sweeps > 0);
	sweep();
	sweep();
	require(rig_sets() == 0);

	struct ibc_reset reset = rig_reset(AGENT, scene.target, kind, 1);

	sweep();
	check_sets(&reset);
	if (!scene.edit_count)
		expect_exact(AGENT, scene.target);
	for (size_t i = 0; i < AGENT->line_count; i++)
		require(is_printable(AGENT->lines[i]));
	ibc_snapshot_release(scene.previous);
	rig_teardown();
}

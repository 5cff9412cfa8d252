#include "tests/unit/support/rig.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOCAL_GUID UINT64_C(0x0002c90300000100)
#define SWITCH_GUID UINT64_C(0x0002c90300a00000)

struct rig rig;

static void capture(void *context, enum ibc_log_level level, const char *line)
{
	struct reader *reader = context;

	pthread_mutex_lock(&rig.fabric->lock);
	reader->lines = mock_grow(reader->lines, reader->line_count, sizeof(char *));
	reader->lines[reader->line_count++] = strdup(line);
	if (getenv("IBC_TEST_LOG"))
		fprintf(stderr, "%" PRId64 " %s: %s\n", rig.clock.now,
			reader == AGENT ? "agent" : "plugin", line);
	pthread_mutex_unlock(&rig.fabric->lock);
}

size_t rig_logged(const struct reader *reader, const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < reader->line_count; i++)
		count += strstr(reader->lines[i], text) != NULL;
	return count;
}

void rig_forget(void)
{
	for_each_reader(reader)
		while (reader->line_count)
			free(reader->lines[--reader->line_count]);
	rig.wire->log_count = 0;
}

void rig_option(struct reader *reader, const char *key, const char *value)
{
	char error[IBC_OPTION_ERROR_SIZE];

	if (ibc_options_set(&reader->options, key, value, error))
		ck_abort_msg("%s", error);
}

static void init_reader(struct reader *reader, enum ibc_front_end front_end)
{
	ck_assert_int_eq(ibc_options_init(&reader->options, front_end), 0);
	reader->options.interval = RIG_INTERVAL;
	free(reader->options.state_dir);
	reader->options.state_dir = strdup(rig.folder);
	mock_transport_init(&reader->transport, rig.wire);
	mock_host_init(&reader->host, rig.fabric, &reader->options);
	reader->setup = (struct ibc_setup){
		.options = &reader->options,
		.log = { capture, reader },
		.clock = &rig.clock.clock,
		.transport = &reader->transport.transport,
		.host = &reader->host.host,
	};
}

void rig_setup(void)
{
	rig = (struct rig){ 0 };
	fake_clock_init(&rig.clock);
	rig.fabric = mock_fabric_create(&rig.clock);
	rig.wire = mock_wire_create(rig.fabric);
	rig.hca = mock_add_local(rig.fabric, "mlx5_0", LOCAL_GUID, 1);
	rig.port = &rig.hca->port[1];

	/* In memory where possible, since the ledger waits for the disk. */
	ibc_text_format(rig.folder, sizeof(rig.folder), "%s/ibcounters-test-XXXXXX",
			access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm");
	ck_assert_ptr_nonnull(mkdtemp(rig.folder));
	init_reader(PLUGIN, IBC_PLUGIN);
	init_reader(AGENT, IBC_SUBAGENT);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void rig_teardown(void)
{
	for_each_reader(reader)
		if (reader->collector)
			rig_crash(reader);
	rig_forget();
	for_each_reader(reader) {
		ibc_options_free(&reader->options);
		free(reader->lines);
	}
	mock_wire_destroy(rig.wire);
	mock_fabric_destroy(rig.fabric);
	ck_assert_int_eq(nftw(rig.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

TCase *rig_add_case(Suite *suite, const char *name)
{
	TCase *tcase = suite_add_case(suite, name);

	tcase_add_checked_fixture(tcase, rig_setup, rig_teardown);
	return tcase;
}

void rig_fill(struct mock_port *port)
{
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		mock_count(port, counter, counter % 7 + 1);
}

struct mock_node *rig_add_switch(struct mock_port *uplink, unsigned int ports)
{
	size_t serial = rig.fabric->node_count;
	struct mock_node *node =
		mock_add_node(rig.fabric, IBC_NODE_SWITCH, SWITCH_GUID + 0x10 * serial, ports);

	mock_link(uplink, &node->port[1]);
	for (unsigned int number = 0; number <= ports; number++) {
		rig_fill(&node->port[number]);
		/* So that no two ports look alike. */
		mock_count(&node->port[number], IBC_XMIT_PACKETS, 1000 * serial + number);
	}
	return node;
}

void rig_open(struct reader *reader)
{
	char error[IBC_OPTION_ERROR_SIZE];

	if (ibc_options_finish(&reader->options, error))
		ck_abort_msg("%s", error);
	ck_assert_int_eq(ibc_collector_open(&reader->collector, &reader->setup), 0);
}

void rig_start(struct reader *reader)
{
	rig_open(reader);
	rig_until(rig_snapshot(reader)->sweeps > 0);
	if (reader->options.fabric == IBC_FABRIC_NONE)
		return;
	rig_sweep(reader);
	ck_assert(!rig_snapshot(reader)->discovering);
}

void rig_crash(struct reader *reader)
{
	struct ibc_collector *collector = reader->collector;

	reader->collector = NULL;
	ibc_collector_close(collector);
	mock_host_drain(&reader->host);
	ck_assert_uint_eq(mock_open_channels(&reader->transport), 0);
}

void rig_stop(struct reader *reader)
{
	ibc_collector_save(reader->collector);
	rig_crash(reader);
}

ibc_usec rig_step(struct reader *reader)
{
	ibc_usec next = ibc_collector_step(reader->collector);

	return reader->host.waiting ? IBC_MIN(next, reader->host.due) : next;
}

void rig_turn(ibc_usec most)
{
	ibc_usec next = rig.clock.now + most;

	for_each_reader(reader) {
		ibc_usec wanted = reader->collector ? rig_step(reader) : next;

		next = IBC_MIN(next, wanted);
	}
	rig.clock.now = IBC_MAX(next, rig.clock.now + 1);
}

void rig_run(ibc_usec duration)
{
	for (ibc_usec end = rig.clock.now + duration; rig.clock.now < end;)
		rig_turn(end - rig.clock.now);
}

void rig_sweep_now(struct reader *reader)
{
	uint64_t before = rig_snapshot(reader)->sweeps;

	ibc_collector_sweep(reader->collector);
	rig_until(rig_snapshot(reader)->sweeps > before);
}

void rig_sweeps(struct reader *reader, unsigned int count)
{
	while (count--) {
		rig_run(RIG_INTERVAL);
		rig_sweep_now(reader);
	}
}

void rig_key(char key[IBC_KEY_SIZE], const struct mock_node *node)
{
	if (node->device[0])
		ibc_text_copy(key, IBC_KEY_SIZE, node->device);
	else
		ibc_text_format(key, IBC_KEY_SIZE, "0x%016" PRIx64, node->guid);
}

struct ibc_reset rig_request(const struct mock_port *port, enum ibc_reset_kind kind, uint32_t mask)
{
	struct ibc_reset reset = { .kind = kind, .port = port->number, .mask = mask };

	rig_key(reset.key, port->node);
	return reset;
}

void rig_begin_resets(struct reader *reader, struct ibc_reset *resets, size_t count)
{
	ibc_collector_reset(reader->collector, resets, count, rig.clock.now + IBC_RESET_BUDGET);
}

void rig_resets(struct reader *reader, struct ibc_reset *resets, size_t count)
{
	ibc_usec start = rig.clock.now;

	rig_begin_resets(reader, resets, count);
	rig_until(!ibc_collector_resetting(reader->collector));
	ck_assert_int_le(rig.clock.now - start, 800 * IBC_MILLISECOND);
}

struct ibc_reset rig_reset(struct reader *reader, const struct mock_port *port,
			   enum ibc_reset_kind kind, uint32_t mask)
{
	struct ibc_reset reset = rig_request(port, kind, mask);

	rig_resets(reader, &reset, 1);
	return reset;
}

void rig_clear(const struct mock_port *port, ibc_counter_set counters)
{
	struct ibc_reset reset = rig_reset(AGENT, port, IBC_RESET_COUNTERS, counters);

	ck_assert_msg(reset.succeeded && reset.outcome == IBC_OUTCOME_CLEARED, "%s: %s",
		      ibc_outcome_name(reset.outcome), reset.why);
}

void rig_clear_outside(struct mock_port *port, ibc_counter_set counters)
{
	mock_clear(port, MOCK_NARROW, counters);
	mock_clear(port, MOCK_WIDE, counters);
}

const struct ibc_snapshot *rig_snapshot(const struct reader *reader)
{
	return ibc_collector_snapshot(reader->collector);
}

const struct ibc_port_view *rig_find(const struct reader *reader, const struct mock_port *port)
{
	char key[IBC_KEY_SIZE];

	rig_key(key, port->node);
	return ibc_snapshot_port(rig_snapshot(reader), key, port->number);
}

const struct ibc_port_view *rig_view(const struct reader *reader, const struct mock_port *port)
{
	const struct ibc_port_view *view = rig_find(reader, port);

	if (!view)
		ck_abort_msg("no row for port %u of %#" PRIx64, port->number, port->node->guid);
	return view;
}

ibc_counter_set rig_served(const struct reader *reader, const struct mock_port *port)
{
	return ibc_port_served(rig_snapshot(reader), rig_view(reader, port), rig.clock.now);
}

const struct ibc_reset_log_row *rig_last_row(const struct reader *reader)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(reader);

	ck_assert_uint_gt(snapshot->reset_log_count, 0);
	return &snapshot->reset_log[snapshot->reset_log_count - 1];
}

uint64_t rig_scale(enum ibc_counter counter, uint64_t value)
{
	return counter == IBC_XMIT_OCTETS || counter == IBC_RCV_OCTETS ? 4 * value : value;
}

ibc_counter_set rig_wrong_totals(const struct reader *reader, const struct mock_port *port)
{
	const struct ibc_port_view *view = rig_view(reader, port);
	ibc_counter_set wrong = view->recent ? 0 : IBC_ALL_COUNTERS;

	ibc_for_each_counter(counter, view->recent)
		if (view->total[counter] != rig_scale(counter, port->truth[counter]))
			wrong |= IBC_BIT(counter);
	return wrong;
}

static ibc_counter_set zeros(const uint64_t *values, ibc_counter_set among)
{
	ibc_counter_set found = 0;

	ibc_for_each_counter(counter, among)
		found |= values[counter] ? 0 : IBC_BIT(counter);
	return found;
}

struct rig_values rig_currents(const struct reader *reader, const struct mock_port *port)
{
	struct rig_values currents;

	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		currents.value[counter] = ibc_port_current(rig_view(reader, port), counter);
	return currents;
}

ibc_counter_set rig_zero_currents(const struct reader *reader, const struct mock_port *port)
{
	return zeros(rig_currents(reader, port).value, rig_view(reader, port)->recent);
}

ibc_counter_set rig_zero_registers(const struct mock_port *port, enum mock_form form)
{
	return zeros(port->reg[form], mock_held(port->node, form));
}

size_t rig_sets(void)
{
	return mock_sent(rig.wire, .method = MOCK_SET);
}

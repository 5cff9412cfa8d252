#include "tests/unit/support/rig.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOCAL_GUID UINT64_C(0x0002c90300000100)
#define SWITCH_GUID UINT64_C(0x0002c90300a00000)
#define EVENT_LINE "event: "

struct rig rig;

static void keep_line(char ***lines, size_t *count, const char *line)
{
	*lines = mock_grow(*lines, *count, sizeof(char *));
	(*lines)[(*count)++] = strdup(line);
}

static void capture(void *context, enum ibc_log_level level, const char *line)
{
	struct front_end *front_end = context;

	pthread_mutex_lock(&rig.fabric->lock);
	if (strncmp(line, EVENT_LINE, strlen(EVENT_LINE)) == 0)
		keep_line(&front_end->event_lines, &front_end->event_line_count, line);
	else
		keep_line(&front_end->lines, &front_end->line_count, line);
	if (getenv("IBC_TEST_LOG"))
		fprintf(stderr, "%" PRId64 " %s: %s\n", rig.clock.now,
			front_end == AGENT ? "agent" : "plugin", line);
	pthread_mutex_unlock(&rig.fabric->lock);
}

static size_t count_lines(char *const *lines, size_t line_count, const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < line_count; i++)
		count += strstr(lines[i], text) != NULL;
	return count;
}

size_t rig_logged(const struct front_end *front_end, const char *text)
{
	return count_lines(front_end->lines, front_end->line_count, text);
}

size_t rig_logged_events(const struct front_end *front_end, const char *text)
{
	return count_lines(front_end->event_lines, front_end->event_line_count, text);
}

void rig_forget(void)
{
	for_each_front_end(front_end) {
		while (front_end->line_count)
			free(front_end->lines[--front_end->line_count]);
		while (front_end->event_line_count)
			free(front_end->event_lines[--front_end->event_line_count]);
	}
	rig.wire->log_count = 0;
}

void rig_option(struct front_end *front_end, const char *key, const char *value)
{
	char error[IBC_OPTION_ERROR_SIZE];

	if (ibc_options_set(&front_end->options, key, value, error))
		ck_abort_msg("%s", error);
}

static void init_front_end(struct front_end *front_end, enum ibc_front_end kind)
{
	ck_assert_int_eq(ibc_options_init(&front_end->options, kind), 0);
	front_end->options.interval = RIG_INTERVAL;
	/* Tests count datagrams and aim faults at them, so those of details are asked for. */
	front_end->options.details = IBC_DETAILS_NONE;
	free(front_end->options.state_dir);
	front_end->options.state_dir = strdup(rig.folder);
	mock_transport_init(&front_end->transport, rig.wire);
	mock_host_init(&front_end->host, rig.fabric, &front_end->options);
	mock_worker_init(&front_end->worker, &rig.clock.clock);
	front_end->setup = (struct ibc_setup){
		.options = &front_end->options,
		.log = { capture, front_end },
		.clock = &rig.clock.clock,
		.transport = &front_end->transport.transport,
		.host = &front_end->host.host,
		.ledger_worker = &front_end->worker.worker,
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
	init_front_end(PLUGIN, IBC_PLUGIN);
	init_front_end(AGENT, IBC_SUBAGENT);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void rig_teardown(void)
{
	for_each_front_end(front_end)
		if (front_end->collector)
			rig_crash(front_end);
	rig_forget();
	for_each_front_end(front_end) {
		ibc_options_free(&front_end->options);
		free(front_end->lines);
		free(front_end->event_lines);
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

void rig_open(struct front_end *front_end)
{
	char error[IBC_OPTION_ERROR_SIZE];

	if (ibc_options_finish(&front_end->options, error))
		ck_abort_msg("%s", error);
	ck_assert_int_eq(ibc_collector_open(&front_end->collector, &front_end->setup), 0);
}

void rig_start(struct front_end *front_end)
{
	rig_open(front_end);
	rig_until(rig_snapshot(front_end)->sweeps > 0);
	if (front_end->options.fabric == IBC_FABRIC_NONE)
		return;
	rig_sweep(front_end);
	ck_assert(!rig_snapshot(front_end)->discovering);
}

void rig_crash(struct front_end *front_end)
{
	struct ibc_collector *collector = front_end->collector;

	front_end->collector = NULL;
	ibc_collector_close(collector);
	mock_host_drain(&front_end->host);
	ck_assert_uint_eq(mock_open_channels(&front_end->transport), 0);
}

void rig_stop(struct front_end *front_end)
{
	ibc_collector_save(front_end->collector);
	rig_crash(front_end);
}

ibc_usec rig_step(struct front_end *front_end)
{
	ibc_usec next = ibc_collector_step(front_end->collector);

	next = IBC_MIN(next, front_end->worker.due);
	return front_end->host.waiting ? IBC_MIN(next, front_end->host.due) : next;
}

void rig_turn(ibc_usec most)
{
	ibc_usec next = rig.clock.now + most;

	for_each_front_end(front_end) {
		ibc_usec wanted =
			front_end->collector && !front_end->is_frozen ? rig_step(front_end) : next;

		next = IBC_MIN(next, wanted);
	}
	rig.clock.now = IBC_MAX(next, rig.clock.now + 1);
}

void rig_run(ibc_usec duration)
{
	for (ibc_usec end = rig.clock.now + duration; rig.clock.now < end;)
		rig_turn(end - rig.clock.now);
}

void rig_sweep_now(struct front_end *front_end)
{
	uint64_t before = rig_snapshot(front_end)->sweeps;

	ibc_collector_sweep(front_end->collector);
	rig_until(rig_snapshot(front_end)->sweeps > before);
}

void rig_sweeps(struct front_end *front_end, unsigned int count)
{
	while (count--) {
		rig_run(RIG_INTERVAL);
		rig_sweep_now(front_end);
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

static void on_resets_done(struct ibc_command *command)
{
	IBC_CONTAINER_OF(command, struct front_end, command)->is_resetting = false;
}

static void on_job_started(struct ibc_command *command)
{
	command->done = NULL;
}

int rig_start_job(const struct ibc_job_request *request)
{
	struct ibc_command command = { IBC_COMMAND_START_JOB, .job = *request,
				       .done = on_job_started };

	ibc_collector_submit(AGENT->collector, &command);
	while (command.done)
		rig_step(AGENT);
	return command.error;
}

void rig_begin_resets(struct front_end *front_end, struct ibc_reset *resets, size_t count)
{
	ck_assert(!front_end->is_resetting);
	front_end->is_resetting = true;
	front_end->command =
		(struct ibc_command){ IBC_COMMAND_RESET, resets, count,
				      rig.clock.now + IBC_RESET_BUDGET, .done = on_resets_done };
	ibc_collector_submit(front_end->collector, &front_end->command);
}

void rig_resets(struct front_end *front_end, struct ibc_reset *resets, size_t count)
{
	ibc_usec start = rig.clock.now;

	rig_begin_resets(front_end, resets, count);
	rig_until(!front_end->is_resetting);
	ck_assert_int_le(rig.clock.now - start, 800 * IBC_MILLISECOND);
}

struct ibc_reset rig_reset(struct front_end *front_end, const struct mock_port *port,
			   enum ibc_reset_kind kind, uint32_t mask)
{
	struct ibc_reset reset = rig_request(port, kind, mask);

	rig_resets(front_end, &reset, 1);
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

const struct ibc_snapshot *rig_snapshot(const struct front_end *front_end)
{
	return ibc_collector_snapshot(front_end->collector);
}

const struct ibc_port_view *rig_find(const struct front_end *front_end,
				     const struct mock_port *port)
{
	char key[IBC_KEY_SIZE];

	rig_key(key, port->node);
	return ibc_snapshot_port(rig_snapshot(front_end), key, port->number);
}

const struct ibc_port_view *rig_view(const struct front_end *front_end,
				     const struct mock_port *port)
{
	const struct ibc_port_view *view = rig_find(front_end, port);

	if (!view)
		ck_abort_msg("no row for port %u of %#" PRIx64, port->number, port->node->guid);
	return view;
}

ibc_counter_set rig_served(const struct front_end *front_end, const struct mock_port *port)
{
	return ibc_port_served(rig_snapshot(front_end), rig_view(front_end, port), rig.clock.now);
}

const struct ibc_reset_log_row *rig_last_row(const struct front_end *front_end)
{
	const struct ibc_snapshot *snapshot = rig_snapshot(front_end);

	ck_assert_uint_gt(snapshot->reset_log_count, 0);
	return &snapshot->reset_log[snapshot->reset_log_count - 1];
}

uint64_t rig_scale(enum ibc_counter counter, uint64_t value)
{
	return counter == IBC_XMIT_OCTETS || counter == IBC_RCV_OCTETS ? 4 * value : value;
}

ibc_counter_set rig_wrong_totals(const struct front_end *front_end, const struct mock_port *port)
{
	const struct ibc_port_view *view = rig_view(front_end, port);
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

struct rig_values rig_currents(const struct front_end *front_end, const struct mock_port *port)
{
	struct rig_values currents;

	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		currents.value[counter] = ibc_port_current(rig_view(front_end, port), counter);
	return currents;
}

ibc_counter_set rig_zero_currents(const struct front_end *front_end, const struct mock_port *port)
{
	return zeros(rig_currents(front_end, port).value, rig_view(front_end, port)->recent);
}

ibc_counter_set rig_zero_registers(const struct mock_port *port, enum mock_form form)
{
	return zeros(port->reg[form], mock_held(port->node, form));
}

size_t rig_sets(void)
{
	return mock_sent(rig.wire, .method = MOCK_SET);
}

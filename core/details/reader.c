#include "core/details/reader.h"

#include <stdlib.h>

#include "core/details/support.h"
#include "core/details/visit.h"
#include "core/details/wait.h"

struct ibc_detail_reader {
	const struct ibc_context *context;
	const struct ibc_inventory *inventory;
	size_t next_node; /* where to go on, so that all get their turn if time runs short */
	size_t nodes_left;
	uint64_t samples_taken;
	uint64_t changes;
	size_t count;
	struct ibc_detail_visit visits[];
};

struct ibc_detail_reader *ibc_detail_reader_create(const struct ibc_context *context,
						   const struct ibc_inventory *inventory)
{
	/* Each may have an SMP on its way. */
	size_t count = IBC_MIN((context->options->max_in_flight + 7) / 8, IBC_SMP_BURST / 2);
	struct ibc_detail_reader *reader =
		calloc(1, sizeof(*reader) + count * sizeof(struct ibc_detail_visit));

	if (!reader)
		return NULL;
	reader->context = context;
	reader->inventory = inventory;
	reader->count = count;
	for (size_t i = 0; i < count; i++) {
		reader->visits[i].context = context;
		reader->visits[i].samples_taken = &reader->samples_taken;
	}
	return reader;
}

void ibc_detail_reader_cancel(struct ibc_detail_reader *reader)
{
	for (size_t i = 0; i < reader->count; i++)
		ibc_visit_cancel(&reader->visits[i]);
}

void ibc_detail_reader_destroy(struct ibc_detail_reader *reader)
{
	if (reader)
		ibc_detail_reader_cancel(reader);
	free(reader);
}

static bool was_read_from_pma(const struct ibc_port *port)
{
	return port->visible && ibc_store_freshness(port)->by_sweep[0] &&
	       ibc_store_record(port)->account.source == IBC_SOURCE_PMA;
}

/* Returns the attributes that are due, as bits. */
static unsigned int find_due(const struct ibc_options *options, struct ibc_port *port, ibc_usec now)
{
	struct ibc_port_details *details = &port->details;
	struct ibc_drop_parent_totals parents = ibc_visit_parents_of(port);
	struct ibc_fec_link link = ibc_visit_link_of(port);
	/* Half an interval early, so that the read follows the sweep nearest to its time. */
	ibc_usec stale_before = now - options->detail_interval + options->interval / 2;
	unsigned int due = ibc_drops_due(details, &parents, stale_before);

	if (ibc_fec_due(details, &link, stale_before) &&
	    ibc_support_is_possible(port, IBC_PORT_INFO_EXTENDED))
		due |= IBC_BIT(IBC_EXTENDED_SPEEDS_COUNTERS);
	if (now >= details->retry_at)
		details->failed = 0;
	ibc_for_each_counter(attribute, due)
		if (!ibc_support_is_possible(port, attribute))
			due &= ~IBC_BIT(attribute);
	return due & ~details->failed;
}

/* The tick is the same on all ports of a switch, so one with a link is asked. */
static void ask_for_tick(struct ibc_node *node)
{
	const unsigned int tick = IBC_BIT(IBC_PORT_SAMPLES_CONTROL);

	if (node->details.answered & tick || !ibc_wait_has_documented_tick(node))
		return;
	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port = node->ports[i];

		if (was_read_from_pma(port) && port->status.known & IBC_HAS_RATE &&
		    ibc_support_is_possible(port, IBC_PORT_SAMPLES_CONTROL)) {
			port->details.due |= tick & ~port->details.failed;
			return;
		}
	}
}

/* True if anything is due. */
static bool review_node(const struct ibc_options *options, struct ibc_node *node, ibc_usec now)
{
	bool is_due = false;

	ibc_support_review(node, now);
	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port = node->ports[i];

		ibc_wait_update(options, port, now);
		port->details.due = options->details == IBC_DETAILS_AUTO && was_read_from_pma(port)
					    ? (uint8_t)find_due(options, port, now)
					    : 0;
	}
	if (options->details == IBC_DETAILS_AUTO)
		ask_for_tick(node);
	for (size_t i = 0; i < node->port_count; i++)
		is_due |= node->ports[i]->details.due != 0;
	return is_due;
}

void ibc_detail_reader_review(struct ibc_detail_reader *reader, unsigned int parts)
{
	const struct ibc_inventory *inventory = reader->inventory;
	ibc_usec now = ibc_now(reader->context->clock);

	for (size_t i = 0; i < inventory->node_count; i++) {
		struct ibc_node *node = inventory->nodes[i];

		if (parts & (node->view.is_local ? IBC_SWEEP_LOCAL : IBC_SWEEP_REMOTE) &&
		    review_node(reader->context->options, node, now))
			reader->nodes_left = inventory->node_count;
	}
}

static void start_next(struct ibc_detail_reader *reader, struct ibc_detail_visit *visit)
{
	const struct ibc_inventory *inventory = reader->inventory;

	for (; reader->nodes_left && inventory->node_count && !visit->pma; reader->nodes_left--) {
		reader->next_node = (reader->next_node + 1) % inventory->node_count;
		ibc_visit_start(visit, inventory->nodes[reader->next_node]);
	}
}

void ibc_detail_reader_step(struct ibc_detail_reader *reader, bool sweep_is_running)
{
	/* One goes on beside a sweep, or sweeps that follow each other closely would starve it. */
	size_t most = sweep_is_running ? 1 : reader->count;
	size_t busy = 0;

	for (size_t i = 0; i < reader->count; i++)
		busy += reader->visits[i].pma != NULL;
	for (size_t i = 0; i < reader->count && busy < most; i++) {
		if (reader->visits[i].pma)
			continue;
		start_next(reader, &reader->visits[i]);
		busy += reader->visits[i].pma != NULL;
	}
	if (!busy)
		reader->changes = reader->samples_taken;
}

uint64_t ibc_detail_reader_changes(const struct ibc_detail_reader *reader)
{
	return reader->changes;
}

#include "core/runtime/snapshot_builder.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/pages.h"
#include "core/local/path.h"

static void add_reason(struct ibc_local_view *view, const char *prefix, const char *reason)
{
	if (reason && reason[0])
		ibc_text_append(view->missing, sizeof(view->missing), "%s%s%s",
				view->missing[0] ? "; " : "", prefix, reason);
}

static void copy_local(const struct ibc_context *context, const struct ibc_port *port,
		       struct ibc_local_view *view)
{
	const struct ibc_local_port *local = port->local;
	enum ibc_source_choice choice = context->options->source;
	bool expects_pma = choice == IBC_USE_PMA ||
			   (choice == IBC_USE_AUTO && local->status.pma != IBC_PMA_NONE);

	ibc_text_copy(view->driver, sizeof(view->driver), local->status.driver);
	view->missing[0] = '\0';
	if (expects_pma && !local->can_send)
		add_reason(view,
			   "the PMA is not read: ", ibc_local_port_why_no_pma(context, local));
	else if (expects_pma && (port->pma->fault.failures || port->polling.faults[0].failures ||
				 port->polling.faults[1].failures))
		add_reason(view, "", port->pma->error);
	add_reason(view, "", local->missing);
}

static void copy_port(const struct ibc_port *port, const struct ibc_node_view *node,
		      struct ibc_port_view *view)
{
	const struct ibc_port_record *record = ibc_store_record(port);
	ibc_counter_set recent = ibc_freshness_recent(ibc_store_freshness(port));
	/* Discovery vouches for a remote port's state even while its PMA is silent. */
	bool has_status = ibc_freshness_recent(&port->polling.status_freshness) ||
			  (!port->local && port->discovery.unseen_since == IBC_NEVER);

	view->node = node;
	view->status = port->status;
	if (!has_status)
		view->status.known = 0;
	view->peer_guid = port->peer_guid;
	view->peer_port = port->peer_port;
	view->number = port->number;
	view->source = recent ? record->account.source : IBC_SOURCE_NONE;
	view->reset_outcome = record->reset_outcome;
	view->requested_resets = record->requested_resets;
	view->reachable = port->polling.reach == IBC_REACHABLE;
	view->status_fresh = port->polling.status_freshness.by_sweep[0];
	view->has_pma = !port->local || port->local->status.pma != IBC_PMA_NONE;
	view->repeats_errors = ibc_port_physical(port) != NULL;
	view->fresh = ibc_store_freshness(port)->by_sweep[0];
	view->recent = recent;
	view->saturated = record->account.saturated & recent;
	view->not_cleared = record->not_cleared;
	view->outside_resets = record->outside_resets;
	view->sampled_at = record->sampled_at;
	view->discontinuity_at = record->discontinuity_at;
	view->current_discontinuity_at = record->current_discontinuity_at;
	view->outside_reset_at = record->outside_reset_at;
	view->reset_at = record->reset_at;
	memcpy(view->total, record->account.total, sizeof(view->total));
}

/* Only a counter that was reset can have a Current of its own. */
static ibc_counter_set with_own_current(const struct ibc_account *account)
{
	ibc_counter_set own = 0;

	if (memcmp(account->current, account->total, sizeof(account->total)) == 0)
		return 0;
	ibc_for_each_counter(counter, account->started)
		if (account->current[counter] != account->total[counter])
			own |= IBC_BIT(counter);
	return own;
}

/* Returns where the next port's go. */
static uint64_t *copy_currents(const struct ibc_account *account, struct ibc_port_view *view,
			       uint64_t *currents)
{
	view->has_own_current = with_own_current(account);
	view->own_currents = currents;
	ibc_for_each_counter(counter, view->has_own_current)
		*currents++ = account->current[counter];
	return currents;
}

static void copy_driver_values(const struct ibc_node *node, const struct ibc_node_view *node_view,
			       struct ibc_snapshot *snapshot)
{
	const struct ibc_driver_totals *totals = ibc_store_driver_totals(node);

	for (size_t i = 0; i < totals->count; i++) {
		const struct ibc_driver_counter *counter = &totals->counters[i];
		struct ibc_driver_view *view =
			&snapshot->driver_values[snapshot->driver_value_count];

		if (!ibc_freshness_recent(&counter->freshness))
			continue;
		*view = (struct ibc_driver_view){
			.node = node_view,
			.port = counter->port,
			.is_gauge = counter->is_gauge,
			.fresh = counter->freshness.by_sweep[0],
			.sampled_at = counter->sampled_at,
			.total = counter->kept.running.total,
			.current = counter->kept.running.current,
		};
		memcpy(view->name, counter->name, sizeof(view->name));
		snapshot->driver_value_count++;
	}
}

static void copy_interface(const struct ibc_interface *interface, struct ibc_ipoib_view *view)
{
	*view = (struct ibc_ipoib_view){
		.link = interface->link,
		.fresh = interface->freshness.by_sweep[0],
		.recent = ibc_freshness_recent(&interface->freshness),
		.sampled_at = interface->sampled_at,
		.discontinuity_at = IBC_NEVER,
		.current_discontinuity_at = IBC_NEVER,
	};
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		const struct ibc_running_total *running = &interface->kept[i].running;

		if (!running->started)
			continue;
		view->total[i] = running->total;
		view->current[i] = running->current;
		view->discontinuity_at = IBC_MAX(view->discontinuity_at, running->began_at);
		view->current_discontinuity_at =
			IBC_MAX(view->current_discontinuity_at, running->current_began_at);
	}
}

static struct ibc_snapshot *make_room(const struct ibc_inventory *inventory, size_t interfaces,
				      size_t log_rows)
{
	struct ibc_snapshot *snapshot = calloc(1, sizeof(*snapshot));
	size_t ports = 0;
	size_t locals = 0;
	size_t driver_values = 0;
	size_t currents = 0;

	if (!snapshot)
		return NULL;
	atomic_init(&snapshot->references, 1);
	for (size_t i = 0; i < inventory->node_count; i++) {
		const struct ibc_node *node = inventory->nodes[i];

		ports += node->port_count;
		locals += node->view.is_local ? node->port_count : 0;
		driver_values += ibc_store_driver_totals(node)->count;
	}
	ibc_for_each_port(port, inventory)
		currents += (size_t)__builtin_popcount(
			with_own_current(&ibc_store_record(port)->account));
	snapshot->currents = ibc_pages_allocate(currents, sizeof(*snapshot->currents));
	snapshot->nodes = ibc_pages_allocate(inventory->node_count, sizeof(*snapshot->nodes));
	snapshot->ports = ibc_pages_allocate(ports, sizeof(*snapshot->ports));
	snapshot->locals = ibc_pages_allocate(locals, sizeof(*snapshot->locals));
	snapshot->driver_values =
		ibc_pages_allocate(driver_values, sizeof(*snapshot->driver_values));
	snapshot->interfaces = ibc_pages_allocate(interfaces, sizeof(*snapshot->interfaces));
	snapshot->reset_log = ibc_pages_allocate(log_rows, sizeof(*snapshot->reset_log));
	if (snapshot->nodes && snapshot->ports && snapshot->locals && snapshot->driver_values &&
	    snapshot->interfaces && snapshot->reset_log && snapshot->currents)
		return snapshot;
	ibc_snapshot_release(snapshot);
	return NULL;
}

struct ibc_snapshot *ibc_snapshot_build(const struct ibc_context *context,
					struct ibc_inventory *inventory,
					const struct ibc_store *store)
{
	const struct ibc_ipoib_totals *ipoib = ibc_store_ipoib_totals(store);
	size_t log_rows = ibc_store_log_length(store);
	struct ibc_snapshot *snapshot = make_room(inventory, ipoib->count, log_rows);

	if (!snapshot)
		return NULL;

	struct ibc_local_view *local = snapshot->locals;
	uint64_t *currents = snapshot->currents;

	ibc_inventory_sort(inventory);
	for (size_t n = 0; n < inventory->node_count; n++) {
		const struct ibc_node *node = inventory->nodes[n];
		struct ibc_node_view *node_view = &snapshot->nodes[snapshot->node_count];
		size_t ports_before = snapshot->port_count;

		for (size_t i = 0; i < node->port_count; i++) {
			const struct ibc_port *port = node->ports[i];
			struct ibc_port_view *view = &snapshot->ports[snapshot->port_count];

			if (!port->visible)
				continue;
			copy_port(port, node_view, view);
			currents = copy_currents(&ibc_store_record(port)->account, view, currents);
			if (port->local) {
				copy_local(context, port, local);
				view->local = local++;
			}
			snapshot->port_count++;
			snapshot->unreachable_ports += port->polling.reach == IBC_UNREACHABLE;
		}
		if (snapshot->port_count == ports_before)
			continue;
		*node_view = node->view;
		snapshot->node_count++;
		copy_driver_values(node, node_view, snapshot);
	}
	for (size_t i = 0; i < ipoib->count; i++)
		copy_interface(&ipoib->interfaces[i],
			       &snapshot->interfaces[snapshot->interface_count++]);
	for (size_t i = 0; i < log_rows; i++)
		snapshot->reset_log[snapshot->reset_log_count++] = *ibc_store_log_row(store, i);
	return snapshot;
}

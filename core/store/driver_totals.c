/* The accounts of drivers' own counters and of IPoIB interfaces, which only a baseline resets. */
#include <string.h>

#include "core/base/array.h"
#include "core/store/store.h"

#define IPOIB_ERRORS                                                                               \
	(IBC_BIT(IBC_IPOIB_RX_ERRORS) | IBC_BIT(IBC_IPOIB_TX_ERRORS) |                             \
	 IBC_BIT(IBC_IPOIB_RX_DROPPED) | IBC_BIT(IBC_IPOIB_TX_DROPPED))
#define IPOIB_ALL (IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1)

static void mark_driver_counters_unsaved(struct ibc_store *store, struct ibc_node *node)
{
	store->has_unsaved = node->unsaved = node->driver_counters_unsaved = true;
}

static int compare_driver_counters(const void *a, const void *b)
{
	const struct ibc_driver_counter *first = a;
	const struct ibc_driver_counter *second = b;

	return first->port != second->port ? IBC_COMPARE(first->port, second->port)
					   : ibc_key_compare(first->name, second->name);
}

static struct ibc_driver_counter *driver_counter(struct ibc_store *store, struct ibc_node *node,
						 uint8_t port, const char *name)
{
	struct ibc_driver_counter wanted = { .port = port };

	ibc_text_copy(wanted.name, sizeof(wanted.name), name);

	struct ibc_driver_counter *counters = node->driver_counters;
	size_t index = ibc_array_seek(counters, node->driver_counter_count, sizeof(wanted), &wanted,
				      compare_driver_counters);

	if (index < node->driver_counter_count &&
	    compare_driver_counters(&wanted, &counters[index]) == 0)
		return &counters[index];
	counters = ibc_array_insert(counters, &node->driver_counter_count, sizeof(wanted), index);
	if (!counters)
		return NULL;
	ibc_ledger_load_running_total(store->ledger, node->identity, port, wanted.name,
				      &wanted.running_total);
	node->driver_counters = counters;
	counters[index] = wanted;
	return &counters[index];
}

void ibc_store_take_driver_values(struct ibc_store *store, struct ibc_port *port,
				  const struct ibc_host_request *request)
{
	ibc_usec now = ibc_now(store->context->clock);

	for (size_t i = 0; i < request->value_count; i++) {
		const struct ibc_driver_value *value = &request->values[i];
		struct ibc_driver_counter *counter = driver_counter(
			store, port->node, value->of_device ? 0 : port->number, value->name);

		if (!counter)
			continue;
		counter->is_gauge = value->is_gauge;
		counter->sampled_at = now;
		counter->freshness.since_sweep = true;
		if (value->is_gauge)
			counter->running_total =
				(struct ibc_running_total){ .total = value->value,
							    .current = value->value };
		else if (ibc_running_total_update(&counter->running_total, value->value,
						  value->wrap_bits, request->instance, now))
			mark_driver_counters_unsaved(store, port->node);
	}
}

void ibc_store_baseline_driver_values(struct ibc_store *store, struct ibc_port *port)
{
	struct ibc_node *node = port->node;

	for (size_t i = 0; i < node->driver_counter_count; i++) {
		struct ibc_driver_counter *counter = &node->driver_counters[i];

		if ((counter->port == port->number || !counter->port) && !counter->is_gauge)
			ibc_running_total_baseline(&counter->running_total,
						   ibc_now(store->context->clock));
	}
	mark_driver_counters_unsaved(store, node);
}

void ibc_interface_owner(char *out, const struct ibc_ipoib_link *link)
{
	ibc_text_format(out, IBC_KEY_SIZE, "net/%s", link->name);
}

static int compare_ifindex_to_interface(const void *ifindex, const void *interface)
{
	return IBC_COMPARE(*(const uint32_t *)ifindex,
			   ((const struct ibc_interface *)interface)->link.ifindex);
}

/* NULL if there is none, and *@index is then its place. */
static struct ibc_interface *find_interface(const struct ibc_inventory *inventory, uint32_t ifindex,
					    size_t *index)
{
	*index = ibc_array_seek(inventory->interfaces, inventory->interface_count,
				sizeof(struct ibc_interface), &ifindex,
				compare_ifindex_to_interface);
	if (*index < inventory->interface_count &&
	    inventory->interfaces[*index].link.ifindex == ifindex)
		return &inventory->interfaces[*index];
	return NULL;
}

/* True if what is stored under @sample's name was counted by an interface that was renamed. */
static bool is_anothers(const struct ibc_running_total *stored,
			const struct ibc_ipoib_sample *sample,
			const struct ibc_host_request *request)
{
	for (size_t i = 0; stored->instance != sample->instance && i < request->interface_count;
	     i++)
		if (request->interfaces[i].instance == stored->instance)
			return true;
	return false;
}

static void restore_interface(struct ibc_store *store, struct ibc_interface *interface,
			      const struct ibc_ipoib_sample *sample,
			      const struct ibc_host_request *request)
{
	char owner[IBC_KEY_SIZE];

	ibc_interface_owner(owner, &sample->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		struct ibc_running_total stored = { 0 };

		if (!ibc_ledger_load_running_total(store->ledger, owner, 0,
						   ibc_ipoib_counter_names[i], &stored) ||
		    is_anothers(&stored, sample, request))
			continue;
		/* As for a port, a total may have been set back unseen. */
		if (ibc_ledger_follows_crash(store->ledger))
			stored.began_at = ibc_now(store->context->clock);
		interface->running_totals[i] = stored;
	}
}

static struct ibc_interface *interface_of(struct ibc_store *store,
					  const struct ibc_ipoib_sample *sample,
					  const struct ibc_host_request *request)
{
	struct ibc_inventory *inventory = &store->context->inventory;
	size_t index;
	struct ibc_interface *interface = find_interface(inventory, sample->link.ifindex, &index);

	if (interface)
		return interface;
	interface = ibc_array_insert(inventory->interfaces, &inventory->interface_count,
				     sizeof(*interface), index);
	if (!interface)
		return NULL;
	inventory->interfaces = interface;
	interface += index;
	restore_interface(store, interface, sample, request);
	return interface;
}

static void save_now(struct ibc_store *store, struct ibc_interface *interface)
{
	ibc_ledger_begin(store->ledger, false);
	ibc_store_save_interface(store, interface);
	ibc_store_commit(store);
}

static bool is_listed(const struct ibc_ipoib_link *link, const struct ibc_host_request *request)
{
	for (size_t i = 0; i < request->interface_count; i++) {
		const struct ibc_ipoib_link *listed = &request->interfaces[i].link;

		if (listed->ifindex ? listed->ifindex == link->ifindex
				    : strcmp(listed->name, link->name) == 0)
			return true;
	}
	return false;
}

/* They are saved first, so that one that is made anew under the same name carries on. */
static void drop_vanished_interfaces(struct ibc_store *store,
				     const struct ibc_host_request *request)
{
	struct ibc_inventory *inventory = &store->context->inventory;

	for (size_t i = inventory->interface_count; i-- > 0;) {
		if (is_listed(&inventory->interfaces[i].link, request))
			continue;
		save_now(store, &inventory->interfaces[i]);
		ibc_array_remove(inventory->interfaces, &inventory->interface_count,
				 sizeof(struct ibc_interface), i);
	}
}

/* An interface's counters all begin at 0, so one that fell speaks for those that rose. */
static void restart_if_made_anew(struct ibc_interface *interface,
				 const struct ibc_ipoib_sample *sample, ibc_usec now)
{
	bool any_fell = false;

	ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
		any_fell |= sample->value[counter] < interface->running_totals[counter].last;
	ibc_for_each_counter(counter, sample->present & IPOIB_ALL) {
		struct ibc_running_total *running_total = &interface->running_totals[counter];

		if (!running_total->started || running_total->instance == sample->instance)
			continue;
		ibc_running_total_restart(running_total, sample->instance, any_fell, now);
		interface->unsaved = true;
	}
}

void ibc_store_take_interfaces(struct ibc_store *store, const struct ibc_host_request *request)
{
	ibc_usec now = ibc_now(store->context->clock);

	if (request->error)
		return;
	drop_vanished_interfaces(store, request);
	for (size_t i = 0; i < request->interface_count; i++) {
		const struct ibc_ipoib_sample *sample = &request->interfaces[i];
		struct ibc_interface *interface =
			sample->link.ifindex ? interface_of(store, sample, request) : NULL;

		if (!interface)
			continue;
		interface->unsaved |= strcmp(interface->link.name, sample->link.name) != 0;
		interface->link = sample->link;
		interface->freshness.since_sweep |= sample->present;
		if (sample->present)
			interface->sampled_at = now;
		restart_if_made_anew(interface, sample, now);
		ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
			interface->unsaved |= ibc_running_total_update(
				&interface->running_totals[counter], sample->value[counter], 0,
				sample->instance, now);
		store->has_unsaved |= interface->unsaved;
	}
}

bool ibc_store_baseline_interface(struct ibc_store *store, uint32_t ifindex, ibc_counter_set group)
{
	size_t index;
	struct ibc_interface *interface =
		find_interface(&store->context->inventory, ifindex, &index);
	struct ibc_reset_log_row row = {
		.at = ibc_now(store->context->clock),
		.cause = IBC_CAUSE_BASELINE,
		.outcome = IBC_OUTCOME_BASELINE_ONLY,
		.counters = group,
	};

	if (!interface)
		return false;
	ibc_for_each_counter(counter, IPOIB_ALL)
		if (group &
		    (IBC_BIT(counter) & IPOIB_ERRORS ? IBC_ERROR_COUNTERS : IBC_TRAFFIC_COUNTERS))
			ibc_running_total_baseline(&interface->running_totals[counter], row.at);
	save_now(store, interface);
	ibc_text_copy(row.key, sizeof(row.key), interface->link.name);
	ibc_store_report(store, NULL, &row, NULL);
	return true;
}

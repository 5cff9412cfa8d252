#include "core/store/ipoib_totals.h"

#include <string.h>

#include "core/base/array.h"

#define IPOIB_ERRORS                                                                               \
	(IBC_BIT(IBC_IPOIB_RX_ERRORS) | IBC_BIT(IBC_IPOIB_TX_ERRORS) |                             \
	 IBC_BIT(IBC_IPOIB_RX_DROPPED) | IBC_BIT(IBC_IPOIB_TX_DROPPED))
#define IPOIB_ALL (IBC_BIT(IBC_IPOIB_COUNTER_COUNT) - 1)

static void name_in_ledger(char *out, const struct ibc_ipoib_link *link)
{
	ibc_text_format(out, IBC_KEY_SIZE, "net/%s", link->name);
}

static int compare_ifindex_to_interface(const void *ifindex, const void *interface)
{
	return IBC_COMPARE(*(const uint32_t *)ifindex,
			   ((const struct ibc_interface *)interface)->link.ifindex);
}

/* NULL if there is none, and *@index is then its place. */
static struct ibc_interface *find_interface(const struct ibc_ipoib_totals *totals, uint32_t ifindex,
					    size_t *index)
{
	*index = ibc_array_seek(totals->interfaces, totals->count, sizeof(struct ibc_interface),
				&ifindex, compare_ifindex_to_interface);
	if (*index < totals->count && totals->interfaces[*index].link.ifindex == ifindex)
		return &totals->interfaces[*index];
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

static void restore_interface(struct ibc_ledger *ledger, ibc_usec now,
			      struct ibc_interface *interface,
			      const struct ibc_ipoib_sample *sample,
			      const struct ibc_host_request *request)
{
	char owner[IBC_KEY_SIZE];

	name_in_ledger(owner, &sample->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		struct ibc_running_total stored = { 0 };

		if (!ibc_ledger_load_running_total(ledger, owner, 0, ibc_ipoib_counter_names[i],
						   &stored) ||
		    is_anothers(&stored, sample, request))
			continue;
		/* As for a port, a total may have been set back unseen. */
		if (ibc_ledger_follows_crash(ledger))
			stored.began_at = now;
		interface->running[i] = stored;
	}
}

static struct ibc_interface *interface_of(struct ibc_ipoib_totals *totals,
					  struct ibc_ledger *ledger, ibc_usec now,
					  const struct ibc_ipoib_sample *sample,
					  const struct ibc_host_request *request)
{
	size_t index;
	struct ibc_interface *interface = find_interface(totals, sample->link.ifindex, &index);

	if (interface)
		return interface;
	interface = ibc_array_insert(totals->interfaces, &totals->count, sizeof(*interface), index);
	if (!interface)
		return NULL;
	totals->interfaces = interface;
	interface += index;
	restore_interface(ledger, now, interface, sample, request);
	return interface;
}

size_t ibc_interface_save(struct ibc_interface *interface, struct ibc_ledger *ledger)
{
	char owner[IBC_KEY_SIZE];

	if (!interface->unsaved)
		return 0;
	name_in_ledger(owner, &interface->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++)
		ibc_ledger_save_running_total(ledger, owner, 0, ibc_ipoib_counter_names[i],
					      &interface->running[i]);
	interface->unsaved = false;
	return IBC_IPOIB_COUNTER_COUNT;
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
static void drop_vanished_interfaces(struct ibc_ipoib_totals *totals, struct ibc_ledger *ledger,
				     const struct ibc_host_request *request)
{
	for (size_t i = totals->count; i-- > 0;) {
		if (is_listed(&totals->interfaces[i].link, request))
			continue;
		totals->interfaces[i].unsaved = true;
		ibc_ledger_begin(ledger, false);
		ibc_interface_save(&totals->interfaces[i], ledger);
		ibc_ledger_commit(ledger);
		ibc_array_remove(totals->interfaces, &totals->count, sizeof(struct ibc_interface),
				 i);
	}
}

/* An interface's counters all begin at 0, so if one of them fell, all have started again. */
static void restart_if_made_anew(struct ibc_interface *interface,
				 const struct ibc_ipoib_sample *sample, ibc_usec now)
{
	bool any_fell = false;

	ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
		any_fell |= sample->value[counter] < interface->running[counter].last;
	ibc_for_each_counter(counter, sample->present & IPOIB_ALL) {
		struct ibc_running_total *running_total = &interface->running[counter];

		if (!running_total->started || running_total->instance == sample->instance)
			continue;
		ibc_running_total_restart(running_total, sample->instance, any_fell, now);
		interface->unsaved = true;
	}
}

bool ibc_ipoib_totals_update(struct ibc_ipoib_totals *totals, struct ibc_ledger *ledger,
			     const struct ibc_host_request *request, ibc_usec now)
{
	bool unsaved = false;

	if (request->error)
		return false;
	drop_vanished_interfaces(totals, ledger, request);
	for (size_t i = 0; i < request->interface_count; i++) {
		const struct ibc_ipoib_sample *sample = &request->interfaces[i];
		struct ibc_interface *interface =
			sample->link.ifindex ? interface_of(totals, ledger, now, sample, request)
					     : NULL;

		if (!interface)
			continue;
		interface->unsaved |= strcmp(interface->link.name, sample->link.name) != 0;
		interface->link = sample->link;
		interface->freshness.since_sweep |= sample->present;
		if (sample->present)
			interface->sampled_at = now;
		restart_if_made_anew(interface, sample, now);
		ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
			interface->unsaved |= ibc_running_total_update(&interface->running[counter],
								       sample->value[counter], 0,
								       sample->instance, now);
		unsaved |= interface->unsaved;
	}
	return unsaved;
}

struct ibc_interface *ibc_ipoib_totals_baseline(struct ibc_ipoib_totals *totals, uint32_t ifindex,
						ibc_counter_set group, ibc_usec now)
{
	size_t index;
	struct ibc_interface *interface = find_interface(totals, ifindex, &index);

	if (!interface)
		return NULL;
	ibc_for_each_counter(counter, IPOIB_ALL)
		if (group &
		    (IBC_BIT(counter) & IPOIB_ERRORS ? IBC_ERROR_COUNTERS : IBC_TRAFFIC_COUNTERS))
			ibc_running_total_baseline(&interface->running[counter], now);
	interface->unsaved = true;
	return interface;
}

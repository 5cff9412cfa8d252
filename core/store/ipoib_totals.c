#include "core/store/ipoib_totals.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/array.h"

#define IPOIB_ERRORS                                                                               \
	(IBC_BIT(IBC_IPOIB_RX_ERRORS) | IBC_BIT(IBC_IPOIB_TX_ERRORS) |                             \
	 IBC_BIT(IBC_IPOIB_RX_DROPPED) | IBC_BIT(IBC_IPOIB_TX_DROPPED))
/* By then the ledger has their totals, unless it has failed all that time. */
#define GONE_LIFE (3600 * IBC_SECOND)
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

/* True if a total that began afresh can be saved now. */
static bool load(struct ibc_interface *interface, struct ibc_ledger_reader *reader,
		 const struct ibc_ipoib_sample *sample, const struct ibc_host_request *request,
		 ibc_usec now)
{
	char owner[IBC_KEY_SIZE];
	bool is_due = false;

	name_in_ledger(owner, &sample->link);
	for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++) {
		struct ibc_kept_total *kept = &interface->kept[i];
		struct ibc_running_total stored;
		bool is_own;

		if (kept->is_loaded)
			continue;

		enum ibc_row_result result = ibc_ledger_load_total(
			reader, owner, 0, ibc_ipoib_counter_names[i], &stored, &is_own);

		kept->is_loaded = result != IBC_ROW_UNKNOWN;
		is_due |= kept->is_loaded && kept->running.started;
		if (result != IBC_ROW_FOUND || is_anothers(&stored, sample, request))
			continue;
		/* As for a port, a total may have been set back unseen. */
		if (ibc_ledger_follows_crash(reader))
			stored.began_at = now;
		ibc_kept_total_restore(kept, &stored, is_own, now);
	}
	return is_due;
}

static struct ibc_interface *find_or_add(struct ibc_ipoib_totals *totals,
					 const struct ibc_ipoib_link *link)
{
	size_t index;
	struct ibc_interface *interface = find_interface(totals, link->ifindex, &index);

	if (interface)
		return interface;
	interface = ibc_array_insert(totals->interfaces, &totals->count, sizeof(*interface), index);
	if (!interface)
		return NULL;
	totals->interfaces = interface;
	return &interface[index];
}

/* A name that is in use again no longer belongs to the interface that went. */
static void inherit_name(struct ibc_ipoib_totals *totals, struct ibc_interface *interface,
			 const char *name)
{
	for (size_t i = totals->gone_count; i-- > 0;) {
		if (strcmp(totals->gone[i].link.name, name) != 0)
			continue;
		if (!interface->link.ifindex)
			memcpy(interface->kept, totals->gone[i].kept, sizeof(interface->kept));
		ibc_array_remove(totals->gone, &totals->gone_count, sizeof(*interface), i);
	}
}

static bool save(const struct ibc_interface *interfaces, size_t count,
		 struct ibc_ledger_batch *batch)
{
	char owner[IBC_KEY_SIZE];
	bool fits = true;

	for (size_t n = 0; n < count; n++) {
		name_in_ledger(owner, &interfaces[n].link);
		for (size_t i = 0; i < IBC_IPOIB_COUNTER_COUNT; i++)
			fits &= ibc_kept_total_save(&interfaces[n].kept[i], owner, 0,
						    ibc_ipoib_counter_names[i], batch);
	}
	return fits;
}

void ibc_ipoib_totals_save(struct ibc_ipoib_totals *totals, struct ibc_ledger_batch *batch)
{
	if (totals->unsaved)
		totals->unsaved = !save(totals->gone, totals->gone_count, batch) ||
				  !save(totals->interfaces, totals->count, batch);
}

void ibc_ipoib_totals_free(struct ibc_ipoib_totals *totals)
{
	free(totals->interfaces);
	free(totals->gone);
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

static void set_vanished_aside(struct ibc_ipoib_totals *totals,
			       const struct ibc_host_request *request, ibc_usec now)
{
	const size_t size = sizeof(struct ibc_interface);

	while (totals->gone_count && now - totals->gone[0].sampled_at > GONE_LIFE)
		ibc_array_remove(totals->gone, &totals->gone_count, size, 0);
	for (size_t i = totals->count; i-- > 0;) {
		if (is_listed(&totals->interfaces[i].link, request) ||
		    !IBC_ARRAY_APPEND(totals->gone, &totals->gone_count))
			continue;
		totals->interfaces[i].sampled_at = now;
		totals->gone[totals->gone_count - 1] = totals->interfaces[i];
		ibc_array_remove(totals->interfaces, &totals->count, size, i);
		totals->unsaved = true;
	}
}

/* An interface's counters all begin at 0, so if one of them fell, all have started again. */
static void restart_if_made_anew(struct ibc_ipoib_totals *totals, struct ibc_interface *interface,
				 const struct ibc_ipoib_sample *sample, ibc_usec now)
{
	bool any_fell = false;

	ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
		any_fell |= sample->value[counter] < interface->kept[counter].running.last;
	ibc_for_each_counter(counter, sample->present & IPOIB_ALL) {
		struct ibc_running_total *running_total = &interface->kept[counter].running;

		if (!running_total->started || running_total->instance == sample->instance)
			continue;
		ibc_running_total_restart(running_total, sample->instance, any_fell, now);
		totals->unsaved = true;
	}
}

void ibc_ipoib_totals_update(struct ibc_ipoib_totals *totals, struct ibc_ledger_reader *reader,
			     const struct ibc_host_request *request, ibc_usec now)
{
	if (request->error)
		return;
	set_vanished_aside(totals, request, now);
	for (size_t i = 0; i < request->interface_count; i++) {
		const struct ibc_ipoib_sample *sample = &request->interfaces[i];
		struct ibc_interface *interface =
			sample->link.ifindex ? find_or_add(totals, &sample->link) : NULL;

		if (!interface)
			continue;
		if (strcmp(interface->link.name, sample->link.name) != 0) {
			inherit_name(totals, interface, sample->link.name);
			totals->unsaved = true;
		}
		totals->unsaved |= load(interface, reader, sample, request, now);
		interface->link = sample->link;
		interface->freshness.since_sweep |= sample->present;
		if (sample->present)
			interface->sampled_at = now;
		restart_if_made_anew(totals, interface, sample, now);
		ibc_for_each_counter(counter, sample->present & IPOIB_ALL)
			totals->unsaved |= ibc_running_total_update(
				&interface->kept[counter].running, sample->value[counter], 0,
				sample->instance, now);
	}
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
			ibc_running_total_baseline(&interface->kept[counter].running, now);
	totals->unsaved = true;
	return interface;
}

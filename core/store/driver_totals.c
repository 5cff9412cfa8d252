#include "core/store/driver_totals.h"

#include "core/base/array.h"

static int compare_driver_counters(const void *a, const void *b)
{
	const struct ibc_driver_counter *first = a;
	const struct ibc_driver_counter *second = b;

	return first->port != second->port ? IBC_COMPARE(first->port, second->port)
					   : ibc_key_compare(first->name, second->name);
}

static struct ibc_driver_counter *find_or_add(struct ibc_driver_totals *totals, uint8_t port,
					      const char *name)
{
	struct ibc_driver_counter wanted = { .port = port };
	struct ibc_driver_counter *counters = totals->counters;

	ibc_text_copy(wanted.name, sizeof(wanted.name), name);

	size_t index = ibc_array_seek(counters, totals->count, sizeof(wanted), &wanted,
				      compare_driver_counters);

	if (index < totals->count && compare_driver_counters(&wanted, &counters[index]) == 0)
		return &counters[index];
	counters = ibc_array_insert(counters, &totals->count, sizeof(wanted), index);
	if (!counters)
		return NULL;
	totals->counters = counters;
	counters[index] = wanted;
	return &counters[index];
}

/* True if a total that began afresh can be saved now. */
static bool load(struct ibc_driver_counter *counter, struct ibc_ledger_reader *reader,
		 const char *node, ibc_usec now)
{
	bool began_afresh = counter->kept.running.started;
	struct ibc_running_total stored;
	bool is_own;
	enum ibc_row_result result =
		ibc_ledger_load_total(reader, node, counter->port, counter->name, &stored, &is_own);

	if (result == IBC_ROW_FOUND)
		ibc_kept_total_restore(&counter->kept, &stored, is_own, now);
	counter->kept.is_loaded = result != IBC_ROW_UNKNOWN;
	return began_afresh && counter->kept.is_loaded;
}

void ibc_driver_totals_update(struct ibc_driver_totals *totals, struct ibc_ledger_reader *reader,
			      const char *node, const struct ibc_host_request *request,
			      ibc_usec now)
{
	for (size_t i = 0; i < request->value_count; i++) {
		const struct ibc_driver_value *value = &request->values[i];
		struct ibc_driver_counter *counter =
			find_or_add(totals, value->of_device ? 0 : request->port, value->name);

		if (!counter)
			continue;
		if (!counter->kept.is_loaded)
			totals->unsaved |= load(counter, reader, node, now);
		counter->is_gauge = value->is_gauge;
		counter->sampled_at = now;
		counter->freshness.since_sweep = true;
		if (value->is_gauge)
			counter->kept.running =
				(struct ibc_running_total){ .total = value->value,
							    .current = value->value };
		else
			totals->unsaved |=
				ibc_running_total_update(&counter->kept.running, value->value,
							 value->wrap_bits, request->instance, now);
	}
}

void ibc_driver_totals_baseline(struct ibc_driver_totals *totals, uint8_t port, ibc_usec now)
{
	for (size_t i = 0; i < totals->count; i++) {
		struct ibc_driver_counter *counter = &totals->counters[i];

		if ((counter->port == port || !counter->port) && !counter->is_gauge)
			ibc_running_total_baseline(&counter->kept.running, now);
	}
	totals->unsaved = true;
}

bool ibc_driver_totals_save(struct ibc_driver_totals *totals, const char *node,
			    struct ibc_ledger_batch *batch)
{
	for (size_t i = 0; totals->unsaved && i < totals->count; i++)
		if (!ibc_kept_total_save(&totals->counters[i].kept, node, totals->counters[i].port,
					 totals->counters[i].name, batch))
			return false;
	totals->unsaved = false;
	return true;
}

#include "core/reset/check.h"

#include "core/model/detail_sample.h"

/*
 * Ports of different nodes are reset side by side, and those of one node in turn. These bound a
 * batch so that it leaves half of the budget for timeouts.
 */
#define MOST_RESETS 64
#define TIME_FOR_A_SET (3 * IBC_MILLISECOND)

static uint32_t defined_bits(enum ibc_reset_kind kind)
{
	if (kind == IBC_RESET_SELECT)
		return ibc_counters_to_select(IBC_PORT_COUNTERS, IBC_ALL_COUNTERS);
	if (kind == IBC_RESET_EXT_SELECT)
		return ibc_counters_to_select(IBC_PORT_COUNTERS_EXT, IBC_ALL_COUNTERS);
	return kind == IBC_RESET_DETAILS ? IBC_ALL_DETAILS : IBC_ALL_COUNTERS;
}

static bool is_allowed(const struct ibc_options *options, bool is_local)
{
	return options->allow_reset >= (is_local ? IBC_SCOPE_LOCAL : IBC_SCOPE_FABRIC);
}

static enum ibc_refusal check_one(const struct ibc_snapshot *snapshot,
				  const struct ibc_options *options, const struct ibc_reset *reset)
{
	if (!reset->mask || (reset->mask & ~defined_bits(reset->kind)))
		return IBC_BAD_SELECTION;
	if (reset->kind == IBC_RESET_IPOIB_BASELINE) {
		if (!ibc_snapshot_interface(snapshot, reset->ifindex))
			return IBC_NO_SUCH_TARGET;
		return is_allowed(options, true) ? IBC_ACCEPTED : IBC_NOT_ALLOWED;
	}

	const struct ibc_port_view *port = ibc_snapshot_port(snapshot, reset->key, reset->port);

	if (!port)
		return IBC_NO_SUCH_TARGET;
	if (!is_allowed(options, port->node->is_local))
		return IBC_NOT_ALLOWED;
	if (!port->has_pma &&
	    (ibc_reset_has_select_bits(reset->kind) || reset->kind == IBC_RESET_DETAILS))
		return IBC_NO_PMA;
	return IBC_ACCEPTED;
}

static int attributes_holding(uint32_t details)
{
	int count = 0;

	for (int attribute = 0; attribute < IBC_DETAIL_ATTRIBUTE_COUNT; attribute++)
		count += (ibc_detail_attributes[attribute].holds & details) != 0;
	return count;
}

/* The most Sets that the batch can send to the node of its last reset. */
static int sets_to_last_node(const struct ibc_reset *resets, size_t last)
{
	int sets = 0;

	for (size_t i = 0; i <= last; i++) {
		if (ibc_key_compare(resets[i].key, resets[last].key) != 0)
			continue;
		if (resets[i].kind == IBC_RESET_COUNTERS)
			sets += IBC_ATTRIBUTE_COUNT;
		else if (resets[i].kind == IBC_RESET_DETAILS)
			sets += attributes_holding(resets[i].mask);
		else if (ibc_reset_has_select_bits(resets[i].kind))
			sets++;
	}
	return sets;
}

enum ibc_refusal ibc_reset_check(const struct ibc_snapshot *snapshot,
				 const struct ibc_options *options, const struct ibc_reset *resets,
				 size_t count, size_t *culprit)
{
	for (*culprit = 0; *culprit < count; ++*culprit) {
		enum ibc_refusal refusal = check_one(snapshot, options, &resets[*culprit]);

		if (refusal)
			return refusal;
	}
	/* Whether a single reset fits depends on the device, so the core tries it. */
	for (*culprit = 1; *culprit < count; ++*culprit) {
		int gaps = sets_to_last_node(resets, *culprit) - 1;

		if (*culprit == MOST_RESETS ||
		    gaps * (options->reset_gap + TIME_FOR_A_SET) > IBC_RESET_BUDGET / 2)
			return IBC_TOO_MANY;
	}
	*culprit = 0;
	return IBC_ACCEPTED;
}

enum ibc_refusal ibc_job_check(const struct ibc_snapshot *snapshot,
			       const struct ibc_options *options,
			       const struct ibc_job_request *request)
{
	/* "Everything" is turned down, not quietly narrowed, if it holds a port out of bounds. */
	bool is_local = options->fabric == IBC_FABRIC_NONE;

	if (!request->counters || (request->counters & ~IBC_ALL_COUNTERS))
		return IBC_BAD_SELECTION;
	if (request->key[0]) {
		const struct ibc_node_view *node = ibc_snapshot_node(snapshot, request->key);

		if (!node)
			return IBC_NO_SUCH_TARGET;
		is_local = node->is_local;
	}
	if (!is_allowed(options, is_local))
		return IBC_NOT_ALLOWED;
	return snapshot->job.state == IBC_JOB_ACTIVE ? IBC_JOB_RUNNING : IBC_ACCEPTED;
}

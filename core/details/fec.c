#include "core/details/fec.h"

#include <stdlib.h>

/* In place of a total at the window's start: counts have been missed since. */
#define WINDOW_SPOILT UINT64_MAX

struct count {
	uint64_t total;
	uint64_t total_at_window_start;
	uint32_t last;
	float per_second; /* in the last window, or IBC_NO_RATE */
};

/* Every port of a fabric may have one, so it holds only the values that its mode and width use. */
struct ibc_fec_totals {
	struct ibc_fec_link link;
	uint8_t mode;
	bool mode_holds;
	ibc_usec sampled_at;
	ibc_usec added_at;
	ibc_usec window_start;
	ibc_usec began_at;
	ibc_usec reset_at;
	uint64_t revision; /* 0 if it has changed since it was last copied */
	uint64_t values;   /* their indexes in a sample, as bits */
	struct count counts[];
};

_Static_assert(IBC_DETAIL_VALUE_COUNT <= 64, "a set of values is one word");

/* Declares @index and visits each value of @fec. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared */
#define for_each_value(index, fec)                                                                 \
	for (unsigned int index = 0; index < IBC_DETAIL_VALUE_COUNT; index++)                      \
		if ((fec)->values >> index & 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t values_of(enum ibc_fec_mode mode, unsigned int lanes)
{
	/* With Fire code the port's own block counts are sums, which the hardware doesn't keep. */
	uint64_t values =
		(uint64_t)ibc_fec_counters_of(ibc_fec_is_reed_solomon(mode) ? mode : IBC_FEC_NONE)
		<< IBC_FEC_VALUE(0);

	ibc_for_each_counter(counter, ibc_fec_lane_counters_of(mode))
		values |= ((UINT64_C(1) << lanes) - 1) << IBC_LANE_VALUE(counter, 0);
	return values;
}

static size_t place_of(const struct ibc_fec_totals *fec, unsigned int index)
{
	return (size_t)__builtin_popcountll(fec->values & ((UINT64_C(1) << index) - 1));
}

static void end_rates(struct ibc_fec_totals *fec)
{
	fec->revision = 0;
	for (size_t i = 0; i < place_of(fec, IBC_DETAIL_VALUE_COUNT); i++) {
		fec->counts[i].per_second = IBC_NO_RATE;
		fec->counts[i].total_at_window_start = WINDOW_SPOILT;
	}
}

static void forget_mode(struct ibc_fec_totals *fec)
{
	if (fec && fec->mode_holds) {
		fec->mode_holds = false;
		end_rates(fec);
	}
}

bool ibc_fec_due(struct ibc_port_details *details, const struct ibc_fec_link *link,
		 ibc_usec stale_before)
{
	struct ibc_fec_totals *fec = details->fec;

	/* A link that goes down or trains counts errors that say nothing of its cable. */
	if (fec && (fec->link.downs != link->downs || fec->link.speed != link->speed ||
		    fec->link.lanes != link->lanes))
		forget_mode(fec);
	return !fec || !fec->mode_holds || fec->window_start <= stale_before;
}

bool ibc_fec_known_mode(const struct ibc_port_details *details, enum ibc_fec_mode *mode)
{
	if (!details->fec || !details->fec->mode_holds)
		return false;
	*mode = details->fec->mode;
	return true;
}

static bool begin_totals(struct ibc_port_details *details, enum ibc_fec_mode mode,
			 unsigned int lanes, ibc_usec at)
{
	uint64_t values = values_of(mode, lanes);
	struct ibc_fec_totals *fec = calloc(1, sizeof(*fec) + (size_t)__builtin_popcountll(values) *
								      sizeof(struct count));

	if (!fec)
		return false;
	fec->mode = (uint8_t)mode;
	fec->values = values;
	fec->began_at = at;
	fec->reset_at = details->fec ? details->fec->reset_at : IBC_NEVER;
	end_rates(fec);
	free(details->fec);
	details->fec = fec;
	return true;
}

/* A fall is a clear, or else a wrap; taking it for a clear counts too little, never too much. */
static void add_values(struct ibc_fec_totals *fec, const struct ibc_detail_sample *sample,
		       bool expects_fall)
{
	fec->revision = 0;
	for_each_value(index, fec) {
		struct count *count = &fec->counts[place_of(fec, index)];
		uint32_t value = sample->value[index];
		bool fell = value < count->last;

		if ((fell && !expects_fall) || value == ibc_detail_value_max(index))
			count->total_at_window_start = WINDOW_SPOILT;
		count->total += fell ? value : value - count->last;
		count->last = value;
	}
}

static void start_window(struct ibc_fec_totals *fec, ibc_usec at)
{
	fec->window_start = at;
	for_each_value(index, fec) {
		struct count *count = &fec->counts[place_of(fec, index)];

		count->total_at_window_start =
			count->last == ibc_detail_value_max(index) ? WINDOW_SPOILT : count->total;
	}
}

static bool any_fell(const struct ibc_fec_totals *fec, const struct ibc_detail_sample *sample)
{
	bool fell = false;

	for_each_value(index, fec)
		fell |= sample->value[index] < fec->counts[place_of(fec, index)].last;
	return fell;
}

bool ibc_fec_add(struct ibc_port_details *details, const struct ibc_detail_sample *sample,
		 enum ibc_fec_mode mode, const struct ibc_fec_link *link, ibc_usec at, ibc_usec now)
{
	struct ibc_fec_totals *fec = details->fec;

	if (!ibc_detail_sample_fits(sample, mode)) {
		forget_mode(fec);
		return false;
	}
	if ((!fec || fec->mode != mode || fec->link.lanes != link->lanes) &&
	    !begin_totals(details, mode, link->lanes, at))
		return false;
	fec = details->fec;
	/* They are cleared together, so one that has not fallen may have climbed back. */
	if (any_fell(fec, sample))
		end_rates(fec);
	add_values(fec, sample, false);

	double seconds = (double)(at - fec->window_start) / IBC_SECOND;

	for (struct count *count = fec->counts;
	     count < fec->counts + place_of(fec, IBC_DETAIL_VALUE_COUNT); count++) {
		uint64_t rise = count->total - count->total_at_window_start;
		bool has_rate = count->total_at_window_start != WINDOW_SPOILT && seconds > 0;

		count->per_second = has_rate ? (float)((double)rise / seconds) : IBC_NO_RATE;
	}
	fec->link = *link;
	fec->mode_holds = true;
	fec->sampled_at = at;
	fec->added_at = now;
	start_window(fec, at);
	return true;
}

void ibc_fec_add_from_reset(struct ibc_port_details *details,
			    const struct ibc_detail_sample *sample, bool is_after_set)
{
	struct ibc_fec_totals *fec = details->fec;

	if (sample->present & IBC_DETAIL_FEC && fec && ibc_detail_sample_fits(sample, fec->mode))
		add_values(fec, sample, is_after_set);
}

void ibc_fec_restart(struct ibc_port_details *details, ibc_usec at)
{
	struct ibc_fec_totals *fec = details->fec;

	if (!fec)
		return;
	end_rates(fec);
	fec->reset_at = at;
	if (fec->mode_holds) {
		fec->sampled_at = at;
		start_window(fec, at);
	}
}

bool ibc_fec_is_nearly_full(const struct ibc_port_details *details)
{
	const struct ibc_fec_totals *fec = details->fec;
	bool is_full = false;

	if (!fec || !fec->mode_holds)
		return false;
	for_each_value(index, fec)
		is_full |= ibc_detail_value_is_nearly_full(index,
							   fec->counts[place_of(fec, index)].last);
	return is_full;
}

unsigned int ibc_fec_lanes(const struct ibc_port_details *details, ibc_usec stale_before)
{
	const struct ibc_fec_totals *fec = details->fec;

	return fec && fec->mode_holds && fec->sampled_at >= stale_before ? fec->link.lanes : 0;
}

/* One counter of the view, as the sum of @count neighbouring values. */
struct sum {
	uint64_t total;
	float per_second;
	bool is_full;
};

static struct sum sum_of(const struct ibc_fec_totals *fec, unsigned int index, unsigned int count)
{
	const struct count *counts = &fec->counts[place_of(fec, index)];
	struct sum sum = { 0 };
	bool has_rate = true;

	for (unsigned int i = 0; i < count; i++) {
		sum.total += counts[i].total;
		sum.per_second += counts[i].per_second;
		sum.is_full |= counts[i].last == ibc_detail_value_max(index);
		has_rate &= counts[i].per_second >= 0;
	}
	if (!has_rate || sum.is_full)
		sum.per_second = IBC_NO_RATE;
	return sum;
}

static float estimate_ber(const struct ibc_fec_totals *fec, unsigned int lane, unsigned int lanes)
{
	float per_second = IBC_NO_RATE;

	if (fec->mode != IBC_FEC_NONE)
		per_second =
			sum_of(fec, IBC_LANE_VALUE(IBC_LANE_CORRECTED, lane), lanes).per_second;
	if (per_second < 0)
		return IBC_NO_RATE;
	return per_second * ibc_fec_estimate_ber(1, fec->link.speed, lanes, IBC_SECOND);
}

static struct sum port_sum(const struct ibc_fec_totals *fec, enum ibc_fec_counter counter)
{
	if (fec->values >> IBC_FEC_VALUE(counter) & 1)
		return sum_of(fec, IBC_FEC_VALUE(counter), 1);
	return sum_of(fec,
		      IBC_LANE_VALUE(counter == IBC_FEC_CORRECTED_BLOCKS ? IBC_LANE_CORRECTED
									 : IBC_LANE_UNCORRECTABLE,
				     0),
		      fec->link.lanes);
}

static void copy_lane(const struct ibc_fec_totals *fec, uint8_t lane,
		      struct ibc_fec_lane_view *view)
{
	*view = (struct ibc_fec_lane_view){ .lane = lane,
					    .mode = fec->mode,
					    .raw_ber = estimate_ber(fec, lane, 1) };
	ibc_for_each_counter(counter, ibc_fec_lane_counters_of(fec->mode)) {
		struct sum sum = sum_of(fec, IBC_LANE_VALUE(counter, lane), 1);

		view->total[counter] = sum.total;
		view->saturated |= sum.is_full ? IBC_BIT(counter) : 0;
	}
}

bool ibc_fec_is_unchanged(const struct ibc_port_details *details, const struct ibc_fec_view *copy)
{
	return details->fec->revision == copy->revision;
}

void ibc_fec_copy(struct ibc_port_details *details, uint64_t *revisions, struct ibc_fec_view *view,
		  struct ibc_fec_lane_view *lanes)
{
	struct ibc_fec_totals *fec = details->fec;

	if (!fec->revision)
		fec->revision = ++*revisions;
	*view = (struct ibc_fec_view){
		.mode = fec->mode,
		.lanes = fec->link.lanes,
		.raw_ber = estimate_ber(fec, 0, fec->link.lanes),
		.uncorrectable_per_second = IBC_NO_RATE,
		.sampled_at = fec->sampled_at,
		.added_at = fec->added_at,
		.discontinuity_at = fec->began_at,
		.reset_at = fec->reset_at,
		.revision = fec->revision,
	};
	ibc_for_each_counter(counter, ibc_fec_counters_of(fec->mode)) {
		struct sum sum = port_sum(fec, counter);

		view->total[counter] = sum.total;
		view->saturated |= sum.is_full ? IBC_BIT(counter) : 0;
		if (counter == IBC_FEC_UNCORRECTABLE_BLOCKS)
			view->uncorrectable_per_second = sum.per_second;
	}
	for (uint8_t lane = 0; lane < view->lanes; lane++)
		copy_lane(fec, lane, &lanes[lane]);
}

/* Decides from values, not from a reply's status, what a Set did. */
#ifndef IBC_ACCOUNTING_SET_EFFECT_H
#define IBC_ACCOUNTING_SET_EFFECT_H

#include "core/model/sample.h"

/* One Set and the reads around it. A sample that did not come is empty. */
struct ibc_set_attempt {
	enum ibc_attribute attribute;
	ibc_counter_set selected;
	struct ibc_sample before[IBC_ATTRIBUTE_COUNT];
	struct ibc_sample reply;
	struct ibc_sample after[IBC_ATTRIBUTE_COUNT];
};

/* The sum of a reset's rounds. Starts zeroed. */
struct ibc_set_effect {
	ibc_counter_set fell[IBC_ATTRIBUTE_COUNT]; /* selected or not */
	ibc_counter_set stayed[IBC_ATTRIBUTE_COUNT];
	ibc_counter_set unaccounted; /* fell, on evidence too weak to put in a total */
	uint64_t cleared[IBC_ATTRIBUTE_COUNT][IBC_COUNTER_COUNT];
};

/* Adds @round to @set_effect, and gives each counter's lowest trustworthy reading since the Set. */
void ibc_set_effect_add(struct ibc_set_effect *set_effect, const struct ibc_set_attempt *attempt,
			struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT]);

#endif

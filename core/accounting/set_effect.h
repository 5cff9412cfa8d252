/*
 * Decides from values, not from a reply's status, what a Set did. For a selected counter:
 *
 *	before	reply	read-back
 *	100	0	2	fell; the 2 came after the Set
 *	100	1	120	fell; only the reply shows it, as new counts have overtaken the old
 *	100	100	110	stayed
 *	100	130	130	neither: a counter that gains a quarter may have climbed back from 0
 *	0	0	0	neither
 *
 * A reply in which every counter is 0 may be an echo of the request. It is never believed against
 * the read-back, and never reaches a total.
 */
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

/* The sum of a reset's attempts. Starts zeroed. */
struct ibc_set_effect {
	ibc_counter_set fell[IBC_ATTRIBUTE_COUNT]; /* selected or not */
	ibc_counter_set stayed[IBC_ATTRIBUTE_COUNT];
	ibc_counter_set unaccounted; /* fell, on evidence too weak to put in a total */
	uint64_t cleared[IBC_ATTRIBUTE_COUNT][IBC_COUNTER_COUNT];
};

/* Adds @attempt to @effect, and gives each counter's lowest trustworthy reading since the Set. */
void ibc_set_effect_add(struct ibc_set_effect *effect, const struct ibc_set_attempt *attempt,
			struct ibc_sample lowest[IBC_ATTRIBUTE_COUNT]);

/* True if a counter had a value before a Set, and plainly still has it after. */
bool ibc_value_stands(uint64_t before, uint64_t after);

#endif

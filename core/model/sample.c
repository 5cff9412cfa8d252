#include "core/model/sample.h"

ibc_counter_set ibc_sample_nonzero(const struct ibc_sample *sample)
{
	ibc_counter_set nonzero = 0;

	ibc_for_each_counter(counter, sample->present)
		if (sample->value[counter])
			nonzero |= IBC_BIT(counter);
	return nonzero;
}

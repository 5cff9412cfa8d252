/* How a pass of discovery went. Plain data. */
#ifndef IBC_MODEL_DISCOVERY_PASS_H
#define IBC_MODEL_DISCOVERY_PASS_H

#include <stdbool.h>

#include "core/base/clock.h"
#include "core/base/text.h"

/* A rise in LinkDowned, or a silent node, brings a pass forward. This is how long to wait for it.
 */
#define IBC_LONGEST_DISCOVERY_WAIT (60 * IBC_SECOND)

struct ibc_discovery_pass {
	uint64_t number; /* from 1; 0 if none has ended */
	ibc_usec began_at;
	bool is_conclusive;	      /* a node that it did not find is not worth waiting for */
	char error[IBC_MESSAGE_SIZE]; /* empty if it was whole */
};

#endif

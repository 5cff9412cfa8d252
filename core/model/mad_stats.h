/* How many management datagrams were sent, and what became of them. */
#ifndef IBC_MODEL_MAD_STATS_H
#define IBC_MODEL_MAD_STATS_H

#include <stdint.h>

struct ibc_mad_stats {
	uint64_t sent;
	uint64_t timed_out;
	uint64_t refused;   /* replies with an error status, busy included */
	uint64_t malformed; /* short, or no answer to the request that they name */
	uint64_t stray;	    /* late or doubled */
};

#endif

/* Judges the time between a saved snapshot and the present one. */
#ifndef CLI_SINCE_H
#define CLI_SINCE_H

#include "cli/saved.h"
#include "cli/verdict.h"
#include "core/model/judge.h"

/* The error counters that rose on one port. */
struct rose {
	const struct ibc_port_view *port;
	ibc_counter_set counters;
	struct ibc_rise rise;
};

/* Starts zeroed; free @ports. */
struct rises {
	struct rose *ports;
	size_t count;
};

/* With @is_strict, any rise in a counter that problems are judged by is at least a warning. */
void since_judge(struct verdict *verdict, struct rises *rises, const struct source *source,
		 const struct saved *saved, bool is_strict);

#endif

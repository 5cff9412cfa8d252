/* Attributes that ibsim lacks, served from bytes that a test has given. details.py has the layouts.
 */
#ifndef LAB_HOOK_EXTRAS_H
#define LAB_HOOK_EXTRAS_H

#include "queue.h"

/* Whose attribute it is. With ANY for both LID and port, that of each port that has no other. */
struct place {
	long attribute;
	long lid;
	long port;
};

/* Stores @value in @size bytes at @offset of the attribute's data. Returns 0 or -1. */
long extras_put(struct place place, long offset, long size, long value);

/*
 * If @request is for an extra attribute, makes it a Get that ibsim knows, so that it still decides
 * whether the node can be reached. Call it before ibsim sees the request, and the next after.
 * A request that was held and released passes by both.
 */
void extras_take_request(struct datagram *request);
void extras_amend_reply(struct datagram *reply);

#endif

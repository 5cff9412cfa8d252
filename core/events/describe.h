/* Puts events into words. */
#ifndef IBC_EVENTS_DESCRIBE_H
#define IBC_EVENTS_DESCRIBE_H

#include "core/events/events.h"

/* Both fill in the text. @suppressed holds a count for each kind. */
void ibc_event_describe(struct ibc_event *event);
void ibc_event_describe_summary(struct ibc_event *event, const uint64_t *suppressed);

#endif

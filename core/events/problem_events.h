/* The beginning and the end of a problem, as events. @node is that of its first end. */
#ifndef IBC_EVENTS_PROBLEM_EVENTS_H
#define IBC_EVENTS_PROBLEM_EVENTS_H

#include "core/events/alarm.h"

/* Call it again if the problem grows worse. What is no news gives no notification. */
void ibc_problem_announce(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			  const struct ibc_node_view *node, const struct ibc_problem *problem,
			  ibc_usec now, bool is_news);
/* Call it again for as long as @alarm owes a notification. */
void ibc_problem_announce_end(struct ibc_outbox *outbox, struct ibc_alarm *alarm,
			      const struct ibc_node_view *node, const struct ibc_problem *problem,
			      ibc_usec now);

#endif

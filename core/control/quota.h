/* The limits on how many clients there are, and on how fast they ask. docs/control.md lists them.
 */
#ifndef IBC_CONTROL_QUOTA_H
#define IBC_CONTROL_QUOTA_H

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/clock.h"

#define IBC_MOST_CLIENTS 128
/* So that there is always room for root. */
#define IBC_MOST_OTHER_CLIENTS 64
#define IBC_MOST_CLIENTS_OF_A_USER 16

/* Allows a burst, and then one unit for each gap. */
struct ibc_rate_limit {
	ibc_usec gap;
	unsigned int burst;
	ibc_usec replenished_at; /* when a whole burst is allowed again */
};

/* When the next unit is allowed. */
ibc_usec ibc_rate_limit_due(const struct ibc_rate_limit *limit);
void ibc_rate_limit_spend(struct ibc_rate_limit *limit, size_t units, ibc_usec now);

struct ibc_user_quota {
	uid_t uid;
	unsigned int clients;
	struct ibc_rate_limit requests; /* it outlasts the user's clients */
};

/* Starts zeroed. The first entry is root's. */
struct ibc_quotas {
	struct ibc_user_quota users[1 + IBC_MOST_OTHER_CLIENTS];
};

/* Counts a new client, for the caller to take off again. NULL if it is refused for *@why. */
struct ibc_user_quota *ibc_quotas_admit(struct ibc_quotas *quotas, uid_t uid, ibc_usec now,
					const char **why);

#endif

#include "core/control/quota.h"

#include "core/base/util.h"

#define REQUEST_GAP (5 * IBC_MILLISECOND)
#define REQUEST_BURST 1000

ibc_usec ibc_rate_limit_due(const struct ibc_rate_limit *limit)
{
	return limit->replenished_at - limit->gap * (limit->burst - 1);
}

void ibc_rate_limit_spend(struct ibc_rate_limit *limit, size_t units, ibc_usec now)
{
	limit->replenished_at = IBC_MAX(limit->replenished_at, now) + limit->gap * (ibc_usec)units;
}

/* The user's entry, else one that nobody needs any more, else NULL. */
static struct ibc_user_quota *find_user(struct ibc_quotas *quotas, uid_t uid, ibc_usec now)
{
	struct ibc_user_quota *spare = NULL;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(quotas->users); i++) {
		struct ibc_user_quota *user = &quotas->users[i];

		if (user->uid == uid)
			return user;
		if (i && !user->clients && user->requests.replenished_at <= now)
			spare = user;
	}
	return spare;
}

static const char *refusal(const struct ibc_quotas *quotas, const struct ibc_user_quota *user,
			   ibc_usec now)
{
	const struct ibc_user_quota *root = quotas->users;
	unsigned int clients = 0;

	for (size_t i = 0; i < IBC_ARRAY_SIZE(quotas->users); i++)
		clients += quotas->users[i].clients;
	if (!user || clients >= IBC_MOST_CLIENTS ||
	    (user != root && clients - root->clients >= IBC_MOST_OTHER_CLIENTS))
		return "the subagent has too many clients";
	if (user != root && user->clients >= IBC_MOST_CLIENTS_OF_A_USER)
		return "this user has too many connections to the subagent";
	if (ibc_rate_limit_due(&user->requests) > now)
		return "this user sends the subagent too many requests";
	return NULL;
}

struct ibc_user_quota *ibc_quotas_admit(struct ibc_quotas *quotas, uid_t uid, ibc_usec now,
					const char **why)
{
	struct ibc_user_quota *user = find_user(quotas, uid, now);

	*why = refusal(quotas, user, now);
	if (!user || *why)
		return NULL;
	user->uid = uid;
	user->clients++;
	user->requests.gap = REQUEST_GAP;
	user->requests.burst = REQUEST_BURST;
	ibc_rate_limit_spend(&user->requests, 1, now);
	return user;
}

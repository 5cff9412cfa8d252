/* Who is at the other end of a connection, as the kernel recorded it at connect(). */
#ifndef IBC_CONTROL_CREDENTIALS_H
#define IBC_CONTROL_CREDENTIALS_H

#include <stdbool.h>
#include <sys/types.h>

#define IBC_NO_GROUP ((gid_t)-1)

struct ibc_credentials {
	uid_t uid;
	bool may_write; /* it is root, or in the group */
};

/* False if the kernel does not tell. */
bool ibc_credentials_read(struct ibc_credentials *result, int fd, gid_t writers);

/* These two ask the system's user database, which may be slow. */

/* Writes the login name, or else the number, into IBC_USER_SIZE bytes. */
void ibc_user_name(char *out, uid_t uid);
/* Takes a name or a number. IBC_NO_GROUP if there is no such group. */
gid_t ibc_find_group(const char *name);

#endif

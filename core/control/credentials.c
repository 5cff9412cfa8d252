#include "core/control/credentials.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "core/model/reset.h"

/* A group's entry holds the names of all its members. */
#define GROUP_ENTRY_SIZE ((size_t)1 << 20)
#define USER_ENTRY_SIZE 16384

static bool has_supplementary_group(int fd, gid_t wanted)
{
	socklen_t size = 0;
	bool found = false;

	/* With no room given, the call succeeds only if there are none, and else tells the size. */
	if (!getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) || errno != ERANGE)
		return false;

	gid_t *groups = malloc(size);

	if (groups && !getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size))
		for (size_t i = 0; i < size / sizeof(*groups); i++)
			found |= groups[i] == wanted;
	free(groups);
	return found;
}

bool ibc_credentials_read(struct ibc_credentials *result, int fd, gid_t writers)
{
	struct ucred credentials;
	socklen_t size = sizeof(credentials);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &credentials, &size))
		return false;
	result->uid = credentials.uid;
	result->may_write = credentials.uid == 0 ||
			    (writers != IBC_NO_GROUP &&
			     (credentials.gid == writers || has_supplementary_group(fd, writers)));
	return true;
}

void ibc_user_name(char *out, uid_t uid)
{
	char buffer[USER_ENTRY_SIZE];
	struct passwd entry, *found = NULL;

	if (!getpwuid_r(uid, &entry, buffer, sizeof(buffer), &found) && found)
		ibc_text_printable(out, IBC_USER_SIZE, found->pw_name, IBC_USER_SIZE);
	else
		ibc_text_format(out, IBC_USER_SIZE, "%u", (unsigned int)uid);
}

gid_t ibc_find_group(const char *name)
{
	if (name[0] && !name[strspn(name, "0123456789")])
		return (gid_t)IBC_MIN(strtoull(name, NULL, 10), IBC_NO_GROUP);

	char *buffer = malloc(GROUP_ENTRY_SIZE);
	struct group entry, *found = NULL;
	bool exists =
		buffer && !getgrnam_r(name, &entry, buffer, GROUP_ENTRY_SIZE, &found) && found;

	free(buffer);
	return exists ? entry.gr_gid : IBC_NO_GROUP;
}

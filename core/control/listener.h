/* The control socket as a file: taking its path, giving it back, and connecting to it. */
#ifndef IBC_CONTROL_LISTENER_H
#define IBC_CONTROL_LISTENER_H

#include <sys/stat.h>

#include "core/base/log.h"

struct ibc_listener {
	const char *path;
	int fd; /* it does not block */
	struct stat file;
};

/* False if the path can't be had, and then one line of the log says why. */
bool ibc_listener_open(struct ibc_listener *listener, const char *path, const struct ibc_log *log);
void ibc_listener_close(struct ibc_listener *listener);

/* A descriptor, or a negative errno: -EAGAIN if the listener's queue stays full for @timeout. */
int ibc_socket_connect(const char *path, ibc_usec timeout);

#endif

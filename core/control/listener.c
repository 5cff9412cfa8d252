#include "core/control/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"

#define BACKLOG 128
#define SOCKET_MODE 0660

static int open_socket(const char *path, int flags, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	/* An empty path would name an abstract socket, which has no permissions. */
	if (!path[0])
		return -ENOENT;
	if (strlen(path) >= sizeof(address->sun_path))
		return -ENAMETOOLONG;
	ibc_text_copy(address->sun_path, sizeof(address->sun_path), path);

	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);

	return fd < 0 ? -errno : fd;
}

static int close_after_failure(int fd)
{
	int error = -errno;

	close(fd);
	return error;
}

int ibc_socket_connect(const char *path, ibc_usec timeout)
{
	/* A time of 0 would mean no limit. */
	struct timeval limit = { timeout / IBC_SECOND, IBC_MAX(timeout % IBC_SECOND, 1) };
	struct sockaddr_un address;
	int fd = open_socket(path, 0, &address);

	if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
			connect(fd, (struct sockaddr *)&address, sizeof(address))))
		return close_after_failure(fd);
	return fd;
}

/* Nobody can connect before listen(), so the mode that bind() gives the file does not matter. */
static int listen_at(const char *path, struct stat *file)
{
	struct sockaddr_un address;
	int fd = open_socket(path, SOCK_NONBLOCK, &address);

	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, sizeof(address)) ||
			chmod(path, SOCKET_MODE) || lstat(path, file) || listen(fd, BACKLOG)))
		return close_after_failure(fd);
	return fd;
}

/* Removes the file at @path if it is a socket on which nobody listens. */
static int remove_if_stale(const char *path)
{
	struct stat file;

	if (lstat(path, &file))
		return -errno;
	if (!S_ISSOCK(file.st_mode))
		return -ENOTSOCK;

	int fd = ibc_socket_connect(path, 0);

	if (fd >= 0)
		close(fd);
	if (fd >= 0 || fd == -EAGAIN)
		return -EADDRINUSE;
	if (fd != -ECONNREFUSED)
		return fd;
	return unlink(path) ? -errno : 0;
}

static void explain(const struct ibc_log *log, const char *path, int error)
{
	const char *why = ibc_strerror(error);

	if (error == -ENOENT)
		why = "its folder does not exist";
	else if (error == -EADDRINUSE)
		why = "another process listens there; give each subagent its own ControlSocket";
	else if (error == -ENOTSOCK)
		why = "a file that is not a socket has that name";
	ibc_log(log, error == -ENOENT ? IBC_LOG_NOTICE : IBC_LOG_WARNING,
		"no control socket at %s, so the ibcounters command can't reach this subagent: %s",
		path, why);
}

bool ibc_listener_open(struct ibc_listener *listener, const char *path, const struct ibc_log *log)
{
	int fd = listen_at(path, &listener->file);

	if (fd == -EADDRINUSE && (fd = remove_if_stale(path)) == 0) {
		ibc_log(log, IBC_LOG_INFO, "removed %s, which an earlier subagent left behind",
			path);
		fd = listen_at(path, &listener->file);
	}
	if (fd < 0)
		explain(log, path, fd);
	listener->path = path;
	listener->fd = fd;
	return fd >= 0;
}

void ibc_listener_close(struct ibc_listener *listener)
{
	struct stat file;

	/* The path may have been given to another subagent meanwhile. */
	if (!lstat(listener->path, &file) && file.st_dev == listener->file.st_dev &&
	    file.st_ino == listener->file.st_ino)
		unlink(listener->path);
	close(listener->fd);
}

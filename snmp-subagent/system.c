#include "snmp-subagent/system.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"

static void write_plain(void *context, enum ibc_log_level level, const char *line)
{
	static const char *const labels[] = {
		[IBC_LOG_ERROR] = "error: ",
		[IBC_LOG_WARNING] = "warning: ",
		[IBC_LOG_NOTICE] = "",
		[IBC_LOG_INFO] = "",
	};

	dprintf(STDERR_FILENO, "%s: %s%s\n", (const char *)context, labels[level], line);
}

static void write_journal(void *context, enum ibc_log_level level, const char *line)
{
	static const int priorities[] = {
		[IBC_LOG_ERROR] = 3,
		[IBC_LOG_WARNING] = 4,
		[IBC_LOG_NOTICE] = 5,
		[IBC_LOG_INFO] = 6,
	};

	dprintf(STDERR_FILENO, "<%d>%s\n", priorities[level], line);
}

/* The variable is inherited, so it counts only if it names our own stderr. See systemd.exec(5). */
static bool stderr_is_journal(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	struct stat status;
	char own[64];

	if (!stream || fstat(STDERR_FILENO, &status) != 0)
		return false;
	ibc_text_format(own, sizeof(own), "%ju:%ju", (uintmax_t)status.st_dev,
			(uintmax_t)status.st_ino);
	return strcmp(stream, own) == 0;
}

struct ibc_log system_log(const char *program)
{
	return (struct ibc_log){ .write = stderr_is_journal() ? write_journal : write_plain,
				 .context = (void *)program };
}

/* A leading '@' stands for the abstract namespace. Returns the length, or 0 if it is too long. */
static socklen_t unix_address(struct sockaddr_un *address, const char *path)
{
	size_t length = strlen(path);

	if (length >= sizeof(address->sun_path))
		return 0;
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path, path, length);
	if (path[0] == '@')
		address->sun_path[0] = '\0';
	return offsetof(struct sockaddr_un, sun_path) + length;
}

/* Any user can bind an abstract name, so only a claim by root or by this user counts. */
static pid_t trusted_holder(int fd, const struct sockaddr_un *address, socklen_t length)
{
	struct ucred holder;
	socklen_t size = sizeof(holder);

	if (connect(fd, (const struct sockaddr *)address, length) != 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &holder, &size) != 0)
		return 0;
	return holder.uid == 0 || holder.uid == geteuid() ? holder.pid : 0;
}

/* The claim is a name in the abstract namespace: it needs no folder, and a crash frees it. */
pid_t system_claim(const char *address)
{
	struct sockaddr_un claim;
	struct stat root = { 0 };
	char name[sizeof(claim.sun_path)];

	/* Containers can share the namespace and mean different sockets by one path. */
	stat("/", &root);
	ibc_text_format(name, sizeof(name), "@ibcounters-agent/%jx/%jx/%" PRIx64,
			(uintmax_t)root.st_dev, (uintmax_t)root.st_ino, ibc_text_hash(address));

	socklen_t length = unix_address(&claim, name);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0)
		return 0;
	if (bind(fd, (const struct sockaddr *)&claim, length) == 0 && listen(fd, SOMAXCONN) == 0)
		return 0;

	pid_t holder = trusted_holder(fd, &claim, length);

	close(fd);
	return holder;
}

static int send_datagram(const char *path, const char *text)
{
	struct sockaddr_un address;
	socklen_t length = unix_address(&address, path);

	if (!length)
		return -ENAMETOOLONG;

	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;

	ssize_t sent = sendto(fd, text, strlen(text), 0, (const struct sockaddr *)&address, length);
	int error = sent < 0 ? -errno : 0;

	close(fd);
	return error;
}

void system_notify(const struct ibc_log *log, const char *state)
{
	const char *path = getenv("NOTIFY_SOCKET");
	int error = path && path[0] ? send_datagram(path, state) : 0;

	if (error)
		ibc_log(log, IBC_LOG_WARNING, "can't tell the service manager %s at %s: %s", state,
			path, ibc_strerror(error));
}

int system_open_signals(void)
{
	sigset_t signals;

	/* The other end may close a socket at any time. */
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

void system_take_signal(int fd, const struct ibc_log *log)
{
	struct signalfd_siginfo signal;

	/* Most daemons reload on SIGHUP, so whoever sent it may not expect this. */
	if (read(fd, &signal, sizeof(signal)) == sizeof(signal) && signal.ssi_signo == SIGHUP)
		ibc_log(log, IBC_LOG_NOTICE,
			"exiting on SIGHUP; the options are read only at the start");
}

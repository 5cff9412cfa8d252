#include "queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#define RETRY_USEC 50

struct entry {
	TAILQ_ENTRY(entry) link;
	struct parcel parcel;
	int64_t due;
	long rule;
	bool is_request;
};

TAILQ_HEAD(entries, entry);

static struct entries timed = TAILQ_HEAD_INITIALIZER(timed); /* soonest first */
static struct entries held = TAILQ_HEAD_INITIALIZER(held);
static struct entries released = TAILQ_HEAD_INITIALIZER(released);

int64_t now_usec(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A client's socket has the abstract name "<simulator>:in<pid>". */
long client_pid(int fd)
{
	struct sockaddr_un peer = { 0 };
	socklen_t size = sizeof(peer) - 1;

	if (getpeername(fd, (struct sockaddr *)&peer, &size))
		return -1;

	const char *suffix = strrchr(peer.sun_path + 1, ':');

	return suffix ? strtol(suffix + strlen(":in"), NULL, 10) : -1;
}

static bool same_client(const struct parcel *parcel)
{
	return !parcel->pid || parcel->pid == client_pid(parcel->fd);
}

static struct entry *new_entry(const struct parcel *parcel)
{
	struct entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		abort();
	entry->parcel = *parcel;
	return entry;
}

void queue_reply(const struct parcel *reply, int64_t delay)
{
	struct entry *entry = new_entry(reply);
	struct entry *before = TAILQ_LAST(&timed, entries);

	entry->due = now_usec() + delay;
	while (before && before->due > entry->due)
		before = TAILQ_PREV(before, entries, link);
	if (before)
		TAILQ_INSERT_AFTER(&timed, before, entry, link);
	else
		TAILQ_INSERT_HEAD(&timed, entry, link);
}

void queue_hold(const struct parcel *parcel, long rule, bool is_request)
{
	struct entry *entry = new_entry(parcel);

	entry->rule = rule;
	entry->is_request = is_request;
	TAILQ_INSERT_TAIL(&held, entry, link);
}

void queue_let_go(long rule, bool deliver)
{
	for (struct entry *entry = TAILQ_FIRST(&held), *next; entry; entry = next) {
		next = TAILQ_NEXT(entry, link);
		if (entry->rule != rule)
			continue;
		TAILQ_REMOVE(&held, entry, link);
		if (deliver && entry->is_request) {
			TAILQ_INSERT_TAIL(&released, entry, link);
			continue;
		}
		if (deliver)
			queue_reply(&entry->parcel, 0);
		free(entry);
	}
}

int64_t queue_send_due(void)
{
	for (struct entry *entry = TAILQ_FIRST(&timed), *next; entry; entry = next) {
		const struct parcel *reply = &entry->parcel;
		int64_t wait = entry->due - now_usec();

		if (wait > 0)
			return wait;
		if (same_client(reply) &&
		    send(reply->fd, &reply->datagram, sizeof(reply->datagram), 0) < 0 &&
		    errno == EAGAIN)
			return RETRY_USEC;
		next = TAILQ_NEXT(entry, link);
		TAILQ_REMOVE(&timed, entry, link);
		free(entry);
	}
	return -1;
}

int queue_released_fd(const fd_set *watched)
{
	for (struct entry *entry = TAILQ_FIRST(&released), *next; entry; entry = next) {
		if (FD_ISSET(entry->parcel.fd, watched) && same_client(&entry->parcel))
			return entry->parcel.fd;
		next = TAILQ_NEXT(entry, link);
		TAILQ_REMOVE(&released, entry, link);
		free(entry);
	}
	return -1;
}

bool queue_take_released(int fd, struct datagram *request)
{
	struct entry *entry = TAILQ_FIRST(&released);

	if (!entry || entry->parcel.fd != fd)
		return false;
	*request = entry->parcel.datagram;
	TAILQ_REMOVE(&released, entry, link);
	free(entry);
	return true;
}

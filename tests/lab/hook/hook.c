/*
 * Preloaded into the ibsim server, so that it works for any client. ibsim has one thread, which
 * selects, reads a request and writes the reply from the same buffer; the hook wraps those calls.
 */
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "extras.h"
#include "mad.h"
#include "queue.h"
#include "rules.h"

#define EXPORTED __attribute__((visibility("default")))

static int control = -1;
static FILE *request_log;
static bool recording;
static int64_t pma_delay;

/* The request that ibsim is serving. */
static struct {
	const void *buffer;
	struct parcel request;
	struct rule rule;
} serving;

__attribute__((constructor)) static void start(void)
{
	const char *fd = getenv("HOOK_CONTROL_FD");
	const char *log = getenv("HOOK_LOG");

	request_log = log ? fopen(log, "w") : NULL;
	if (!fd || !request_log)
		abort();
	control = (int)strtol(fd, NULL, 10);
	/* The default slack would add a fifth to a delay of 250 microseconds. */
	prctl(PR_SET_TIMERSLACK, 1);
}

static void log_request(const uint8_t *mad, const long traits[TRAIT_COUNT])
{
	long select2 = traits[TRAIT_ATTRIBUTE] == PORT_COUNTERS_EXTENDED
			       ? field(mad, EXTENDED_SELECT2, 4)
			       : mad[COUNTER_SELECT2];

	fprintf(request_log, "%lld", (long long)now_usec());
	for (int i = 0; i < TRAIT_COUNT; i++)
		fprintf(request_log, " %ld", traits[i]);
	fprintf(request_log, " %ld\n", select2 << 16 | field(mad, COUNTER_SELECT, 2));
}

static const struct rule *examine(struct parcel *request)
{
	const uint8_t *mad = request->datagram.mad;

	if (!recording && !rules_active())
		return NULL;
	request->pid = client_pid(request->fd);

	const long traits[TRAIT_COUNT] = {
		[TRAIT_PID] = request->pid,
		[TRAIT_CLASS] = mad[CLASS],
		[TRAIT_METHOD] = mad[METHOD],
		[TRAIT_ATTRIBUTE] = field(mad, ATTRIBUTE, 2),
		[TRAIT_LID] = be16toh(request->datagram.to_lid[0]),
		[TRAIT_PORT] = mad[PORT_SELECT],
	};

	if (recording)
		log_request(mad, traits);
	return rules_apply(traits);
}

EXPORTED ssize_t read(int fd, void *buf, size_t nbytes)
{
	struct datagram *datagram = buf;

	serving.buffer = NULL;
	if (nbytes >= sizeof(*datagram) && queue_take_released(fd, datagram))
		return sizeof(*datagram);

	ssize_t size = syscall(SYS_read, fd, buf, nbytes);

	if (size != sizeof(*datagram))
		return size;
	serving.request = (struct parcel){ .fd = fd, .datagram = *datagram };

	const struct rule *rule = examine(&serving.request);
	enum action action = rule ? rule->action : PASS;

	if (action == HOLD_REQUEST) {
		queue_hold(&serving.request, rule->number, true);
		errno = EAGAIN;
		return -1;
	}
	if ((action == IGNORE || action == REFUSE || action == SILENCE) &&
	    datagram->mad[METHOD] == METHOD_SET)
		datagram->mad[METHOD] = METHOD_GET;
	serving.rule = rule ? *rule : (struct rule){ .action = PASS };
	serving.buffer = buf;
	extras_take_request(datagram);
	return size;
}

EXPORTED ssize_t write(int fd, const void *buf, size_t n)
{
	if (buf != serving.buffer || fd != serving.request.fd || n != sizeof(struct datagram))
		return syscall(SYS_write, fd, buf, n);

	struct parcel reply = { fd, serving.request.pid, *(const struct datagram *)buf };
	int64_t delay = reply.datagram.mad[CLASS] == PMA_CLASS ? pma_delay : 0;
	long value = serving.rule.value;

	extras_amend_reply(&reply.datagram);
	switch (serving.rule.action) {
	case REFUSE:
		reply.datagram.mad[STATUS] |= value >> 8;
		reply.datagram.mad[STATUS + 1] = value & 0xff;
		break;
	case SILENCE:
	case LOSE_REPLY:
		reply = serving.request;
		reply.datagram.status = htobe32(ETIMEDOUT);
		delay = value;
		break;
	case DELAY:
		delay = value;
		break;
	case DUPLICATE:
		queue_reply(&reply, delay);
		break;
	case SHORTEN:
		reply.datagram.length = htobe64(value);
		break;
	case HOLD_REPLY:
		queue_hold(&reply, serving.rule.number, false);
		return (ssize_t)n;
	default:
		if (delay)
			break;

		ssize_t written = syscall(SYS_write, fd, &reply.datagram, n);

		/* ibsim would spin on a full socket, whose client may be waiting for it to read. */
		if (written >= 0 || errno != EAGAIN)
			return written;
	}
	queue_reply(&reply, delay);
	return (ssize_t)n;
}

static long obey(const char *command, const long *numbers)
{
	if (strcmp(command, "delay") == 0)
		return pma_delay = numbers[0];
	if (strcmp(command, "flush") == 0)
		return fflush(request_log) ? -1 : ftell(request_log);
	if (strcmp(command, "record") == 0) {
		recording = numbers[0];
		return recording ? fseek(request_log, 0, SEEK_SET) : 0;
	}
	if (strcmp(command, "put") == 0)
		return extras_put((struct place){ numbers[0], numbers[1], numbers[2] }, numbers[3],
				  numbers[4], numbers[5]);
	if (strcmp(command, "rule") == 0) {
		struct rule rule = { .action = (enum action)numbers[0],
				     .value = numbers[1],
				     .skip = numbers[2],
				     .count = numbers[3],
				     .percent = numbers[4] };

		memcpy(rule.match, &numbers[5], sizeof(rule.match));
		return rules_add(&rule);
	}

	struct rule *rule = rules_find(numbers[0]);

	if (rule && strcmp(command, "hits") != 0) {
		rules_end(rule);
		queue_let_go(rule->number, strcmp(command, "release") == 0);
	}
	return rule ? rule->hits : -1;
}

/* A command is a word and some numbers; the answer is one number. */
static void serve_control(void)
{
	char text[256] = "";
	long numbers[5 + TRAIT_COUNT];

	if (recv(control, text, sizeof(text) - 2, 0) <= 0)
		exit(EXIT_SUCCESS);

	char *rest = text + strcspn(text, " ");

	*rest++ = '\0';
	for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
		numbers[i] = strtol(rest, &rest, 10);
	dprintf(control, "%ld", obey(text, numbers));
}

/* ibsim waits only to read, and with no time limit. */
EXPORTED int select(int nfds, fd_set *readfds, fd_set *writefds, fd_set *exceptfds,
		    struct timeval *timeout)
{
	const fd_set watched = *readfds;

	for (;;) {
		int64_t wait = queue_send_due();
		int released = queue_released_fd(&watched);
		struct timespec limit = { wait / 1000000, wait % 1000000 * 1000 };

		if (released >= 0) {
			FD_ZERO(readfds);
			FD_SET(released, readfds);
			return 1;
		}
		*readfds = watched;
		FD_SET(control, readfds);

		int ready = pselect(nfds > control ? nfds : control + 1, readfds, NULL, NULL,
				    wait < 0 ? NULL : &limit, NULL);

		if (ready > 0 && FD_ISSET(control, readfds))
			serve_control();
		else if (ready)
			return ready;
	}
}

/* Datagrams that the hook keeps back: until a time, or until their rule is released. */
#ifndef LAB_HOOK_QUEUE_H
#define LAB_HOOK_QUEUE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/select.h>

/* Between ibsim and its clients, in network order. The LIDs fill the first half of a word. */
struct datagram {
	uint16_t to_lid[2];
	uint16_t from_lid[2];
	uint32_t to_qp;
	uint32_t from_qp;
	uint32_t status;
	uint64_t length;
	uint8_t mad[256];
};

struct parcel {
	int fd;
	long pid; /* of the client, whose socket may pass to another; 0 if not looked up */
	struct datagram datagram;
};

int64_t now_usec(void);
long client_pid(int fd);

void queue_reply(const struct parcel *reply, int64_t delay);
void queue_hold(const struct parcel *parcel, long rule, bool is_request);
void queue_let_go(long rule, bool deliver);

/* Sends the replies that are due. Returns the microseconds until the next, or -1. */
int64_t queue_send_due(void);
/* The socket, among @watched, for which a released request waits; or -1. */
int queue_released_fd(const fd_set *watched);
bool queue_take_released(int fd, struct datagram *request);

#endif

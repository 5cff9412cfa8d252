/*
 * One port's umad device, opened and closed by a thread of its own.
 *
 * Closing waits for the kernel's MAD work queue, which a driver that hangs never empties. It holds
 * the port's lock meanwhile, so opening waits too, also in any other process.
 */
#ifndef IBC_MAD_UMAD_DEVICE_H
#define IBC_MAD_UMAD_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include "core/base/clock.h"

/* PerfMgt, and SMPs routed by LID or directed. */
#define IBC_UMAD_CLASSES 3

/* An open device. */
struct ibc_umad_handle {
	int fd;
	int umad_agents[IBC_UMAD_CLASSES]; /* -EOPNOTSUPP for a class that the port lacks */
};

struct ibc_umad_device;

/* It starts closed. NULL if there is no memory, or no thread. */
struct ibc_umad_device *ibc_umad_device_create(const char *name, unsigned int port);
/* Has it closed and freed, and does not wait for that. */
void ibc_umad_device_destroy(struct ibc_umad_device *device);

/*
 * Has it opened, and fills in @handle if it is open. Only the call that asks for that first waits,
 * for up to @wait. Returns 0; -EINPROGRESS, which turns into -ETIMEDOUT after a second; or why it
 * cannot be opened.
 */
int ibc_umad_device_hold(struct ibc_umad_device *device, ibc_usec wait,
			 struct ibc_umad_handle *handle);
/* Has it closed, and does not wait for that. The handle is void from here on. */
void ibc_umad_device_release(struct ibc_umad_device *device);
/* After a release: true once it is closed. Waits until @until, a time on ibc_system_clock. */
bool ibc_umad_device_is_closed(struct ibc_umad_device *device, ibc_usec until);

/* The umad agent for a management class, or -EOPNOTSUPP. */
int ibc_umad_agent_for(const struct ibc_umad_handle *handle, uint8_t class);

#endif

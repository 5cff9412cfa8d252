#include "core/mad/umad_device.h"

#include <errno.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/base/thread.h"
#include "core/mad/wire.h"
#include "core/model/node.h"

#define HANGS_AFTER IBC_SECOND

static const uint8_t classes[IBC_UMAD_CLASSES] = { UMAD_CLASS_PERF_MGMT, UMAD_CLASS_SUBN_LID_ROUTED,
						   UMAD_CLASS_SUBN_DIRECTED_ROUTE };

enum state {
	CLOSED,
	OPEN,
	BUSY /* being opened or closed, and the handle is the thread's */
};

struct ibc_umad_device {
	char name[IBC_KEY_SIZE];
	unsigned int port;

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t changed;
	enum state state;
	struct ibc_umad_handle handle;
	bool is_wanted;
	ibc_usec wanted_at;
	int error; /* of the last try to open it, until it is released */
	bool is_destroyed;
};

static void close_handle(const struct ibc_umad_handle *handle, size_t registered)
{
	for (size_t i = 0; i < registered; i++)
		if (handle->umad_agents[i] >= 0)
			umad_unregister(handle->fd, handle->umad_agents[i]);
	umad_close_port(handle->fd);
}

/* A class that was refused once is not asked for again, since the kernel may log each refusal. */
static int register_classes(struct ibc_umad_handle *handle)
{
	for (size_t i = 0; i < IBC_UMAD_CLASSES; i++) {
		if (handle->umad_agents[i] == -EOPNOTSUPP)
			continue;
		/* With no method mask a umad agent gets only replies, and clashes with no other. */
		handle->umad_agents[i] = umad_register(handle->fd, classes[i], 1, 0, NULL);
		if (handle->umad_agents[i] >= 0)
			continue;
		if (errno == EPIPE || errno == ENOMEM) {
			int error = errno == EPIPE ? -ENODEV : -ENOMEM;

			handle->umad_agents[i] = 0;
			close_handle(handle, i);
			return error;
		}
		handle->umad_agents[i] = -EOPNOTSUPP;
	}
	return 0;
}

static int open_handle(struct ibc_umad_device *device)
{
	/* libibumad remembers a failed look at this file for the life of the process. */
	int fd = open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	close(fd);

	errno = 0;
	fd = umad_open_port(device->name, (int)device->port);
	if (fd == -EIO && errno)
		return -errno;
	if (fd < 0)
		return fd == -EINVAL ? -ENODEV : fd;
	(void)fcntl(fd, F_SETFD, FD_CLOEXEC);
	device->handle.fd = fd;
	return register_classes(&device->handle);
}

/* Called with the lock held, which it lets go of meanwhile. */
static void open_or_close(struct ibc_umad_device *device)
{
	bool opens = device->state == CLOSED;
	int error = 0;

	device->state = BUSY;
	pthread_mutex_unlock(&device->lock);
	if (opens)
		error = open_handle(device);
	else
		close_handle(&device->handle, IBC_UMAD_CLASSES);
	pthread_mutex_lock(&device->lock);
	device->state = opens && !error ? OPEN : CLOSED;
	device->error = device->is_wanted ? error : 0;
	pthread_cond_broadcast(&device->changed);
}

static void free_device(struct ibc_umad_device *device)
{
	pthread_cond_destroy(&device->changed);
	pthread_mutex_destroy(&device->lock);
	free(device);
}

static void *run(void *context)
{
	struct ibc_umad_device *device = context;

	pthread_mutex_lock(&device->lock);
	while (device->state == OPEN || !device->is_destroyed) {
		if ((device->state == OPEN) != device->is_wanted && !device->error)
			open_or_close(device);
		else
			pthread_cond_wait(&device->changed, &device->lock);
	}
	pthread_mutex_unlock(&device->lock);
	free_device(device);
	return NULL;
}

struct ibc_umad_device *ibc_umad_device_create(const char *name, unsigned int port)
{
	struct ibc_umad_device *device = malloc(sizeof(*device));
	pthread_t thread;

	if (!device)
		return NULL;
	*device = (struct ibc_umad_device){ .port = port, .lock = PTHREAD_MUTEX_INITIALIZER };
	ibc_text_copy(device->name, sizeof(device->name), name);
	ibc_condition_init(&device->changed);
	if (ibc_thread_start(&thread, NULL, run, device)) {
		free_device(device);
		return NULL;
	}
	pthread_detach(thread);
	return device;
}

static void let_go(struct ibc_umad_device *device, bool for_good)
{
	pthread_mutex_lock(&device->lock);
	device->is_wanted = false;
	device->is_destroyed = for_good;
	device->error = 0;
	pthread_cond_broadcast(&device->changed);
	pthread_mutex_unlock(&device->lock);
}

void ibc_umad_device_destroy(struct ibc_umad_device *device)
{
	let_go(device, true);
}

void ibc_umad_device_release(struct ibc_umad_device *device)
{
	let_go(device, false);
}

bool ibc_umad_device_is_closed(struct ibc_umad_device *device, ibc_usec until)
{
	pthread_mutex_lock(&device->lock);
	while (device->state != CLOSED &&
	       ibc_condition_wait(&device->changed, &device->lock, until))
		;

	bool is_closed = device->state == CLOSED;

	pthread_mutex_unlock(&device->lock);
	return is_closed;
}

int ibc_umad_device_hold(struct ibc_umad_device *device, ibc_usec wait,
			 struct ibc_umad_handle *handle)
{
	ibc_usec now = ibc_now(&ibc_system_clock);
	int result = 0;

	pthread_mutex_lock(&device->lock);
	if (!device->is_wanted) {
		device->is_wanted = true;
		device->wanted_at = now;
		pthread_cond_broadcast(&device->changed);
		while (device->state != OPEN && !device->error &&
		       ibc_condition_wait(&device->changed, &device->lock, now + wait))
			;
	}
	if (device->state == OPEN)
		*handle = device->handle;
	else if (device->error)
		result = device->error;
	else
		result = now - device->wanted_at < HANGS_AFTER ? -EINPROGRESS : -ETIMEDOUT;
	pthread_mutex_unlock(&device->lock);
	return result;
}

int ibc_umad_agent_for(const struct ibc_umad_handle *handle, uint8_t class)
{
	for (size_t i = 0; i < IBC_UMAD_CLASSES; i++)
		if (classes[i] == class)
			return handle->umad_agents[i];
	return -EOPNOTSUPP;
}

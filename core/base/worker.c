#include "core/base/worker.h"

#include <stdlib.h>

#include "core/base/thread.h"
#include "core/base/util.h"

struct thread_worker {
	struct ibc_worker worker;
	void (*wake)(void *context);
	void *wake_context;
	pthread_t thread;

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t changed;
	void (*task)(void *context); /* NULL once it has ended */
	void *context;
	bool stopping;
};

static struct thread_worker *from(struct ibc_worker *worker)
{
	return IBC_CONTAINER_OF(worker, struct thread_worker, worker);
}

static void *run(void *context)
{
	struct thread_worker *self = context;

	for (;;) {
		pthread_mutex_lock(&self->lock);
		while (!self->task && !self->stopping)
			pthread_cond_wait(&self->changed, &self->lock);

		void (*task)(void *) = self->task;

		pthread_mutex_unlock(&self->lock);
		if (!task)
			return NULL;
		task(self->context);

		pthread_mutex_lock(&self->lock);
		self->task = NULL;
		pthread_cond_broadcast(&self->changed);
		pthread_mutex_unlock(&self->lock);
		self->wake(self->wake_context);
	}
}

static void start(struct ibc_worker *worker, void (*task)(void *context), void *context)
{
	struct thread_worker *self = from(worker);

	pthread_mutex_lock(&self->lock);
	self->task = task;
	self->context = context;
	pthread_cond_broadcast(&self->changed);
	pthread_mutex_unlock(&self->lock);
}

static bool has_ended(struct ibc_worker *worker, bool wait)
{
	struct thread_worker *self = from(worker);

	pthread_mutex_lock(&self->lock);
	while (self->task && wait)
		pthread_cond_wait(&self->changed, &self->lock);

	bool ended = !self->task;

	pthread_mutex_unlock(&self->lock);
	return ended;
}

struct ibc_worker *ibc_worker_create(void (*wake)(void *context), void *context)
{
	struct thread_worker *self = malloc(sizeof(*self));

	if (!self)
		return NULL;
	*self = (struct thread_worker){
		.worker = { start, has_ended },
		.wake = wake,
		.wake_context = context,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	if (ibc_thread_start(&self->thread, NULL, run, self) == 0)
		return &self->worker;
	free(self);
	return NULL;
}

void ibc_worker_destroy(struct ibc_worker *worker)
{
	if (!worker)
		return;

	struct thread_worker *self = from(worker);

	pthread_mutex_lock(&self->lock);
	self->stopping = true;
	pthread_cond_broadcast(&self->changed);
	pthread_mutex_unlock(&self->lock);
	pthread_join(self->thread, NULL);
	free(self);
}

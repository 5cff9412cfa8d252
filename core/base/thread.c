#include "core/base/thread.h"

#include <signal.h>
#include <time.h>

int ibc_thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
		     void *context)
{
	sigset_t all;
	sigset_t before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int error = pthread_create(thread, attributes, run, context);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -error;
}

void ibc_condition_init(pthread_cond_t *condition)
{
	pthread_condattr_t steady;

	pthread_condattr_init(&steady);
	pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
	pthread_cond_init(condition, &steady);
	pthread_condattr_destroy(&steady);
}

bool ibc_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, ibc_usec until)
{
	const struct timespec deadline = { until / IBC_SECOND, until % IBC_SECOND * 1000 };

	return pthread_cond_timedwait(condition, lock, &deadline) == 0;
}

/* Threads that leave all signals to the main program, and timed waits on the steady clock. */
#ifndef IBC_BASE_THREAD_H
#define IBC_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "core/base/clock.h"

/* pthread_create() with every signal blocked in the new thread. 0 or a negative errno. */
int ibc_thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
		     void *context);

/* Makes a condition for ibc_condition_wait(). */
void ibc_condition_init(pthread_cond_t *condition);
/* False once @until, a time on ibc_system_clock, has passed. */
bool ibc_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, ibc_usec until);

#endif

/* Commands for a caller that waits for the result, but never longer than snmpd waits for it. */
#include <errno.h>
#include <stdlib.h>

#include "core/base/thread.h"
#include "core/runtime/monitor.h"

/* The resets aim this much before the end of the budget, to leave time for a snapshot. */
#define TIME_TO_PUBLISH (50 * IBC_MILLISECOND)

/* It is on the heap, because a caller that runs out of time leaves it to the core. */
struct call {
	struct ibc_command command;
	pthread_mutex_t lock;
	pthread_cond_t ended;
	bool is_done;
	bool is_abandoned;
	struct ibc_reset resets[];
};

static void free_call(struct call *call)
{
	pthread_cond_destroy(&call->ended);
	pthread_mutex_destroy(&call->lock);
	free(call->command.acknowledgements);
	free(call);
}

static void on_done(struct ibc_command *command)
{
	struct call *call = IBC_CONTAINER_OF(command, struct call, command);

	pthread_mutex_lock(&call->lock);

	bool is_abandoned = call->is_abandoned;

	call->is_done = true;
	pthread_cond_signal(&call->ended);
	pthread_mutex_unlock(&call->lock);
	if (is_abandoned)
		free_call(call);
}

/* Returns the command's error, -EAGAIN if it was never begun, or -ETIMEDOUT if it still runs. */
static int run(struct ibc_monitor *monitor, const struct ibc_command *command)
{
	ibc_usec until = ibc_now(&ibc_system_clock) + IBC_RESET_BUDGET;
	struct call *call = calloc(1, sizeof(*call) + command->count * sizeof(call->resets[0]));
	struct ibc_acknowledgement *acknowledgements =
		calloc(command->acknowledgement_count + 1, sizeof(*acknowledgements));

	if (!call || !acknowledgements) {
		free(call);
		free(acknowledgements);
		return -ENOMEM;
	}
	for (size_t i = 0; i < command->acknowledgement_count; i++)
		acknowledgements[i] = command->acknowledgements[i];
	call->command = *command;
	call->command.acknowledgements = acknowledgements;
	call->command.resets = call->resets;
	call->command.deadline = until - TIME_TO_PUBLISH;
	call->command.done = on_done;
	for (size_t i = 0; i < command->count; i++)
		call->resets[i] = command->resets[i];
	pthread_mutex_init(&call->lock, NULL);
	ibc_condition_init(&call->ended);
	ibc_monitor_submit(monitor, &call->command);

	pthread_mutex_lock(&call->lock);
	while (!call->is_done && ibc_condition_wait(&call->ended, &call->lock, until))
		;

	bool is_done = call->is_done;
	bool is_abandoned = !is_done && !ibc_monitor_withdraw(monitor, &call->command);

	call->is_abandoned = is_abandoned;
	pthread_mutex_unlock(&call->lock);
	if (is_abandoned)
		return -ETIMEDOUT;

	int error = is_done ? call->command.error : -EAGAIN;

	for (size_t i = 0; i < command->count; i++)
		command->resets[i] = call->resets[i];
	free_call(call);
	return error;
}

void ibc_monitor_reset(struct ibc_monitor *monitor, struct ibc_reset *resets, size_t count)
{
	const struct ibc_command command = { IBC_COMMAND_RESET, resets, .count = count };
	int error = run(monitor, &command);

	if (!error || error == -EINVAL)
		return;
	ibc_log(ibc_monitor_log(monitor), IBC_LOG_WARNING, "a reset %s in time: %s",
		error == -ETIMEDOUT ? "did not end" : "could not begin",
		error == -ENOMEM ? "out of memory" : "the host or its disk is too slow");
	ibc_resets_turn_down(resets, count, "the core did not answer in time");
	for (size_t i = 0; i < count && error == -ETIMEDOUT; i++) {
		resets[i].outcome = IBC_OUTCOME_TIMED_OUT;
		resets[i].changed = true;
	}
}

int ibc_monitor_start_job(struct ibc_monitor *monitor, const struct ibc_job_request *request)
{
	const struct ibc_command command = { IBC_COMMAND_START_JOB, .job = *request };
	int error = run(monitor, &command);

	return error == -EAGAIN ? -EBUSY : error;
}

int ibc_monitor_acknowledge(struct ibc_monitor *monitor, struct ibc_acknowledgement *requests,
			    size_t count)
{
	return run(monitor,
		   &(struct ibc_command){ IBC_COMMAND_ACKNOWLEDGE, .acknowledgements = requests,
					  .acknowledgement_count = count });
}

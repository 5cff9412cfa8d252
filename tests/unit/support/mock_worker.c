#include "tests/unit/support/mock_worker.h"

#include "core/base/util.h"

static void run(struct mock_worker *mock)
{
	if (mock->task)
		mock->task(mock->context);
	mock->task = NULL;
}

static void start(struct ibc_worker *worker, void (*task)(void *context), void *context)
{
	struct mock_worker *mock = IBC_CONTAINER_OF(worker, struct mock_worker, worker);

	mock->task = task;
	mock->context = context;
	mock->due = ibc_now(mock->clock) + mock->delay;
	if (mock->runs_at_start)
		run(mock);
}

static bool has_ended(struct ibc_worker *worker, bool wait)
{
	struct mock_worker *mock = IBC_CONTAINER_OF(worker, struct mock_worker, worker);

	if (!wait && ibc_now(mock->clock) < mock->due)
		return false;
	run(mock);
	mock->due = IBC_FOREVER;
	return true;
}

void mock_worker_init(struct mock_worker *mock, const struct ibc_clock *clock)
{
	*mock = (struct mock_worker){ { start, has_ended }, clock, .due = IBC_FOREVER };
}

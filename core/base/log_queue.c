#include "core/base/log_queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "core/base/text.h"
#include "core/base/thread.h"

/* Enough for a line about each node of a large fabric. */
#define MOST_BYTES ((size_t)2 * 1024 * 1024)

struct line {
	STAILQ_ENTRY(line) link;
	enum ibc_log_level level;
	size_t dropped_after;
	char text[];
};

struct queue {
	struct ibc_log receiver;
	pthread_t thread;

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t changed;
	STAILQ_HEAD(, line) lines; /* the first stays here while it is written */
	struct line *last;
	size_t bytes;
	bool is_closing;
	bool is_abandoned; /* the thread frees it */
};

static void add_line(void *context, enum ibc_log_level level, const char *text)
{
	struct queue *queue = context;
	size_t size = strlen(text) + 1;

	pthread_mutex_lock(&queue->lock);

	struct line *line = queue->bytes < MOST_BYTES ? calloc(1, sizeof(*line) + size) : NULL;

	if (line) {
		line->level = level;
		memcpy(line->text, text, size);
		STAILQ_INSERT_TAIL(&queue->lines, line, link);
		queue->last = line;
		queue->bytes += size;
		pthread_cond_broadcast(&queue->changed);
	} else if (queue->bytes) {
		queue->last->dropped_after++;
	}
	pthread_mutex_unlock(&queue->lock);
}

static void remove_first(struct queue *queue)
{
	struct line *line = STAILQ_FIRST(&queue->lines);

	STAILQ_REMOVE_HEAD(&queue->lines, link);
	queue->bytes -= strlen(line->text) + 1;
	free(line);
}

static void free_queue(struct queue *queue)
{
	while (queue->bytes)
		remove_first(queue);
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

static void write_first(struct queue *queue)
{
	const struct line *line = STAILQ_FIRST(&queue->lines);
	size_t dropped = line->dropped_after;

	pthread_mutex_unlock(&queue->lock);
	queue->receiver.write(queue->receiver.context, line->level, line->text);
	if (dropped)
		ibc_log(&queue->receiver, IBC_LOG_WARNING,
			"%zu lines were dropped here, because the log did not take them", dropped);
	pthread_mutex_lock(&queue->lock);
	remove_first(queue);
	pthread_cond_broadcast(&queue->changed);
}

static void *run(void *context)
{
	struct queue *queue = context;

	pthread_mutex_lock(&queue->lock);
	while (!queue->is_abandoned && (queue->bytes || !queue->is_closing)) {
		if (queue->bytes)
			write_first(queue);
		else
			pthread_cond_wait(&queue->changed, &queue->lock);
	}

	bool is_abandoned = queue->is_abandoned;

	pthread_mutex_unlock(&queue->lock);
	if (is_abandoned)
		free_queue(queue);
	return NULL;
}

int ibc_log_queue_open(struct ibc_log *log, const struct ibc_log *receiver)
{
	struct queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return -ENOMEM;
	queue->receiver = *receiver;
	STAILQ_INIT(&queue->lines);
	pthread_mutex_init(&queue->lock, NULL);
	ibc_condition_init(&queue->changed);

	int error = ibc_thread_start(&queue->thread, NULL, run, queue);

	if (error)
		free_queue(queue);
	else
		*log = (struct ibc_log){ add_line, queue };
	return error;
}

void ibc_log_queue_close(struct ibc_log *log)
{
	struct queue *queue = log->context;
	pthread_t thread = queue->thread;

	pthread_mutex_lock(&queue->lock);
	queue->is_closing = true;
	pthread_cond_broadcast(&queue->changed);
	while (queue->bytes && ibc_condition_wait(&queue->changed, &queue->lock,
						  ibc_now(&ibc_system_clock) + IBC_SECOND))
		;

	bool is_abandoned = queue->is_abandoned = queue->bytes > 0;

	pthread_mutex_unlock(&queue->lock);
	if (is_abandoned) {
		pthread_detach(thread);
		return;
	}
	pthread_join(thread, NULL);
	free_queue(queue);
}

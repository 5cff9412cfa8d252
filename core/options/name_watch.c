#include "core/options/name_watch.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/base/thread.h"
#include "core/options/name_file.h"

#define TIME_BETWEEN_LOOKS IBC_SECOND
#define LONGEST_STOP IBC_SECOND

struct ibc_name_watch {
	pthread_t thread;
	struct ibc_node_names *in_force; /* the caller's to use; NULL until the first change */

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t changed;
	/* While there is news, these two belong to the caller, and otherwise to the thread. */
	struct ibc_name_file file;
	struct ibc_node_names *fresh;
	bool has_news;
	bool is_looking;
	bool is_stopping;
	bool is_abandoned; /* the thread frees it */
};

static void free_watch(struct ibc_name_watch *watch)
{
	ibc_node_names_free(watch->in_force);
	ibc_node_names_free(watch->fresh);
	pthread_cond_destroy(&watch->changed);
	pthread_mutex_destroy(&watch->lock);
	free(watch);
}

static void look(struct ibc_name_watch *watch)
{
	watch->is_looking = true;
	pthread_mutex_unlock(&watch->lock);

	bool has_news = ibc_name_file_look(&watch->file, &watch->fresh);

	pthread_mutex_lock(&watch->lock);
	watch->is_looking = false;
	watch->has_news = has_news;
	pthread_cond_broadcast(&watch->changed);
}

static void *run(void *context)
{
	struct ibc_name_watch *watch = context;

	pthread_mutex_lock(&watch->lock);
	while (!watch->is_stopping) {
		bool was_woken =
			ibc_condition_wait(&watch->changed, &watch->lock,
					   ibc_now(&ibc_system_clock) + TIME_BETWEEN_LOOKS);

		if (!was_woken && !watch->has_news)
			look(watch);
	}

	bool is_abandoned = watch->is_abandoned;

	pthread_mutex_unlock(&watch->lock);
	if (is_abandoned)
		free_watch(watch);
	return NULL;
}

struct ibc_name_watch *ibc_name_watch_start(const struct ibc_options *options,
					    const struct ibc_log *log)
{
	if (!options->name_file || !options->name_file->can_change)
		return NULL;

	struct ibc_name_watch *watch = calloc(1, sizeof(*watch));
	int error = -ENOMEM;

	if (watch) {
		watch->file = *options->name_file;
		pthread_mutex_init(&watch->lock, NULL);
		ibc_condition_init(&watch->changed);
		error = ibc_thread_start(&watch->thread, NULL, run, watch);
		if (!error)
			return watch;
		free_watch(watch);
	}
	ibc_log(log, IBC_LOG_WARNING, "changes to NodeNameMap will need a restart: %s",
		ibc_strerror(error));
	return NULL;
}

bool ibc_name_watch_update(struct ibc_name_watch *watch, const struct ibc_node_names **names,
			   const struct ibc_log *log)
{
	if (!watch)
		return false;
	pthread_mutex_lock(&watch->lock);

	bool is_new = watch->has_news && watch->fresh;

	if (is_new) {
		ibc_node_names_free(watch->in_force);
		*names = watch->in_force = watch->fresh;
		watch->fresh = NULL;
		ibc_log(log, IBC_LOG_NOTICE, "NodeNameMap \"%s\" was read again; names in it: %zu",
			ibc_excerpt(watch->file.path), ibc_node_names_count(*names));
	}
	if (watch->has_news)
		ibc_name_file_warn(&watch->file, ibc_node_names_count(*names) > 0, log);
	watch->has_news = false;
	pthread_mutex_unlock(&watch->lock);
	return is_new;
}

void ibc_name_watch_stop(struct ibc_name_watch *watch)
{
	if (!watch)
		return;

	ibc_usec until = ibc_now(&ibc_system_clock) + LONGEST_STOP;
	pthread_t thread = watch->thread;

	pthread_mutex_lock(&watch->lock);
	watch->is_stopping = true;
	pthread_cond_broadcast(&watch->changed);
	while (watch->is_looking && ibc_condition_wait(&watch->changed, &watch->lock, until))
		;

	bool is_abandoned = watch->is_abandoned = watch->is_looking;

	pthread_mutex_unlock(&watch->lock);
	if (is_abandoned) {
		pthread_detach(thread);
		return;
	}
	pthread_join(thread, NULL);
	free_watch(watch);
}

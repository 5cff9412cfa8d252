#include "core/options/name_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/values.h"

#define MAX_FILE_SIZE ((size_t)32 << 20)

static struct stat status_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? (struct stat){ 0 } : status;
}

static bool exists_but_is_not_regular(const struct stat *status)
{
	return status->st_mode && !S_ISREG(status->st_mode);
}

/* The time of the last change covers the content and the permissions, and can't be set back. */
static bool is_unchanged(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static struct ibc_node_names *load(struct ibc_name_file *file)
{
	struct ibc_node_names *names = NULL;
	char *text;
	size_t size;
	int status = ibc_input_load(file->path, MAX_FILE_SIZE, &text, &size, file->fault);

	if (!status)
		status = ibc_node_names_parse(&names, text, size, file->fault);
	free(text);
	file->must_retry = status && status != -EINVAL;
	return names;
}

int ibc_set_node_names(struct ibc_options *options, const struct ibc_option *option,
		       const char *path, char *error)
{
	char folder[PATH_MAX] = "";

	/* collectd moves to its BaseDir after it has read its options. */
	if (path[0] != '/' && !getcwd(folder, sizeof(folder)))
		return ibc_refuse(error, "the working folder is unknown: %s", ibc_strerror(errno));
	if (strlen(folder) + strlen("/") + strlen(path) >= PATH_MAX)
		return ibc_refuse(error, "%s", ibc_strerror(ENAMETOOLONG));

	struct ibc_name_file *file = calloc(1, sizeof(*file));

	if (!file)
		return ibc_refuse_no_memory(error);
	ibc_text_format(file->path, sizeof(file->path), "%s%s%s", folder,
			folder[0] && folder[1] ? "/" : "", path);
	file->as_read = file->as_seen = status_of(file->path);
	file->can_change = !exists_but_is_not_regular(&file->as_read);

	free(options->name_file);
	ibc_node_names_free(options->node_names);
	options->name_file = file;
	options->node_names = load(file);
	file->gave_names = options->node_names != NULL;
	return 0;
}

static struct ibc_node_names *load_again(struct ibc_name_file *file)
{
	if (exists_but_is_not_regular(&file->as_seen)) {
		file->must_retry = false;
		ibc_refuse(file->fault, "it is not a regular file");
		return NULL;
	}

	struct ibc_node_names *names = load(file);

	if (!names || ibc_node_names_count(names))
		return names;
	/* A script that writes the map with ">" leaves it empty while it runs, or if it fails. */
	if (!file->fault[0])
		ibc_refuse(file->fault, "it holds no names");
	ibc_node_names_free(names);
	return NULL;
}

bool ibc_name_file_look(struct ibc_name_file *file, struct ibc_node_names **names)
{
	struct stat before = status_of(file->path);
	bool has_settled = is_unchanged(&before, &file->as_seen);

	*names = NULL;
	file->as_seen = before;
	if (!has_settled || (is_unchanged(&before, &file->as_read) && !file->must_retry))
		return false;

	struct ibc_name_file next = *file;
	struct ibc_node_names *loaded = load_again(&next);
	struct stat after = status_of(file->path);

	if (!is_unchanged(&before, &after)) {
		ibc_node_names_free(loaded);
		return false;
	}

	bool has_news = loaded || file->gave_names || strcmp(next.fault, file->fault) != 0;

	*file = next;
	file->as_read = before;
	file->gave_names = loaded != NULL;
	*names = loaded;
	return has_news;
}

void ibc_name_file_warn(const struct ibc_name_file *file, bool has_names, const struct ibc_log *log)
{
	const char *consequence = has_names ? "the names that were read last stay in force"
					    : "no node has a name from it";

	if (file->fault[0])
		ibc_log(log, IBC_LOG_WARNING, "NodeNameMap \"%s\": %s; %s", ibc_excerpt(file->path),
			file->fault, file->gave_names ? "the other lines are used" : consequence);
}

#include "core/host/sysfs_read.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What older kernels put in counters/ for a driver without a PMA. */
#define NO_PMA_TEXT "N/A"

/* What ibc_sysfs_read_report() has yet to say about a file. */
enum pending {
	PENDING_BEGAN = 1 << 0,
	PENDING_ENDED = 1 << 1,
	PENDING_MISSED = 1 << 2,
};

struct ibc_file_fault {
	char *path;
	struct ibc_fault fault;
	int error;
	unsigned int pending;
	bool hung; /* the next task starts its back-off, as this one's time is out of date */
};

static struct ibc_file_fault *find_fault(const struct ibc_file_faults *faults, const char *path)
{
	for (size_t i = 0; i < faults->count; i++)
		if (strcmp(faults->files[i].path, path) == 0)
			return &faults->files[i];
	return NULL;
}

static struct ibc_file_fault *add_fault(struct ibc_file_faults *faults, const char *path)
{
	struct ibc_file_fault *files =
		reallocarray(faults->files, faults->count + 1, sizeof(*files));

	if (!files)
		return NULL;
	faults->files = files;
	files[faults->count] = (struct ibc_file_fault){ .path = strdup(path) };
	return files[faults->count].path ? &files[faults->count++] : NULL;
}

void ibc_file_faults_clear(struct ibc_file_faults *faults)
{
	for (size_t i = 0; i < faults->count; i++)
		free(faults->files[i].path);
	free(faults->files);
	*faults = (struct ibc_file_faults){ 0 };
}

void ibc_sysfs_read_start(struct ibc_sysfs_read *read, struct ibc_file_faults *faults,
			  const char *folder)
{
	ibc_text_format(read->folder, sizeof(read->folder), "%s/%s", read->tree->classes, folder);
	read->faults = faults;
	for (size_t i = 0; i < faults->count; i++) {
		struct ibc_file_fault *file = &faults->files[i];

		if (file->hung)
			ibc_fault_begin(&file->fault, read->now, read->tree->interval);
		file->hung = false;
		file->pending &= ~PENDING_MISSED;
	}
}

void ibc_sysfs_read_retry_all(struct ibc_sysfs_read *read)
{
	for (size_t i = 0; i < read->faults->count; i++)
		read->faults->files[i].fault.retry_at = IBC_NEVER;
}

void ibc_sysfs_read_explain(struct ibc_sysfs_read *read, const char *format, ...)
{
	char *missing = read->result.missing;
	char reason[IBC_MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	ibc_text_printable(reason, sizeof(reason), reason, sizeof(reason));
	if (!strstr(missing, reason))
		ibc_text_append(missing, IBC_MESSAGE_SIZE, "%s%s", missing[0] ? "; " : "", reason);
}

/*
 * Describes the first file that has the flag @pending together with all others that have the same
 * error, so that a whole folder makes one line, and clears their flag. False if none has it.
 */
static bool describe_group(struct ibc_file_faults *faults, enum pending pending,
			   char text[IBC_MESSAGE_SIZE])
{
	const struct ibc_file_fault *first = NULL;
	size_t others = 0;

	for (size_t i = 0; i < faults->count; i++) {
		struct ibc_file_fault *file = &faults->files[i];

		if (!(file->pending & pending) || (first && file->error != first->error))
			continue;
		file->pending &= ~pending;
		others += first != NULL;
		first = first ? first : file;
	}
	if (!first)
		return false;
	ibc_text_format(text, IBC_MESSAGE_SIZE, "%s read %s", first->error ? "cannot" : "can",
			first->path);
	if (others)
		ibc_text_append(text, IBC_MESSAGE_SIZE, " and %zu more", others);
	if (!first->error)
		ibc_text_append(text, IBC_MESSAGE_SIZE, " again");
	else if (first->error == -EBADMSG)
		ibc_text_append(text, IBC_MESSAGE_SIZE, ": unexpected content");
	else
		ibc_text_append(text, IBC_MESSAGE_SIZE, ": %s", ibc_strerror(first->error));
	return true;
}

static void add_log_lines(struct ibc_sysfs_read *read, enum pending pending,
			  enum ibc_log_level level)
{
	while (read->line_count < IBC_MOST_LOG_LINES &&
	       describe_group(read->faults, pending, read->lines[read->line_count].text))
		read->lines[read->line_count++].level = level;
}

void ibc_sysfs_read_report(struct ibc_sysfs_read *read)
{
	struct ibc_file_faults *faults = read->faults;
	char text[IBC_MESSAGE_SIZE];
	size_t kept = 0;

	/* If the pool has given this task up, its result is dropped, and the next one reports. */
	if (!ibc_task_step(&read->task, NULL, false))
		return;
	while (describe_group(faults, PENDING_MISSED, text))
		ibc_sysfs_read_explain(read, "%s", text);
	add_log_lines(read, PENDING_BEGAN, IBC_LOG_WARNING);
	add_log_lines(read, PENDING_ENDED, IBC_LOG_NOTICE);
	for (size_t i = 0; i < faults->count; i++) {
		if (faults->files[i].error || faults->files[i].pending)
			faults->files[kept++] = faults->files[i];
		else
			free(faults->files[i].path);
	}
	faults->count = kept;
}

static void record_success(struct ibc_file_fault *file, int error)
{
	bool was_logged = ibc_fault_end(&file->fault) && !(file->pending & PENDING_BEGAN);

	file->error = 0;
	file->pending = was_logged && !error ? PENDING_ENDED : 0;
}

static void record_failure(struct ibc_sysfs_read *read, struct ibc_file_fault *file, int error)
{
	file->error = error;
	file->pending = (file->pending & ~PENDING_ENDED) | PENDING_MISSED;
	if (ibc_fault_begin(&file->fault, read->now, read->tree->interval))
		file->pending |= PENDING_BEGAN;
}

/* Asks for no log line, since the pool has logged the hang already. */
static void record_hang(struct ibc_file_fault *file)
{
	file->error = -ETIMEDOUT;
	file->pending &= ~PENDING_ENDED;
	file->hung = true;
}

IBC_PRINTF(4, 0)
static int attempt(struct ibc_sysfs_read *read, int (*action)(const char *path, void *context),
		   void *context, const char *format, va_list arguments)
{
	char relative[IBC_RELATIVE_PATH_SIZE];
	char path[PATH_MAX];

	(void)vsnprintf(relative, sizeof(relative), format, arguments);
	ibc_text_format(path, sizeof(path), "%s%s", read->folder, relative);

	struct ibc_file_fault *file = find_fault(read->faults, relative);

	if (file && !read->task.urgent && !ibc_fault_due(&file->fault, read->now)) {
		file->pending |= PENDING_MISSED;
		return file->error;
	}
	if (!ibc_task_step(&read->task, relative, file && file->error == -ETIMEDOUT))
		return -ECANCELED;

	int error = action(path, context);
	bool hung = !ibc_task_step(&read->task, NULL, false) && !read->task.was_too_slow;

	if (!file && (hung || ibc_read_failed(error)))
		file = add_fault(read->faults, relative);
	if (file && hung)
		record_hang(file);
	else if (file && ibc_read_failed(error))
		record_failure(read, file, error);
	else if (file)
		record_success(file, error);
	return error;
}

int ibc_read_with(struct ibc_sysfs_read *read, int (*action)(const char *path, void *context),
		  void *context, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int error = attempt(read, action, context, format, arguments);

	va_end(arguments);
	return error;
}

struct number {
	ibc_parser *parse;
	uint64_t value;
};

static int read_number(const char *path, void *context)
{
	struct number *number = context;
	char text[IBC_FILE_SIZE];
	int error = ibc_file_read(path, text);

	if (error || number->parse(text, &number->value))
		return error;
	return strncmp(text, NO_PMA_TEXT, strlen(NO_PMA_TEXT)) == 0 ? -ENOENT : -EBADMSG;
}

int ibc_read_number(struct ibc_sysfs_read *read, ibc_parser *parse, uint64_t *value,
		    const char *format, ...)
{
	struct number number = { .parse = parse };
	va_list arguments;

	va_start(arguments, format);

	int error = attempt(read, read_number, &number, format, arguments);

	va_end(arguments);
	if (!error)
		*value = number.value;
	return error;
}

static int read_listing(const char *path, void *listing)
{
	return ibc_listing_read(listing, path);
}

int ibc_read_listing(struct ibc_sysfs_read *read, struct ibc_listing *listing, const char *format,
		     ...)
{
	va_list arguments;

	*listing = (struct ibc_listing){ 0 };
	va_start(arguments, format);

	int error = attempt(read, read_listing, listing, format, arguments);

	va_end(arguments);
	return error;
}

static int read_folder(const char *path, void *folder)
{
	return ibc_folder_probe(folder, path);
}

int ibc_read_folder(struct ibc_sysfs_read *read, struct ibc_folder *folder, const char *format, ...)
{
	va_list arguments;

	*folder = (struct ibc_folder){ 0 };
	va_start(arguments, format);

	int error = attempt(read, read_folder, folder, format, arguments);

	va_end(arguments);
	return error;
}

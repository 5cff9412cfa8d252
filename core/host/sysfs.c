/* The real host: hands each request to the pools as one or more reads, and gathers the results. */
#include <stdlib.h>

#include "core/host/device.h"
#include "core/host/ipoib.h"

/* A request that waits for its reads. One for IPoIB has a read for each interface. */
struct open_request {
	struct ibc_host_request *request;
	size_t reads_out;
};

struct pending_read {
	struct ibc_sysfs_read read;
	struct open_request *parent; /* the reading thread must not use this */
};

struct sysfs_host {
	struct ibc_host host;
	struct ibc_sysfs_setup setup;
	struct ibc_tree *tree;
	bool has_unlisted_device;
	struct ibc_ipoib_names ipoib;
	struct ibc_pool *devices;
	struct ibc_pool *interfaces;
	struct ibc_host_request *answered; /* requests that ended before any read began */
};

static struct sysfs_host *to_sysfs(struct ibc_host *host)
{
	return IBC_CONTAINER_OF(host, struct sysfs_host, host);
}

static struct pending_read *to_pending(struct ibc_task *task)
{
	return IBC_CONTAINER_OF(task, struct pending_read, read.task);
}

void ibc_host_request_free(struct ibc_host_request *request)
{
	if (!request)
		return;
	free(request->values);
	free(request->interfaces);
	free(request);
}

static void free_pending(struct ibc_task *task)
{
	struct pending_read *pending = to_pending(task);

	free(pending->read.result.values);
	free(pending->read.result.interfaces);
	ibc_tree_release(pending->read.tree);
	free(pending);
}

static void read_device(struct ibc_task *task, void *state)
{
	ibc_device_read(&to_pending(task)->read, state);
}

static void clear_device(void *state)
{
	ibc_device_clear(state);
}

static void read_interface(struct ibc_task *task, void *state)
{
	ibc_ipoib_read(&to_pending(task)->read, state);
}

static void clear_interface(void *state)
{
	ibc_file_faults_clear(&((struct ibc_ipoib_interface *)state)->faults);
}

static bool is_listed_device(const char *name, const void *tree)
{
	return ibc_tree_count_ports(tree, name) > 0;
}

static bool is_listed_interface(const char *name, const void *listing)
{
	return ibc_listing_has(listing, name);
}

static int update_tree(struct sysfs_host *sysfs)
{
	const struct ibc_tree *before = sysfs->tree;
	int error = ibc_tree_update(&sysfs->tree, sysfs->setup.options);
	const struct ibc_tree *tree = sysfs->tree;

	if (error || tree == before)
		return error;
	ibc_pool_prune(sysfs->devices, is_listed_device, tree);
	if (tree->unlisted_error && !sysfs->has_unlisted_device)
		ibc_log(&sysfs->setup.log, IBC_LOG_WARNING, "%s: cannot list its ports: %s",
			tree->unlisted, ibc_strerror(tree->unlisted_error));
	else if (!tree->unlisted_error && sysfs->has_unlisted_device)
		ibc_log(&sysfs->setup.log, IBC_LOG_NOTICE, "can list every device's ports again");
	sysfs->has_unlisted_device = tree->unlisted_error != 0;
	return 0;
}

static int list(struct ibc_host *host, struct ibc_host_port **ports, size_t *count)
{
	struct sysfs_host *sysfs = to_sysfs(host);
	int error = update_tree(sysfs);

	*ports = NULL;
	*count = 0;
	if (error || !sysfs->tree->port_count)
		return error;
	*ports = calloc(sysfs->tree->port_count, sizeof(**ports));
	if (!*ports)
		return -ENOMEM;
	for (; *count < sysfs->tree->port_count; ++*count)
		(*ports)[*count] = sysfs->tree->ports[*count].name;
	return 0;
}

static int start_read(struct sysfs_host *sysfs, struct open_request *parent, struct ibc_pool *pool,
		      const char *name)
{
	struct pending_read *pending = calloc(1, sizeof(*pending));

	if (!pending)
		return -ENOMEM;
	pending->parent = parent;
	pending->read.task.urgent = parent->request->urgent;
	pending->read.tree = ibc_tree_hold(sysfs->tree);
	pending->read.now = ibc_now(sysfs->setup.clock);
	pending->read.result.port = parent->request->port;
	pending->read.result.want = parent->request->want;
	ibc_text_copy(pending->read.result.device, IBC_KEY_SIZE, name);
	parent->reads_out++;
	ibc_pool_submit(pool, name, &pending->read.task);
	return 0;
}

static int start_ipoib_reads(struct sysfs_host *sysfs, struct open_request *parent)
{
	const struct ibc_listing *names = &sysfs->ipoib.listing;
	struct ibc_host_request *request = parent->request;
	int error = sysfs->tree ? 0 : update_tree(sysfs);

	if (!error)
		error = ibc_ipoib_names_update(&sysfs->ipoib, sysfs->tree);
	ibc_pool_prune(sysfs->interfaces, is_listed_interface, names);
	if (error || !names->count)
		return error;
	request->interfaces = calloc(names->count, sizeof(*request->interfaces));
	if (!request->interfaces)
		return -ENOMEM;
	for (size_t i = 0; !error && i < names->count; i++)
		error = start_read(sysfs, parent, sysfs->interfaces, names->entries[i]->d_name);
	return error;
}

static int start_device_read(struct sysfs_host *sysfs, struct open_request *parent)
{
	const struct ibc_host_request *request = parent->request;
	int error = 0;

	if (!sysfs->tree || !ibc_tree_find(sysfs->tree, request->device, request->port))
		error = update_tree(sysfs);
	if (error)
		return error;
	if (!ibc_tree_find(sysfs->tree, request->device, request->port))
		return -ENODEV;
	return start_read(sysfs, parent, sysfs->devices, request->device);
}

static void submit(struct ibc_host *host, struct ibc_host_request *request)
{
	struct sysfs_host *sysfs = to_sysfs(host);
	struct open_request *parent = calloc(1, sizeof(*parent));

	request->error = -ENOMEM;
	if (parent) {
		parent->request = request;
		request->error = request->want & IBC_WANT_IPOIB ? start_ipoib_reads(sysfs, parent)
								: start_device_read(sysfs, parent);
	}
	if (request->error)
		ibc_text_copy(request->missing, IBC_MESSAGE_SIZE, ibc_strerror(request->error));
	if (parent && parent->reads_out)
		return;
	free(parent);
	request->next = sysfs->answered;
	sysfs->answered = request;
	if (sysfs->setup.wake)
		sysfs->setup.wake(sysfs->setup.wake_context);
}

static void add_reason(struct ibc_host_request *request, const char *reason)
{
	if (reason[0])
		ibc_text_append(request->missing, IBC_MESSAGE_SIZE, "%s%s",
				request->missing[0] ? "; " : "", reason);
	ibc_text_printable(request->missing, IBC_MESSAGE_SIZE, request->missing, IBC_MESSAGE_SIZE);
}

static void copy_device_result(struct ibc_host_request *request, struct ibc_host_request *result)
{
	request->error = result->error;
	if (result->error)
		return;
	request->instance = result->instance;
	request->status = result->status;
	request->sample = result->sample;
	request->values = result->values;
	request->value_count = result->value_count;
	result->values = NULL;
}

/* Keeps the interfaces in order of ifindex, whichever thread finishes first. */
static void insert_interface(struct ibc_host_request *request,
			     const struct ibc_ipoib_sample *sample)
{
	size_t at = request->interface_count++;

	for (; at && request->interfaces[at - 1].link.ifindex > sample->link.ifindex; at--)
		request->interfaces[at] = request->interfaces[at - 1];
	request->interfaces[at] = *sample;
}

static void insert_unread_interface(struct ibc_host_request *request, const char *name)
{
	struct ibc_ipoib_sample sample = { 0 };

	ibc_text_copy(sample.link.name, sizeof(sample.link.name), name);
	insert_interface(request, &sample);
}

static void on_read_done(struct sysfs_host *sysfs, struct pending_read *pending)
{
	struct ibc_host_request *request = pending->parent->request;
	struct ibc_sysfs_read *read = &pending->read;
	bool is_ipoib = request->want & IBC_WANT_IPOIB;

	if (read->task.error) {
		add_reason(request, read->task.cause);
		if (is_ipoib)
			insert_unread_interface(request, read->result.device);
		else
			request->error = read->task.error;
		return;
	}
	for (size_t i = 0; i < read->line_count; i++)
		ibc_log(&sysfs->setup.log, read->lines[i].level, "%s: %s", read->result.device,
			read->lines[i].text);
	add_reason(request, read->result.missing);
	if (!is_ipoib)
		copy_device_result(request, &read->result);
	else if (read->result.interface_count)
		insert_interface(request, read->result.interfaces);
	else if (ibc_read_failed(read->result.error))
		insert_unread_interface(request, read->result.device);
}

static struct ibc_host_request *collect_from(struct sysfs_host *sysfs, struct ibc_pool *pool)
{
	for (struct ibc_task *task; (task = ibc_pool_collect(pool));) {
		struct open_request *parent = to_pending(task)->parent;
		struct ibc_host_request *request = parent->request;

		on_read_done(sysfs, to_pending(task));
		ibc_task_release(task);
		if (--parent->reads_out == 0) {
			free(parent);
			return request;
		}
	}
	return NULL;
}

static struct ibc_host_request *collect(struct ibc_host *host)
{
	struct sysfs_host *sysfs = to_sysfs(host);
	struct ibc_host_request *request = collect_from(sysfs, sysfs->devices);

	if (!request)
		request = collect_from(sysfs, sysfs->interfaces);
	if (!request && sysfs->answered) {
		request = sysfs->answered;
		sysfs->answered = request->next;
	}
	return request;
}

struct ibc_host *ibc_sysfs_create(const struct ibc_sysfs_setup *setup)
{
	static const struct ibc_pool_ops device_ops = { sizeof(struct ibc_local_device),
							read_device, free_pending, clear_device };
	static const struct ibc_pool_ops interface_ops = { sizeof(struct ibc_ipoib_interface),
							   read_interface, free_pending,
							   clear_interface };
	struct sysfs_host *sysfs = calloc(1, sizeof(*sysfs));

	if (!sysfs)
		return NULL;
	sysfs->host = (struct ibc_host){ list, submit, collect };
	sysfs->setup = *setup;
	sysfs->devices = ibc_pool_create(&device_ops, setup);
	sysfs->interfaces = ibc_pool_create(&interface_ops, setup);
	if (sysfs->devices && sysfs->interfaces)
		return &sysfs->host;
	ibc_pool_destroy(sysfs->devices);
	ibc_pool_destroy(sysfs->interfaces);
	free(sysfs);
	return NULL;
}

void ibc_sysfs_destroy(struct ibc_host *host)
{
	if (!host)
		return;

	struct sysfs_host *sysfs = to_sysfs(host);

	ibc_pool_close(sysfs->devices);
	ibc_pool_close(sysfs->interfaces);
	for (struct ibc_host_request *request; (request = collect(host));)
		ibc_host_request_free(request);
	ibc_pool_destroy(sysfs->devices);
	ibc_pool_destroy(sysfs->interfaces);
	ibc_listing_free(&sysfs->ipoib.listing);
	ibc_tree_release(sysfs->tree);
	free(sysfs);
}

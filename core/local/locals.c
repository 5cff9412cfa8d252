#include "core/local/locals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool same_device(const struct ibc_local_port *a, const struct ibc_local_port *b)
{
	return strcmp(a->name.device, b->name.device) == 0;
}

static bool same_name(const struct ibc_host_port *a, const struct ibc_host_port *b)
{
	return a->port == b->port && strcmp(a->device, b->device) == 0;
}

static void unplace(struct ibc_locals *locals, struct ibc_local_slot *slot)
{
	struct ibc_port *port = slot->local.port;

	slot->sysfs_is_synced = false;
	if (!port)
		return;
	ibc_store_hide_port(locals->store, port, ibc_now(locals->context->clock));
	ibc_pma_move(port->pma, NULL, port->pma->lid);
	slot->local.port = NULL;
}

static void free_slot(struct ibc_context *context, struct ibc_local_slot *slot)
{
	ibc_host_call_abandon(&slot->reading.host_call);
	ibc_engine_cancel(context->engine, &slot->reading.request);
	ibc_local_port_close(context, &slot->local);
	ibc_host_request_free(slot->unplaced);
	free(slot);
}

static void remove_slot(struct ibc_locals *locals, struct ibc_local_slot *slot)
{
	struct ibc_context *context = locals->context;

	if (slot->local.port)
		ibc_log(&context->log, IBC_LOG_NOTICE, "%s:%u is gone", slot->local.name.device,
			slot->local.name.port);
	unplace(locals, slot);
	locals->lost_a_path |= slot->local.serves_fabric;
	/* Also if it has ceased to serve the fabric: what it found is still reached through it. */
	ibc_for_each_port(port, locals->inventory)
		if (port->pma->via == &slot->local)
			ibc_pma_move(port->pma, NULL, port->pma->lid);
	free_slot(context, slot);
}

void ibc_locals_free(struct ibc_locals *locals)
{
	for (size_t i = 0; i < locals->count; i++)
		free_slot(locals->context, locals->slots[i]);
	free(locals->slots);
}

static bool list(struct ibc_locals *locals, struct ibc_host_port **names, size_t *count)
{
	struct ibc_context *context = locals->context;
	int error = context->host->list(context->host, names, count);

	if (error && ibc_fault_begin(&locals->listing_fault, 0, 0))
		ibc_log(&context->log, IBC_LOG_WARNING, "cannot list the RDMA devices under %s: %s",
			context->options->sysfs_root, ibc_strerror(error));
	if (!error && ibc_fault_end(&locals->listing_fault))
		ibc_log(&context->log, IBC_LOG_NOTICE, "the RDMA devices can be listed again");
	return !error;
}

bool ibc_locals_changed(struct ibc_locals *locals)
{
	struct ibc_host_port *names;
	size_t count;

	if (!list(locals, &names, &count))
		return false;

	bool changed = count != locals->count;

	for (size_t i = 0; i < count && !changed; i++)
		changed = !same_name(&names[i], &locals->slots[i]->local.name);
	free(names);
	return changed;
}

static struct ibc_local_slot *reuse_or_make_slot(struct ibc_locals *locals,
						 const struct ibc_host_port *name)
{
	struct ibc_local_slot *slot;

	for (size_t i = 0; i < locals->count; i++) {
		slot = locals->slots[i];
		if (slot && same_name(&slot->local.name, name)) {
			locals->slots[i] = NULL;
			return slot;
		}
	}
	slot = calloc(1, sizeof(*slot));
	if (slot)
		ibc_local_port_init(&slot->local, name);
	return slot;
}

static void follow_listing(struct ibc_locals *locals)
{
	struct ibc_host_port *names;
	size_t count;
	size_t made = 0;

	if (!list(locals, &names, &count))
		return;

	struct ibc_local_slot **slots = calloc(count + 1, sizeof(struct ibc_local_slot *));

	for (size_t i = 0; slots && i < count; i++) {
		slots[made] = reuse_or_make_slot(locals, &names[i]);
		made += slots[made] != NULL;
	}
	free(names);
	if (!slots)
		return;
	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i])
			remove_slot(locals, locals->slots[i]);
	free(locals->slots);
	locals->slots = slots;
	locals->count = made;
}

/* A port that Port leaves out is touched only if it is named, or if there is no other way. */
static bool serves_fabric(const struct ibc_options *options, const struct ibc_host_port *name,
			  bool any_is_selected)
{
	if (options->fabric == IBC_FABRIC_NONE)
		return false;
	for (size_t i = 0; i < options->fabric_port_count; i++)
		if (options->fabric_ports[i].port == name->port &&
		    strcmp(options->fabric_ports[i].device, name->device) == 0)
			return true;
	return options->fabric_port_count == 0 && (name->selected || !any_is_selected);
}

struct ibc_local_port *ibc_locals_find(const struct ibc_locals *locals,
				       const struct ibc_port_name *name)
{
	for (size_t i = 0; name->device[0] && i < locals->count; i++) {
		struct ibc_local_port *local = &locals->slots[i]->local;

		if (local->name.port == name->port && strcmp(local->name.device, name->device) == 0)
			return local;
	}
	return NULL;
}

bool ibc_locals_reach_fabric(const struct ibc_locals *locals)
{
	for (size_t i = 0; i < locals->count; i++)
		if (locals->slots[i]->local.serves_fabric && locals->slots[i]->local.can_send)
			return true;
	return false;
}

void ibc_locals_refresh(struct ibc_locals *locals)
{
	bool any_is_selected = false;

	follow_listing(locals);
	for (size_t i = 0; i < locals->count; i++)
		any_is_selected |= locals->slots[i]->local.name.selected;
	for (size_t i = 0; i < locals->count; i++) {
		struct ibc_local_port *local = &locals->slots[i]->local;

		local->serves_fabric =
			serves_fabric(locals->context->options, &local->name, any_is_selected);
		local->physical = ibc_locals_find(locals, &local->status.physical);
	}
}

bool ibc_locals_is_placed(struct ibc_locals *locals, struct ibc_local_slot *slot,
			  struct ibc_host_request *request)
{
	if (!request->error)
		slot->local.physical = ibc_locals_find(locals, &request->status.physical);
	if (ibc_local_port_was_replaced(&slot->local, request))
		for (size_t i = 0; i < locals->count; i++)
			if (same_device(&locals->slots[i]->local, &slot->local))
				unplace(locals, locals->slots[i]);
	/* A port that hangs is placed by its name, to show why, until it has told its GUID. */
	if (slot->local.port || !slot->local.name.selected ||
	    (request->error && request->error != -ETIMEDOUT))
		return true;
	slot->unplaced = malloc(sizeof(*request));
	if (!slot->unplaced)
		return true;
	*slot->unplaced = *request;
	request->values = NULL;
	return false;
}

static bool is_in_use(const struct ibc_node *node)
{
	for (size_t i = 0; i < node->port_count; i++)
		if (node->ports[i]->local)
			return true;
	return false;
}

static struct ibc_node *node_of(struct ibc_locals *locals, const struct ibc_local_port *local,
				const struct ibc_host_status *status)
{
	struct ibc_inventory *inventory = locals->inventory;
	char identity[IBC_KEY_SIZE];
	struct ibc_node *node;

	for (size_t i = 0; i < locals->count; i++) {
		const struct ibc_local_port *sibling = &locals->slots[i]->local;

		if (sibling->port && same_device(sibling, local))
			return sibling->port->node;
	}
	ibc_format_guid(identity, status->node_guid);
	node = ibc_inventory_find(inventory, identity, true);
	if (!status->node_guid || (node && is_in_use(node)))
		ibc_text_copy(identity, sizeof(identity), local->name.device);
	node = ibc_store_find_or_add_node(locals->store, identity, true);
	if (!node)
		return NULL;
	ibc_inventory_set_key(inventory, node, local->name.device);
	node->view.guid = status->node_guid;
	node->view.type = status->node_type;
	ibc_node_names_apply(locals->context->node_names, &node->view);
	return node;
}

/* Discovery may have found the port before its device was listed. */
static void hide_remote_twin(struct ibc_locals *locals, const struct ibc_port *port)
{
	const struct ibc_node *node =
		ibc_inventory_find(locals->inventory, port->node->identity, false);
	struct ibc_port *twin = node ? ibc_node_find_port(node, port->number) : NULL;

	if (twin && twin->visible)
		ibc_store_hide_port(locals->store, twin, IBC_NEVER);
}

void ibc_locals_place(struct ibc_locals *locals, struct ibc_local_slot *slot)
{
	struct ibc_node *node = node_of(locals, &slot->local, &slot->unplaced->status);
	struct ibc_port *port =
		node ? ibc_store_find_or_add_port(node, slot->local.name.port) : NULL;

	if (!port)
		return;
	slot->local.port = port;
	port->local = &slot->local;
	port->visible = true;
	port->polling.status_freshness = (struct ibc_freshness){ 0 };
	ibc_pma_handle(port->pma, IBC_PMA_RELOADED);
	hide_remote_twin(locals, port);
}

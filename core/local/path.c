#include "core/local/path.h"

#include <errno.h>
#include <string.h>

#define UMADS_OF_OLD_LIBRARY 64

void ibc_local_port_init(struct ibc_local_port *local, const struct ibc_host_port *name)
{
	*local = (struct ibc_local_port){ .name = *name, .channel = -1 };
	for (size_t plane = 0; plane < IBC_MOST_PLANES; plane++)
		local->plane_channels[plane] = -ENODEV;
	/* Until it has answered, a reset must not pass for a baseline. */
	local->status.pma = IBC_PMA_NO_UMAD;
}

static void close_plane(struct ibc_context *context, struct ibc_local_port *local, size_t plane)
{
	if (local->plane_channels[plane] >= 0)
		ibc_engine_close(context->engine, local->plane_channels[plane]);
	local->plane_channels[plane] = -ENODEV;
}

static void close_planes(struct ibc_context *context, struct ibc_local_port *local)
{
	for (size_t plane = 0; plane < IBC_MOST_PLANES; plane++)
		close_plane(context, local, plane);
}

void ibc_local_port_close(struct ibc_context *context, struct ibc_local_port *local)
{
	if (local->channel >= 0)
		ibc_engine_close(context->engine, local->channel);
	close_planes(context, local);
	local->channel = -1;
	local->can_send = false;
	if (local->port)
		ibc_pma_handle(local->port->pma, IBC_PMA_RELOADED);
}

bool ibc_local_port_was_replaced(const struct ibc_local_port *local,
				 const struct ibc_host_request *request)
{
	/* A GUID of 0 may be only a file that failed once. */
	return local->port && !request->error && request->status.node_guid &&
	       request->status.node_guid != local->port->node->view.guid;
}

static bool block(struct ibc_local_port *local, const char *reason)
{
	ibc_text_copy(local->reason, sizeof(local->reason), reason);
	return false;
}

/* For what an administrator has to mend, as against a link that is down. */
static bool complain(struct ibc_context *context, struct ibc_local_port *local, const char *reason)
{
	bool falls_back = context->options->source == IBC_USE_AUTO && local->name.selected;

	if (ibc_fault_begin(&local->umad_fault, ibc_now(context->clock),
			    context->options->interval))
		ibc_log(&context->log, falls_back ? IBC_LOG_NOTICE : IBC_LOG_WARNING, "%s:%u: %s%s",
			local->name.device, local->name.port, reason,
			falls_back ? "; reading sysfs, and resets are unavailable" : "");
	return block(local, reason);
}

static bool open_channel(struct ibc_context *context, struct ibc_local_port *local)
{
	char reason[IBC_MESSAGE_SIZE];
	int channel = ibc_engine_open(context->engine, local->name.device, local->name.port);

	if (channel >= 0) {
		local->channel = channel;
		return true;
	}
	ibc_text_format(reason, sizeof(reason), "cannot open its umad device: %s",
			ibc_strerror(channel));
	if (channel == -ENODEV && local->status.umad_number >= UMADS_OF_OLD_LIBRARY)
		ibc_text_append(reason, sizeof(reason),
				" (it is umad%u, and libibumad before version 64 finds only the "
				"first %d)",
				local->status.umad_number, UMADS_OF_OLD_LIBRARY);
	return complain(context, local, reason);
}

/* The smi device can be removed and added again while its parent stays. */
static void open_planes(struct ibc_context *context, struct ibc_local_port *local)
{
	const struct ibc_port_name *smi = &local->status.smi;

	for (unsigned int plane = 0; plane < ibc_local_port_planes(local); plane++) {
		int *channel = &local->plane_channels[plane];

		if (ibc_engine_channel_works(context->engine, *channel))
			continue;
		close_plane(context, local, plane);
		*channel = ibc_engine_open(context->engine, smi->device, smi->port + plane);
		local->path_changed |= *channel >= 0;
	}
}

static bool open_path(struct ibc_context *context, struct ibc_local_port *local)
{
	const struct ibc_host_status *status = &local->status;
	bool was_open = local->channel >= 0;

	if (status->pma == IBC_PMA_NONE ||
	    (context->options->source == IBC_USE_SYSFS && !local->serves_fabric))
		return block(local, "");
	/* A port keeps its old LID when it goes down, and another may have been given it. */
	if (!(status->port.known & IBC_HAS_STATE) || status->port.state != IBC_STATE_ACTIVE)
		return block(local, "the port is down or not yet active");
	if (!(status->port.known & IBC_HAS_LID) || !ibc_lid_is_unicast(status->port.lid))
		return block(local, "the port has no LID");
	if (status->pma == IBC_PMA_NO_UMAD)
		return complain(context, local, "the port has no umad device (is ib_umad loaded?)");
	if (status->pkey_index < 0)
		return complain(context, local, "the port is no member of the PKey partition");
	if (!was_open && !(ibc_fault_due(&local->umad_fault, ibc_now(context->clock)) &&
			   open_channel(context, local)))
		return false;

	if (local->serves_fabric && ibc_local_port_is_multi_plane(local))
		open_planes(context, local);
	if (ibc_fault_end(&local->umad_fault))
		ibc_log(&context->log, IBC_LOG_NOTICE, "%s:%u: its umad device works now",
			local->name.device, local->name.port);
	local->reason[0] = '\0';
	return true;
}

void ibc_local_port_update(struct ibc_context *context, struct ibc_local_port *local,
			   const struct ibc_host_request *request)
{
	bool could_send = local->can_send;
	uint16_t old_lid = local->status.port.lid;

	if (request->error) {
		local->can_send =
			block(local, request->error == -ETIMEDOUT ? "its driver does not answer"
								  : "its state cannot be read");
		local->path_changed |= could_send;
		return;
	}
	if (request->instance != local->instance ||
	    (local->channel >= 0 && (request->status.pma != IBC_PMA_UMAD ||
				     !ibc_engine_channel_works(context->engine, local->channel))))
		ibc_local_port_close(context, local);
	if (strcmp(request->status.smi.device, local->status.smi.device) != 0) {
		close_planes(context, local);
		local->path_changed = true;
	}
	/* What stood in the way may be gone with the change, so don't wait out the back-off. */
	if (request->instance != local->instance || request->status.pma != local->status.pma)
		local->umad_fault.retry_at = IBC_NEVER;
	local->instance = request->instance;
	local->status = request->status;
	local->can_send = open_path(context, local);
	local->path_changed |= local->can_send != could_send || local->status.port.lid != old_lid;

	struct ibc_port *port = local->port;

	if (!port)
		return;
	port->status = local->status.port;
	port->node->view.type = local->status.node_type;
	ibc_text_copy(port->node->view.description, sizeof(port->node->view.description),
		      local->status.description);
	ibc_pma_move(port->pma, local, local->status.port.lid);
	if (!could_send)
		ibc_pma_handle(port->pma, IBC_PMA_RETURNED);
}

const char *ibc_local_port_why_no_pma(const struct ibc_context *context,
				      const struct ibc_local_port *local)
{
	if (local->status.pma == IBC_PMA_NONE)
		return "the port has no PMA";
	if (context->options->source == IBC_USE_SYSFS)
		return "Source is sysfs";
	return local->can_send ? NULL : local->reason;
}

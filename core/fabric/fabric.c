#include "core/fabric/fabric.h"

#include <errno.h>

#include "core/base/near_match.h"
#include "core/options/selection.h"

/* A link that flaps all day must not keep discovery running all day. */
#define SHORTEST_PAUSE IBC_SECOND
#define LONGEST_PAUSE (30 * IBC_SECOND)
/* Lost SMPs deserve another try soon; a node that stays mute does not. */
#define EARLY_TRIES 3

void ibc_fabric_init(struct ibc_fabric *fabric, struct ibc_context *context,
		     struct ibc_locals *locals, struct ibc_moved_lids *moved_lids)
{
	*fabric = (struct ibc_fabric){
		.context = context,
		.locals = locals,
		.moved_lids = moved_lids,
		.pass_started_at = IBC_NEVER,
		.next_pass_at = IBC_FOREVER,
		.pause = SHORTEST_PAUSE,
		.link_watch = { .context = context, .inventory = locals->inventory },
	};
}

void ibc_fabric_free(struct ibc_fabric *fabric)
{
	ibc_link_watch_cancel(&fabric->link_watch);
	ibc_discovery_free(fabric->walk);
}

static void schedule_early_pass(struct ibc_fabric *fabric)
{
	ibc_usec at = fabric->pass_started_at + fabric->pause;

	if (at >= fabric->next_pass_at)
		return;
	fabric->next_pass_at = at;
	if (ibc_now(fabric->context->clock) > at + fabric->pause)
		fabric->pause = SHORTEST_PAUSE;
	else
		fabric->pause = IBC_MIN(2 * fabric->pause, LONGEST_PAUSE);
}

void ibc_fabric_review(struct ibc_fabric *fabric, bool changed)
{
	struct ibc_locals *locals = fabric->locals;

	if (fabric->context->options->fabric == IBC_FABRIC_NONE)
		return;
	changed |= locals->lost_a_path || fabric->pass_started_at == IBC_NEVER;
	locals->lost_a_path = false;
	for (size_t i = 0; i < locals->count; i++) {
		struct ibc_local_port *local = &locals->slots[i]->local;

		changed |= local->serves_fabric && local->path_changed;
		local->path_changed = false;
	}
	if (changed)
		schedule_early_pass(fabric);
	if (!fabric->in_pass)
		ibc_link_watch_step(&fabric->link_watch);
}

static void begin_pass(struct ibc_fabric *fabric, ibc_usec now)
{
	fabric->in_pass = true;
	fabric->pass_started_at = now;
	fabric->next_pass_at = now + fabric->context->options->discovery_interval;
	ibc_moved_lids_on_discovery_start(fabric->moved_lids);
	fabric->was_stopped = fabric->lost_queries = false;
	fabric->walks = 0;
	fabric->error[0] = '\0';
	for (size_t i = 0; i < fabric->locals->count; i++)
		fabric->locals->slots[i]->local.walked = 0;
}

static bool start_walk_in_plane(struct ibc_fabric *fabric, struct ibc_local_port *local,
				uint8_t plane)
{
	const struct ibc_context *context = fabric->context;
	struct ibc_discovery_setup setup = {
		.engine = context->engine,
		.channel = ibc_local_port_smp_channel(local, plane),
		.mkey = context->options->mkey,
		.timeout = context->options->mad_timeout,
		.window = context->options->max_in_flight,
		.per_node = context->options->max_in_flight_per_node,
		.max_nodes = IBC_MAX_NODES,
		.max_ports = IBC_MAX_PORTS,
	};

	if (!local->serves_fabric || !local->can_send || (local->walked & IBC_BIT(plane)))
		return false;
	local->walked |= IBC_BIT(plane);
	fabric->walk_channel = local->channel;
	fabric->walk_plane = plane;
	fabric->walk = ibc_discovery_start(&setup);
	return fabric->walk;
}

static bool start_walk(struct ibc_fabric *fabric)
{
	for (size_t i = 0; i < fabric->locals->count; i++) {
		struct ibc_local_port *local = &fabric->locals->slots[i]->local;

		for (unsigned int plane = 0; plane < ibc_local_port_planes(local); plane++)
			if (start_walk_in_plane(fabric, local, (uint8_t)plane))
				return true;
	}
	return false;
}

static void describe_failed_walk(struct ibc_fabric *fabric, const struct ibc_topology *topology,
				 const struct ibc_local_port *via)
{
	char *error = fabric->error;
	size_t size = sizeof(fabric->error);
	int channel = ibc_local_port_smp_channel(via, fabric->walk_plane);

	ibc_text_format(error, size, "discovery through %s:%u", via->name.device, via->name.port);
	if (ibc_local_port_is_multi_plane(via))
		ibc_text_append(error, size, " (plane %s:%u)", via->status.smi.device,
				via->status.smi.port + fabric->walk_plane);
	if (channel < 0)
		ibc_text_append(error, size, " was stopped: cannot open its umad device: %s",
				ibc_strerror(channel));
	else
		ibc_text_append(error, size, " %s: %s",
				topology->stopped ? "was stopped" : "is partial", topology->error);
	ibc_text_append(error, size, "; known ports are kept");
	if (topology->send_error == -EOPNOTSUPP && !ibc_local_port_is_multi_plane(via))
		ibc_text_append(error, size,
				". The port has no QP0. If it is a multi-plane adapter, add the "
				"device that has one: rdma dev add smi0 type SMI parent %s",
				via->name.device);
}

static void merge_walk(struct ibc_fabric *fabric, const struct ibc_topology *topology)
{
	struct ibc_local_port *via = NULL;

	/* The port may have gone, or been opened anew, while we walked. */
	for (size_t i = 0; i < fabric->locals->count; i++)
		if (fabric->locals->slots[i]->local.channel == fabric->walk_channel)
			via = &fabric->locals->slots[i]->local;
	if (!via)
		return;
	fabric->walks++;
	fabric->lost_queries |=
		topology->stopped ? !topology->node_count : topology->unanswered > 0;
	if ((topology->stopped || topology->unanswered) && !fabric->error[0]) {
		describe_failed_walk(fabric, topology, via);
		fabric->was_stopped = topology->stopped;
	}
	if (!topology->stopped)
		ibc_fabric_merge(fabric, topology, via);
}

static void suggest_local_port(struct ibc_fabric *fabric, const struct ibc_port_name *missing)
{
	char word[IBC_PORT_NAME_SIZE], candidate[IBC_PORT_NAME_SIZE];
	struct ibc_near_matches near = { .word = word };

	ibc_text_format(word, sizeof(word), "%s:%u", missing->device, missing->port);
	for (size_t i = 0; i < fabric->locals->count; i++) {
		const struct ibc_host_port *name = &fabric->locals->slots[i]->local.name;

		ibc_text_format(candidate, sizeof(candidate), "%s:%u", name->device, name->port);
		ibc_near_matches_offer(&near, candidate);
	}
	ibc_near_matches_append(&near, fabric->error, sizeof(fabric->error));
}

static void check_named_port(struct ibc_fabric *fabric, const struct ibc_port_name *name)
{
	const struct ibc_local_port *local = ibc_locals_find(fabric->locals, name);
	char *error = fabric->error;
	size_t size = sizeof(fabric->error);

	if (local && local->status.pma != IBC_PMA_NONE && !local->reason[0])
		return;
	ibc_text_format(error, size, "FabricPort %s:%u cannot be used: ", name->device, name->port);
	if (!local) {
		ibc_text_append(error, size, "this host has no such port");
		suggest_local_port(fabric, name);
	} else if (local->reason[0]) {
		ibc_text_append(error, size, "%s", local->reason);
	} else if (local->status.port.link_layer != IBC_LINK_INFINIBAND) {
		ibc_text_append(error, size, "it is not an InfiniBand port");
	} else if (local->physical) {
		ibc_text_append(error, size,
				"it is a plane or a virtual function; name %s:%u instead",
				local->physical->name.device, local->physical->name.port);
	} else {
		ibc_text_append(error, size, "it can send no MADs, as with a virtual function");
	}
}

static void end_pass(struct ibc_fabric *fabric)
{
	const struct ibc_options *options = fabric->context->options;
	const struct ibc_log *log = &fabric->context->log;

	for (size_t i = 0; i < options->fabric_port_count && !fabric->error[0]; i++)
		check_named_port(fabric, &options->fabric_ports[i]);
	if (!fabric->walks && !fabric->error[0])
		ibc_text_copy(fabric->error, sizeof(fabric->error),
			      "Fabric is on, but no local InfiniBand port is active with a umad "
			      "device that we may open");
	if (fabric->error[0] && !fabric->had_error)
		ibc_log(log, IBC_LOG_WARNING, "%s", fabric->error);
	else if (!fabric->error[0] && fabric->had_error)
		ibc_log(log, IBC_LOG_NOTICE, "discovery is whole again");
	fabric->bad_passes = fabric->lost_queries ? fabric->bad_passes + 1 : 0;
	if (fabric->lost_queries && fabric->bad_passes <= EARLY_TRIES)
		schedule_early_pass(fabric);
	fabric->had_error = fabric->error[0];

	ibc_fabric_age(fabric);
	if (!fabric->was_stopped)
		ibc_moved_lids_on_discovery_end(fabric->moved_lids);
	fabric->wants_sweep |= fabric->passes == 0;
	fabric->in_pass = false;
	fabric->passes++;
	fabric->last_pass = (struct ibc_discovery_pass){
		.number = fabric->passes,
		.began_at = fabric->pass_started_at,
		.is_conclusive = fabric->walks && !fabric->was_stopped &&
				 (!fabric->lost_queries || fabric->bad_passes > EARLY_TRIES),
	};
	ibc_text_copy(fabric->last_pass.error, sizeof(fabric->last_pass.error), fabric->error);
	fabric->pass_duration = ibc_now(fabric->context->clock) - fabric->pass_started_at;
}

ibc_usec ibc_fabric_step(struct ibc_fabric *fabric)
{
	ibc_usec now = ibc_now(fabric->context->clock);

	if (fabric->link_watch.saw_change)
		fabric->pause = SHORTEST_PAUSE;
	if (fabric->link_watch.saw_change || fabric->mismatches != fabric->moved_lids->mismatches)
		schedule_early_pass(fabric);
	fabric->link_watch.saw_change = false;
	fabric->mismatches = fabric->moved_lids->mismatches;
	if (!fabric->in_pass) {
		if (now < fabric->next_pass_at)
			return fabric->next_pass_at;
		begin_pass(fabric, now);
	}
	while (fabric->walk || start_walk(fabric)) {
		const struct ibc_topology *topology = ibc_discovery_result(fabric->walk);

		if (!topology)
			return IBC_FOREVER;
		merge_walk(fabric, topology);
		ibc_discovery_free(fabric->walk);
		fabric->walk = NULL;
	}
	end_pass(fabric);
	return fabric->next_pass_at;
}

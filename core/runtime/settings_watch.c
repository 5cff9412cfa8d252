#include "core/runtime/settings_watch.h"

#include <string.h>

#include "core/base/near_match.h"
#include "core/options/unmatched_ports.h"

void ibc_settings_watch_init(struct ibc_settings_watch *watch, struct ibc_context *context,
			     bool follows_names)
{
	const struct ibc_options *options = context->options;

	*watch = (struct ibc_settings_watch){
		.context = context,
		.name_watch = follows_names ? ibc_name_watch_start(options, &context->log) : NULL,
	};
	context->node_names = options->node_names;
	context->unmatched_ports = ibc_unmatched_ports_create(options, &context->log);
}

void ibc_settings_watch_free(struct ibc_settings_watch *watch)
{
	ibc_name_watch_stop(watch->name_watch);
	ibc_unmatched_ports_destroy(watch->context->unmatched_ports);
}

void ibc_settings_watch_names(struct ibc_settings_watch *watch, struct ibc_inventory *inventory)
{
	struct ibc_context *context = watch->context;

	if (!ibc_name_watch_update(watch->name_watch, &context->node_names, &context->log))
		return;
	for (size_t i = 0; i < inventory->node_count; i++)
		ibc_node_names_apply(context->node_names, &inventory->nodes[i]->view);
}

static void warn_if_no_port_has(const struct ibc_log *log, const struct ibc_snapshot *snapshot,
				enum ibc_counter counter, const char *file)
{
	struct ibc_near_matches near = { .word = file };
	char advice[IBC_MESSAGE_SIZE] = "";

	for (size_t i = 0; i < snapshot->driver_value_count; i++) {
		const struct ibc_driver_view *value = &snapshot->driver_values[i];

		if (!value->port)
			continue;
		if (strcmp(value->name, file) == 0)
			return;
		ibc_near_matches_offer(&near, value->name);
	}
	ibc_near_matches_append(&near, advice, sizeof(advice));
	ibc_log(log, IBC_LOG_WARNING, "TrafficCounter for %s: no port has shown hw_counters/%s%s",
		ibc_counters[counter].name, file, advice);
}

void ibc_settings_watch_matches(struct ibc_settings_watch *watch, const struct ibc_locals *locals,
				const struct ibc_snapshot *snapshot)
{
	const struct ibc_context *context = watch->context;
	const struct ibc_traffic_counters *traffic = &context->options->traffic_counters;

	if (!ibc_snapshot_is_whole(snapshot))
		return;
	for (size_t i = 0; i < locals->count; i++) {
		const struct ibc_host_port *name = &locals->slots[i]->local.name;

		ibc_unmatched_ports_see(context->unmatched_ports, name->device, name->port);
	}
	if (watch->has_warned)
		return;
	watch->has_warned = true;
	ibc_unmatched_ports_warn(context->unmatched_ports);
	for (size_t i = 0; i < traffic->count; i++)
		for (size_t n = 0; n < traffic->list[i].file_count; n++)
			warn_if_no_port_has(&context->log, snapshot, traffic->list[i].counter,
					    traffic->list[i].files[n]);
}

#include "collectd-plugin/notify.h"

#include "collectd-plugin/identity.h"

static const int severities[IBC_EVENT_KIND_COUNT] = {
	[IBC_EVENT_LINK_DOWN] = NOTIF_FAILURE,	     [IBC_EVENT_LINK_UP] = NOTIF_OKAY,
	[IBC_EVENT_LINK_FLAPPED] = NOTIF_WARNING,    [IBC_EVENT_LINK_DEGRADED] = NOTIF_WARNING,
	[IBC_EVENT_ERROR_RATE_HIGH] = NOTIF_WARNING, [IBC_EVENT_COUNTER_SATURATED] = NOTIF_WARNING,
	[IBC_EVENT_COUNTERS_RESET] = NOTIF_OKAY,     [IBC_EVENT_OUTSIDE_RESET] = NOTIF_WARNING,
	[IBC_EVENT_NODE_LOST] = NOTIF_FAILURE,	     [IBC_EVENT_NODE_BACK] = NOTIF_OKAY,
	[IBC_EVENT_CONDITION_CLEARED] = NOTIF_OKAY,  [IBC_EVENT_EVENTS_SUPPRESSED] = NOTIF_WARNING,
	[IBC_EVENT_PROBLEM_RAISED] = NOTIF_WARNING,  [IBC_EVENT_PROBLEM_CLEARED] = NOTIF_OKAY,
};

static int severity_of(const struct ibc_event *event)
{
	bool is_incomplete_reset =
		event->kind == IBC_EVENT_COUNTERS_RESET && !ibc_outcome_went_well(event->outcome);

	if (event->kind == IBC_EVENT_PROBLEM_RAISED && event->severity == IBC_SEVERITY_CRITICAL)
		return NOTIF_FAILURE;
	return is_incomplete_reset ? NOTIF_WARNING : severities[event->kind];
}

static void add_meta(notification_t *notification, const struct ibc_event *event)
{
	char counters[IBC_COUNTER_NAMES_SIZE];
	char peer[IBC_NAME_SIZE + sizeof(":254")];

	plugin_notification_meta_add_string(notification, "event", ibc_event_name(event->kind));
	if (event->node.description[0])
		plugin_notification_meta_add_string(notification, META_DESCRIPTION,
						    event->node.description);
	if (event->peer.key[0]) {
		ibc_text_format(peer, sizeof(peer), "%s:%u", event->peer.name, event->peer.port);
		plugin_notification_meta_add_string(notification, "peer", peer);
	}
	if (event->severity)
		plugin_notification_meta_add_string(notification, "severity",
						    ibc_severity_name(event->severity));
	if (event->counters) {
		ibc_counters_describe(counters, sizeof(counters), event->counters);
		plugin_notification_meta_add_string(notification, "counters", counters);
	}
	if (event->amount)
		plugin_notification_meta_add_unsigned_int(notification, "amount", event->amount);
}

void notify_send(const struct ibc_options *options, const struct ibc_event *event)
{
	notification_t notification = {
		.severity = severity_of(event),
		.time = to_cdtime(event->at + ibc_wall_offset(&ibc_system_clock)),
	};

	ibc_text_copy(notification.message, sizeof(notification.message), event->text);
	identity_host(notification.host, &event->node);
	ibc_text_copy(notification.plugin, sizeof(notification.plugin), options->plugin_name);
	identity_instance(notification.plugin_instance, &event->node,
			  event->port == IBC_SEVERAL_PORTS ? IDENTITY_WHOLE_NODE : event->port);
	/* Receivers match an all-clear to its alarm by the identifier. */
	if (event->problem_kind)
		ibc_text_format(notification.type_instance, sizeof(notification.type_instance),
				"problem_%s", ibc_problem_kind_name(event->problem_kind));
	else
		ibc_text_copy(notification.type_instance, sizeof(notification.type_instance),
			      ibc_event_name(event->condition));
	add_meta(&notification, event);
	plugin_dispatch_notification(&notification);
	plugin_notification_meta_free(notification.meta);
}

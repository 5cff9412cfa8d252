/* Hands values to collectd. The caller has filled in the list's host, plugin and time. */
#ifndef IBC_PLUGIN_SEND_H
#define IBC_PLUGIN_SEND_H

#include "collectd-plugin/daemon.h"
#include "core/base/text.h"

static inline void dispatch(value_list_t *list, const char *type, const char *instance,
			    value_t *values, size_t count)
{
	ibc_text_copy(list->type, sizeof(list->type), type);
	ibc_text_copy(list->type_instance, sizeof(list->type_instance), instance);
	list->values = values;
	list->values_len = count;
	plugin_dispatch_values(list);
	list->values = NULL;
}

/* DERIVE is signed, so the top bit is dropped. A total that passes 2^63 spoils one rate. */
static inline value_t to_derive(uint64_t total)
{
	return (value_t){ .derive = (derive_t)(total & INT64_MAX) };
}

static inline void send_derive(value_list_t *list, const char *instance, uint64_t total)
{
	dispatch(list, "derive", instance, (value_t[]){ to_derive(total) }, 1);
}

static inline void send_gauge(value_list_t *list, const char *type, const char *instance,
			      gauge_t value)
{
	dispatch(list, type, instance, &(value_t){ .gauge = value }, 1);
}

#endif

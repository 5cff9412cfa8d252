/* The plugin's callbacks, and its block in collectd.conf. */
#include "collectd-plugin/daemon.h"

#include "collectd-plugin/dispatcher.h"
#include "collectd-plugin/series.h"
#include "core/base/log.h"
#include "core/base/text.h"

#define MAX_VALUES 64
#define NUMBER_SIZE 32

/* collectd gives its config and init callbacks no user data. */
static struct plugin {
	struct ibc_options options;
	struct dispatcher *dispatcher;
	struct ibc_fault start_fault;
} plugin;

static const char *value_as_text(const oconfig_value_t *value, char *number)
{
	if (value->type == OCONFIG_TYPE_STRING)
		return value->value.string;
	if (value->type == OCONFIG_TYPE_BOOLEAN)
		return value->value.boolean ? "true" : "false";
	ibc_text_format(number, NUMBER_SIZE, "%.15g", value->value.number);
	return number;
}

static int configure_item(const oconfig_item_t *item, char *error)
{
	char numbers[MAX_VALUES][NUMBER_SIZE];
	const char *values[MAX_VALUES];

	if (item->children_num || item->values_num > MAX_VALUES) {
		ibc_text_format(error, IBC_OPTION_ERROR_SIZE,
				"%s: expected a line of at most %d values, and no block", item->key,
				MAX_VALUES);
		return -EINVAL;
	}
	for (int i = 0; i < item->values_num; i++)
		values[i] = value_as_text(&item->values[i], numbers[i]);
	return ibc_options_set_list(&plugin.options, item->key, values, (size_t)item->values_num,
				    error);
}

static int configure(oconfig_item_t *block)
{
	char error[IBC_OPTION_ERROR_SIZE];
	int status = 0;

	for (int i = 0; i < block->children_num && !status; i++)
		status = configure_item(&block->children[i], error);
	if (!status)
		status = ibc_options_finish(&plugin.options, error);
	if (status)
		ERROR(PLUGIN_NAME " plugin: %s", error);
	return status;
}

/* "collectd -T" starts no read thread: it calls each read callback once and exits. */
static bool reads_only_once(void)
{
	return global_option_get_long("ReadThreads", 0) == -1;
}

/*
 * The core starts here and not in init, which collectd never tries again. Always succeeds:
 * collectd would answer a failure by reading ever less often.
 */
static int read_ports(user_data_t *data)
{
	struct plugin *self = data->data;

	if (self->dispatcher) {
		dispatcher_sweep(self->dispatcher);
		return 0;
	}

	int status = reads_only_once() ? dispatcher_run_once(&self->options)
				       : dispatcher_start(&self->dispatcher, &self->options);

	if (status && ibc_fault_begin(&self->start_fault, 0, 0))
		ERROR(PLUGIN_NAME " plugin: can't start, and will keep trying: %s",
		      ibc_strerror(status));
	if (!status && ibc_fault_end(&self->start_fault))
		NOTICE(PLUGIN_NAME " plugin: started");
	return 0;
}

/* Frees the read callback's data. Unlike a shutdown callback, it runs before the writers stop. */
static void stop(void *data)
{
	struct plugin *self = data;

	if (self->dispatcher)
		dispatcher_stop(self->dispatcher);
	self->dispatcher = NULL;
	ibc_options_free(&self->options);
}

/* collectd drops values of a type that it does not know, and says so only at level "info". */
static void warn_of_missing_type(void)
{
	for (const struct series *series = port_series; series->type; series++) {
		if (plugin_get_ds(series->type))
			continue;
		WARNING(PLUGIN_NAME " plugin: no TypesDB has the type %s, so collectd will drop "
				    "ports' values; add the types.db of collectd 5.12 or later",
			series->type);
		return;
	}
}

static int init(void)
{
	char error[IBC_OPTION_ERROR_SIZE];
	/* collectd calls no config callback where there is no block. */
	int status = configure(&(oconfig_item_t){ 0 });

	if (status)
		return status;
	/* `collectd -T` is a test of the options, as --check is for the subagent. */
	if (reads_only_once() && ibc_options_check_files(&plugin.options, error)) {
		ERROR(PLUGIN_NAME " plugin: %s", error);
		return -EINVAL;
	}
	ibc_options_warn(&plugin.options, &(struct ibc_log){ .write = dispatcher_write_log });
	warn_of_missing_type();
	plugin.options.interval = (ibc_usec)CDTIME_T_TO_US(plugin_get_interval());
	return plugin_register_complex_read(NULL, PLUGIN_NAME, read_ports, 0,
					    &(user_data_t){ .data = &plugin, .free_func = stop });
}

__attribute__((visibility("default"))) void module_register(void)
{
	if (ibc_options_init(&plugin.options, IBC_PLUGIN)) {
		ERROR(PLUGIN_NAME " plugin: out of memory");
		return;
	}
	plugin_register_complex_config(PLUGIN_NAME, configure);
	plugin_register_init(PLUGIN_NAME, init);
}

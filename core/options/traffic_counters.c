#include "core/options/traffic_counters.h"

#include <string.h>

#include "core/base/text.h"
#include "core/options/values.h"

#define COUNTERS_OF_TRAFFIC (IBC_TRAFFIC_COUNTERS & ~IBC_BIT(IBC_XMIT_WAIT))
/* Those that the name of a driver value keeps, so that a user can copy it from there. */
#define FILE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static int parse_counter(struct ibc_traffic_counter *traffic, const char *name, char *error)
{
	char choices[IBC_MESSAGE_SIZE] = "";

	ibc_for_each_counter(counter, COUNTERS_OF_TRAFFIC) {
		traffic->counter = (uint8_t)counter;
		if (ibc_input_is_word(name, ibc_counters[counter].name))
			return 0;
		ibc_text_append(choices, sizeof(choices), " %s", ibc_counters[counter].name);
	}
	return ibc_refuse(error, "expected one of these before the \"=\":%s", choices);
}

static int add_file(struct ibc_traffic_counter *traffic, const char *name, char *error)
{
	size_t length = strspn(name, FILE_CHARACTERS);

	if (!length || name[length] || length >= IBC_DRIVER_NAME_SIZE)
		return ibc_refuse(
			error,
			"expected the name of a file in hw_counters, of up to %d letters, "
			"digits and \"_-.\", not \"%s\"",
			IBC_DRIVER_NAME_SIZE - 1, ibc_excerpt(name));
	if (traffic->file_count == IBC_MAX_TRAFFIC_FILES)
		return ibc_refuse(error, "more than the limit of %d files", IBC_MAX_TRAFFIC_FILES);
	for (size_t i = 0; i < traffic->file_count; i++)
		if (strcmp(traffic->files[i], name) == 0)
			return ibc_refuse(error, "%s would be counted twice", name);
	ibc_text_copy(traffic->files[traffic->file_count++], IBC_DRIVER_NAME_SIZE, name);
	return 0;
}

int ibc_set_traffic_counter(struct ibc_options *options, const struct ibc_option *option,
			    const char *value, char *error)
{
	struct ibc_traffic_counters *all = &options->traffic_counters;
	struct ibc_traffic_counter traffic = { 0 };
	char copy[IBC_MAX_LINE];
	char *rest = copy;

	ibc_text_copy(copy, sizeof(copy), value);

	char *counter = strsep(&rest, "=");

	if (!rest)
		return ibc_refuse(error, "expected a counter and its files, such as "
					 "XmitOctets=tx_ucast_bytes+tx_mcast_bytes");
	if (all->count == IBC_MAX_TRAFFIC_COUNTERS)
		return ibc_refuse(error, "more than the limit of %d values",
				  IBC_MAX_TRAFFIC_COUNTERS);

	int status = parse_counter(&traffic, ibc_input_trim(counter), error);

	while (!status && rest)
		status = add_file(&traffic, ibc_input_trim(strsep(&rest, "+")), error);
	if (status)
		return status;
	all->list[all->count++] = traffic;
	all->counters |= IBC_BIT(traffic.counter);
	return 0;
}

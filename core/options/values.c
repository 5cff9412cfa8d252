#include "core/options/values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "core/base/text.h"
#include "core/options/selection.h"

#define MAX_FABRIC_PORTS 64
#define MAX_PLUGIN_NAME 63
#define PKEY_PARTITION_MASK 0x7fff

static void *field_of(struct ibc_options *options, const struct ibc_option *option)
{
	return (char *)options + option->field;
}

static int find_word(const struct ibc_word *words, const char *text, unsigned int *value,
		     char *error)
{
	char choices[IBC_MESSAGE_SIZE] = "";

	for (const struct ibc_word *word = words; word->text; word++) {
		if (ibc_input_is_word(text, word->text)) {
			*value = word->value;
			return 0;
		}
		if (word != words)
			ibc_text_append(choices, sizeof(choices), word[1].text ? ", " : " or ");
		ibc_text_append(choices, sizeof(choices), "%s", word->text);
	}
	return ibc_refuse(error, "expected %s", choices);
}

int ibc_set_word(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	_Static_assert(sizeof(enum ibc_scope) == sizeof(unsigned int), "enums are stored as ints");
	return find_word(option->words, value, field_of(options, option), error);
}

int ibc_set_boolean(struct ibc_options *options, const struct ibc_option *option, const char *value,
		    char *error)
{
	static const struct ibc_word words[] = {
		{ "true", true }, { "false", false }, { "yes", true }, { "no", false },
		{ "on", true },	  { "off", false },   { NULL, 0 },
	};
	unsigned int truth = false;
	int status = find_word(words, value, &truth, error);

	if (!status)
		*(bool *)field_of(options, option) = truth;
	return status;
}

int ibc_set_series(struct ibc_options *options, const struct ibc_option *option, const char *value,
		   char *error)
{
	struct ibc_series_choice *choice = field_of(options, option);
	unsigned int groups = 0;
	int status = find_word(option->words, value, &groups, error);

	if (!status)
		*choice = (struct ibc_series_choice){ groups | (choice->given ? choice->groups : 0),
						      true };
	return status;
}

static bool in_range(const struct ibc_option *option, double number)
{
	return number >= option->least && number <= option->most;
}

static int refuse_range(const struct ibc_option *option, const char *what, char *error)
{
	return ibc_refuse(error, "expected %s from %.15g to %.15g", what, option->least,
			  option->most);
}

int ibc_set_whole(struct ibc_options *options, const struct ibc_option *option, const char *value,
		  char *error)
{
	uint64_t number;

	if (!ibc_input_whole(value, &number) || !in_range(option, (double)number))
		return refuse_range(option, "a whole number", error);
	*(unsigned int *)field_of(options, option) = (unsigned int)number;
	return 0;
}

int ibc_set_real(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	double number;

	if (!ibc_input_real(value, &number) || !in_range(option, number))
		return refuse_range(option, "a number", error);
	*(double *)field_of(options, option) = number;
	return 0;
}

int ibc_set_seconds(struct ibc_options *options, const struct ibc_option *option, const char *value,
		    char *error)
{
	double seconds;

	if (!ibc_input_real(value, &seconds) || !in_range(option, seconds))
		return refuse_range(option, "a number of seconds, such as 2 or 1.5,", error);
	/* Rounds to the nearest microsecond. */
	*(ibc_usec *)field_of(options, option) = ((ibc_usec)(seconds * IBC_SECOND * 10) + 5) / 10;
	return 0;
}

int ibc_set_text(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	char **text = field_of(options, option);
	char *copy = strdup(value);

	if (!copy)
		return ibc_refuse_no_memory(error);
	free(*text);
	*text = copy;
	return 0;
}

int ibc_set_port(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	return ibc_selection_add(&options->selection, value, error);
}

int ibc_set_fabric_port(struct ibc_options *options, const struct ibc_option *option,
			const char *value, char *error)
{
	size_t count = options->fabric_port_count;
	struct ibc_port_name *ports = options->fabric_ports;
	struct ibc_port_name name;

	if (!ibc_parse_port_name(value, &name))
		return ibc_refuse(error, "expected a local device and port, such as mlx5_0:1");
	for (size_t i = 0; i < count; i++)
		if (ports[i].port == name.port && strcmp(ports[i].device, name.device) == 0)
			return 0;
	if (count == MAX_FABRIC_PORTS)
		return ibc_refuse(error, "more than the limit of %d ports", MAX_FABRIC_PORTS);
	ports = reallocarray(ports, count + 1, sizeof(*ports));
	if (!ports)
		return ibc_refuse_no_memory(error);
	ports[options->fabric_port_count++] = name;
	options->fabric_ports = ports;
	return 0;
}

int ibc_set_pkey(struct ibc_options *options, const struct ibc_option *option, const char *value,
		 char *error)
{
	uint64_t pkey;

	if (!ibc_input_whole(value, &pkey) || pkey > UINT16_MAX || !(pkey & PKEY_PARTITION_MASK))
		return ibc_refuse(error, "expected a P_Key from 0x0001 to 0xffff, but not 0x8000");
	options->pkey = (int)pkey;
	return 0;
}

/* A '-' would start the plugin instance in an identifier, and a '.' a level in Graphite. */
int ibc_set_control_socket(struct ibc_options *options, const struct ibc_option *option,
			   const char *value, char *error)
{
	size_t most = sizeof(((struct sockaddr_un *)NULL)->sun_path) - 1;

	if (strlen(value) > most)
		return ibc_refuse(error, "a socket's path has at most %zu bytes", most);
	if (!ibc_input_is_word(value, "none"))
		return ibc_set_text(options, option, value, error);
	free(options->control_socket);
	options->control_socket = NULL;
	return 0;
}

int ibc_set_plugin_name(struct ibc_options *options, const struct ibc_option *option,
			const char *value, char *error)
{
	size_t length =
		strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

	if (value[length] || length > MAX_PLUGIN_NAME)
		return ibc_refuse(error, "expected up to %d letters, digits and underscores",
				  MAX_PLUGIN_NAME);
	return ibc_set_text(options, option, value, error);
}

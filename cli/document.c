#include "cli/document.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/format.h"
#include "cli/output.h"

json_object *document_create(void)
{
	return output_need(json_object_new_object());
}

void document_print(json_object *document)
{
	puts(output_need((char *)json_object_to_json_string_ext(
		document, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(document);
}

static json_object *put(json_object *parent, const char *name, json_object *value)
{
	if (name ? json_object_object_add(parent, name, value)
		 : json_object_array_add(parent, value))
		output_need(NULL);
	return value;
}

json_object *put_object(json_object *parent, const char *name)
{
	return put(parent, name, document_create());
}

json_object *put_array(json_object *parent, const char *name)
{
	return put(parent, name, output_need(json_object_new_array()));
}

void put_null(json_object *parent, const char *name)
{
	put(parent, name, NULL);
}

void put_bool(json_object *parent, const char *name, bool value)
{
	put(parent, name, output_need(json_object_new_boolean(value)));
}

void put_count(json_object *parent, const char *name, uint64_t value)
{
	put(parent, name, output_need(json_object_new_uint64(value)));
}

void put_known_count(json_object *parent, const char *name, bool is_known, uint64_t value)
{
	if (is_known)
		put_count(parent, name, value);
	else
		put_null(parent, name);
}

/* json-c would print 17 digits, most of them noise. */
static void put_rounded(json_object *parent, const char *name, double value, int digits)
{
	char text[32];

	snprintf(text, sizeof(text), "%.*g", digits, value);
	put(parent, name, output_need(json_object_new_double_s(value, text)));
}

void put_real(json_object *parent, const char *name, double value)
{
	if (isfinite(value))
		put_rounded(parent, name, value, 6);
	else
		put_null(parent, name);
}

void put_text(json_object *parent, const char *name, const char *text)
{
	if (!text) {
		put_null(parent, name);
		return;
	}

	size_t length = strlen(text);
	char *printable = output_need(malloc(length + 1));

	ibc_text_printable(printable, length + 1, text, length);
	put(parent, name, output_need(json_object_new_string(printable)));
	free(printable);
}

void put_time(json_object *parent, const char *name, ibc_usec at)
{
	ibc_usec wall = at + ibc_wall_offset(&ibc_system_clock);

	/* Ten digits for the seconds, and six for microseconds. */
	if (at == IBC_NEVER)
		put_null(parent, name);
	else
		put_rounded(parent, name, (double)wall / IBC_SECOND, 16);
}

void put_counter_names(json_object *parent, const char *name, ibc_counter_set counters)
{
	json_object *names = put_array(parent, name);

	ibc_for_each_counter(counter, counters & IBC_ALL_COUNTERS)
		put_text(names, NULL, ibc_counters[counter].name);
}

void put_counters(json_object *parent, const char *name, ibc_counter_set counters,
		  const uint64_t *values)
{
	json_object *object = put_object(parent, name);

	ibc_for_each_counter(counter, counters & IBC_ALL_COUNTERS)
		put_count(object, ibc_counters[counter].name, values[counter]);
}

void put_place(json_object *object, const char *key, unsigned int port, const char *name)
{
	put_text(object, "key", key);
	put_known_count(object, "port", port != IBC_SEVERAL_PORTS, port);
	put_text(object, "name", name);
}

void put_port_members(json_object *object, const struct ibc_port_view *port)
{
	put_place(object, port->node->key, port->number, ibc_end_name(port->node));
}

void put_link_members(json_object *object, const struct ibc_port_view *port)
{
	char guid[IBC_KEY_SIZE];

	ibc_format_guid(guid, port->node->guid);
	put_text(object, "guid", guid);
	put_bool(object, "local", port->node->is_local);
	put_text(object, "state", format_state(&port->status));
	put_known_count(object, "rate_mbps", link_has_rate(&port->status), port->status.rate_mbps);
	put_text(object, "source", format_source(port));
}

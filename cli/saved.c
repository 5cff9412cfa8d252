#include "cli/saved.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/naming.h"
#include "cli/output.h"
#include "core/options/input.h"

#define FORMAT 1
/* A port takes under 1 KiB, so this is room for the largest subnet. */
#define LARGEST_FILE ((size_t)256 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LATEST_TIME 1e11

bool saw_unrecorded_clear(const struct source *source, const struct ibc_port_view *port)
{
	return !source->client && port->outside_reset_at >= source->opened_at;
}

static void put_saved_port(json_object *ports, const struct source *source,
			   const struct ibc_port_view *port)
{
	json_object *object = put_object(ports, NULL);

	put_port_members(object, port);
	put_link_members(object, port);
	put_bool(object, "unrecorded_clear", saw_unrecorded_clear(source, port));
	put_counters(object, "total", source_counters_read(source, port), port->total);
}

json_object *saved_document(const struct source *source)
{
	json_object *document = document_create();

	put_count(document, "format", FORMAT);
	put_time(document, "time", ibc_now(&ibc_system_clock));
	put_text(document, "keeper", keeper_name(source->keeper));
	put_count(document, "uid", geteuid());

	json_object *ports = put_array(document, "ports");

	for (size_t i = 0; i < source->snapshot->port_count; i++)
		put_saved_port(ports, source, &source->snapshot->ports[i]);
	return document;
}

/* Each of these is false, with the reason in @error, unless the member is there and is valid. */

static bool refuse_member(const char *name, const char *expected, char *error)
{
	return !ibc_refuse(error, "\"%s\" is missing or is not %s", name, expected);
}

static bool get_count(json_object *parent, const char *name, uint64_t most, uint64_t *count,
		      char *error)
{
	json_object *value = json_object_object_get(parent, name);

	*count = json_object_get_uint64(value);
	if (!json_object_is_type(value, json_type_int) || json_object_get_int64(value) < 0 ||
	    *count > most)
		return refuse_member(name, "a whole number in its range", error);
	return true;
}

static bool get_bool(json_object *parent, const char *name, bool *result, char *error)
{
	json_object *value = json_object_object_get(parent, name);

	*result = json_object_get_boolean(value);
	return json_object_is_type(value, json_type_boolean) ||
	       refuse_member(name, "true or false", error);
}

static bool get_text(json_object *parent, const char *name, char *out, size_t size, char *error)
{
	json_object *value = json_object_object_get(parent, name);

	if (!json_object_is_type(value, json_type_string))
		return refuse_member(name, "text", error);
	ibc_text_printable(out, size, json_object_get_string(value), SIZE_MAX);
	return true;
}

static bool is_null(json_object *parent, const char *name)
{
	json_object *value;

	return json_object_object_get_ex(parent, name, &value) && !value;
}

static bool get_totals(json_object *totals, struct saved_port *port, char *error)
{
	if (!json_object_is_type(totals, json_type_object))
		return refuse_member("total", "an object", error);
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
		const char *name = ibc_counters[counter].name;

		if (!json_object_object_get_ex(totals, name, NULL))
			continue;
		if (!get_count(totals, name, UINT64_MAX, &port->total[counter], error))
			return false;
		port->counters |= IBC_BIT(counter);
	}
	return true;
}

static bool get_port(json_object *object, struct saved_port *port, char *error)
{
	uint64_t number, rate = 0;
	char state[16] = "";

	if (!get_text(object, "key", port->end.key, sizeof(port->end.key), error) ||
	    !get_count(object, "port", UINT8_MAX, &number, error) ||
	    !get_text(object, "name", port->end.name, sizeof(port->end.name), error) ||
	    !get_text(object, "guid", port->guid, sizeof(port->guid), error) ||
	    !get_bool(object, "local", &port->is_local, error) ||
	    !get_bool(object, "unrecorded_clear", &port->unrecorded_clear, error) ||
	    !(is_null(object, "state") || get_text(object, "state", state, sizeof(state), error)) ||
	    !(is_null(object, "source") ||
	      get_text(object, "source", port->source, sizeof(port->source), error)) ||
	    !(is_null(object, "rate_mbps") ||
	      get_count(object, "rate_mbps", UINT32_MAX, &rate, error)))
		return false;
	port->end.port = (uint8_t)number;
	port->rate_mbps = (uint32_t)rate;
	port->is_active = strcmp(state, "active") == 0;
	return get_totals(json_object_object_get(object, "total"), port, error);
}

static int compare_ports(const void *a, const void *b)
{
	return naming_compare_ends(&((const struct saved_port *)a)->end,
				   &((const struct saved_port *)b)->end);
}

static bool get_ports(json_object *ports, struct saved *saved, char *error)
{
	if (!json_object_is_type(ports, json_type_array) || !json_object_array_length(ports))
		return refuse_member("ports", "a list of at least one port", error);
	saved->port_count = json_object_array_length(ports);
	saved->ports = output_need(calloc(saved->port_count, sizeof(*saved->ports)));
	for (size_t i = 0; i < saved->port_count; i++)
		if (!get_port(json_object_array_get_idx(ports, i), &saved->ports[i], error))
			return !ibc_refuse_at(-1, error, "entry %zu of \"ports\"", i + 1);
	qsort(saved->ports, saved->port_count, sizeof(*saved->ports), compare_ports);
	for (size_t i = 1; i < saved->port_count; i++)
		if (compare_ports(&saved->ports[i - 1], &saved->ports[i]) == 0)
			return !ibc_refuse(error, "%s is listed twice",
					   naming_end(&saved->ports[i].end).text);
	return true;
}

static bool get_saved(json_object *document, struct saved *saved, char *error)
{
	json_object *time = json_object_object_get(document, "time");
	double seconds = json_object_get_double(time);
	uint64_t format;

	if (!get_count(document, "format", UINT64_MAX, &format, error))
		return false;
	if (format != FORMAT)
		return !ibc_refuse(error, "its format is not %d, the one that this version reads",
				   FORMAT);
	if (json_object_is_type(time, json_type_string) || !(seconds > 1 && seconds < LATEST_TIME))
		return refuse_member("time", "seconds since 1970", error);
	saved->at = (ibc_usec)(seconds * IBC_SECOND) - ibc_wall_offset(&ibc_system_clock);
	return get_text(document, "keeper", saved->keeper, sizeof(saved->keeper), error) &&
	       get_count(document, "uid", UINT32_MAX, &saved->uid, error) &&
	       get_ports(json_object_object_get(document, "ports"), saved, error);
}

static bool parse(const char *text, size_t size, struct saved *saved, char *error)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (size < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0)
		mark = 0;
	if (size == mark)
		return !ibc_refuse(error, "it is empty");
	if (memchr(text, '\0', size))
		return !ibc_refuse(error, "it is not UTF-8 text");

	struct json_tokener *tokener = output_need(json_tokener_new());

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);

	json_object *document = json_tokener_parse_ex(tokener, text + mark, (int)(size - mark));
	enum json_tokener_error fault = json_tokener_get_error(tokener);
	bool is_good = fault == json_tokener_success && get_saved(document, saved, error);

	if (fault == json_tokener_continue)
		ibc_refuse(error, "it is cut short");
	else if (fault != json_tokener_success)
		ibc_refuse(error, "it is not JSON: %s at byte %zu", json_tokener_error_desc(fault),
			   mark + json_tokener_get_parse_end(tokener) + 1);
	json_object_put(document);
	json_tokener_free(tokener);
	return is_good;
}

bool saved_load(struct saved *saved, const char *path)
{
	char error[IBC_OPTION_ERROR_SIZE];
	char *text = NULL;
	size_t size;
	bool is_good = ibc_input_load(strcmp(path, "-") == 0 ? "/dev/stdin" : path, LARGEST_FILE,
				      &text, &size, error) == 0 &&
		       parse(text, size, saved, error);

	free(text);
	return is_good || output_error("can't use the snapshot \"%s\": %s", path, error);
}

void saved_free(struct saved *saved)
{
	free(saved->ports);
}

const struct saved_port *saved_find(const struct saved *saved, const struct ibc_port_view *port)
{
	const struct saved_port wanted = { .end = naming_near_end(port) };

	return bsearch(&wanted, saved->ports, saved->port_count, sizeof(wanted), compare_ports);
}

/* JSON output, over json-c. These end the program if memory runs out. */
#ifndef CLI_DOCUMENT_H
#define CLI_DOCUMENT_H

#include <json-c/json.h>

#include "core/snapshot/snapshot.h"

json_object *document_create(void);
/* Prints @document to stdout on one line, and frees it. */
void document_print(json_object *document);

/*
 * Each adds a member called @name to @parent. If @parent is an array, @name is NULL and the value
 * is appended. The first two return what they added, which @parent owns.
 */
json_object *put_object(json_object *parent, const char *name);
json_object *put_array(json_object *parent, const char *name);
void put_null(json_object *parent, const char *name);
void put_bool(json_object *parent, const char *name, bool value);
void put_count(json_object *parent, const char *name, uint64_t value);
/* Null unless @is_known. */
void put_known_count(json_object *parent, const char *name, bool is_known, uint64_t value);
/* Null unless @value is finite. */
void put_real(json_object *parent, const char *name, double value);
/* Null if @text is NULL. Anything unprintable is replaced. */
void put_text(json_object *parent, const char *name, const char *text);
/* A steady time as seconds since 1970, or null for IBC_NEVER. */
void put_time(json_object *parent, const char *name, ibc_usec at);
/* An array of the names of @counters. */
void put_counter_names(json_object *parent, const char *name, ibc_counter_set counters);
/* An object with a member for each of @counters, whose value is in @values. */
void put_counters(json_object *parent, const char *name, ibc_counter_set counters,
		  const uint64_t *values);

/* These add "key", "port" and "name" to @object. The port is null for IBC_SEVERAL_PORTS. */
void put_place(json_object *object, const char *key, unsigned int port, const char *name);
void put_port_members(json_object *object, const struct ibc_port_view *port);
/* Adds "guid", "local", "state", "rate_mbps" and "source". */
void put_link_members(json_object *object, const struct ibc_port_view *port);

#endif

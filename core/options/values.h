/* A row of the option table, and a setter for each kind of value. */
#ifndef IBC_OPTIONS_VALUES_H
#define IBC_OPTIONS_VALUES_H

#include "core/options/input.h"

struct ibc_word {
	const char *text; /* NULL ends a list */
	unsigned int value;
};

struct ibc_option;

/* @value is not empty. A setter that fails changes nothing, and gives only the reason. */
typedef int ibc_setter(struct ibc_options *options, const struct ibc_option *option,
		       const char *value, char *error);

struct ibc_option {
	const char *key;
	ibc_setter *set;
	size_t field;	     /* offset in struct ibc_options, for setters that serve several */
	const char *initial; /* the default as a user would write it, or NULL */
	double least, most;
	const struct ibc_word *words;
	bool repeats;
	/* By front end: why it does not take this option, or NULL if it does. */
	const char *refusal[IBC_SUBAGENT + 1];
};

ibc_setter ibc_set_boolean; /* a bool */
ibc_setter ibc_set_word;    /* an enum */
ibc_setter ibc_set_whole;   /* an int of either sign */
ibc_setter ibc_set_real;    /* a double */
ibc_setter ibc_set_seconds; /* an ibc_usec */
ibc_setter ibc_set_text;    /* a string on the heap */
ibc_setter ibc_set_series;  /* a struct ibc_series_choice */

ibc_setter ibc_set_port;
ibc_setter ibc_set_fabric_port;
ibc_setter ibc_set_traffic_counter;
ibc_setter ibc_set_pkey;
ibc_setter ibc_set_plugin_name;
ibc_setter ibc_set_control_socket;

/* The value of these two is a file's path. */
ibc_setter ibc_set_node_names;
ibc_setter ibc_set_mkey;
int ibc_mkey_parse(uint64_t *mkey, const char *text, size_t size, char *error);

#endif

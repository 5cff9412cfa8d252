/* The one option table, for both front ends. */
#ifndef IBC_OPTIONS_OPTIONS_H
#define IBC_OPTIONS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/log.h"
#include "core/model/node.h"
#include "core/model/problem.h"
#include "core/options/traffic_counters.h"

/* Room for an error that names a file, a line, a key and a value. */
#define IBC_OPTION_ERROR_SIZE 1024

#define IBC_CONTROL_DEFAULT_PATH "/run/ibcounters/control"

enum ibc_front_end {
	IBC_PLUGIN,
	IBC_SUBAGENT
};

enum ibc_source_choice {
	IBC_USE_AUTO,
	IBC_USE_PMA,
	IBC_USE_SYSFS
};

enum ibc_fabric_choice {
	IBC_FABRIC_NONE,
	IBC_FABRIC_SWITCHES,
	IBC_FABRIC_ALL
};

enum ibc_details_choice {
	IBC_DETAILS_NONE,
	IBC_DETAILS_AUTO
};

/* Each scope includes the one before it. */
enum ibc_scope {
	IBC_SCOPE_NONE,
	IBC_SCOPE_LOCAL,
	IBC_SCOPE_FABRIC
};

/* Which events become notifications. */
enum ibc_event_choice {
	IBC_EVENTS_PORTS = 1 << 0,
	IBC_EVENTS_PROBLEMS = 1 << 1,
	IBC_EVENTS_BOTH = IBC_EVENTS_PORTS | IBC_EVENTS_PROBLEMS
};

/* The groups of collectd series that Series and RemoteSeries choose from. */
enum ibc_series_group {
	IBC_SERIES_STATE = 1 << 0,
	IBC_SERIES_SUBNET = 1 << 1,
	IBC_SERIES_TRAFFIC = 1 << 2,
	IBC_SERIES_ERRORS = 1 << 3,
	IBC_SERIES_ACCOUNTING = 1 << 4,
	IBC_SERIES_DRIVER = 1 << 5,
	IBC_SERIES_IPOIB = 1 << 6,
	IBC_SERIES_DETAILS = 1 << 7,
	IBC_SERIES_ALL = (1 << 8) - 1,
};

struct ibc_series_choice {
	unsigned int groups; /* enum ibc_series_group */
	bool given;
};

struct ibc_port_name {
	char device[IBC_KEY_SIZE];
	uint8_t port;
};

struct ibc_selection;
struct ibc_node_names;
struct ibc_name_file;

/* Read-only, and so safe to share between threads, once ibc_options_finish() has passed. */
struct ibc_options {
	enum ibc_front_end front_end;
	struct ibc_selection *selection;
	bool ignore_selected;
	enum ibc_source_choice source;
	char *sysfs_root;
	struct ibc_traffic_counters traffic_counters;
	char *state_dir;
	enum ibc_fabric_choice fabric;
	struct ibc_port_name *fabric_ports;
	size_t fabric_port_count;
	ibc_usec discovery_interval;
	struct ibc_name_file *name_file;
	struct ibc_node_names *node_names; /* as at the start; the core has the current ones */
	unsigned int shard;		   /* from 1 */
	unsigned int shards;
	unsigned int max_in_flight; /* at most 1024 */
	unsigned int max_in_flight_per_node;
	ibc_usec mad_timeout;
	uint64_t mkey;		     /* never logged */
	int pkey;		     /* -1: the default partition */
	int service_level;	     /* -1: the port's */
	double error_rate_threshold; /* errors an hour; 0: never */
	ibc_usec error_rate_window;
	enum ibc_event_choice events;
	struct ibc_limits limits; /* its window is a copy of error_rate_window */
	ibc_usec down_grace;
	unsigned int expect_ports; /* 0: any number */
	double expect_gbps;	   /* 0: any rate */
	enum ibc_details_choice details;
	ibc_usec detail_interval;
	unsigned int xmit_wait_octets; /* 0: unknown */
	enum ibc_scope auto_clear;
	ibc_usec reset_gap;
	enum ibc_scope allow_reset;
	ibc_usec interval;    /* the plugin stores collectd's here */
	char *control_socket; /* NULL for none */
	char *control_group;  /* the same */
	char *plugin_name;
	struct ibc_series_choice series;
	struct ibc_series_choice remote_series;
};

/*
 * Those of these functions that return an int give 0 or a negative errno, and then leave a
 * printable message in @error, which holds IBC_OPTION_ERROR_SIZE bytes.
 */
int ibc_options_init(struct ibc_options *options, enum ibc_front_end front_end);
int ibc_options_set(struct ibc_options *options, const char *key, const char *value, char *error);
/* Several values at once, which only an option that may repeat takes. */
int ibc_options_set_list(struct ibc_options *options, const char *key, const char *const *values,
			 size_t count, char *error);
int ibc_options_read_file(struct ibc_options *options, const char *path, char *error);
/* The same for a file's content, which needs no NUL at its end. Errors call it @name. */
int ibc_options_read_text(struct ibc_options *options, const char *name, const char *text,
			  size_t size, char *error);
/* Checks the options against each other, and fills in defaults that depend on others. */
int ibc_options_finish(struct ibc_options *options, char *error);
/* For a test of the options: fails on faults in the name map, which are otherwise warnings. */
int ibc_options_check_files(const struct ibc_options *options, char *error);
/* Logs the settings that were accepted but can't do what they say. Call it once, at the start. */
void ibc_options_warn(const struct ibc_options *options, const struct ibc_log *log);
void ibc_options_free(struct ibc_options *options);

/* The key in row @index of the option table, or NULL past its end. */
const char *ibc_options_key(size_t index);

/* Applies Port and IgnoreSelected to "<key>:<port>". */
bool ibc_options_select_port(const struct ibc_options *options, const char *key, unsigned int port);
/* True if the remote node @guid is in this host's shard. */
bool ibc_options_select_node(const struct ibc_options *options, uint64_t guid);

#endif

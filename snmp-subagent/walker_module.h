/* A MIB module as data: its objects, and where in a snapshot each finds its value. */
#ifndef SUBAGENT_WALKER_MODULE_H
#define SUBAGENT_WALKER_MODULE_H

#include "snmp-subagent/netsnmp.h"

#include "core/snapshot/snapshot.h"

#define MIB_MOST_TABLES 24
#define MIB_LONGEST_PATH 4
/* The longest index: a key, a port and a driver counter's name, each text led by its length. */
#define MIB_INDEX_SIZE (IBC_KEY_SIZE + 1 + IBC_DRIVER_NAME_SIZE)

/* All that values are read from. */
struct mib_view {
	const struct ibc_snapshot *snapshot;
	const char *scope; /* the key of the one node whose rows are served; NULL for all */
	ibc_usec now;
	ibc_usec uptime_began; /* when the master agent's sysUpTime was 0 */
	ibc_usec started_at;
	uint32_t serial;     /* ibcResetSerial */
	const void *context; /* for a module that needs more than the snapshot */
};

/* What a value is in C, and what it becomes in SNMP. */
enum mib_syntax {
	MIB_INTEGER,
	MIB_ENUM_FROM_ZERO, /* SNMP's enumerations start at 1 */
	MIB_TRUTH,
	MIB_GAUGE, /* Unsigned32 too; it stops at its maximum */
	MIB_COUNTER32,
	MIB_COUNTER64,
	MIB_TIMESTAMP, /* of an ibc_usec, as are the next two */
	MIB_AGE,
	MIB_DATE,
	MIB_TEXT,
	MIB_OCTETS, /* @text, with @number bytes */
	MIB_OID,    /* @text points to @number parts */
	MIB_GUID,
	MIB_COUNTER_SET,
	MIB_SYNTAX_COUNT
};

/* What a write to an object asks for, in a program that takes SETs. The walker ignores it. */
enum mib_action {
	MIB_READ_ONLY,
	MIB_RESET,
	MIB_START_JOB,
	MIB_NAME_JOB_TARGET,
	MIB_GIVE_NOTE,
	MIB_ACKNOWLEDGE,
	MIB_ADVANCE_SERIAL
};

/* One column of one row, while it is read. */
struct mib_cell {
	const struct mib_view *view;
	const void *row;
	const struct mib_column *column;
	unsigned int element; /* of a column that is an array */
	size_t index_at;      /* from walker_find(): where the row's index begins in the name */
	uint64_t number;
	const char *text;
	char buffer[IBC_KEY_SIZE + sizeof(":254")];
};

struct mib_column {
	uint8_t number;
	/* An array in the row gives this many further columns, with the numbers that follow. */
	uint8_t more;
	uint8_t size; /* of the field, or of an element; 0 if there is no field */
	uint16_t offset;
	enum mib_syntax syntax;
	enum mib_action action;
	enum ibc_reset_kind kind; /* of MIB_RESET and MIB_START_JOB */
	unsigned int argument;	  /* for @refine */
	/* May be NULL. Leads from the row to the struct that has the field, or to NULL for none. */
	const void *(*follow)(const void *row);
	/* May be NULL. Works out what a field alone can't give; false if there is no instance. */
	bool (*refine)(struct mib_cell *cell);
};

/* Initializers of a column whose value is a member of @type. */
#define MIB_FIELD(type, member)                                                                    \
	.offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
#define MIB_TEXT_FIELD(type, member) .syntax = MIB_TEXT, .offset = offsetof(type, member), .size = 1
#define MIB_ARRAY_FIELD(type, member)                                                              \
	.syntax = MIB_COUNTER64, .offset = offsetof(type, member), .size = sizeof(uint64_t),       \
	.more = IBC_ARRAY_SIZE(((type *)0)->member) - 1

/* The part of an array in the snapshot that is in the view's scope, sorted by its rows' indexes. */
struct mib_rows {
	size_t size;
	const void *(*first)(const struct mib_view *view, size_t *count);
	/* Returns the length of what it wrote: at most MIB_INDEX_SIZE. */
	size_t (*index)(const void *row, oid *index);
};

/* For rows whose index lies elsewhere in the snapshot. The index() of @rows is NULL. */
struct mib_indirect_rows {
	struct mib_rows rows;
	size_t (*index)(const struct mib_view *view, const void *row, oid *index);
};

/* A group of scalars is a table with one row, whose index is 0. */
struct mib_table {
	oid path[MIB_LONGEST_PATH]; /* from the root to the columns' parent */
	size_t path_length;
	const struct mib_rows *rows;
	const struct mib_column *columns; /* by number */
	size_t column_count;
};

/* An instance's name is the root, a table's path, a column and an index: MAX_OID_LEN at most. */
struct mib_module {
	const oid *root;
	size_t root_length;
	const struct mib_table *tables; /* in the order of their OIDs */
	size_t table_count;
};

#endif

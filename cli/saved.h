/* The file that `snapshot` writes and `check --since` reads. ibcounters(1) has its format. */
#ifndef CLI_SAVED_H
#define CLI_SAVED_H

#include "cli/document.h"
#include "cli/source.h"

struct saved_port {
	struct ibc_end end;
	char guid[IBC_KEY_SIZE]; /* the node's */
	char source[8];		 /* empty if it had none */
	bool is_local;
	bool is_active;
	bool unrecorded_clear;
	uint32_t rate_mbps; /* 0 if unknown */
	ibc_counter_set counters;
	uint64_t total[IBC_COUNTER_COUNT];
};

/* Starts zeroed. */
struct saved {
	ibc_usec at; /* steady */
	char keeper[16];
	uint64_t uid;
	struct saved_port *ports; /* by key, then number */
	size_t port_count;
};

json_object *saved_document(const struct source *source);

/* Prints what is wrong with the file, if anything is. Free @saved in either case. */
bool saved_load(struct saved *saved, const char *path);
void saved_free(struct saved *saved);
/* NULL if the file does not have @port. */
const struct saved_port *saved_find(const struct saved *saved, const struct ibc_port_view *port);

/* True if reading by itself, the command has seen a clear that the ledger does not hold. */
bool saw_unrecorded_clear(const struct source *source, const struct ibc_port_view *port);

#endif

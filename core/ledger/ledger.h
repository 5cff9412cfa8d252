/*
 * The SQLite file that the front ends share; docs/ledger.md gives its format.
 *
 * A process has two connections to it. The writer may wait for a lock or the disk, so it runs on a
 * worker. The reader waits for neither, and runs on the collector's thread. Each logs its own
 * faults. A node is named by its identity. Times are steady here and wall time on disk.
 */
#ifndef IBC_LEDGER_LEDGER_H
#define IBC_LEDGER_LEDGER_H

#include <sys/stat.h>

#include "core/accounting/record.h"
#include "core/accounting/running_total.h"
#include "core/base/log.h"
#include "core/model/known.h"
#include "core/options/options.h"

#define IBC_CLIENT_NAME_SIZE 32

struct ibc_stored_reset_sample {
	int64_t number;
	char node[IBC_KEY_SIZE];
	unsigned int port;
	struct ibc_reset_sample sample;
};

struct ibc_stored_port {
	char node[IBC_KEY_SIZE];
	unsigned int port;
	struct ibc_port_record record;
	struct ibc_failover failover; /* the record's own pointer says only whether it has one */
};

struct ibc_stored_total {
	char owner[IBC_KEY_SIZE];
	unsigned int port;
	char name[IBC_DRIVER_NAME_SIZE];
	struct ibc_running_total running;
};

struct ibc_stored_log_row {
	char node[IBC_KEY_SIZE];
	struct ibc_reset_log_row row;

	/* When it is read. */
	int64_t revision; /* rises with every write to the log */
	bool is_ours;

	/* When it is written. */
	bool is_new; /* its id is only a proposal */
	/* For an outside clear: the id becomes 0 if another client has logged it since this time.
	 */
	ibc_usec since;
};

/* The files that the writer has open, and the name under which it keeps totals there. */
struct ibc_ledger_session {
	uint64_t number; /* rises with each opening; 0 while there is no ledger */
	char client[IBC_CLIENT_NAME_SIZE];
	bool follows_crash; /* this client's last run ended without saving */
	struct stat database_file;
	struct stat lock_file;
};

/* One transaction. */
struct ibc_ledger_batch {
	uint64_t session; /* in any other session nothing is written, as positions mean nothing */
	bool reopen;	  /* the reader has found something wrong */
	bool is_corrupt;

	struct ibc_stored_reset_sample *samples; /* the writer numbers them */
	size_t sample_count;
	struct ibc_stored_port *ports;
	size_t port_count;
	struct ibc_stored_total *totals;
	size_t total_count;
	struct ibc_stored_log_row *rows;
	size_t row_count;
	struct ibc_known_node *known; /* a list */

	int64_t checkpoint; /* -1, or: every port is saved with the reset samples up to this */
	ibc_usec since_checkpoint; /* how long we have run since the last one */
	bool prune;		   /* delete a few of the rows that nobody needs */
	size_t rows_in_use;	   /* of ports and running totals, which pruning leaves alone */
	bool is_last;		   /* of this run, and all is saved */

	/* 0; -EBUSY: another writer is in the way; -ESTALE: no or another session; -EIO. */
	int error;
	bool is_pruned; /* no such rows are left */
};

/* writer.c. Any one thread at a time may use a writer. */

struct ibc_ledger_writer;

/* Touches no file yet. NULL if out of memory. */
struct ibc_ledger_writer *ibc_ledger_writer_create(const struct ibc_options *options,
						   const struct ibc_log *log,
						   const struct ibc_clock *clock);
void ibc_ledger_writer_destroy(struct ibc_ledger_writer *writer);
/* Opens the ledger if it is time to try, or if it was replaced, and writes @batch. May block. */
void ibc_ledger_write(struct ibc_ledger_writer *writer, struct ibc_ledger_batch *batch);
const struct ibc_ledger_session *ibc_ledger_session(const struct ibc_ledger_writer *writer);

/* reader.c */

struct ibc_ledger_reader;

struct ibc_ledger_reader *ibc_ledger_reader_create(const struct ibc_options *options,
						   const struct ibc_log *log,
						   const struct ibc_clock *clock);
void ibc_ledger_reader_destroy(struct ibc_ledger_reader *reader);
/* Joins the writer's @session, or leaves it if its number is 0. Any locks are let go. */
void ibc_ledger_reader_join(struct ibc_ledger_reader *reader,
			    const struct ibc_ledger_session *session);
/* For a process that has no writer, and takes no locks. */
void ibc_ledger_reader_use_alone(struct ibc_ledger_reader *reader);
/* Call before a series of reads. False if the ledger can't be read now. */
bool ibc_ledger_check(struct ibc_ledger_reader *reader);
/* True if the writer should open the ledger anew. */
bool ibc_ledger_needs_reopening(const struct ibc_ledger_reader *reader, bool *is_corrupt);
bool ibc_ledger_follows_crash(const struct ibc_ledger_reader *reader);

/*
 * A node's lock is held from before a reset reads a port until its last sample is written, and dies
 * with its process. Taking it never waits: 0, -EAGAIN if another process has it, or another error.
 */
int ibc_ledger_lock(struct ibc_ledger_reader *reader, const char *node);
void ibc_ledger_unlock(struct ibc_ledger_reader *reader, const char *node);
/* True if another process holds @node's lock, or for NULL any node's. */
bool ibc_ledger_is_locked(const struct ibc_ledger_reader *reader, const char *node);

/* A row that can't be decoded is logged and passed over. Only IBC_ROW_FOUND fills in a result. */
enum ibc_row_result {
	IBC_ROW_FOUND,
	IBC_ROW_NONE,
	IBC_ROW_UNKNOWN /* there is no ledger yet, or the read failed */
};

/*
 * Failing a row of our own, these take that of the same front end under another name, as after a
 * change of Shard. *@is_own says that it is ours and that no running process writes it.
 */
enum ibc_row_result ibc_ledger_load_port(struct ibc_ledger_reader *reader, const char *node,
					 unsigned int port, struct ibc_port_record *record,
					 bool *is_own);
enum ibc_row_result ibc_ledger_load_total(struct ibc_ledger_reader *reader, const char *owner,
					  unsigned int port, const char *name,
					  struct ibc_running_total *running, bool *is_own);

enum ibc_row_result ibc_ledger_last_reset_sample(struct ibc_ledger_reader *reader, int64_t *number);
/* The first after @position, of one port or, if @node is NULL, of any. */
enum ibc_row_result ibc_ledger_next_reset_sample(struct ibc_ledger_reader *reader, const char *node,
						 unsigned int port, int64_t position,
						 struct ibc_stored_reset_sample *stored);
/* The first after @revision, of the recent rows or of the operators' rows that are kept longer. */
enum ibc_row_result ibc_ledger_next_log_row(struct ibc_ledger_reader *reader, bool of_operators,
					    int64_t revision, struct ibc_stored_log_row *stored);

/* This client's nodes, links and problems. False if a read failed, perhaps after some visits. */
bool ibc_ledger_load_known(struct ibc_ledger_reader *reader,
			   const struct ibc_known_visitor *visitor);
/* The first after the number @after that another client has made. */
enum ibc_row_result
ibc_ledger_next_acknowledgement(struct ibc_ledger_reader *reader, int64_t after,
				struct ibc_known_acknowledgement *acknowledgement);

#endif

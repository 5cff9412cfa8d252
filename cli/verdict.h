/* What `problems` and `check` conclude: the problems, and what could not be judged. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli/document.h"
#include "cli/format.h"
#include "cli/source.h"
#include "cli/table.h"

/* The exit statuses of a Nagios plugin. */
enum status {
	STATUS_OK,
	STATUS_WARNING,
	STATUS_CRITICAL,
	STATUS_UNKNOWN
};

#define MOST_REMARKS 16

struct remarks {
	char text[MOST_REMARKS][2 * IBC_MESSAGE_SIZE];
	size_t count;
};

/* Ports that share a remark, which names only the first. Starts zeroed. */
struct port_group {
	size_t count;
	struct ibc_end first;
};

void port_group_add(struct port_group *group, const struct ibc_end *end);

/* Starts zeroed. */
struct verdict {
	struct ibc_problem *problems; /* worst first, after verdict_sort() */
	size_t count;
	size_t links;		 /* that are up */
	struct remarks unjudged; /* each of these rules out STATUS_OK */
	struct remarks notes;	 /* the limits of this way of looking, which do not */
};

void verdict_free(struct verdict *verdict);
void verdict_remark(struct remarks *remarks, const char *format, ...) IBC_PRINTF(2, 3);
/* Does nothing for an empty group. */
void verdict_remark_on(struct remarks *remarks, const struct port_group *group, const char *text);
void verdict_add(struct verdict *verdict, const struct ibc_problem *problem);
/* Takes from the source's snapshot what could not be judged, but not its problems. */
void verdict_add_doubts(struct verdict *verdict, const struct source *source);
/* Takes both. */
void verdict_add_present(struct verdict *verdict, const struct source *source);
/* After source_take_with_retry(), or source_take_two() without the subagent: what they missed. */
void verdict_add_missed(struct verdict *verdict, const struct source *source);
/* For a command that has failed: takes the message that it printed. */
void verdict_add_failure(struct verdict *verdict);
void verdict_sort(struct verdict *verdict);

enum status verdict_status(const struct verdict *verdict);
/* How many problems of @severity are not acknowledged. */
size_t verdict_count(const struct verdict *verdict, enum ibc_severity severity);
/* Such as "2 of 456 links need attention". */
struct phrase verdict_summary(const struct verdict *verdict);
/* The members that both commands print. */
json_object *verdict_document(const struct verdict *verdict, bool with_acknowledged);

/* Problems as every command shows them. */
void put_problem(json_object *problems, const struct ibc_problem *problem);
struct table *problem_table_create(void);
void problem_table_add(struct table *table, const struct ibc_problem *problem);
enum colour severity_colour(enum ibc_severity severity);

#endif

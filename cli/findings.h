/* What `doctor` has found: a state and a sentence for each check, and how to mend what is wrong. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "cli/document.h"

enum finding_state {
	FINDING_OK,
	FINDING_SKIPPED, /* it does not apply, or this user can't tell */
	FINDING_WARNING, /* something that not every host needs */
	FINDING_FAILED
};

struct finding {
	const char *check; /* such as "umad" */
	enum finding_state state;
	char text[4 * IBC_MESSAGE_SIZE];
	const char *mend; /* or NULL */
};

/* Starts zeroed. */
struct findings {
	struct finding *rows;
	size_t count;
};

/* @check and @mend must outlive @findings. */
void findings_add(struct findings *findings, const char *check, enum finding_state state,
		  const char *mend, const char *format, ...) IBC_PRINTF(5, 6);
bool findings_have_failure(const struct findings *findings);
void findings_print(const struct findings *findings);
/* Adds "status" and "checks". */
void put_findings(json_object *document, const struct findings *findings);
void findings_free(struct findings *findings);

#endif

/*
 * What the structs that cross the control socket hold. They are sent as they lie in memory, since
 * both ends are one build on one host. So a plain number needs no entry here, and only the members
 * that the receiver must check or translate are listed.
 */
#ifndef IBC_CONTROL_LAYOUT_H
#define IBC_CONTROL_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IBC_LAST_RESET_KIND IBC_RESET_DETAILS

enum ibc_member_kind {
	IBC_MEMBER_TEXT,
	IBC_MEMBER_NUMBER,  /* a bool, an enum or a set, which readers use as an index */
	IBC_MEMBER_STRUCT,  /* or an array of them */
	IBC_MEMBER_POINTER, /* into one of the snapshot's arrays; sent as an index */
	IBC_MEMBER_INDEX,   /* a uint32_t that is a row of one of those arrays */
	IBC_MEMBER_ARRAY,   /* that the snapshot owns */
};

struct ibc_member {
	const char *name;
	enum ibc_member_kind kind;
	size_t offset;
	size_t size;
	uint64_t most;			 /* of a number */
	const struct ibc_layout *layout; /* of a struct, or of an array's rows */
	size_t array; /* a pointer's or an index's, as an offset in the snapshot */
	/* How many rows a reader takes from a pointer. NULL means one. With 0 it may be NULL. */
	size_t (*span)(const void *row);
	size_t count; /* an array's, as an offset in the snapshot; or IBC_UNCOUNTED */
};

#define IBC_UNCOUNTED SIZE_MAX

struct ibc_layout {
	size_t size;
	const struct ibc_member *members;
	size_t member_count;
};

extern const struct ibc_layout ibc_snapshot_layout;
extern const struct ibc_layout ibc_event_layout;
extern const struct ibc_layout ibc_reset_layout;
extern const struct ibc_layout ibc_info_layout;

#define ibc_for_each_member(member, layout)                                                        \
	for (const struct ibc_member *(member) = (layout)->members;                                \
	     (member) < (layout)->members + (layout)->member_count; (member)++)

/* layout_check.c */

/* It differs between versions, and between builds whose structs differ. */
uint64_t ibc_layout_hash(void);
/*
 * Checks the texts and numbers of @count @rows, and makes the texts printable. Returns the name of
 * a member that is not valid, or NULL.
 */
const char *ibc_layout_check(const struct ibc_layout *layout, void *rows, size_t count);
/* False if @text has no end. Else it is made printable, and what follows its end is zeroed. */
bool ibc_layout_check_text(char *text, size_t size);

#endif

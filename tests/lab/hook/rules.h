/* What the hook does to which requests. hook.py describes the actions. */
#ifndef LAB_HOOK_RULES_H
#define LAB_HOOK_RULES_H

#include <stddef.h>

enum action {
	PASS,
	IGNORE,
	REFUSE,
	SILENCE,
	LOSE_REPLY,
	DUPLICATE,
	SHORTEN,
	HOLD_REQUEST,
	HOLD_REPLY,
	DELAY,
};

/* A request is logged, and matched, as these numbers. */
enum trait {
	TRAIT_PID,
	TRAIT_CLASS,
	TRAIT_METHOD,
	TRAIT_ATTRIBUTE,
	TRAIT_LID,
	TRAIT_PORT,
	TRAIT_COUNT
};

#define ANY (-1)

struct rule {
	long number;
	enum action action;
	long value;
	long skip;
	long count;   /* how many more it takes, or ANY */
	long percent; /* of the requests that match, chosen at random */
	long match[TRAIT_COUNT];
	long hits;
};

/* Copies @rule and returns its number, or -1. */
long rules_add(const struct rule *rule);
/* NULL if there never was such a rule. */
struct rule *rules_find(long number);
void rules_end(struct rule *rule);
size_t rules_active(void);
/* Counts a request against the rules, and returns the one that takes it, or NULL. */
const struct rule *rules_apply(const long traits[TRAIT_COUNT]);

#endif

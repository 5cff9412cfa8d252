#include "rules.h"

#include <stdbool.h>
#include <stdlib.h>

/* Ended rules stay, so that their hits can still be asked for. */
static struct rule *rules;
static size_t rule_count;
static size_t active;
static unsigned short seed[3];

long rules_add(const struct rule *rule)
{
	struct rule *grown = reallocarray(rules, rule_count + 1, sizeof(*rules));

	if (!grown)
		return -1;
	rules = grown;
	rules[rule_count] = *rule;
	rules[rule_count].number = (long)rule_count;
	active += rule->count != 0;
	return (long)rule_count++;
}

struct rule *rules_find(long number)
{
	return number >= 0 && (size_t)number < rule_count ? &rules[number] : NULL;
}

void rules_end(struct rule *rule)
{
	active -= rule->count != 0;
	rule->count = 0;
}

size_t rules_active(void)
{
	return active;
}

static bool matches(const struct rule *rule, const long traits[TRAIT_COUNT])
{
	for (int i = 0; i < TRAIT_COUNT; i++)
		if (rule->match[i] != ANY && rule->match[i] != traits[i])
			return false;
	return true;
}

const struct rule *rules_apply(const long traits[TRAIT_COUNT])
{
	for (size_t i = 0; i < rule_count; i++) {
		struct rule *rule = &rules[i];

		if (!rule->count || !matches(rule, traits))
			continue;
		if (nrand48(seed) % 100 >= rule->percent)
			continue;
		if (rule->skip > 0) {
			rule->skip--;
			continue;
		}
		rule->hits++;
		if (rule->count == 1)
			rules_end(rule);
		else if (rule->count != ANY)
			rule->count--;
		return rule;
	}
	return NULL;
}

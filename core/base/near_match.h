/* Finds what a user may have meant by a word that matches nothing. */
#ifndef IBC_BASE_NEAR_MATCH_H
#define IBC_BASE_NEAR_MATCH_H

#include <stddef.h>

#define IBC_MAX_NEAR_MATCHES 3
/* Room for a match and its NUL. A longer word or candidate is near to nothing. */
#define IBC_NEAR_MATCH_SIZE 96

/* Starts zeroed but for @word, which is not copied. */
struct ibc_near_matches {
	const char *word;
	/* Copies of the closest candidates, which are all equally close, in the order offered. */
	char matches[IBC_MAX_NEAR_MATCHES][IBC_NEAR_MATCH_SIZE];
	size_t count;
	size_t distance; /* of those from the word, in typing mistakes */
};

/*
 * Keeps @candidate if it is near the word, and none so far was nearer. A mistake is a byte that is
 * missing, extra or wrong, or two that are swapped; the case of ASCII letters does not count. Near
 * is one mistake away, or two for a word of 5 bytes, or three for a word of 10 or more.
 */
void ibc_near_matches_offer(struct ibc_near_matches *near, const char *candidate);

/* Appends text such as `; did you mean "a" or "b"?` to a message. With no match, nothing. */
void ibc_near_matches_append(const struct ibc_near_matches *near, char *message, size_t size);

#endif

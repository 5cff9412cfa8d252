#include "core/base/near_match.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/text.h"

#define MOST_MISTAKES 3
#define BYTES_PER_MISTAKE 5

static bool is_same(char a, char b)
{
	return ibc_ascii_lower(a) == ibc_ascii_lower(b);
}

/* The optimal string alignment distance. Both texts are shorter than IBC_NEAR_MATCH_SIZE. */
static size_t count_mistakes(const char *a, size_t a_length, const char *b, size_t b_length)
{
	/* cost[i][j] turns the first i bytes of @a into the first j of @b. */
	unsigned char cost[IBC_NEAR_MATCH_SIZE][IBC_NEAR_MATCH_SIZE];

	for (size_t j = 0; j <= b_length; j++)
		cost[0][j] = (unsigned char)j;
	for (size_t i = 1; i <= a_length; i++) {
		cost[i][0] = (unsigned char)i;
		for (size_t j = 1; j <= b_length; j++) {
			int least = cost[i - 1][j - 1] + !is_same(a[i - 1], b[j - 1]);

			least = IBC_MIN(least, cost[i - 1][j] + 1);
			least = IBC_MIN(least, cost[i][j - 1] + 1);
			if (i > 1 && j > 1 && is_same(a[i - 1], b[j - 2]) &&
			    is_same(a[i - 2], b[j - 1]))
				least = IBC_MIN(least, cost[i - 2][j - 2] + 1);
			cost[i][j] = (unsigned char)least;
		}
	}
	return cost[a_length][b_length];
}

void ibc_near_matches_offer(struct ibc_near_matches *near, const char *candidate)
{
	size_t word_length = strlen(near->word), length = strlen(candidate);
	size_t limit = near->count ? near->distance
				   : IBC_MIN(1 + word_length / BYTES_PER_MISTAKE, MOST_MISTAKES);

	if (!length || IBC_MAX(word_length, length) >= IBC_NEAR_MATCH_SIZE)
		return;

	/* The GUIDs of a fabric are many and begin alike, and what is alike costs no mistake. */
	size_t alike = 0;

	while (candidate[alike] && is_same(near->word[alike], candidate[alike]))
		alike++;

	size_t distance = count_mistakes(near->word + alike, word_length - alike, candidate + alike,
					 length - alike);

	if (distance > limit)
		return;
	if (distance < limit)
		near->count = 0;
	near->distance = distance;
	for (size_t i = 0; i < near->count; i++)
		if (strcmp(near->matches[i], candidate) == 0)
			return;
	if (near->count < IBC_MAX_NEAR_MATCHES)
		ibc_text_copy(near->matches[near->count++], IBC_NEAR_MATCH_SIZE, candidate);
}

void ibc_near_matches_append(const struct ibc_near_matches *near, char *message, size_t size)
{
	for (size_t i = 0; i < near->count; i++) {
		bool is_last = i + 1 == near->count;
		const char *separator = is_last ? " or " : ", ";

		ibc_text_append(message, size, "%s\"%s\"%s", i ? separator : "; did you mean ",
				near->matches[i], is_last ? "?" : "");
	}
}

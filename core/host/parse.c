#include "core/host/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define IPOIB_ADDRESS_BYTES 20
#define MOST_GBPS 1000000
#define MOST_LANES 12

/* skip() and the scan_ functions move *@text past what they recognise. */
static bool skip(const char **text, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(*text, word, length) != 0)
		return false;
	*text += length;
	return true;
}

static bool at_end(const char *text)
{
	skip(&text, "\n");
	return *text == '\0';
}

/* strtoull() alone would also take blanks, a sign or "0x", so it must end where the digits do. */
static bool scan_digits(const char **text, int base, uint64_t *value)
{
	size_t length = strspn(*text, base == 16 ? DIGITS "abcdefABCDEF" : DIGITS);
	char *end;

	errno = 0;
	*value = strtoull(*text, &end, base);
	*text += length;
	return length && !errno && end == *text;
}

static bool parse_digits(const char *text, int base, uint64_t *value)
{
	uint64_t number;

	if (!scan_digits(&text, base, &number) || !at_end(text))
		return false;
	*value = number;
	return true;
}

bool ibc_parse_decimal(const char *text, uint64_t *value)
{
	return parse_digits(text, 10, value);
}

bool ibc_parse_number(const char *text, uint64_t *value)
{
	int base = skip(&text, "0x") ? 16 : 10;

	return parse_digits(text, base, value);
}

bool ibc_parse_labelled(const char *text, uint64_t *value)
{
	uint64_t number;

	if (!scan_digits(&text, 10, &number) || !skip(&text, ":"))
		return false;
	*value = number;
	return true;
}

/* Groups of hexadecimal digits between colons, of which those from @first to @last are kept. */
struct groups {
	unsigned int count;
	unsigned int digits;
	unsigned int first;
	unsigned int last;
};

static bool parse_groups(const char *text, struct groups groups, uint64_t *value)
{
	uint64_t kept = 0;

	for (unsigned int i = 0; i < groups.count; i++) {
		if (i && !skip(&text, ":"))
			return false;

		const char *start = text;
		uint64_t group;

		if (!scan_digits(&text, 16, &group) || text - start != groups.digits)
			return false;
		if (i >= groups.first && i <= groups.last)
			kept = kept << (4 * groups.digits) | group;
	}
	if (!at_end(text))
		return false;
	*value = kept;
	return true;
}

bool ibc_parse_guid(const char *text, uint64_t *value)
{
	return parse_groups(text, (struct groups){ 4, 4, 0, 3 }, value);
}

bool ibc_parse_gid_guid(const char *text, uint64_t *value)
{
	return parse_groups(text, (struct groups){ 8, 4, 4, 7 }, value);
}

bool ibc_parse_ipoib_guid(const char *text, uint64_t *value)
{
	return parse_groups(text, (struct groups){ IPOIB_ADDRESS_BYTES, 2, 12, 19 }, value);
}

bool ibc_parse_ipoib_pkey(const char *text, uint64_t *value)
{
	return parse_groups(text, (struct groups){ IPOIB_ADDRESS_BYTES, 2, 8, 9 }, value);
}

/* If the whole of @text is @word, sets *@value to @meaning. */
static bool parse_word(const char *text, const char *word, uint64_t meaning, uint64_t *value)
{
	if (!skip(&text, word) || !at_end(text))
		return false;
	*value = meaning;
	return true;
}

bool ibc_parse_ipoib_mode(const char *text, uint64_t *value)
{
	return parse_word(text, "datagram", IBC_IPOIB_DATAGRAM, value) ||
	       parse_word(text, "connected", IBC_IPOIB_CONNECTED, value);
}

bool ibc_parse_link_layer(const char *text, uint64_t *value)
{
	return parse_word(text, "InfiniBand", IBC_LINK_INFINIBAND, value) ||
	       parse_word(text, "IB", IBC_LINK_INFINIBAND, value) ||
	       parse_word(text, "Ethernet", IBC_LINK_ETHERNET, value) ||
	       parse_word(text, "Unknown", IBC_LINK_UNKNOWN, value);
}

/* Older kernels name no speed for SDR, and newer ones may name one that we don't know. */
static bool scan_speed(const char **text, uint8_t *speed)
{
	*speed = IBC_SPEED_SDR;
	if (!skip(text, " "))
		return true;

	size_t length = strspn(*text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS);

	*speed = IBC_SPEED_UNKNOWN;
	for (unsigned int i = 0; i < IBC_SPEED_COUNT; i++)
		if (strlen(ibc_speeds[i].name) == length &&
		    strncmp(*text, ibc_speeds[i].name, length) == 0)
			*speed = i;
	*text += length;
	return length > 0;
}

bool ibc_parse_rate(const char *text, struct ibc_port_status *status)
{
	uint64_t gbps;
	uint64_t lanes;
	uint8_t speed;

	if (!scan_digits(&text, 10, &gbps) || gbps > MOST_GBPS)
		return false;

	uint32_t mbps = gbps * 1000;

	if (skip(&text, "."))
		for (unsigned int place = 100; place && strspn(text, DIGITS); place /= 10)
			mbps += place * (*text++ - '0');
	if (!skip(&text, " Gb/sec (") || !scan_digits(&text, 10, &lanes) || lanes > MOST_LANES ||
	    !skip(&text, "X") || !scan_speed(&text, &speed) || !skip(&text, ")") || !at_end(text))
		return false;
	status->rate_mbps = mbps;
	status->lanes = lanes;
	status->speed = speed;
	return true;
}

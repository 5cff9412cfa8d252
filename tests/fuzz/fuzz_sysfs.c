/* Input: the text of a sysfs file, which goes to every parser. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/host/parse.h"
#include "tests/fuzz/fuzz.h"

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)

static const struct {
	ibc_parser *parse;
	uint64_t most;
} parsers[] = {
	{ ibc_parse_decimal, UINT64_MAX },	     { ibc_parse_number, UINT64_MAX },
	{ ibc_parse_labelled, UINT64_MAX },	     { ibc_parse_guid, UINT64_MAX },
	{ ibc_parse_gid_guid, UINT64_MAX },	     { ibc_parse_ipoib_guid, UINT64_MAX },
	{ ibc_parse_ipoib_pkey, UINT16_MAX },	     { ibc_parse_ipoib_mode, IBC_IPOIB_CONNECTED },
	{ ibc_parse_link_layer, IBC_LINK_ETHERNET },
};

/* Every counter goes through this parser, so the C library gives a second opinion. */
static void check_decimal(const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	uint64_t wanted = strtoull(text, &end, 10);
	bool is_number = *text >= '0' && *text <= '9' && !errno && !end[*end == '\n'];

	require(ibc_parse_decimal(text, &value) == is_number);
	require(!is_number || value == wanted);
}

static void check_rate(const char *text)
{
	struct ibc_port_status status = { 0 };

	if (!ibc_parse_rate(text, &status)) {
		require(!status.rate_mbps && !status.lanes && !status.speed);
		return;
	}
	require(status.rate_mbps == (uint64_t)(strtod(text, NULL) * 1000 + 0.5));
	require(status.lanes <= 12 && status.speed < IBC_SPEED_COUNT);
}

static void check_description(const char *text)
{
	char once[IBC_NAME_SIZE], twice[IBC_NAME_SIZE];

	ibc_text_printable(once, sizeof(once), text, strlen(text));
	ibc_text_printable(twice, sizeof(twice), once, sizeof(once));
	require(is_printable(once) && strcmp(once, twice) == 0);
}

void fuzz_one(struct input *input)
{
	char *text = take_text(input);

	for (size_t i = 0; i < IBC_ARRAY_SIZE(parsers); i++) {
		uint64_t value = UNTOUCHED;
		bool is_parsed = parsers[i].parse(text, &value);

		require(is_parsed ? value <= parsers[i].most : value == UNTOUCHED);
	}
	check_decimal(text);
	check_rate(text);
	check_description(text);
	free(text);
}

/* Input: the text of an M_Key file. */
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "core/options/values.h"
#include "tests/fuzz/fuzz.h"

#define UNTOUCHED UINT64_C(0x5a5a5a5a5a5a5a5a)
/* So many hexadecimal digits in a row can only come from the file. */
#define QUOTED_DIGITS 6

static bool is_written_in(const struct input *input, const char *digits)
{
	for (size_t at = 0, length = strlen(digits); at + length <= input->size; at++)
		if (strncasecmp((const char *)input->data + at, digits, length) == 0)
			return true;
	return false;
}

void fuzz_one(struct input *input)
{
	char error[IBC_OPTION_ERROR_SIZE] = "", hex[32], decimal[32];
	uint64_t mkey = UNTOUCHED;
	int status = ibc_mkey_parse(&mkey, (const char *)input->data, input->size, error);

	require(is_explained(status, error));
	for (const char *at = error; *at; at++)
		require(strspn(at, "0123456789abcdefABCDEF") < QUOTED_DIGITS);
	ibc_text_format(hex, sizeof(hex), "%" PRIx64, mkey);
	ibc_text_format(decimal, sizeof(decimal), "%" PRIu64, mkey);
	if (status)
		require(mkey == UNTOUCHED);
	else
		require(is_written_in(input, hex) || is_written_in(input, decimal));
}

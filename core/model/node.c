#include "core/model/node.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define GUID_DIGITS 16

int ibc_key_compare(const char *a, const char *b)
{
	int by_length = IBC_COMPARE(strlen(a), strlen(b));

	return by_length ? by_length : strcmp(a, b);
}

void ibc_format_guid(char *out, uint64_t guid)
{
	ibc_text_format(out, IBC_KEY_SIZE, "0x%016" PRIx64, guid);
}

uint64_t ibc_guid_from_text(const char *text)
{
	bool has_0x = strncasecmp(text, "0x", 2) == 0;
	char digits[GUID_DIGITS + 1] = "";
	size_t count = 0;

	if (has_0x)
		text += 2;
	else if (text[0] && strchr("SHR", text[0]))
		text += text[1] == '-' ? 2 : 1;
	for (; *text; text++) {
		if (*text == ':' && !has_0x && count % 2 == 0 && count && count < GUID_DIGITS)
			continue;
		if (count == GUID_DIGITS || !strchr(HEX_DIGITS, *text))
			return 0;
		digits[count++] = *text;
	}
	return has_0x || count >= GUID_DIGITS - 3 ? strtoull(digits, NULL, 16) : 0;
}

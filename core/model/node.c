#include "core/model/node.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"

int ibc_key_compare(const char *a, const char *b)
{
	int by_length = IBC_COMPARE(strlen(a), strlen(b));

	return by_length ? by_length : strcmp(a, b);
}

void ibc_format_guid(char *out, uint64_t guid)
{
	ibc_text_format(out, IBC_KEY_SIZE, "0x%016" PRIx64, guid);
}

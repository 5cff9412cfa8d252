/* The file that holds a subnet's M_Key. No error ever quotes from it. */
#include <stdlib.h>
#include <string.h>

#include "core/options/values.h"

#define MAX_FILE_SIZE 4096

struct result {
	uint64_t mkey;
	bool found;
};

static int on_line(void *context, char *line, char *error)
{
	struct result *result = context;

	if (result->found)
		return ibc_refuse(error, "expected only one key in the file");
	line[strcspn(line, "#")] = '\0';
	line = ibc_input_trim(line);

	/* A leading 0 could mean hex, octal or decimal, and a wrong key raises traps. */
	bool is_ambiguous = line[0] == '0' && line[1] >= '0' && line[1] <= '9';

	if (is_ambiguous || !ibc_input_whole(line, &result->mkey))
		return ibc_refuse(error, "expected a 64-bit key, as 0x and hex digits or in "
					 "decimal without leading zeros");
	result->found = true;
	return 0;
}

int ibc_mkey_parse(uint64_t *mkey, const char *text, size_t size, char *error)
{
	struct result result = { 0 };
	int status = ibc_input_lines(text, size, on_line, &result, error);

	if (status)
		return status;
	if (!result.found)
		return ibc_refuse(error, "the file holds no key");
	*mkey = result.mkey;
	return 0;
}

int ibc_set_mkey(struct ibc_options *options, const struct ibc_option *option, const char *path,
		 char *error)
{
	char *text;
	size_t size;
	int status = ibc_input_load(path, MAX_FILE_SIZE, &text, &size, error);

	if (!status)
		status = ibc_mkey_parse(&options->mkey, text, size, error);
	free(text);
	return status;
}

/* Input: the text of a node name map. */
#include <stdlib.h>
#include <string.h>

#include "core/options/node_names.h"
#include "tests/fuzz/fuzz.h"

#define FIRST_LINE "0x2a first\n"

void fuzz_one(struct input *input)
{
	char error[IBC_OPTION_ERROR_SIZE] = "";
	struct ibc_node_names *names = NULL;
	size_t size = strlen(FIRST_LINE) + input->size;
	char *text = calloc(1, size + 1);

	require(text);
	memcpy(stpcpy(text, FIRST_LINE), input->data, input->size);

	int status = ibc_node_names_parse(&names, text, size, error);

	require(is_explained(status, error));
	require(!status == (names != NULL));
	if (names) {
		const char *first = ibc_node_names_find(names, 0x2a);

		require(first && strcmp(first, "first") == 0);
	}
	for (const char *line = text; line; line = strpbrk(line + 1, "\r\n")) {
		const char *name = ibc_node_names_find(names, strtoull(line, NULL, 0));

		require(!name || (*name && strlen(name) < IBC_NAME_SIZE && is_printable(name)));
	}
	ibc_node_names_free(names);
	free(text);
}

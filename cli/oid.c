/* ibcounters oid: a port's index in the MIB's tables. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/document.h"
#include "cli/naming.h"
#include "cli/source.h"

static bool print_index(struct source *source)
{
	const struct ibc_port_view *port =
		naming_find_port(source->snapshot, source->call->operand);
	char index[4 * (IBC_KEY_SIZE + 2)];

	if (!port)
		return false;
	/* In an index, text is its length and then its bytes. */
	ibc_text_format(index, sizeof(index), "%zu", strlen(port->node->key));
	for (const char *byte = port->node->key; *byte; byte++)
		ibc_text_append(index, sizeof(index), ".%u", (unsigned char)*byte);
	ibc_text_append(index, sizeof(index), ".%u", port->number);
	if (!source->call->json) {
		puts(index);
		return true;
	}

	json_object *document = document_create();

	put_port_members(document, port);
	put_text(document, "index", index);
	document_print(document);
	return true;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, print_index);
}

const struct command oid_command = {
	.name = "oid",
	.operand = "PORT",
	.summary = "a port's numeric index in the MIB",
	.help = "Prints the numbers that follow a column's OID in the port's row, for any table "
		"of\n"
		"ports in IBCOUNTERS-MIB.\n"
		"\n"
		"Examples:\n"
		"  ibcounters oid mlx5_0:1\n"
		"  snmpget HOST IBCOUNTERS-MIB::ibcTotalSymbolErrors.$(ibcounters oid leaf4:25)\n",
	.run = run,
};

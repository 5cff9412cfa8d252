/* ibcounters oid: a port's index in the MIB's tables. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/document.h"
#include "cli/naming.h"
#include "cli/output.h"
#include "cli/source.h"

#define INDEX_SIZE (4 * (IBC_KEY_SIZE + 2))

/* In an index, text is its length and then its bytes. */
static void format_index(char *index, const struct ibc_port_view *port)
{
	ibc_text_format(index, INDEX_SIZE, "%zu", strlen(port->node->key));
	for (const char *byte = port->node->key; *byte; byte++)
		ibc_text_append(index, INDEX_SIZE, ".%u", (unsigned char)*byte);
	ibc_text_append(index, INDEX_SIZE, ".%u", port->number);
}

/* Into @object, or as a line if that is NULL. */
static void print_index(json_object *object, const struct ibc_port_view *port, bool with_name)
{
	char index[INDEX_SIZE];

	format_index(index, port);
	if (object) {
		put_port_members(object, port);
		put_text(object, "index", index);
	} else if (with_name) {
		printf("%s %s\n", index, naming_port(port).text);
	} else {
		puts(index);
	}
}

static bool print_indexes(struct source *source)
{
	const struct ibc_snapshot *snapshot = source->snapshot;
	const char *name = source->call->operand;
	const struct ibc_port_view *port = name ? naming_find_port(snapshot, name) : NULL;
	char why[IBC_MESSAGE_SIZE];

	if (name && !port)
		return false;
	if (!source_has_ports(source, why))
		return output_error("%s", why);

	json_object *document = source->call->json ? document_create() : NULL;
	json_object *ports = document && !port ? put_array(document, "ports") : NULL;

	if (port)
		print_index(document, port, false);
	for (size_t i = 0; !port && i < snapshot->port_count; i++)
		print_index(ports ? put_object(ports, NULL) : NULL, &snapshot->ports[i], true);
	if (document)
		document_print(document);
	return true;
}

static int run(struct invocation *call)
{
	return source_run(call, SOURCE_LOOK, print_indexes);
}

const struct command oid_command = {
	.name = "oid",
	.operand = "[PORT]",
	.summary = "a port's numeric index in the MIB",
	.help = "Prints the numbers that follow a column's OID in the port's row, for any table\n"
		"of ports in IBCOUNTERS-MIB. Without PORT it lists every index, with its port.\n"
		"\n"
		"Examples:\n"
		"  ibcounters oid mlx5_0:1\n"
		"  snmpget HOST IBCOUNTERS-MIB::ibcTotalSymbolErrors.$(ibcounters oid leaf4:25)\n",
	.run = run,
};

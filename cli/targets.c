/* ibcounters targets: the switches that the proxy serves, as a list for a monitoring system. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/document.h"
#include "cli/source.h"
#include "cli/table.h"
#include "core/options/input.h"
#include "core/snapshot/switch_addresses.h"
#include "core/snapshot/switches.h"

#define DEFAULT_PROXY "localhost:1161"
#define ZABBIX_GROUP "InfiniBand switches"
#define ZABBIX_TEMPLATE "ibcounters switch"
#define HOST_SIZE 256

struct proxy {
	char host[HOST_SIZE];
	uint64_t port;
	const char *community;
	struct ibc_switch_addresses addresses;
};

/* How a monitoring system reaches one switch. */
struct entry {
	const struct proxy *proxy;
	const char *name;
	const char *key;
	const char *address; /* its own, or NULL: then the request names it by its key */
	const char *host;    /* that address, or else the proxy's host */
};

struct list_format {
	const char *name;
	/* Returns the document, and in *@entries the array that the switches go into. */
	json_object *(*begin)(json_object **entries);
	void (*put)(json_object *object, const struct entry *entry);
};

static void put_community(json_object *object, const char *community, const struct entry *entry)
{
	char *text;

	if (asprintf(&text, "%s%s%s", community, entry->address ? "" : "@",
		     entry->address ? "" : entry->key) < 0)
		output_need(NULL);
	put_text(object, "community", text);
	free(text);
}

static json_object *begin_plain(json_object **entries)
{
	json_object *document = document_create();

	*entries = put_array(document, "switches");
	return document;
}

static void put_plain(json_object *object, const struct entry *entry)
{
	put_text(object, "key", entry->key);
	put_text(object, "name", entry->name);
	put_text(object, "address", entry->address);
}

static json_object *begin_array(json_object **entries)
{
	return *entries = output_need(json_object_new_array());
}

static void put_prometheus(json_object *object, const struct entry *entry)
{
	char target[HOST_SIZE + 8];

	ibc_text_format(target, sizeof(target), "%s:%u", entry->host,
			(unsigned int)entry->proxy->port);
	put_text(put_array(object, "targets"), NULL, target);

	json_object *labels = put_object(object, "labels");

	put_text(labels, "switch", entry->name);
	put_text(labels, "guid", entry->key);
	if (!entry->address)
		put_text(labels, "__param_snmp_context", entry->key);
}

static void put_list_of_one(json_object *object, const char *list, const char *name)
{
	put_text(put_object(put_array(object, list), NULL), "name", name);
}

static json_object *begin_zabbix(json_object **entries)
{
	json_object *document = document_create();
	json_object *export = put_object(document, "zabbix_export");

	put_text(export, "version", "6.0");

	json_object *group = put_object(put_array(export, "groups"), NULL);

	/* Zabbix knows a group again by its UUID, so this one never changes. */
	put_text(group, "uuid", "5f0c2f6d1b7a4c3e9d84a6e2c71b0f39");
	put_text(group, "name", ZABBIX_GROUP);
	*entries = put_array(export, "hosts");
	return document;
}

static void put_zabbix(json_object *object, const struct entry *entry)
{
	struct in_addr parsed;
	bool is_address = inet_pton(AF_INET, entry->host, &parsed) == 1;
	char port[8];

	put_text(object, "host", entry->name);
	put_text(object, "name", entry->name);
	put_list_of_one(object, "templates", ZABBIX_TEMPLATE);
	put_list_of_one(object, "groups", ZABBIX_GROUP);

	json_object *interface = put_object(put_array(object, "interfaces"), NULL);

	ibc_text_format(port, sizeof(port), "%u", (unsigned int)entry->proxy->port);
	put_text(interface, "type", "SNMP");
	put_text(interface, "useip", is_address ? "YES" : "NO");
	put_text(interface, is_address ? "ip" : "dns", entry->host);
	put_text(interface, "port", port);
	put_community(put_object(interface, "details"), "{$SNMP_COMMUNITY}", entry);
	put_text(interface, "interface_ref", "if1");
}

/* LibreNMS tells devices apart by their host name, and refuses a known address unless forced. */
static void put_librenms(json_object *object, const struct entry *entry)
{
	put_text(object, "hostname", entry->address ? entry->address : entry->name);
	put_text(object, "display", entry->name);
	put_count(object, "port", entry->proxy->port);
	put_text(object, "snmpver", "v2c");
	put_community(object, entry->proxy->community, entry);
	if (!entry->address) {
		put_text(object, "overwrite_ip", entry->host);
		put_bool(object, "force_add", true);
	}
}

static const struct list_format plain = { "plain", begin_plain, put_plain };
static const struct list_format formats[] = {
	{ "prometheus", begin_array, put_prometheus },
	{ "zabbix", begin_zabbix, put_zabbix },
	{ "librenms", begin_array, put_librenms },
};

static const struct list_format *find_format(const struct invocation *call)
{
	const char *name = call->flags[FLAG_FORMAT];

	if (!name)
		return &plain;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(formats); i++)
		if (ibc_input_is_word(name, formats[i].name))
			return &formats[i];
	output_error("--format \"%s\": expected prometheus, zabbix or librenms", name);
	return NULL;
}

static bool read_proxy(struct proxy *proxy, const struct invocation *call,
		       const struct list_format *format)
{
	const char *text = call->flags[FLAG_PROXY] ? call->flags[FLAG_PROXY] : DEFAULT_PROXY;
	size_t length = strcspn(text, ":");

	proxy->community = call->flags[FLAG_COMMUNITY];
	if (!length || length >= sizeof(proxy->host) || !text[length] ||
	    !ibc_input_whole(text + length + 1, &proxy->port) || !proxy->port ||
	    proxy->port > UINT16_MAX)
		return output_error("--proxy \"%s\": expected HOST:PORT, such as " DEFAULT_PROXY,
				    text);
	ibc_text_printable(proxy->host, sizeof(proxy->host), text, length);
	if (format->put == put_librenms && !proxy->community)
		return output_error("--format librenms needs --community");
	if (format->put != put_librenms && proxy->community)
		return output_error(
			"only --format librenms takes --community; the other systems keep "
			"it in their own settings");
	return true;
}

/* A proxy that gives out no addresses has no such file. */
static bool load_addresses(struct proxy *proxy, const char *given)
{
	char error[IBC_OPTION_ERROR_SIZE];
	int result = ibc_addresses_load(&proxy->addresses,
					given ? given : IBC_PROXY_STATE_DIR "/" IBC_ADDRESSES_FILE,
					error);

	return !result || (result == -ENOENT && !given) || output_error("%s", error);
}

static void print_list(const struct ibc_switches *switches, const struct proxy *proxy,
		       const struct list_format *format, bool as_json)
{
	static const struct column columns[] = { { "NAME", COLUMN_NAME },
						 { "KEY", COLUMN_TEXT },
						 { "ADDRESS", COLUMN_TEXT } };
	struct table *table = table_create(columns, IBC_ARRAY_SIZE(columns));
	json_object *entries = NULL;
	json_object *document = as_json ? format->begin(&entries) : NULL;

	for (size_t i = 0; i < switches->count; i++) {
		const struct ibc_switch *one = &switches->all[i];
		uint32_t number = ibc_address_of(&proxy->addresses, one->node->guid);
		const char *address = number ? ibc_address_text(number) : NULL;
		char key[IBC_KEY_SIZE];
		const struct entry entry = { proxy, one->name, key, address,
					     address ? address : proxy->host };

		ibc_format_guid(key, one->node->guid);
		if (document) {
			format->put(put_object(entries, NULL), &entry);
			continue;
		}
		table_add(table, COLOUR_NONE, "%s", entry.name);
		table_add(table, COLOUR_NONE, "%s", entry.key);
		table_add(table, COLOUR_NONE, "%s", address ? address : "");
	}
	table_finish(table);
	if (document)
		document_print(document);
}

static bool list_switches(struct source *source, struct proxy *proxy,
			  const struct list_format *format)
{
	struct ibc_switches switches = { 0 };

	if (ibc_switches_list(&switches, source->snapshot))
		output_need(NULL);

	/* An empty list would make a monitoring system drop every switch without an alarm. */
	bool succeeded = (switches.count ||
			  output_error("no switch is read; that takes the option Fabric")) &&
			 load_addresses(proxy, source->call->flags[FLAG_ADDRESSES]);

	if (succeeded)
		print_list(&switches, proxy, format, source->call->json || format != &plain);
	ibc_switches_free(&switches);
	ibc_addresses_free(&proxy->addresses);
	return succeeded;
}

static int run(struct invocation *call)
{
	const struct list_format *format = find_format(call);
	struct proxy proxy = { 0 };
	struct source source;

	if (!format || !read_proxy(&proxy, call, format))
		return EXIT_BAD_ARGUMENTS;

	bool succeeded = source_open(&source, call, SOURCE_LOOK) && source_take(&source) &&
			 list_switches(&source, &proxy, format);

	source_close(&source);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command targets_command = {
	.name = "targets",
	.summary = "the switches, as a target list for a monitoring system",
	.help = "Lists the switches under the names by which ibcounters-proxy serves them. A\n"
		"switch is reached at its own address if the proxy has given it one, and else at\n"
		"the proxy's host, by its key. --format gives a file for Prometheus's discovery,\n"
		"an import file for Zabbix, or requests for LibreNMS's API.\n"
		"\n"
		"Examples:\n"
		"  ibcounters targets\n"
		"  ibcounters targets --format prometheus > switches.json\n"
		"  ibcounters targets --format zabbix --proxy admin1:1161 > hosts.json\n",
	.flags = TAKES(FLAG_FORMAT) | TAKES(FLAG_PROXY) | TAKES(FLAG_ADDRESSES) |
		 TAKES(FLAG_COMMUNITY),
	.run = run,
};

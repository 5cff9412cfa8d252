#include "core/control/protocol.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/control/layout.h"

int ibc_control_fail(char *why, int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	(void)vsnprintf(why, IBC_MESSAGE_SIZE, format, arguments);
	va_end(arguments);
	ibc_text_printable(why, IBC_MESSAGE_SIZE, why, IBC_MESSAGE_SIZE);
	return error;
}

struct ibc_control_header ibc_control_header(enum ibc_message_type type, size_t size)
{
	return (struct ibc_control_header){
		.magic = IBC_CONTROL_MAGIC,
		.type = type,
		.size = (uint32_t)size,
		.layout = ibc_layout_hash(),
		.version = IBC_VERSION,
	};
}

int ibc_control_check_header(const struct ibc_control_header *header, const char *sender, char *why)
{
	if (header->magic != IBC_CONTROL_MAGIC)
		return ibc_control_fail(why, -EPROTO, "%s does not speak ibcounters' protocol",
					sender);
	if (header->layout != ibc_layout_hash())
		return ibc_control_fail(
			why, -EPROTONOSUPPORT,
			"%s (version %.*s) is not of the same build as this program "
			"(version " IBC_VERSION
			"); after an upgrade, restart the one that is older",
			sender, (int)sizeof(header->version), header->version);
	if (header->type >= IBC_MESSAGE_TYPE_COUNT || header->size > IBC_CONTROL_LARGEST_ANSWER ||
	    header->error > INT16_MAX)
		return ibc_control_fail(why, -EPROTO, "%s sent a message with a bad header",
					sender);
	return 0;
}

int ibc_control_check_request_header(const struct ibc_control_header *header, char *why)
{
	int error = ibc_control_check_header(header, "the client", why);

	if (!error && (header->type == IBC_MESSAGE_GREETING || header->error ||
		       header->size != IBC_CONTROL_REQUEST_BODY))
		return ibc_control_fail(why, -EPROTO, "the message is not a request");
	return error;
}

static bool has_valid_arguments(const struct ibc_control_request *request)
{
	const struct ibc_control_target *first = request->targets;

	switch (request->header.type) {
	case IBC_MESSAGE_FRESH_SNAPSHOT:
		return request->parts == IBC_SWEEP_LOCAL || request->parts == IBC_SWEEP_WHOLE;
	case IBC_MESSAGE_RESET:
		for (size_t i = 0; i < request->count; i++)
			if (first[i].kind > IBC_LAST_RESET_KIND)
				return false;
		return request->count > 0;
	case IBC_MESSAGE_START_JOB:
		return request->count == 1 &&
		       (first->kind == IBC_RESET_COUNTERS || first->kind == IBC_RESET_BASELINE);
	case IBC_MESSAGE_ACKNOWLEDGE:
		return request->count == 1 && first->kind < IBC_PROBLEM_KIND_END;
	default:
		return true;
	}
}

int ibc_control_check_request(struct ibc_control_request *request, char *why)
{
	bool is_valid = request->count <= IBC_CONTROL_MOST_RESETS && has_valid_arguments(request) &&
			ibc_layout_check_text(request->note, sizeof(request->note));

	for (size_t i = 0; is_valid && i < request->count; i++)
		is_valid = ibc_layout_check_text(request->targets[i].key, IBC_KEY_SIZE);
	return is_valid ? 0 : ibc_control_fail(why, -EPROTO, "the request is malformed");
}

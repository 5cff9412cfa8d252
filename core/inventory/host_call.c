#include "core/inventory/host_call.h"

#include <stdlib.h>

bool ibc_host_call_start(struct ibc_context *context, struct ibc_host_call *call,
			 const struct ibc_host_port *port, unsigned int want, bool urgent)
{
	struct ibc_host_request *request = calloc(1, sizeof(*request));

	if (!request)
		return false;
	if (port) {
		ibc_text_copy(request->device, sizeof(request->device), port->device);
		request->port = port->port;
	}
	request->want = want;
	request->urgent = urgent;
	request->owner = call;
	call->request = request;
	context->host_requests++;
	context->host->submit(context->host, request);
	return true;
}

void ibc_host_call_abandon(struct ibc_host_call *call)
{
	if (call->request)
		call->request->owner = NULL;
	call->request = NULL;
}

void ibc_host_calls_collect(struct ibc_context *context)
{
	struct ibc_host_request *request;

	while (context->host_requests && (request = context->host->collect(context->host))) {
		struct ibc_host_call *call = request->owner;

		context->host_requests--;
		if (call) {
			call->request = NULL;
			call->done(call, request);
		}
		ibc_host_request_free(request);
	}
}

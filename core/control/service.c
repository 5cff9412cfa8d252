#include "core/control/service.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "core/control/codec.h"
#include "core/control/layout.h"

void ibc_service_init(struct ibc_service *service, struct ibc_monitor *monitor,
		      const struct ibc_options *options)
{
	*service = (struct ibc_service){
		.monitor = monitor,
		.options = options,
		.local_sweeps.limit = { .gap = 100 * IBC_MILLISECOND, .burst = 20 },
		.whole_sweeps.limit = { .gap = IBC_SECOND, .burst = 4 },
	};
}

void ibc_service_free(struct ibc_service *service)
{
	ibc_snapshot_release(service->snapshot);
	ibc_body_release(service->encoded);
	service->snapshot = NULL;
	service->encoded = NULL;
}

void ibc_service_refresh(struct ibc_service *service)
{
	const struct ibc_snapshot *newest = ibc_monitor_snapshot(service->monitor);

	if (newest == service->snapshot) {
		ibc_snapshot_release(newest);
		return;
	}
	ibc_service_free(service);
	service->snapshot = newest;
	service->serial++;
}

static void refuse_for_memory(struct ibc_session *session)
{
	ibc_session_refuse(session, -ENOMEM, "the subagent is out of memory");
}

static void send_snapshot(struct ibc_service *service, struct ibc_session *session)
{
	ibc_service_refresh(service);
	if (!service->encoded) {
		service->encoded = ibc_body_create(ibc_snapshot_encoded_size(service->snapshot));
		if (!service->encoded) {
			refuse_for_memory(session);
			return;
		}
		ibc_snapshot_encode(service->snapshot, service->encoded->bytes);
	}
	session->snapshot_serial = service->serial;
	service->encoded->references++;
	ibc_session_answer(session, service->encoded);
}

static void send_events(struct ibc_service *service, struct ibc_session *session)
{
	struct ibc_event first;
	size_t count = ibc_monitor_read_event(service->monitor, &session->events, &first);

	if (!count && session->request.header.type == IBC_MESSAGE_NEXT_EVENTS)
		return;

	struct ibc_body *body = ibc_body_create(sizeof(struct ibc_control_events) +
						IBC_CONTROL_MOST_EVENTS * sizeof(first));

	if (!body) {
		refuse_for_memory(session);
		return;
	}

	struct ibc_control_events *answer = (struct ibc_control_events *)body->bytes;

	if (count)
		answer->events[0] = first;
	while (count < IBC_CONTROL_MOST_EVENTS &&
	       ibc_monitor_read_event(service->monitor, &session->events, &answer->events[count]))
		count++;
	answer->missed = session->events.missed;
	body->size = sizeof(*answer) + count * sizeof(first);
	ibc_session_answer(session, body);
}

/* On the core's thread. The session may be freed as soon as the flag is set. */
static void on_done(struct ibc_command *command)
{
	struct ibc_session *session = IBC_CONTAINER_OF(command, struct ibc_session, command);
	int wake_fd = session->wake_fd;

	atomic_store(&session->command_is_done, true);
	eventfd_write(wake_fd, 1);
}

static void submit(struct ibc_service *service, struct ibc_session *session,
		   const struct ibc_command *command)
{
	session->command = *command;
	session->command.deadline = ibc_now(&ibc_system_clock) + IBC_RESET_BUDGET;
	session->command.done = on_done;
	session->state = IBC_SESSION_IN_CORE;
	atomic_store(&session->command_is_done, false);
	ibc_monitor_submit(service->monitor, &session->command);
}

static ibc_usec start_sweep(struct ibc_service *service, struct ibc_session *session, ibc_usec now)
{
	unsigned int parts = service->options->fabric == IBC_FABRIC_NONE ? IBC_SWEEP_LOCAL
									 : session->request.parts;
	struct ibc_sweep_turns *turns =
		parts == IBC_SWEEP_LOCAL ? &service->local_sweeps : &service->whole_sweeps;

	if (turns->last_at != now) {
		if (ibc_rate_limit_due(&turns->limit) > now)
			return ibc_rate_limit_due(&turns->limit);
		ibc_rate_limit_spend(&turns->limit, 1, now);
		turns->last_at = now;
	}
	submit(service, session, &(struct ibc_command){ IBC_COMMAND_SWEEP, .parts = parts });
	return IBC_FOREVER;
}

static void refuse_target(struct ibc_session *session, enum ibc_refusal refusal,
			  const struct ibc_control_target *target)
{
	static const char *const reasons[] = {
		[IBC_BAD_SELECTION] = "no counter is selected, or one that does not exist",
		[IBC_NO_SUCH_TARGET] = "the subagent does not know it",
		[IBC_NOT_ALLOWED] = "the subagent's option AllowReset does not allow that",
		[IBC_NO_PMA] = "the port has no PMA",
		[IBC_TOO_MANY] = "too many resets in one request",
		[IBC_JOB_RUNNING] = "another job is running",
	};
	char why[IBC_MESSAGE_SIZE] = "can't reset ";

	if (target->kind == IBC_RESET_IPOIB_BASELINE)
		ibc_text_append(why, sizeof(why), "interface %u", target->ifindex);
	else if (session->request.header.type == IBC_MESSAGE_RESET)
		ibc_text_append(why, sizeof(why), "%s:%u", target->key, target->port);
	else
		ibc_text_append(why, sizeof(why), "%s",
				target->key[0] ? target->key : "every node");
	ibc_text_append(why, sizeof(why), ": %s", reasons[refusal]);
	ibc_session_refuse(session, refusal == IBC_JOB_RUNNING ? -EBUSY : -EINVAL, why);
}

static void start_resets(struct ibc_service *service, struct ibc_session *session)
{
	const struct ibc_control_request *request = &session->request;
	struct ibc_body *body = ibc_body_create(request->count * sizeof(struct ibc_reset));
	size_t culprit;

	if (!body) {
		refuse_for_memory(session);
		return;
	}

	struct ibc_reset *resets = (struct ibc_reset *)body->bytes;

	for (size_t i = 0; i < request->count; i++) {
		const struct ibc_control_target *target = &request->targets[i];

		resets[i].kind = target->kind;
		ibc_text_copy(resets[i].key, sizeof(resets[i].key), target->key);
		resets[i].port = target->port;
		resets[i].ifindex = target->ifindex;
		resets[i].mask = target->mask;
		resets[i].requester = session->requester;
	}

	enum ibc_refusal refusal = ibc_reset_check(service->snapshot, service->options, resets,
						   request->count, &culprit);

	if (refusal) {
		ibc_body_release(body);
		refuse_target(session, refusal, &request->targets[culprit]);
		return;
	}
	session->body = body;
	submit(service, session,
	       &(struct ibc_command){ IBC_COMMAND_RESET, resets, .count = request->count });
}

static void start_job(struct ibc_service *service, struct ibc_session *session)
{
	const struct ibc_control_target *target = session->request.targets;
	struct ibc_command command = {
		IBC_COMMAND_START_JOB,
		.job = { .counters = target->mask,
			 .baseline = target->kind == IBC_RESET_BASELINE,
			 .requester = session->requester },
	};

	ibc_text_copy(command.job.key, sizeof(command.job.key), target->key);

	enum ibc_refusal refusal = ibc_job_check(service->snapshot, service->options, &command.job);

	if (refusal)
		refuse_target(session, refusal, target);
	else
		submit(service, session, &command);
}

static void start_acknowledgement(struct ibc_service *service, struct ibc_session *session)
{
	const struct ibc_control_target *target = session->request.targets;
	struct ibc_acknowledgement *acknowledgement = &session->acknowledgement;

	*acknowledgement =
		(struct ibc_acknowledgement){ .port = target->port, .kind = target->kind };
	ibc_text_copy(acknowledgement->key, sizeof(acknowledgement->key), target->key);
	submit(service, session,
	       &(struct ibc_command){ IBC_COMMAND_ACKNOWLEDGE, .acknowledgements = acknowledgement,
				      .acknowledgement_count = 1 });
}

static void finish_acknowledgement(const struct ibc_service *service, struct ibc_session *session)
{
	const struct ibc_acknowledgement *acknowledgement = &session->acknowledgement;
	char text[IBC_MESSAGE_SIZE];

	if (!acknowledgement->matched) {
		ibc_text_format(text, sizeof(text), "%s:%u has no such problem",
				acknowledgement->key, acknowledgement->port);
		ibc_session_refuse(session, -EINVAL, text);
		return;
	}
	ibc_requester_describe(text, &session->requester);
	ibc_log(ibc_monitor_log(service->monitor), IBC_LOG_NOTICE,
		"%s:%u: acknowledged over the control socket: %s%s", acknowledgement->key,
		acknowledgement->port,
		acknowledgement->kind ? ibc_problem_kind_name(acknowledgement->kind)
				      : "every problem",
		text);
	ibc_session_answer(session, NULL);
}

static void start_change(struct ibc_service *service, struct ibc_session *session)
{
	const char *group = service->options->control_group;
	struct ibc_requester *requester = &session->requester;
	char why[IBC_MESSAGE_SIZE];

	if (!session->credentials.may_write) {
		ibc_text_format(why, sizeof(why), "only root%s%s may reset or acknowledge%s",
				group ? " and the group " : "", group ? group : "",
				group ? ""
				      : "; the subagent's option ControlGroup can add a group");
		ibc_session_refuse(session, -EPERM, why);
		return;
	}
	ibc_user_name(requester->user, session->credentials.uid);
	ibc_text_copy(requester->note, sizeof(requester->note), session->request.note);
	ibc_service_refresh(service);
	if (session->request.header.type == IBC_MESSAGE_RESET)
		start_resets(service, session);
	else if (session->request.header.type == IBC_MESSAGE_START_JOB)
		start_job(service, session);
	else
		start_acknowledgement(service, session);
}

static const char *explain(int error)
{
	switch (error) {
	case -EBUSY:
		return "another job is running";
	case -ENOMEM:
		return "the subagent is out of memory";
	case -ECANCELED:
		return "the subagent is stopping";
	default:
		return "the request is no longer valid";
	}
}

static void finish_command(struct ibc_service *service, struct ibc_session *session)
{
	int error = session->command.error;

	if (session->command.kind == IBC_COMMAND_ACKNOWLEDGE && (!error || error == -ENOENT)) {
		finish_acknowledgement(service, session);
	} else if (error) {
		ibc_body_release(session->body);
		ibc_session_refuse(session, error, explain(error));
	} else if (session->command.kind == IBC_COMMAND_SWEEP) {
		send_snapshot(service, session);
	} else {
		ibc_session_answer(session, session->body);
	}
}

ibc_usec ibc_service_step(struct ibc_service *service, struct ibc_session *session, ibc_usec now)
{
	if (session->state == IBC_SESSION_IN_CORE) {
		if (atomic_load(&session->command_is_done))
			finish_command(service, session);
		return IBC_FOREVER;
	}
	switch (session->request.header.type) {
	case IBC_MESSAGE_NEXT_SNAPSHOT:
		if (session->snapshot_serial != service->serial)
			send_snapshot(service, session);
		break;
	case IBC_MESSAGE_SNAPSHOT:
		send_snapshot(service, session);
		break;
	case IBC_MESSAGE_FRESH_SNAPSHOT:
		return start_sweep(service, session, now);
	case IBC_MESSAGE_EVENTS:
	case IBC_MESSAGE_NEXT_EVENTS:
		send_events(service, session);
		break;
	default:
		start_change(service, session);
	}
	return IBC_FOREVER;
}

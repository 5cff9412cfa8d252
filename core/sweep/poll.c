#include "core/sweep/poll.h"

#include <stdlib.h>

#include "core/mad/perfmgt.h"

/* With one datagram in ten lost, a query fails this often in a row once in 100,000 times. */
#define MOST_TRIES 5
#define SHORT_TRIES 2
/* After this many timeouts in a row, the round's other ports are spared that attribute. */
#define MOST_ATTRIBUTE_TIMEOUTS 3
/* A round that has samples asks for no more after this long, so that they are still fresh. */
#define LONGEST_ROUND (400 * IBC_MILLISECOND)
/* One poll without a GUID check that answers is bad luck, and is not logged. */
#define UNCONFIRMED_POLLS_TO_WARN 2

static ibc_usec now_of(const struct ibc_poll *poll)
{
	return ibc_now(poll->setup->context->clock);
}

void ibc_poll_renew(struct ibc_poll *poll)
{
	const struct ibc_node *node = poll->pma->node;
	ibc_usec now = now_of(poll);

	for (size_t i = 0; i < node->port_count; i++)
		if (node->ports[i]->pma == poll->pma)
			node->ports[i]->polling.pending = ibc_attributes_due(node->ports[i], now);
	if (poll->has_reply)
		poll->timeouts = 0;
	poll->has_reply = false;
	poll->retakes = 0;
	poll->is_straggler |= poll->pma->is_slow;
}

/* The attributes of @port that @poll has yet to get. */
static unsigned int pending(const struct ibc_poll *poll, const struct ibc_port *port)
{
	const ibc_counter_set *polled = poll->pma->polled;

	if (!port->visible || port->pma != poll->pma)
		return 0;
	return port->polling.pending &
	       ((polled[IBC_PORT_COUNTERS] ? IBC_BIT(IBC_PORT_COUNTERS) : 0) |
		(polled[IBC_PORT_COUNTERS_EXT] ? IBC_BIT(IBC_PORT_COUNTERS_EXT) : 0));
}

static size_t count_pending(const struct ibc_poll *poll)
{
	size_t count = 0;

	for (size_t i = 0; i < poll->pma->node->port_count; i++)
		count += pending(poll, poll->pma->node->ports[i]) != 0;
	return count;
}

static void drop_round(struct ibc_poll *poll)
{
	free(poll->readings);
	poll->readings = NULL;
	poll->count = 0;
}

static void end_poll(struct ibc_poll *poll)
{
	drop_round(poll);
	poll->stage = IBC_POLL_ENDED;
}

static void next_round(struct ibc_poll *poll)
{
	drop_round(poll);
	poll->stage = count_pending(poll) ? IBC_POLL_ASKING : IBC_POLL_ENDED;
	poll->is_straggler = true;
}

static void fail_pma(struct ibc_poll *poll)
{
	struct ibc_node *node = poll->pma->node;

	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port_polling *polling = &node->ports[i]->polling;

		if (node->ports[i]->pma != poll->pma)
			continue;
		polling->reach = IBC_UNREACHABLE;
		polling->timeouts[IBC_PORT_COUNTERS] = polling->timeouts[IBC_PORT_COUNTERS_EXT] = 0;
	}
	ibc_pma_faults_suspend(&poll->setup->faults, poll->pma);
	end_poll(poll);
}

/* The ports take turns at going first, so that neither slow nor mute ones hide the others. */
static bool begin_round(struct ibc_poll *poll)
{
	const struct ibc_node *node = poll->pma->node;

	poll->readings = calloc(node->port_count, sizeof(*poll->readings));
	if (!poll->readings)
		return false;
	poll->count = 0;
	for (size_t i = 0; i < node->port_count; i++) {
		struct ibc_port *port =
			node->ports[(poll->pma->first_to_poll + i) % node->port_count];

		if (pending(poll, port))
			poll->readings[poll->count++].port = port;
	}
	poll->next = 0;
	poll->first_missed = poll->count;
	poll->attribute_timeouts[IBC_PORT_COUNTERS] =
		poll->attribute_timeouts[IBC_PORT_COUNTERS_EXT] = 0;
	poll->guid_tries = 0;
	poll->generation = poll->pma->generation;
	poll->has_sample = false;
	poll->mark = ibc_store_mark(poll->setup->store);
	poll->began_at = now_of(poll);
	return poll->count > 0;
}

/* Then the samples may be another node's, or may lack counters. */
static bool is_outdated(const struct ibc_poll *poll)
{
	return poll->generation != poll->pma->generation;
}

static bool is_silent(const struct ibc_poll *poll)
{
	return !poll->has_reply && poll->timeouts >= MOST_TRIES;
}

static void miss(struct ibc_poll *poll, size_t index)
{
	poll->first_missed = IBC_MIN(poll->first_missed, index);
}

/* Moves on to the next query that is to be sent, or else to the end of the round. */
static void seek_query(struct ibc_poll *poll)
{
	size_t end = poll->count * IBC_ATTRIBUTE_COUNT;

	if (poll->next < end &&
	    (is_silent(poll) || is_outdated(poll) ||
	     (poll->has_sample && now_of(poll) - poll->began_at > LONGEST_ROUND))) {
		miss(poll, poll->next / IBC_ATTRIBUTE_COUNT);
		poll->next = end;
	}
	for (; poll->next < end; poll->next++) {
		size_t index = poll->next / IBC_ATTRIBUTE_COUNT;
		unsigned int attribute = poll->next % IBC_ATTRIBUTE_COUNT;

		if (!(pending(poll, poll->readings[index].port) & IBC_BIT(attribute)))
			continue;
		if (poll->attribute_timeouts[attribute] < MOST_ATTRIBUTE_TIMEOUTS)
			return;
		miss(poll, index);
	}
}

static bool must_check_guid(const struct ibc_poll *poll)
{
	bool must_check = false;

	for (size_t i = 0; i < poll->count; i++) {
		const struct ibc_reading *reading = &poll->readings[i];

		/* Another node need not have this port, and a LID on the move leads nowhere at
		 * first. */
		must_check |= reading->failed || poll->is_straggler;
		if (reading->sample.present)
			must_check |= ibc_moved_lids_must_check(
				poll->setup->moved_lids, reading->port,
				ibc_store_record(reading->port), &reading->sample, reading->at);
	}
	return must_check;
}

static bool has_refusal(const struct ibc_poll *poll)
{
	for (size_t i = 0; i < poll->count; i++)
		if (poll->readings[i].failed)
			return poll->pma->last_result == IBC_MAD_REFUSED;
	return false;
}

static void end_asking(struct ibc_poll *poll)
{
	const struct ibc_node *node = poll->pma->node;

	for (size_t i = 0; poll->first_missed < poll->count && i < node->port_count; i++)
		if (node->ports[i] == poll->readings[poll->first_missed].port)
			poll->pma->first_to_poll = (uint8_t)i;
	if (is_outdated(poll))
		next_round(poll);
	else if (is_silent(poll))
		fail_pma(poll);
	else if (!poll->has_sample && !has_refusal(poll))
		poll->stage = IBC_POLL_READY;
	else
		poll->stage = must_check_guid(poll) ? IBC_POLL_CHECKING : IBC_POLL_HELD;
	if (poll->stage == IBC_POLL_CHECKING)
		poll->timeouts = 0;
}

/* False for a timeout, which it counts. */
static bool was_answered(struct ibc_poll *poll, const struct ibc_mad_request *request,
			 enum ibc_mad_result result)
{
	poll->in_flight--;
	if (result == IBC_MAD_TIMED_OUT || result == IBC_MAD_UNSENT) {
		poll->timeouts++;
		poll->is_straggler = true;
		return false;
	}
	poll->timeouts = 0;
	poll->pma->is_slow = now_of(poll) - request->sent_at > poll->setup->short_timeout / 2;
	poll->is_straggler |= poll->pma->is_slow;
	return true;
}

static void on_capabilities(struct ibc_mad_request *request, enum ibc_mad_result result,
			    const uint8_t *reply)
{
	struct ibc_poll_query *query = IBC_CONTAINER_OF(request, struct ibc_poll_query, request);
	struct ibc_poll *poll = query->poll;
	bool answered = was_answered(poll, request, result);

	if (!ibc_pma_on_capabilities(poll->pma, request, result, reply) &&
	    (answered || poll->timeouts >= MOST_TRIES))
		fail_pma(poll);
	query->done(query);
}

static void on_timeout(struct ibc_poll *poll, struct ibc_reading *reading, int attribute)
{
	struct ibc_port_polling *polling = &reading->port->polling;

	if (poll->attribute_timeouts[attribute] < MOST_ATTRIBUTE_TIMEOUTS)
		poll->attribute_timeouts[attribute]++;
	/* A query that is known to fail gets one try. */
	if (++polling->timeouts[attribute] < MOST_TRIES && !polling->faults[attribute].failures)
		return;
	polling->timeouts[attribute] = 0;
	reading->failed |= IBC_BIT(attribute);
}

static void on_counters(struct ibc_mad_request *request, enum ibc_mad_result result,
			const uint8_t *reply)
{
	struct ibc_poll_query *query = IBC_CONTAINER_OF(request, struct ibc_poll_query, request);
	struct ibc_poll *poll = query->poll;
	struct ibc_reading *reading = query->reading;
	int attribute = query->attribute;
	bool had_extended = poll->pma->polled[IBC_PORT_COUNTERS_EXT];

	if (ibc_pma_on_counters(poll->pma, attribute, request, result) && had_extended)
		ibc_pma_faults_warn(&poll->setup->faults, poll->pma, "reading PortCounters alone");
	if (!was_answered(poll, request, result)) {
		on_timeout(poll, reading, attribute);
	} else {
		poll->has_reply = true;
		poll->attribute_timeouts[attribute] = reading->port->polling.timeouts[attribute] =
			0;
		*(reply ? &reading->answered : &reading->failed) |= IBC_BIT(attribute);
	}
	if (reply) {
		ibc_perfmgt_decode_counters(reply, attribute, poll->pma->polled[attribute],
					    &reading->sample);
		reading->at = now_of(poll);
		reading->port->polling.reach = IBC_REACHABLE;
		poll->has_sample = true;
	}
	seek_query(poll);
	if (!poll->in_flight && poll->next == poll->count * IBC_ATTRIBUTE_COUNT)
		end_asking(poll);
	query->done(query);
}

/* The PMA answers, so its node is not lost. But nothing shows whose samples these are. */
static void withhold_samples(struct ibc_poll *poll)
{
	struct ibc_pma *pma = poll->pma;

	if (pma->unconfirmed_polls < UNCONFIRMED_POLLS_TO_WARN &&
	    ++pma->unconfirmed_polls == UNCONFIRMED_POLLS_TO_WARN)
		ibc_pma_faults_warn(&poll->setup->faults, pma,
				    "its values are withheld until its GUID is confirmed");
	if (pma->unconfirmed_polls == UNCONFIRMED_POLLS_TO_WARN)
		pma->routing = IBC_ROUTING_UNKNOWN;
	for (size_t i = 0; i < poll->count; i++)
		if (poll->readings[i].port->discovery.vanished)
			poll->readings[i].port->polling.reach = IBC_UNREACHABLE;
	end_poll(poll);
}

static void on_guid(struct ibc_guid_check *check, enum ibc_guid_result result)
{
	struct ibc_poll_query *query = IBC_CONTAINER_OF(check, struct ibc_poll_query, guid_check);
	struct ibc_poll *poll = query->poll;
	struct ibc_pma *pma = poll->pma;

	poll->in_flight--;
	poll->guid_tries = check->tried;
	poll->timeouts = result == IBC_NO_ANSWER ? poll->timeouts + 1 : 0;
	poll->is_straggler |= result == IBC_NO_ANSWER;
	if (is_outdated(poll)) {
		next_round(poll);
	} else if (result == IBC_NO_ANSWER) {
		if (poll->guid_tries >= MOST_TRIES)
			withhold_samples(poll);
	} else {
		ibc_moved_lids_on_check(poll->setup->moved_lids, pma, result);
		poll->stage = IBC_POLL_READY;
		if (result == IBC_OTHER_NODE)
			fail_pma(poll);
		else if (pma->unconfirmed_polls == UNCONFIRMED_POLLS_TO_WARN)
			ibc_pma_faults_on_recovery(&poll->setup->faults, pma,
						   "its GUID is confirmed again");
		pma->unconfirmed_polls = 0;
	}
	query->done(query);
}

bool ibc_poll_is_slow(const struct ibc_poll *poll)
{
	return poll->pma->is_slow || poll->timeouts >= SHORT_TRIES ||
	       (poll->stage == IBC_POLL_CHECKING && poll->pma->unconfirmed_polls);
}

bool ibc_poll_has_query(const struct ibc_poll *poll)
{
	if (poll->stage != IBC_POLL_ASKING && poll->stage != IBC_POLL_CHECKING)
		return false;
	if (!poll->in_flight)
		return true;
	/* A PMA that may be dead gets one query at a time, and so takes up little of the window. */
	return poll->stage == IBC_POLL_ASKING && poll->readings && poll->has_reply &&
	       poll->next < poll->count * IBC_ATTRIBUTE_COUNT &&
	       poll->in_flight < poll->setup->context->options->max_in_flight_per_node;
}

static ibc_usec timeout_of(const struct ibc_poll *poll, bool has_had_short_tries)
{
	return has_had_short_tries || ibc_poll_is_slow(poll)
		       ? poll->setup->context->options->mad_timeout
		       : poll->setup->short_timeout;
}

static void submit(struct ibc_poll *poll, struct ibc_mad_request *request, ibc_usec timeout)
{
	request->priority = IBC_MAD_NORMAL;
	request->timeout = timeout;
	request->tries = IBC_MAD_TRIES;
	request->repeats_only_if_busy = true;
	ibc_pma_address(poll->setup->context, poll->pma, request);
	ibc_engine_submit(poll->setup->context->engine, request);
}

static bool ask_counters(struct ibc_poll *poll, struct ibc_poll_query *query)
{
	if (!poll->readings && !begin_round(poll)) {
		end_poll(poll);
		return false;
	}
	seek_query(poll);
	if (poll->next == poll->count * IBC_ATTRIBUTE_COUNT) {
		if (!poll->in_flight)
			end_asking(poll);
		return false;
	}
	query->reading = &poll->readings[poll->next / IBC_ATTRIBUTE_COUNT];
	query->attribute = (int)(poll->next++ % IBC_ATTRIBUTE_COUNT);

	const struct ibc_port *port = query->reading->port;

	ibc_perfmgt_get_counters(query->request.mad, query->attribute, port->number);
	query->request.done = on_counters;
	submit(poll, &query->request,
	       timeout_of(poll, port->polling.timeouts[query->attribute] >= SHORT_TRIES ||
					port->polling.faults[query->attribute].failures));
	return true;
}

bool ibc_poll_send(struct ibc_poll *poll, struct ibc_poll_query *query)
{
	struct ibc_guid_check *check = &query->guid_check;

	query->poll = poll;
	if (poll->stage == IBC_POLL_CHECKING) {
		check->request.priority = IBC_MAD_NORMAL;
		check->request.timeout = timeout_of(poll, false);
		check->tried = poll->guid_tries;
		check->tries = poll->guid_tries + 1;
		check->done = on_guid;
		ibc_guid_check_start(poll->setup->context, poll->pma, check);
	} else if (!poll->readings && !ibc_pma_has_capabilities(poll->pma)) {
		ibc_perfmgt_get_capabilities(query->request.mad);
		query->request.done = on_capabilities;
		submit(poll, &query->request, timeout_of(poll, false));
	} else if (!ask_counters(poll, query)) {
		return false;
	}
	poll->in_flight++;
	return true;
}

void ibc_poll_release(struct ibc_poll *poll)
{
	poll->stage = ibc_moved_lids_are_suspected(poll->setup->moved_lids) ? IBC_POLL_CHECKING
									    : IBC_POLL_READY;
}

/* False if a reset overlapped it. */
static bool account_for(struct ibc_poll *poll, const struct ibc_reading *reading)
{
	struct ibc_port *port = reading->port;

	port->polling.pending &= ~reading->failed;
	if (reading->failed && !reading->answered && !pending(poll, port) &&
	    !(ibc_store_freshness(port)->since_sweep))
		port->polling.reach = IBC_UNREACHABLE;
	if (!reading->sample.present || !port->visible)
		return true;
	if (!ibc_store_can_use(poll->setup->store, port, poll->mark))
		return false;
	port->polling.pending &= ~reading->answered;

	ibc_counter_set rose = ibc_store_add_sample(poll->setup->store, port, IBC_SOURCE_PMA,
						    &reading->sample, reading->at);

	poll->setup->faults.fabric_changed |=
		(rose & IBC_BIT(IBC_LINK_DOWNED)) ||
		((rose & IBC_BIT(IBC_RCV_PACKETS)) && port->status.state == IBC_STATE_DOWN);
	return true;
}

void ibc_poll_account(struct ibc_poll *poll)
{
	bool overlaps = false;

	for (size_t i = 0; i < poll->count; i++) {
		const struct ibc_reading *reading = &poll->readings[i];

		if (account_for(poll, reading))
			continue;
		overlaps = true;
		if (poll->retakes == IBC_MOST_RETAKES)
			reading->port->polling.pending &= ~reading->answered;
	}
	if (!poll->has_reply && poll->timeouts && !count_pending(poll)) {
		fail_pma(poll);
		return;
	}
	ibc_pma_faults_judge(&poll->setup->faults, poll->pma, poll->readings, poll->count);
	next_round(poll);
	if (!overlaps || poll->stage == IBC_POLL_ENDED || poll->retakes == IBC_MOST_RETAKES)
		return;
	poll->stage = IBC_POLL_PAUSED;
	poll->resume_at = now_of(poll) + (IBC_RETAKE_PAUSE << poll->retakes++);
}

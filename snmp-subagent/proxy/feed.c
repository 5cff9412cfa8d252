#include "snmp-subagent/proxy/feed.h"

#include <errno.h>

#include "snmp-subagent/netsnmp.h"

#define RETRY_SECONDS 1
/* No request is answered while we wait for a subagent that hangs, and clients retry after 1 s. */
#define CONNECT_TIMEOUT (250 * IBC_MILLISECOND)

static void disconnect(struct feed *feed)
{
	if (feed->client)
		unregister_readfd(ibc_control_fd(feed->client));
	ibc_control_close(feed->client);
	feed->client = NULL;
}

static void take_snapshots(int fd, void *context)
{
	struct feed *feed = context;
	const struct ibc_snapshot *snapshot;
	int error;

	while (!(error = ibc_control_next_snapshot(feed->client, 0, &snapshot)))
		fabric_take(feed->fabric, snapshot, ibc_control_info(feed->client)->started_at,
			    ibc_now(&ibc_system_clock));
	if (error == -EAGAIN)
		return;
	ibc_log(feed->log, IBC_LOG_WARNING, "lost the subagent, and will keep trying: %s",
		ibc_control_error(feed->client));
	/* The first tries will find that nothing listens, which is no news. */
	feed->logged_error = -ENOENT;
	disconnect(feed);
}

static void try_to_connect(struct feed *feed)
{
	char why[IBC_MESSAGE_SIZE];
	int error = ibc_control_connect(&feed->client, feed->path, CONNECT_TIMEOUT, why);

	if (error == -ECONNREFUSED)
		error = -ENOENT;
	if (error && error != feed->logged_error)
		ibc_log(feed->log, IBC_LOG_WARNING,
			"can't connect to the subagent, and will keep trying: %s", why);
	feed->logged_error = error;
	if (error)
		return;
	ibc_log(feed->log, IBC_LOG_INFO, "connected to the subagent at %s", feed->path);
	if (!ibc_control_info(feed->client)->reads_fabric)
		ibc_log(feed->log, IBC_LOG_WARNING,
			"the subagent reads no switches; set its option Fabric to switches or all");
	register_readfd(ibc_control_fd(feed->client), take_snapshots, feed);
	take_snapshots(ibc_control_fd(feed->client), feed);
}

static void on_alarm(unsigned int alarm, void *context)
{
	struct feed *feed = context;

	if (!feed->client)
		try_to_connect(feed);

	bool is_silent = feed->fabric->snapshot &&
			 !fabric_is_fresh(feed->fabric, ibc_now(&ibc_system_clock));

	if (is_silent != feed->logged_silence)
		ibc_log(feed->log, is_silent ? IBC_LOG_WARNING : IBC_LOG_NOTICE, "%s",
			is_silent ? "the subagent's last values are too old, so no switch answers"
				  : "the subagent sends values again");
	feed->logged_silence = is_silent;
}

void feed_start(struct feed *feed)
{
	try_to_connect(feed);
	feed->alarm = snmp_alarm_register(RETRY_SECONDS, SA_REPEAT, on_alarm, feed);
}

void feed_stop(struct feed *feed)
{
	snmp_alarm_unregister(feed->alarm);
	disconnect(feed);
}

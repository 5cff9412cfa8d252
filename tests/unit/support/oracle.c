#include "tests/unit/support/oracle.h"

#include <inttypes.h>

/* Two more ways to read a counter, beside those of enum mock_form. */
enum {
	VIA_SYSFS = MOCK_FORMS,
	WAYS,
	VPORT = MOCK_FORMS
};

#define RECENT_READS 128
/* With the default MadTimeout. */
#define SET_WINDOW (600 * IBC_MILLISECOND)

/* One counter of one port for one front end, in the units of the wire. */
struct tab {
	uint64_t total;		/* in the last snapshot, scaled */
	uint64_t audited;	/* the truth at the last audit */
	uint64_t missed;	/* by then */
	uint64_t excused;	/* since then */
	uint64_t seen;		/* the truth at a sample that is known to have been taken */
	uint64_t read[WAYS];	/* the truth when a reset by this front end read it */
	uint64_t hidden;	/* what clears took that may not have been noticed yet */
	uint64_t hidden_beyond; /* the value at which the register would hide them */
	ibc_usec hidden_at;
	uint64_t at_stake; /* cleared or wrapped away since the last audit, so lost in a crash */
	bool between_sources;
	bool crashed; /* and has not been audited since */
};

struct watch {
	struct tab tabs[IBC_COUNTER_COUNT];
	struct {
		ibc_usec at;
		uint64_t truth[IBC_COUNTER_COUNT];
	} reads[RECENT_READS];
	size_t read_count;
	enum ibc_source source;
	unsigned int ways_read; /* since a reset confirmed the node; later reads are a sweep's */
	ibc_usec round_ends_by;
	ibc_usec crashed_at;
	uint32_t outside_resets;
	bool cleared_outside; /* since the last audit */
};

static struct {
	struct mock_port *ports[ORACLE_PORTS];
	struct watch watches[2][ORACLE_PORTS + 1]; /* the last is for all other ports */
	const struct front_end *setter;		   /* who is clearing; NULL for an outsider */
	ibc_usec set_sent_at;
	const struct mock_node *decoy;
	const struct mock_node *healthy[2];
	struct oracle_score score;
	unsigned int seed;
	const unsigned int *step;
} oracle;

static struct watch *watch_of(const struct front_end *front_end, const struct mock_port *port)
{
	size_t index = 0;

	while (index < ORACLE_PORTS && oracle.ports[index] != port)
		index++;
	return &oracle.watches[front_end - rig.front_ends][index];
}

static void convict(const struct front_end *front_end, const struct mock_port *port,
		    enum ibc_counter counter, const char *charge, uint64_t value, uint64_t bound)
{
	char key[IBC_KEY_SIZE];

	rig_key(key, port->node);
	ck_abort_msg("seed %u, step %u: %s, %s:%u %s: %s: %" PRIu64 " against %" PRIu64,
		     oracle.seed, *oracle.step, front_end == AGENT ? "subagent" : "plugin", key,
		     port->number, ibc_counters[counter].name, charge, value, bound);
}

/* The register behind what @front_end shows. */
static unsigned int form_read(const struct front_end *front_end, const struct mock_port *port,
			      enum ibc_counter counter)
{
	bool has_wide = mock_held(port->node, MOCK_WIDE) & IBC_BIT(counter);

	if (watch_of(front_end, port)->source == IBC_SOURCE_PMA)
		return has_wide ? MOCK_WIDE : MOCK_NARROW;
	if (!has_wide || !(MOCK_WIDE_FILES & IBC_BIT(counter)))
		return MOCK_NARROW;
	return port->node->sysfs.vport_traffic ? VPORT : MOCK_WIDE;
}

static void note_read(const struct front_end *front_end, const struct mock_port *port,
		      unsigned int way)
{
	struct watch *watch = watch_of(front_end, port);
	size_t index = watch->read_count++ % RECENT_READS;

	watch->reads[index].at = rig.clock.now;
	memcpy(watch->reads[index].truth, port->truth, sizeof(port->truth));
	if (watch->ways_read & IBC_BIT(way))
		return;
	watch->ways_read |= IBC_BIT(way);
	ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
		watch->tabs[counter].read[way] = port->truth[counter];
}

static void on_sysfs_read(const struct mock_host *host, const struct mock_port *port)
{
	note_read(IBC_CONTAINER_OF(host, struct front_end, host), port, VIA_SYSFS);
}

/* A reset confirms the node, reads and sets. A sweep beside it may confirm the node as well. */
static void follow_round(struct watch *watch, const struct mock_request *request)
{
	bool resetting = oracle.setter->is_resetting;

	if (request->method == MOCK_SET || !resetting)
		watch->round_ends_by = 0;
	if (request->class != MOCK_SMP || rig.clock.now < watch->round_ends_by)
		return;
	watch->ways_read = 0;
	if (resetting)
		watch->round_ends_by = rig.clock.now + IBC_RESET_BUDGET;
}

static void on_request(void *context, const struct mock_request *request)
{
	oracle.setter = IBC_CONTAINER_OF(request->transport, struct front_end, transport);
	oracle.set_sent_at = request->at;
	if (request->method == MOCK_SET && request->node == oracle.decoy)
		convict(oracle.setter, &request->node->port[request->port], SYMBOLS,
			"a Set reached the wrong node", request->to.lid, 0);
	for (size_t i = 0; i < ORACLE_PORTS; i++)
		if (request->node == oracle.ports[i]->node)
			follow_round(watch_of(oracle.setter, oracle.ports[i]), request);
	if (request->class == MOCK_PMA && request->method == MOCK_GET &&
	    request->attribute != MOCK_CLASS_PORT_INFO)
		note_read(oracle.setter, &request->node->port[request->port],
			  request->attribute == MOCK_PORT_COUNTERS ? MOCK_NARROW : MOCK_WIDE);
}

/* The truth when the reset that is now clearing read the port. */
static uint64_t truth_at_read(const struct mock_port *port, enum ibc_counter counter,
			      unsigned int way)
{
	const struct front_end *setter = oracle.setter;
	const struct watch *watch = watch_of(setter, port);
	uint64_t truth = watch->tabs[counter].read[way];

	if (setter->collector && setter->options.auto_clear == IBC_SCOPE_NONE &&
	    rig_snapshot(setter)->job.state != IBC_JOB_ACTIVE)
		return truth;
	/* On the wire a job's read looks like a sweep's, so it may be any that is young enough. */
	for (size_t i = 0; i < IBC_MIN(watch->read_count, RECENT_READS); i++)
		if (watch->reads[i].at >= oracle.set_sent_at - SET_WINDOW)
			truth = IBC_MIN(truth, watch->reads[i].truth[counter]);
	return truth;
}

static void on_clear(const struct mock_port *port, enum mock_form form, enum ibc_counter counter)
{
	uint64_t value = port->reg[form][counter];

	for_each_front_end(front_end) {
		struct watch *watch = watch_of(front_end, port);
		struct tab *tab = &watch->tabs[counter];
		unsigned int way = watch->source == IBC_SOURCE_PMA ? form : VIA_SYSFS;

		if (form_read(front_end, port, counter) != form)
			continue;

		uint64_t known = oracle.setter ? truth_at_read(port, counter, way) : tab->seen;
		uint64_t unseen = port->truth[counter] - known;
		uint64_t lost = port->wraps & IBC_BIT(counter) ? unseen : IBC_MIN(value, unseen);

		tab->excused += lost;
		if (value > lost) {
			tab->hidden_beyond = tab->hidden ? IBC_MIN(tab->hidden_beyond, value - lost)
							 : value - lost;
			tab->hidden += value - lost;
		}
		tab->hidden_at = rig.clock.now;
		tab->at_stake += oracle.setter ? 0 : value;
	}
}

void oracle_clear_outside(struct mock_port *port, enum mock_form form, ibc_counter_set counters)
{
	oracle.setter = NULL;
	mock_clear(port, form, counters);
	for_each_front_end(front_end)
		watch_of(front_end, port)->cleared_outside = true;
}

void oracle_count(struct mock_port *port, enum ibc_counter counter, uint64_t amount)
{
	uint64_t max = mock_narrow_max(counter);
	uint64_t room = max - port->reg[MOCK_NARROW][counter];
	bool wraps = port->wraps & IBC_BIT(counter);

	/* Nobody can follow a counter that goes round between two samples. */
	for_each_front_end(front_end)
		if (wraps &&
		    port->truth[counter] + amount - watch_of(front_end, port)->tabs[counter].seen >
			    max / 4)
			return;
	mock_count(port, counter, amount);
	for_each_front_end(front_end) {
		struct tab *tab = &watch_of(front_end, port)->tabs[counter];
		unsigned int form = form_read(front_end, port, counter);

		if (form == MOCK_NARROW && amount > room && wraps)
			tab->at_stake += max + 1;
		else if (form == MOCK_NARROW && amount > room)
			tab->excused += amount - room;
		if (form != VPORT && port->reg[form][counter] >= tab->hidden_beyond) {
			tab->excused += tab->hidden;
			tab->hidden = 0;
		}
	}
}

void oracle_read_back(const struct mock_port *port)
{
	for_each_front_end(front_end)
		ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
			watch_of(front_end, port)->tabs[counter].hidden = 0;
}

void oracle_crash(struct front_end *front_end)
{
	rig_crash(front_end);
	for (size_t i = 0; i < ORACLE_PORTS; i++) {
		struct watch *watch = watch_of(front_end, oracle.ports[i]);

		watch->crashed_at = rig.clock.now;
		ibc_for_each_counter(counter, IBC_ALL_COUNTERS)
			watch->tabs[counter].crashed = true;
	}
}

static void judge_view(const struct front_end *front_end, const struct mock_port *port,
		       const struct ibc_port_view *view)
{
	struct watch *watch = watch_of(front_end, port);

	if (view->source != watch->source && view->source != IBC_SOURCE_NONE) {
		watch->source = view->source;
		/* It may come upon a clear that the other source did not show. */
		watch->cleared_outside = true;
		ibc_for_each_counter(counter, IBC_ALL_COUNTERS) {
			struct tab *tab = &watch->tabs[counter];

			tab->between_sources = true;
			tab->at_stake = port->truth[counter];
		}
	}
	ibc_for_each_counter(counter, view->recent) {
		struct tab *tab = &watch->tabs[counter];
		uint64_t total = view->total[counter];
		uint64_t truth = rig_scale(counter, port->truth[counter]);

		if (total > truth)
			convict(front_end, port, counter, "above the truth", total, truth);
		if (total < tab->total && !(tab->crashed && tab->at_stake))
			convict(front_end, port, counter, "fell", total, tab->total);
		if (total < tab->total && view->discontinuity_at < watch->crashed_at)
			convict(front_end, port, counter, "fell and did not say so", total,
				tab->total);
		tab->total = total;
	}
}

static void on_snapshot(void *front_end)
{
	for (size_t i = 0; i < ORACLE_PORTS && ((struct front_end *)front_end)->collector; i++) {
		const struct ibc_port_view *view = rig_find(front_end, oracle.ports[i]);

		if (view)
			judge_view(front_end, oracle.ports[i], view);
	}
}

void oracle_watch(struct mock_port *const ports[ORACLE_PORTS], unsigned int seed,
		  const unsigned int *step)
{
	memset(&oracle, 0, sizeof(oracle));
	memcpy(oracle.ports, ports, sizeof(oracle.ports));
	oracle.seed = seed;
	oracle.step = step;
	rig.fabric->clearing = on_clear;
	rig.wire->serving = on_request;
	for_each_front_end(front_end) {
		front_end->host.reading = on_sysfs_read;
		front_end->setup.published = on_snapshot;
		front_end->setup.context = front_end;
	}
}

void oracle_watch_bystanders(const struct mock_node *decoy, const struct mock_node *healthy_adapter,
			     const struct mock_node *healthy_switch)
{
	oracle.decoy = decoy;
	oracle.healthy[0] = healthy_adapter;
	oracle.healthy[1] = healthy_switch;
}

static ibc_counter_set sampled_since(const struct front_end *front_end,
				     const struct mock_port *port, ibc_usec start)
{
	const struct ibc_port_view *view = rig_find(front_end, port);

	return view && view->sampled_at >= start ? view->fresh : 0;
}

static void judge_healthy_ports(const struct front_end *front_end, ibc_usec start)
{
	if (rig.clock.now - start > RIG_INTERVAL)
		convict(front_end, rig.port, SYMBOLS, "a sweep outlasted the interval",
			(uint64_t)(rig.clock.now - start), RIG_INTERVAL);
	/* A node has no values while another process holds its lock and waits for a slow disk. */
	if (AGENT->worker.delay && AGENT->collector &&
	    rig_snapshot(AGENT)->job.state != IBC_JOB_IDLE &&
	    !rig_snapshot(AGENT)->job.request.key[0] &&
	    (rig_snapshot(AGENT)->job.state == IBC_JOB_ACTIVE ||
	     rig_snapshot(AGENT)->job.ended_at >= start - IBC_SECOND))
		return;
	for (size_t i = 0; i < IBC_ARRAY_SIZE(oracle.healthy); i++) {
		const struct mock_node *node = oracle.healthy[i];

		/* A port that has just been discovered has yet to get its first sweep. */
		for (const struct mock_port *port = &node->port[1];
		     port <= &node->port[node->port_count]; port++)
			if (rig_find(front_end, port) &&
			    rig_view(front_end, port)->sampled_at != IBC_NEVER &&
			    !sampled_since(front_end, port, start - RIG_INTERVAL))
				convict(front_end, port, SYMBOLS, "a healthy port missed a sweep",
					0, 1);
	}
}

void oracle_sweep(struct front_end *front_end)
{
	/* Long enough for what is under way to end. */
	rig_run(RIG_INTERVAL);

	ibc_usec start = rig.clock.now;

	rig_sweep_now(front_end);
	judge_healthy_ports(front_end, start);
	for (size_t i = 0; i < ORACLE_PORTS; i++) {
		const struct mock_port *port = oracle.ports[i];

		ibc_for_each_counter(counter, sampled_since(front_end, port, start)) {
			struct tab *tab = &watch_of(front_end, port)->tabs[counter];

			if (tab->between_sources)
				tab->excused += port->truth[counter] - tab->seen;
			tab->between_sources = false;
			tab->seen = port->truth[counter];
			if (tab->hidden_at < start)
				tab->hidden = 0;
		}
	}
}

static bool reads_everything(const struct front_end *front_end, ibc_usec start)
{
	for (size_t i = 0; i < ORACLE_PORTS; i++) {
		const struct mock_port *port = oracle.ports[i];
		bool in_reach = port->node->device[0] || front_end->options.source != IBC_USE_SYSFS;

		if (in_reach &&
		    (sampled_since(front_end, port, start) & BASIC_COUNTERS) != BASIC_COUNTERS)
			return false;
	}
	return true;
}

static void audit_counter(const struct front_end *front_end, const struct mock_port *port,
			  enum ibc_counter counter)
{
	struct tab *tab = &watch_of(front_end, port)->tabs[counter];
	uint64_t missed = port->truth[counter] - tab->total / rig_scale(counter, 1);
	uint64_t excused = tab->excused + (tab->crashed ? tab->at_stake : 0);

	if (missed > tab->missed + excused)
		convict(front_end, port, counter, "missed counts", missed - tab->missed, excused);
	/* Seen from an old checkpoint, a wrap can look like a clear. */
	if (tab->crashed && tab->at_stake)
		watch_of(front_end, port)->cleared_outside = true;
	if (tab->audited != port->truth[counter]) {
		oracle.score.audits++;
		oracle.score.excused += excused > 0;
	}
	tab->audited = port->truth[counter];
	tab->missed = missed;
	tab->excused = tab->at_stake = 0;
	tab->crashed = false;
}

static void audit_outside_resets(const struct front_end *front_end, const struct mock_port *port)
{
	struct watch *watch = watch_of(front_end, port);
	uint32_t count = rig_view(front_end, port)->outside_resets;

	if (count != watch->outside_resets && !watch->cleared_outside)
		convict(front_end, port, SYMBOLS, "outside resets of the port", count,
			watch->outside_resets);
	watch->outside_resets = count;
	watch->cleared_outside = false;
}

void oracle_audit(struct front_end *front_end)
{
	ibc_usec start;
	unsigned int sweeps = 0;

	do {
		if (sweeps++ > 2 * RIG_LONGEST_BACK_OFF)
			convict(front_end, rig.port, SYMBOLS, "sweeps without every port", sweeps,
				1);
		/* All zeros in sysfs may be a refusal, so it is withheld until counts resume. */
		for (size_t i = 0; i < ORACLE_PORTS && sweeps > 1; i++)
			oracle_count(oracle.ports[i], IBC_RCV_PACKETS, 1);
		start = rig.clock.now + RIG_INTERVAL;
		oracle_sweep(front_end);
	} while (!reads_everything(front_end, start));

	for (size_t i = 0; i < ORACLE_PORTS; i++) {
		const struct mock_port *port = oracle.ports[i];

		if (!sampled_since(front_end, port, start))
			continue;
		ibc_for_each_counter(counter, sampled_since(front_end, port, start))
			audit_counter(front_end, port, counter);
		audit_outside_resets(front_end, port);
	}
	/* What the sweep found gets time to reach the ledger. */
	rig_run(IBC_SECOND);
}

struct oracle_score oracle_score(void)
{
	return oracle.score;
}

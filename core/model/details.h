/*
 * Details: why packets were dropped, what forward error correction (FEC) repaired, and what
 * transmit wait cost. They are kept in memory only. A total starts at what the hardware showed
 * when it was first read, and keeps rising through a clear.
 *
 * The views hold no pointers. Their @port is an index into the snapshot's ports.
 */
#ifndef IBC_MODEL_DETAILS_H
#define IBC_MODEL_DETAILS_H

#include "core/base/clock.h"
#include "core/model/counters.h"
#include "core/model/link.h"

/* A reason's number is its bit in a set of details, and in ibcResetDetails. */
enum ibc_drop_reason {
	IBC_DROP_LOCAL_PHYSICAL,
	IBC_DROP_MALFORMED,
	IBC_DROP_BUFFER_OVERRUN,
	IBC_DROP_DLID_MAPPING,
	IBC_DROP_VL_MAPPING,
	IBC_DROP_LOOPING,
	IBC_DROP_INACTIVE,
	IBC_DROP_NEIGHBOR_MTU,
	IBC_DROP_SW_LIFETIME,
	IBC_DROP_HOQ_LIFETIME,
	IBC_DROP_REASON_COUNT
};

/* Bits of enum ibc_drop_reason, and one for all FEC counts, which are cleared together. */
typedef uint16_t ibc_detail_set;

#define IBC_ALL_DROP_REASONS (IBC_BIT(IBC_DROP_REASON_COUNT) - 1)
#define IBC_DETAIL_FEC IBC_BIT(IBC_DROP_REASON_COUNT)
#define IBC_ALL_DETAILS (IBC_ALL_DROP_REASONS | IBC_DETAIL_FEC)

/* The counters that the reasons break down. */
enum ibc_drop_parent {
	IBC_PARENT_RCV_ERRORS,
	IBC_PARENT_RELAY_ERRORS,
	IBC_PARENT_XMIT_DISCARDS,
	IBC_DROP_PARENT_COUNT
};

struct ibc_drop_reason_info {
	const char *name;	    /* as in the MIB, after "ibcDrop" */
	const char *perfquery_name; /* as perfquery -E or -D prints it */
	const char *meaning;	    /* a few words for an operator */
	enum ibc_drop_parent parent;
};

extern const struct ibc_drop_reason_info ibc_drop_reasons[IBC_DROP_REASON_COUNT];
extern const enum ibc_counter ibc_drop_parents[IBC_DROP_PARENT_COUNT];

ibc_detail_set ibc_drop_reasons_of(enum ibc_drop_parent parent);

/* A port has one once its reasons have been read, which takes a parent counter above 0. */
struct ibc_drop_view {
	uint32_t port;
	ibc_detail_set known;	  /* the reasons that have a value */
	ibc_detail_set saturated; /* of those, the ones at their maximum, which have no rise */
	ibc_usec sampled_at;
	ibc_usec discontinuity_at; /* the totals began */
	ibc_usec reset_at;	   /* the last reset of a reason that was asked for; or IBC_NEVER */
	uint64_t total[IBC_DROP_REASON_COUNT];
	/* What a parent has risen by, since the totals began, beyond the rise of its reasons. */
	uint64_t unexplained[IBC_DROP_PARENT_COUNT];
	/* What the last read of each reason added. Counts of unknown age are left out. */
	uint16_t rise[IBC_DROP_REASON_COUNT];
};

/* The reason of @parent that rose most at the last read. False if none rose. */
bool ibc_drop_main_reason(const struct ibc_drop_view *drops, enum ibc_drop_parent parent,
			  enum ibc_drop_reason *reason);

/* The values of PortInfoExtended's FECModeActive. */
enum ibc_fec_mode {
	IBC_FEC_NONE,
	IBC_FEC_FIRE_CODE,
	IBC_FEC_RS_528,
	IBC_FEC_RS_271,
	IBC_FEC_RS_544,
	IBC_FEC_MODE_COUNT
};

/* Such as "RS(544,514)". */
const char *ibc_fec_mode_name(enum ibc_fec_mode mode);

static inline bool ibc_fec_is_reed_solomon(enum ibc_fec_mode mode)
{
	return mode >= IBC_FEC_RS_528;
}

enum ibc_fec_counter {
	IBC_FEC_CORRECTED_BLOCKS, /* with Fire code, these two are the sums of the lanes */
	IBC_FEC_UNCORRECTABLE_BLOCKS,
	IBC_FEC_CORRECTED_SYMBOLS, /* only with Reed-Solomon */
	IBC_FEC_SYNC_HEADER_ERRORS,
	IBC_FEC_UNKNOWN_BLOCKS,
	IBC_FEC_COUNTER_COUNT
};

enum ibc_fec_lane_counter {
	IBC_LANE_CORRECTED,	  /* symbols with Reed-Solomon, blocks with Fire code */
	IBC_LANE_UNCORRECTABLE,	  /* blocks, only with Fire code */
	IBC_LANE_ERRORS_DETECTED, /* not with Reed-Solomon */
	IBC_LANE_COUNTER_COUNT
};

#define IBC_MAX_LANES 12

/* Such as "UncorrectableBlocks" and "Corrected". */
extern const char *const ibc_fec_counter_names[IBC_FEC_COUNTER_COUNT];
extern const char *const ibc_fec_lane_counter_names[IBC_LANE_COUNTER_COUNT];

/* The counters that have a meaning in @mode, as bits of their enums. */
unsigned int ibc_fec_counters_of(enum ibc_fec_mode mode);
unsigned int ibc_fec_lane_counters_of(enum ibc_fec_mode mode);

/* For a rate or an estimate that can't be given. Test with "< 0". */
#define IBC_NO_RATE (-1.0F)

/* A port has one while its link is up and its FEC counts have been read lately. */
struct ibc_fec_view {
	uint32_t port;
	uint8_t mode; /* enum ibc_fec_mode */
	uint8_t lanes;
	uint8_t saturated; /* bits of enum ibc_fec_counter */
	/* Between the last two reads. IBC_NO_RATE after one read, a clear, or a full counter. */
	float raw_ber; /* an estimate, and a lower bound: one bit for each correction */
	float uncorrectable_per_second;
	ibc_usec sampled_at;
	ibc_usec added_at; /* a little later: once the node's GUID had been checked */
	/* The totals began. They do again if the mode or width changes. */
	ibc_usec discontinuity_at;
	ibc_usec reset_at; /* as for drops */
	uint64_t revision; /* two rows of a process that have the same are equal, lanes and all */
	uint64_t total[IBC_FEC_COUNTER_COUNT];
};

struct ibc_fec_lane_view {
	uint32_t port;
	uint8_t lane;	   /* from 0 */
	uint8_t mode;	   /* the port's */
	uint8_t saturated; /* bits of enum ibc_fec_lane_counter */
	float raw_ber;
	uint64_t total[IBC_LANE_COUNTER_COUNT];
};

/* @corrections over the bits that @lanes of @speed carry in @window; or IBC_NO_RATE. */
float ibc_fec_estimate_ber(uint64_t corrections, enum ibc_speed speed, unsigned int lanes,
			   ibc_usec window);

enum ibc_wait_unit {
	IBC_WAIT_UNKNOWN,
	IBC_WAIT_SHARE,	     /* of the link's time, from 0 to 1 */
	IBC_WAIT_PER_PACKET, /* counts of XmitWait for each packet sent */
};

struct ibc_wait {
	float value;
	uint8_t unit; /* enum ibc_wait_unit */
	/* The octets that could have been sent in one count of XmitWait; 0 if that is unknown. */
	uint16_t octets_per_count;
};

/* What a port's Totals rose by in one window, in which XmitWait was not full. */
struct ibc_wait_rise {
	uint64_t wait;
	uint64_t packets; /* sent */
	uint64_t octets;  /* sent */
	ibc_usec window;
};

/*
 * Gives a share if @octets_per_count and the link's rate are known, unless waiting and sending
 * would add up to clearly more than the whole link. Otherwise it gives the wait per packet, where
 * a port that waited and sent nothing counts as having sent one.
 */
struct ibc_wait ibc_wait_from_rise(const struct ibc_wait_rise *rise,
				   const struct ibc_port_status *link, uint16_t octets_per_count);

#endif

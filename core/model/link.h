/* A port's state, address and rate, as PortInfo or the kernel gives them. */
#ifndef IBC_MODEL_LINK_H
#define IBC_MODEL_LINK_H

#include <stdbool.h>
#include <stdint.h>

/* The values of PortInfo's PortState. */
enum ibc_port_state {
	IBC_STATE_DOWN = 1,
	IBC_STATE_INIT,
	IBC_STATE_ARMED,
	IBC_STATE_ACTIVE
};

/* A value of PortInfo's PortPhysicalState. */
#define IBC_PHYS_DISABLED 3

enum ibc_speed {
	IBC_SPEED_UNKNOWN,
	IBC_SPEED_SDR,
	IBC_SPEED_DDR,
	IBC_SPEED_QDR,
	IBC_SPEED_FDR10,
	IBC_SPEED_FDR,
	IBC_SPEED_EDR,
	IBC_SPEED_HDR,
	IBC_SPEED_NDR,
	IBC_SPEED_XDR,
	IBC_SPEED_COUNT
};

struct ibc_speed_info {
	const char *name;
	uint32_t lane_mbps; /* as the kernel's rate file counts it */
};

extern const struct ibc_speed_info ibc_speeds[IBC_SPEED_COUNT];

enum ibc_link_layer {
	IBC_LINK_UNKNOWN,
	IBC_LINK_INFINIBAND,
	IBC_LINK_ETHERNET,
	IBC_LINK_OMNI_PATH
};

enum ibc_status_field {
	IBC_HAS_STATE = 1 << 0,
	IBC_HAS_PHYS_STATE = 1 << 1,
	IBC_HAS_RATE = 1 << 2, /* with lanes and speed */
	IBC_HAS_CAP_MASK = 1 << 3,
	IBC_HAS_LID = 1 << 4,
	IBC_HAS_LMC = 1 << 5,
	IBC_HAS_SM_LID = 1 << 6,
	IBC_HAS_SM_SL = 1 << 7,
};

/* Widths and speeds, as sets. 0 if unknown. */
struct ibc_link_modes {
	uint8_t widths; /* the bits of PortInfo: 1X, 4X, 8X, 12X, 2X */
	uint8_t speeds; /* SDR, DDR, QDR, FDR, EDR, HDR, NDR, XDR; PortInfo has no FDR10 */
};

struct ibc_port_status {
	uint64_t guid; /* the port's; 0 if unknown */
	uint32_t rate_mbps;
	uint32_t cap_mask;
	uint16_t lid;
	uint16_t sm_lid;
	uint8_t known; /* enum ibc_status_field */
	uint8_t state;
	uint8_t phys_state;
	uint8_t lmc;
	uint8_t sm_sl;
	uint8_t lanes;
	uint8_t speed;				  /* enum ibc_speed */
	uint8_t link_layer;			  /* enum ibc_link_layer */
	struct ibc_link_modes enabled, supported; /* only discovery reads these */
};

static inline bool ibc_lid_is_unicast(unsigned int lid)
{
	return lid >= 1 && lid <= 0xbfff;
}

#endif

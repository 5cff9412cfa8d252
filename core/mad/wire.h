/* Big-endian fields and the common MAD header. */
#ifndef IBC_MAD_WIRE_H
#define IBC_MAD_WIRE_H

#include <endian.h>
#include <infiniband/umad_types.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/mad/transport.h"

#define IBC_HEADER(field) offsetof(struct umad_hdr, field)

static inline uint16_t ibc_get16(const uint8_t *at)
{
	return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t ibc_get32(const uint8_t *at)
{
	return (uint32_t)ibc_get16(at) << 16 | ibc_get16(at + 2);
}

static inline uint64_t ibc_get64(const uint8_t *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return be64toh(value);
}

static inline void ibc_put16(uint8_t *at, uint16_t value)
{
	at[0] = (uint8_t)(value >> 8);
	at[1] = (uint8_t)value;
}

static inline void ibc_put32(uint8_t *at, uint32_t value)
{
	ibc_put16(at, (uint16_t)(value >> 16));
	ibc_put16(at + 2, (uint16_t)value);
}

static inline void ibc_put64(uint8_t *at, uint64_t value)
{
	ibc_put32(at, (uint32_t)(value >> 32));
	ibc_put32(at + 4, (uint32_t)value);
}

/* Zeroes the whole datagram, since some agents echo the fields that they lack. */
static inline void ibc_mad_begin(uint8_t *mad, uint8_t class, uint8_t method, uint16_t attribute)
{
	memset(mad, 0, IBC_MAD_SIZE);
	mad[IBC_HEADER(base_version)] = UMAD_BASE_VERSION;
	mad[IBC_HEADER(mgmt_class)] = class;
	mad[IBC_HEADER(class_version)] = 1;
	mad[IBC_HEADER(method)] = method;
	ibc_put16(mad + IBC_HEADER(attr_id), attribute);
}

#endif

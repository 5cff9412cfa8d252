/* Big-endian numbers in unaligned memory. */
#ifndef IBC_BASE_BYTES_H
#define IBC_BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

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

#endif

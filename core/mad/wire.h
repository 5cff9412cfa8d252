/* The common MAD header. */
#ifndef IBC_MAD_WIRE_H
#define IBC_MAD_WIRE_H

#include <infiniband/umad_types.h>
#include <stddef.h>

#include "core/base/bytes.h"
#include "core/mad/transport.h"

#define IBC_HEADER(field) offsetof(struct umad_hdr, field)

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

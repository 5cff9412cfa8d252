/* The datagrams that read and clear details. @mad and @reply are whole datagrams. */
#ifndef IBC_MAD_DETAIL_CODEC_H
#define IBC_MAD_DETAIL_CODEC_H

#include "core/model/detail_sample.h"

/* Not for PortInfoExtended, which is an SMP. */
void ibc_detail_get(uint8_t *mad, enum ibc_detail_attribute attribute, uint8_t port);
/* Selects those of @details that @attribute holds, which must be at least one. */
void ibc_detail_clear(uint8_t *mad, enum ibc_detail_attribute attribute, uint8_t port,
		      ibc_detail_set details);

/* Adds what @attribute holds to @sample. */
void ibc_detail_decode(const uint8_t *reply, enum ibc_detail_attribute attribute,
		       struct ibc_detail_sample *sample);
/* False if the port gives no mode, or one whose layout is not known. */
bool ibc_detail_decode_fec_mode(const uint8_t *port_info_extended_reply, enum ibc_fec_mode *mode);
uint8_t ibc_detail_decode_tick(const uint8_t *port_samples_control_reply);

#endif

/* Performance management datagrams: requests built, and replies decoded, off the counter table. */
#ifndef IBC_MAD_PERFMGT_H
#define IBC_MAD_PERFMGT_H

#include "core/model/sample.h"

/* These fill in IBC_MAD_SIZE bytes at @mad. */
void ibc_perfmgt_get_capabilities(uint8_t *mad);
void ibc_perfmgt_get_counters(uint8_t *mad, enum ibc_attribute attribute, uint8_t port);
void ibc_perfmgt_clear_counters(uint8_t *mad, enum ibc_attribute attribute, uint8_t port,
				ibc_counter_set counters);

/* Returns a set of enum ibc_capability. @reply is a whole datagram. */
unsigned int ibc_perfmgt_decode_capabilities(const uint8_t *reply);
/* Adds @counters, all of which @attribute must hold, to @sample. */
void ibc_perfmgt_decode_counters(const uint8_t *reply, enum ibc_attribute attribute,
				 ibc_counter_set counters, struct ibc_sample *sample);

const char *ibc_attribute_name(enum ibc_attribute attribute);

#endif

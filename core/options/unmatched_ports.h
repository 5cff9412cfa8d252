/* Warns of each value of Port that matches no port, and says when it finds one after all. */
#ifndef IBC_OPTIONS_UNMATCHED_PORTS_H
#define IBC_OPTIONS_UNMATCHED_PORTS_H

#include "core/options/options.h"

struct ibc_unmatched_ports;

/* NULL if Port is not set or memory runs out, and the other functions take that. */
struct ibc_unmatched_ports *ibc_unmatched_ports_create(const struct ibc_options *options,
						       const struct ibc_log *log);
void ibc_unmatched_ports_destroy(struct ibc_unmatched_ports *unmatched);

/* Call for each port that Port decides on, whether it selects it or not. */
void ibc_unmatched_ports_see(struct ibc_unmatched_ports *unmatched, const char *key,
			     unsigned int port);
/* Call when every port has been seen. Only the first call warns. */
void ibc_unmatched_ports_warn(struct ibc_unmatched_ports *unmatched);

#endif

/* Begins and ends the faults of PMAs and their ports, and logs them. */
#ifndef IBC_SWEEP_PMA_FAULTS_H
#define IBC_SWEEP_PMA_FAULTS_H

#include "core/inventory/inventory.h"

/* A sample that a reset overlapped is taken again after 5, 10, 20 and 40 ms, and then left out. */
#define IBC_MOST_RETAKES 4
#define IBC_RETAKE_PAUSE (5 * IBC_MILLISECOND)

/* Starts zeroed but for the context. */
struct ibc_pma_faults {
	const struct ibc_context *context;
	size_t failures; /* of remote PMAs, since the last summary */
	size_t recoveries;
	bool fabric_changed; /* a remote PMA has failed or returned */
};

/* The attributes of @port that are to be read now, as bits. */
unsigned int ibc_attributes_due(const struct ibc_port *port, ibc_usec now);

/* For a PMA that failed as a whole; its error says how. */
void ibc_pma_faults_suspend(struct ibc_pma_faults *faults, struct ibc_pma *pma);
/* For one that did not. */
void ibc_pma_faults_judge(struct ibc_pma_faults *faults, struct ibc_pma *pma,
			  const struct ibc_reading *readings, size_t count);
/* Call as a sweep starts. @is_late: the PMA answers, but its last poll has not ended. */
void ibc_pma_faults_judge_pace(struct ibc_pma_faults *faults, struct ibc_pma *pma, bool is_late);
void ibc_pma_faults_warn(struct ibc_pma_faults *faults, const struct ibc_pma *pma,
			 const char *effect);
void ibc_pma_faults_on_recovery(struct ibc_pma_faults *faults, const struct ibc_pma *pma,
				const char *what);
/* Call at the end of a sweep: logs how many lines were left out. */
void ibc_pma_faults_summarize(struct ibc_pma_faults *faults);

#endif

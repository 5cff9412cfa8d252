/* A PMA: where it is, what it can do, and how to make sure that it is still the same one. */
#ifndef IBC_INVENTORY_PMA_H
#define IBC_INVENTORY_PMA_H

#include "core/base/log.h"
#include "core/mad/smp.h"
#include "core/model/counters.h"

/* OpenSM waits as long for a PMA. */
#define IBC_MAD_TIMEOUT (200 * IBC_MILLISECOND)
#define IBC_MAD_TRIES 3

#define IBC_ERROR_SIZE 112

struct ibc_context;
struct ibc_local_port;
struct ibc_node;

struct ibc_pma {
	struct ibc_node *node;
	struct ibc_local_port *via;	 /* the local port that reaches it; may be NULL */
	struct ibc_mad_address redirect; /* none if its LID is 0 */
	struct ibc_route route;		 /* from that port to its node */
	uint16_t lid;
	uint8_t port; /* one that it serves */

	bool has_capabilities;
	ibc_counter_set supported[IBC_ATTRIBUTE_COUNT];
	ibc_counter_set polled[IBC_ATTRIBUTE_COUNT]; /* of those, the form that we use */

	bool confirmed;	    /* its GUID has been seen at this LID */
	bool guid_mismatch; /* a sweep has met another node there, and not this one since */
	struct ibc_fault fault;
	bool suspended; /* left out of sweeps until it answers a probe */
	bool probing;
	uint8_t start; /* the first of its ports that timeouts on others cost a sample */
	bool was_busy; /* the last query was answered with busy */
	char error[IBC_ERROR_SIZE]; /* the last thing that went wrong */
};

bool ibc_pma_has_path(const struct ibc_pma *pma);
void ibc_pma_move(struct ibc_pma *pma, struct ibc_local_port *via, uint16_t lid);

/* Fills in the channel, address and gate. With no path, the request will fail unsent. */
void ibc_pma_address(const struct ibc_context *context, struct ibc_pma *pma,
		     struct ibc_mad_request *request);
/* Keeps a redirect, or the cause of a failure. @what names the request. */
void ibc_pma_learn(struct ibc_pma *pma, const struct ibc_mad_request *request,
		   enum ibc_mad_result result, const char *what);
/* Takes the end of a Get of ClassPortInfo. False if the capabilities are still unknown. */
bool ibc_pma_learn_capabilities(struct ibc_pma *pma, const struct ibc_mad_request *request,
				enum ibc_mad_result result, const uint8_t *reply);

enum ibc_identity {
	IBC_SAME_NODE,
	IBC_OTHER_NODE,
	IBC_NO_ANSWER
};

/* Asks who is at an pma's LID, since no PMA reply says. */
struct ibc_confirmation {
	/* The caller sets done(), and the request's priority and timing. */
	struct ibc_mad_request request;
	void (*done)(struct ibc_confirmation *confirmation, enum ibc_identity identity);

	const struct ibc_context *context;
	struct ibc_pma *pma;
	uint16_t lid;
};

/* Unless it is the same node, the pma's error says why. */
void ibc_pma_confirm(const struct ibc_context *context, struct ibc_pma *pma,
		     struct ibc_confirmation *confirmation);

#endif

#include "core/model/known.h"

#include <stdlib.h>

void ibc_known_nodes_free(struct ibc_known_node *node)
{
	for (struct ibc_known_node *next; node; node = next) {
		next = node->next;
		free(node->links);
		free(node->problems);
		free(node->acknowledgements);
		free(node);
	}
}

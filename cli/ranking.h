/* The links that `top` shows, in order. */
#ifndef CLI_RANKING_H
#define CLI_RANKING_H

#include "cli/verdict.h"

enum panel {
	PANEL_WORST,
	PANEL_BUSIEST,
	PANEL_CONGESTED,
	PANEL_COUNT
};

struct ranked {
	const struct ibc_port_view *port;
	double score[2]; /* the second decides where the first is equal */
};

/* It points into the source's snapshot. */
struct ranking {
	struct verdict verdict; /* its problems come before the ports of PANEL_WORST */
	struct ranked *ports[PANEL_COUNT];
	size_t port_count[PANEL_COUNT];
};

/* @key is that of the one node whose links are ranked, or empty for all. */
void ranking_make(struct ranking *ranking, const struct source *source, const char *key);
void ranking_free(struct ranking *ranking);

size_t ranking_rows(const struct ranking *ranking, enum panel panel);
/* A table of up to @count rows of @panel, from row @first on. */
struct table *ranking_table(const struct ranking *ranking, const struct source *source,
			    enum panel panel, size_t first, size_t count);
/* Such as "Busiest", and what to say in place of an empty table. */
const char *panel_title(enum panel panel);
const char *panel_if_empty(enum panel panel);

/* The verdict, with up to @count ports of each panel. */
json_object *ranking_document(const struct ranking *ranking, const struct source *source,
			      size_t count);

#endif

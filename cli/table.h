/* Text in columns. On a terminal they fit its width; anywhere else nothing is cut. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "cli/output.h"

#define TABLE_MOST_COLUMNS 16

enum column_kind {
	COLUMN_TEXT,
	COLUMN_NUMBER,	 /* aligned right */
	COLUMN_NAME,	 /* may lose its middle, so that a port's number stays */
	COLUMN_LINK,	 /* two such names, with " <-> " or " -> " between them */
	COLUMN_OPTIONAL, /* a number that is left out if there is no room, the last one first */
	COLUMN_SENTENCE, /* may go on in the next lines; for the last column only */
};

struct column {
	const char *heading; /* NULL in the first column: the table has no headings */
	enum column_kind kind;
};

struct table;

/* @columns must outlive the table. A column whose cells are all empty is left out. */
struct table *table_create(const struct column *columns, size_t count);
/* Adds the next cell, row by row. Anything unprintable is replaced. */
void table_add(struct table *table, enum colour colour, const char *format, ...) IBC_PRINTF(3, 4);
/* Prints the table to stdout, unless it has no rows, and frees it. */
void table_finish(struct table *table);
/* The same, but through @write and for a screen of @width columns. */
void table_write(struct table *table, output_writer *write, size_t width);

/* Prints @label, which is ASCII, and then printable @text in as many lines as it needs. */
void table_paragraph(const char *label, const char *text);

#endif

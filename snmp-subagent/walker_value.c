#include "snmp-subagent/walker_value.h"

#include <time.h>

#define LONGEST_TEXT 255 /* of an SnmpAdminString */
#define COUNTER_SET_OCTETS ((IBC_COUNTER_COUNT + 7) / 8)

u_char value_type(enum mib_syntax syntax)
{
	static const u_char types[MIB_SYNTAX_COUNT] = {
		[MIB_INTEGER] = ASN_INTEGER,	 [MIB_ENUM_FROM_ZERO] = ASN_INTEGER,
		[MIB_TRUTH] = ASN_INTEGER,	 [MIB_GAUGE] = ASN_GAUGE,
		[MIB_COUNTER32] = ASN_COUNTER,	 [MIB_COUNTER64] = ASN_COUNTER64,
		[MIB_TIMESTAMP] = ASN_TIMETICKS, [MIB_AGE] = ASN_GAUGE,
		[MIB_DATE] = ASN_OCTET_STR,	 [MIB_TEXT] = ASN_OCTET_STR,
		[MIB_GUID] = ASN_OCTET_STR,	 [MIB_COUNTER_SET] = ASN_OCTET_STR,
		[MIB_OCTETS] = ASN_OCTET_STR,	 [MIB_OID] = ASN_OBJECT_ID,
	};

	return types[syntax];
}

static uint64_t load(const void *field, size_t size)
{
	switch (size) {
	case sizeof(uint8_t):
		return *(const uint8_t *)field;
	case sizeof(uint16_t):
		return *(const uint16_t *)field;
	case sizeof(uint32_t):
		return *(const uint32_t *)field;
	case sizeof(uint64_t):
		return *(const uint64_t *)field;
	default:
		return 0;
	}
}

bool value_read(struct mib_cell *cell)
{
	const struct mib_column *column = cell->column;
	const char *base = column->follow ? column->follow(cell->row) : cell->row;

	if (!base)
		return false;
	cell->text = base + column->offset + cell->element * column->size;
	cell->number = load(cell->text, column->size);
	return !column->refine || column->refine(cell);
}

/* RFC 2579: 0 if it was before sysUpTime began, and it wraps as sysUpTime does. */
static uint32_t timestamp(const struct mib_view *view, ibc_usec at)
{
	return at > view->uptime_began ? (uint32_t)((at - view->uptime_began) / VALUE_TICK) : 0;
}

static uint32_t gauge(uint64_t number)
{
	return IBC_MIN(number, UINT32_MAX);
}

static uint32_t small_number(const struct mib_cell *cell)
{
	ibc_usec at = (ibc_usec)cell->number;

	switch (cell->column->syntax) {
	case MIB_ENUM_FROM_ZERO:
		return cell->number + 1;
	case MIB_TRUTH:
		return cell->number ? TV_TRUE : TV_FALSE;
	case MIB_GAUGE:
		return gauge(cell->number);
	case MIB_TIMESTAMP:
		return timestamp(cell->view, at);
	case MIB_AGE:
		return gauge(IBC_MAX(cell->view->now - at, 0) / IBC_MILLISECOND);
	default:
		return (uint32_t)cell->number;
	}
}

static bool put(netsnmp_variable_list *varbind, u_char type, const void *value, size_t size)
{
	return snmp_set_var_typed_value(varbind, type, value, size) == 0;
}

static bool put_text(netsnmp_variable_list *varbind, const char *text)
{
	return put(varbind, ASN_OCTET_STR, text, ibc_text_fit(text, LONGEST_TEXT));
}

static bool put_counter_set(netsnmp_variable_list *varbind, ibc_counter_set counters)
{
	u_char octets[COUNTER_SET_OCTETS] = { 0 };

	ibc_for_each_counter(counter, counters & IBC_ALL_COUNTERS)
		octets[counter / 8] |= BIT_IN_OCTET(counter);
	return put(varbind, ASN_OCTET_STR, octets, sizeof(octets));
}

static bool put_date(netsnmp_variable_list *varbind, ibc_usec since_1970)
{
	time_t seconds = since_1970 / IBC_SECOND;
	struct tm utc = { 0 };

	gmtime_r(&seconds, &utc);

	int year = utc.tm_year + 1900;
	int tenths = IBC_MAX(since_1970, 0) % IBC_SECOND / (IBC_SECOND / 10);
	u_char octets[] = { year >> 8,	year,	    utc.tm_mon + 1, utc.tm_mday, utc.tm_hour,
			    utc.tm_min, utc.tm_sec, tenths,	    '+',	 0,
			    0 };

	return put(varbind, ASN_OCTET_STR, octets, sizeof(octets));
}

bool value_encode(const struct mib_cell *cell, netsnmp_variable_list *varbind)
{
	enum mib_syntax syntax = cell->column->syntax;
	struct counter64 halves = { .high = cell->number >> 32, .low = (uint32_t)cell->number };
	char guid[IBC_KEY_SIZE];
	u_long number;

	switch (syntax) {
	case MIB_COUNTER64:
		return put(varbind, ASN_COUNTER64, &halves, sizeof(halves));
	case MIB_TEXT:
		return put_text(varbind, cell->text);
	case MIB_OCTETS:
		return put(varbind, ASN_OCTET_STR, cell->text, cell->number);
	case MIB_OID:
		return put(varbind, ASN_OBJECT_ID, cell->text, cell->number * sizeof(oid));
	case MIB_GUID:
		ibc_format_guid(guid, cell->number);
		return put_text(varbind, guid);
	case MIB_COUNTER_SET:
		return put_counter_set(varbind, cell->number);
	case MIB_DATE:
		return put_date(varbind,
				(ibc_usec)cell->number + cell->view->snapshot->wall_offset);
	default:
		number = small_number(cell);
		return put(varbind, value_type(syntax), &number, sizeof(number));
	}
}

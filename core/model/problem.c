#include "core/model/problem.h"

const char *ibc_problem_kind_name(enum ibc_problem_kind kind)
{
	static const char *const names[IBC_PROBLEM_KIND_END] = {
		"none",	 "down",  "flapping",  "errors",      "degraded",
		"stuck", "drops", "congested", "unreachable", "missing",
	};

	return names[(size_t)kind < IBC_ARRAY_SIZE(names) ? kind : 0];
}

const char *ibc_severity_name(enum ibc_severity severity)
{
	static const char *const names[] = { "none", "info", "warning", "critical" };

	return names[(size_t)severity < IBC_ARRAY_SIZE(names) ? severity : 0];
}

const char *ibc_end_name(const struct ibc_node_view *node)
{
	if (node->mapped_name[0])
		return node->mapped_name;
	return !node->is_local && node->description[0] ? node->description : node->key;
}

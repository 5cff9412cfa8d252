/* Input: the text of an options file, which is read as each front end would take it. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "core/options/options.h"
#include "tests/fuzz/fuzz.h"

/*
 * These three stand in for the C library's, which can spend minutes on an expression of twenty
 * bytes, so that the run tests this project's code. The copy shows a missed regfree() as a leak.
 */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int regcomp(regex_t *regex, const char *pattern, int flags)
{
	if (strchr(pattern, '(') && !strchr(pattern, ')'))
		return REG_EPAREN;
	regex->fastmap = strdup(pattern);
	return regex->fastmap ? 0 : REG_ESPACE;
}

int regexec(const regex_t *regex, const char *text, size_t count, regmatch_t *matches, int flags)
{
	return strstr(text, regex->fastmap) ? 0 : REG_NOMATCH;
}

void regfree(regex_t *regex)
{
	free(regex->fastmap);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void check_ranges(const struct ibc_options *options)
{
	require(options->shard >= 1 && options->shard <= options->shards);
	require(options->max_in_flight >= 1 && options->max_in_flight <= 1024);
	require(options->max_in_flight_per_node >= 1);
	require(options->interval > 0 && options->discovery_interval > 0);
	require(options->error_rate_window > 0 && options->error_rate_threshold >= 0);
	require(options->reset_gap >= 0);
	require(options->service_level >= -1 && options->service_level <= 15);
	require(options->pkey == -1 || (options->pkey & 0x7fff && options->pkey <= 0xffff));
	require(*options->sysfs_root && *options->state_dir);
	require(*options->plugin_name && !strpbrk(options->plugin_name, "-./ "));
	require(options->traffic_counters.count <= IBC_MAX_TRAFFIC_COUNTERS);
}

static void read_as(enum ibc_front_end front_end, const struct input *input)
{
	char error[IBC_OPTION_ERROR_SIZE] = "";
	struct ibc_options options;

	require(ibc_options_init(&options, front_end) == 0);

	int status = ibc_options_read_text(&options, "file", (const char *)input->data, input->size,
					   error);

	if (!status)
		status = ibc_options_finish(&options, error);
	require(is_explained(status, error));
	if (!status) {
		check_ranges(&options);
		ibc_options_select_port(&options, "0x0002c90300a1b2c0", 17);
	}
	ibc_options_free(&options);
}

void fuzz_one(struct input *input)
{
	read_as(IBC_PLUGIN, input);
	read_as(IBC_SUBAGENT, input);
}

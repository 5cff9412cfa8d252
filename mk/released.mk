# The plugin of release 1.0.0, built from the repository's history. An upgrade leaves it running
# beside this tree's subagent, and tests/integration/test_beside_release.py shows that this works.

RELEASED_COMMIT := d8541247f420ca745e6b996f106995c39a2ed47f
# The sanitizers' builds inherit this, and so share one copy.
export IBC_RELEASED ?= $(abspath $(BUILD))/release-1.0.0

INSTALL_test += git

.PHONY: released-plugin

integration test-asan test-tsan: released-plugin

# Without the history only the one test fails, and it shows git's complaint.
released-plugin: tools-build tools-test
	@[ -f $(IBC_RELEASED)/build/ibcounters.so ] && exit; \
	mkdir -p $(IBC_RELEASED) && \
	if git archive -o $(IBC_RELEASED)/source.tar $(RELEASED_COMMIT) 2>$(IBC_RELEASED)/error; then \
		tar -xf $(IBC_RELEASED)/source.tar -C $(IBC_RELEASED) && \
		$(MAKE) --no-print-directory -C $(IBC_RELEASED) BUILD=build TOOLS=$(abspath $(TOOLS)) \
			CFLAGS=-O0 CPPFLAGS=-D_FORTIFY_SOURCE=0 SANITIZE= WERROR= build/ibcounters.so; \
	fi

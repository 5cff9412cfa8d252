# The tests on a real kernel, in QEMU. See tests/kernel/README.md.

INSTALL_kernel += $(INSTALL_test) qemu-system-x86 ethtool iproute2 ibverbs-providers ibverbs-utils \
	rrdtool gcc-12 libelf1 libssl3
# Installed, the first would replace the system's busybox, and the second has a boot service.
UNPACK_kernel += $(UNPACK_test) busybox-static kmod

GUEST_KERNEL := $(TOOLS)/kernel
FAKEIB := $(BUILD)/fakeib/fakeib.ko

TESTS += test-kernel

.PHONY: guest test-kernel test-kernel-asan

$(GUEST_KERNEL)/vmlinux: | tools-build tools-kernel
	tests/kernel/fetch-kernel.sh $(GUEST_KERNEL) $(TOOLS_ROOT)/bin/kmod

# Kbuild writes beside the sources, so it gets links to them. It must see none of our variables.
$(FAKEIB): $(wildcard tests/kernel/fakeib/*) $(GUEST_KERNEL)/vmlinux
	rm -rf $(@D) && mkdir -p $(@D)
	ln -sr tests/kernel/fakeib/* $(@D)
	env -i PATH=/usr/bin:/bin make -s -C $(GUEST_KERNEL)/headers M=$(abspath $(@D)) \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules

## guest: fetch and build what tests/kernel/run.sh needs to run a command on a real kernel
guest: $(FAKEIB) tools-kernel

GUEST_PYTEST = PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(call part,$(@:test-%=%)) tests/kernel/run.sh \
	$(PYTHON) -m pytest tests/kernel $(PYTEST_ARGS)

## test-kernel: the tests on a real kernel, in QEMU
test-kernel: guest $(PLUGIN) $(AGENT)
	$(LAB_ENV) $(GUEST_PYTEST)

## test-kernel-asan: the same under AddressSanitizer and UBSan; no part of make test
test-kernel-asan: guest asan-lab
	install -D -t $(BUILD)/asan/fakeib $(FAKEIB)
	$(LAB_ENV) IBC_BUILD=$(abspath $(BUILD))/asan $(GUEST_PYTEST)

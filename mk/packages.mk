# What `make install` adds for systemd and udev, the examples, and the deb and RPM packages.

## UNITDIR=DIR: where the unit goes (PREFIX/lib/systemd/system); also UDEVRULESDIR, EXAMPLEDIR
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVRULESDIR ?= $(PREFIX)/lib/udev/rules.d
EXAMPLEDIR ?= $(PREFIX)/share/ibcounters/examples

# These name the subagent's path or the MIB's root, so they are installed from adapted copies.
ADAPTED := $(BUILD)/packaging
SERVICE := $(ADAPTED)/systemd/ibcounters-agent.service
EXAMPLES := $(patsubst packaging/%,$(ADAPTED)/%,$(wildcard packaging/examples/*))
MONITORING := $(patsubst packaging/%,$(ADAPTED)/%,$(wildcard packaging/monitoring/*))
ADAPT = sed -e 's|^ExecStart=/usr/sbin/|ExecStart=$(SBINDIR)/|' \
	$(if $(SNMP_ENTERPRISE),-e 's/8072\.9999\.9999/$(SNMP_ENTERPRISE)/')

$(ADAPTED)/%: packaging/% FORCE
	@mkdir -p $(@D)
	@$(ADAPT) $< | cmp -s - $@ || $(ADAPT) $< > $@

# Entries of INSTALLED for files that keep their path from the folder $(2) on, under $(3).
keeping_paths = $(foreach file,$(1),644:$(file):$(patsubst $(2)%/,$(3)%,$(dir $(file))))

INSTALLED_agent += 644:$(SERVICE):$(UNITDIR) 644:packaging/udev/90-ibcounters.rules:$(UDEVRULESDIR) \
	644:packaging/systemd/tmpfiles.d/ibcounters-agent.conf:$(PREFIX)/lib/tmpfiles.d

# collectd's drop-in is only an example here: until its group exists, it would stop collectd.
INSTALLED += $(foreach folder,sysusers.d tmpfiles.d,\
		644:packaging/systemd/$(folder)/ibcounters.conf:$(PREFIX)/lib/$(folder)) \
	$(call keeping_paths,$(EXAMPLES),$(ADAPTED)/examples,$(EXAMPLEDIR)) \
	$(call keeping_paths,$(MONITORING),$(ADAPTED),$(EXAMPLEDIR)) \
	644:packaging/systemd/collectd.service.d/ibcounters.conf:$(EXAMPLEDIR)/collectd.service.d

INSTALL_deb += debhelper dpkg-dev
INSTALL_rpm += rpm
INSTALL_packages += $(INSTALL_deb) $(INSTALL_rpm) ccache git lintian libapparmor1 libip4tc2 \
	libkmod2 libssl3

RELEASE := ibcounters-$(VERSION)
RELEASE_FILES = $(wildcard .ci .clang-* .flake8 *.md LICENSE Makefile pyproject.toml) \
	$(SOURCE_FOLDERS) docs mibs mk packaging tests
ARCHIVE = tar --create --exclude=__pycache__ --owner=0 --group=0 --mode=go=u-w \
	--transform='s|^|$(RELEASE)/|S' $(RELEASE_FILES)

# A package's build sets its own flags and folders, so it gets only these of our variables.
PACKAGE_ENV = env -i PATH="$$PATH" HOME="$$HOME" LC_ALL=C.UTF-8 TOOLS=$(abspath $(TOOLS)) \
	COLLECTD_SRC=$(abspath $(COLLECTD_SRC)) SNMP_ENTERPRISE=$(SNMP_ENTERPRISE) \
	DEB_BUILD_OPTIONS="$$DEB_BUILD_OPTIONS"
UNPACKAGED = $(filter-out $(PROGRAMS),$(ALL_PROGRAMS))
HAS_APT := $(wildcard /usr/bin/apt-get)

# What makes the guest a host to install on. Under emulation, dpkg would take minutes over these.
GUEST_SYSTEM := $(TOOLS)/system
GUEST_SYSTEM_PACKAGES := acl collectd collectd-core libsystemd-shared snmpd systemd udev

.PHONY: deb rpm test-packages

# Build-Depends is not checked: collectd-dev would install the daemon, and its headers will do.
## deb: build the Debian packages, into BUILD/deb
deb: tools-build tools-deb
	rm -rf $(BUILD)/deb && mkdir -p $(BUILD)/deb/debug
	$(ARCHIVE) | tar --extract --directory=$(BUILD)/deb
	cp -r packaging/debian $(BUILD)/deb/$(RELEASE)
	cd $(BUILD)/deb/$(RELEASE) && $(PACKAGE_ENV) \
		DEB_BUILD_PROFILES='$(strip $(DEB_BUILD_PROFILES) $(UNPACKAGED:%=pkg.ibcounters.no%))' \
		dpkg-buildpackage --build=binary --no-sign --no-check-builddeps
	cd $(BUILD)/deb && rm -r $(RELEASE) *.changes && find . -maxdepth 1 -name '*-dbgsym_*' \
		-exec mv -t debug {} +

## rpm: build the RPM packages, into BUILD/rpm; RPMBUILD_ARGS='...' goes to rpmbuild
rpm: $(if $(HAS_APT),tools-build tools-rpm)
	rm -rf $(BUILD)/rpm && mkdir -p $(BUILD)/rpm/SOURCES
	$(ARCHIVE) --gzip --file=$(BUILD)/rpm/SOURCES/$(RELEASE).tar.gz
	$(PACKAGE_ENV) rpmbuild -ba --define '_topdir $(abspath $(BUILD))/rpm' \
		$(if $(COLLECTD_SRC),--define 'collectd_src $(abspath $(COLLECTD_SRC))') \
		$(if $(HAS_APT),--nodeps --dbpath $(abspath $(BUILD))/rpm/db) \
		$(UNPACKAGED:%=--without %) $(RPMBUILD_ARGS) packaging/rpm/ibcounters.spec

$(GUEST_SYSTEM)/root.tar: | tools-packages
	mk/fetch.sh $(@D) '' '$(GUEST_SYSTEM_PACKAGES)' ''
	tar --create --file=$@ --directory=$(@D)/root --owner=0 --group=0 \
		$(addprefix --exclude=,doc man locale '*hwdb*' '*-completion*' '*.wants' '*.rules') .

## test-packages: build packages from a clone of the last commit, and install them in QEMU; no part of make test
test-packages: lab guest tools-packages $(GUEST_SYSTEM)/root.tar
	$(LAB_ENV) PYTHON=$(PYTHON) $(call part,packages) tests/packages/run.sh $(PYTEST_ARGS)

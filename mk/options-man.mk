# ibcounters.conf(5), which is written from the manual's page of options.

OPTIONS_MAN := $(BUILD)/man/ibcounters.conf.5
INSTALLED += 644:$(OPTIONS_MAN):$(MANDIR)/man5

$(OPTIONS_MAN): mk/options-man.awk docs/options.md
	@mkdir -p $(@D)
	awk -f $^ > $@

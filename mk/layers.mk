# The rule of docs/architecture.md on what may depend on what.

LINTS += lint-layers

.PHONY: lint-layers

lint-layers: $(call objects,$(SOURCE_FOLDERS:=/*.c) $(SOURCE_FOLDERS:=/*/*.c))
	@mk/check-layers.sh $^

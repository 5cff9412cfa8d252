# The long form of the model test. The unit tests run its first seeds.

## MODEL_STEPS=N: the length of make model; each seed runs 1000 steps
MODEL_STEPS ?= 1000000
## MODEL_SEED=N: the first seed of make model
MODEL_SEED ?= 0

.PHONY: model

## model: hold totals to true counts through random traffic, resets, faults and crashes
model: $(BUILD)/unit/test_model
	IBC_MODEL_STEPS=$(MODEL_STEPS) IBC_MODEL_SEED=$(MODEL_SEED) $<

"""A long run of the product on a simulated fabric. `make soak` starts it."""

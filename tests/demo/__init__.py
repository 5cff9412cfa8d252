"""`make demo`: reading and resetting counters on a simulated fabric."""

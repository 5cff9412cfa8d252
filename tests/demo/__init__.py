"""`make demo`: reading and resetting counters, and finding a bad cable, on a simulated fabric."""

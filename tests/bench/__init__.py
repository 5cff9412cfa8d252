"""`make bench`. Each part measures on a Stage and yields the rows of the final table."""

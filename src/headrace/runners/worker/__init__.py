"""A warm worker: it leases items, and runs them in a child that it forks."""

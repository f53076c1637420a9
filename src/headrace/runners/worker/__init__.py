"""A warm worker: it leases one item at a time, and runs each in a child that it forks."""

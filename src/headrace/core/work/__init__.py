"""Work items: leases, splits and counters."""

"""What scripts/bench is made of. It needs only the standard library."""

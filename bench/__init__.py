"""Benchmarks of Countersign, and of other agent frameworks on the same work."""

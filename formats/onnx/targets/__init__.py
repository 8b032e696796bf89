"""Runtimes as targets: what each loads and runs, beyond what the specification says."""

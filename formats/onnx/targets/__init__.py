"""What a runtime loads and runs, where that is not what the specification says."""

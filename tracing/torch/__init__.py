"""Checks PyTorch modules and functions as they stand. Only `subjects` and `requiring` load without PyTorch."""

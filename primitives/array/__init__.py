"""Making tensors, and moving, picking and writing their elements."""

"""How what is known of elements, one by one or as a range, passes through operators."""

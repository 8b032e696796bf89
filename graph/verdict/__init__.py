"""Turns what inference recorded into a result: the verdict, conditions, origins and contracts."""

"""What every format needs: reading and writing files, recognising them, and finding their weights."""

"""Table entries, in files that mirror `primitives/`. Differences between opsets live here."""

"""The language server. It runs none of the code that it checks: child processes do."""

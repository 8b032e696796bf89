"""What a primitive is: its signature, how its arguments are converted, and how its rules are applied."""

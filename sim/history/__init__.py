"""A run through time: rewinding, breakpoints, forks and saved runs."""

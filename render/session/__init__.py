"""A session is one run as a person works with it, and needs no window."""

"""A tragedy of the commons, which is in neither paper."""

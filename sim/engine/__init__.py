"""The step loop, and the plain data that it works on."""

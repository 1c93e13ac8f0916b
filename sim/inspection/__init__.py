"""Reading a simulation for people. Nothing here changes one."""

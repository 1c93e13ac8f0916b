"""The window: events, files and all else that outlives one run."""

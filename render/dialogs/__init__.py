"""A dialog opens on top of the window, and is given only what it needs of the app."""

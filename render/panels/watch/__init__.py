"""The panels beside the board in Watch."""

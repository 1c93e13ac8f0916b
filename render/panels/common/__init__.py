"""The panels that several layouts share."""

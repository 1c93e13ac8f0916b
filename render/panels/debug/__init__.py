"""The panels of Debug's first page, which explains one step."""

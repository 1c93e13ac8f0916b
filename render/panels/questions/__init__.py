"""Debug's pages, each of which answers one question about an agent."""

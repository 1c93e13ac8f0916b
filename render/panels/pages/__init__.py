"""Debug's other pages, each of which answers one question about an agent.

page.py says what a page is, registry.py lists the pages, and habits.py is the simplest of them.
"""

"""Debug's other pages, each of which answers one question about an agent.

Start with page.py, which shows the shortest possible page. registry.py lists the pages.
"""

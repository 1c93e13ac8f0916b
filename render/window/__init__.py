"""The real window. Start with loop.py: it takes input, updates app.py and draws screen.py."""

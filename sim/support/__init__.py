"""Small tools that know nothing of worlds or learners. Read errors.py first, then settings.py."""

"""Every term of art in the window explains itself when the pointer rests on it.

terms.py is the glossary, and facts.py adds the numbers of the run on show. hover.py finds the terms
in whatever a canvas has drawn, so a panel needs to do nothing but use the word.
"""

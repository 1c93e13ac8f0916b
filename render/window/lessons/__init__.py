"""The window plays storyboards. Read lesson.py first, and then rehearsal.py."""

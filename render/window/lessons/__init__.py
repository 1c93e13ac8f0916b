"""The window plays a storyboard as a lesson. Read lesson.py first, and then rehearsal.py."""

"""Frames are encoded here as an MP4 or a GIF. Read writer.py first."""

"""Generated sites with known campaigns."""

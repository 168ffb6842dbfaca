"""Places, radius tracks and the regularities (SpamTracer)."""

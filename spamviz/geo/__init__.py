"""Places, radius tracks, the chains that model them, and the regularities of fake reviews."""

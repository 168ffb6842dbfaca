"""Streamlit pieces that pages share, the cache and background jobs."""

"""The tables that scoring gives, in memory and on disk."""

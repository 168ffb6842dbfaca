"""Text as integer word codes, and what is known about each word."""

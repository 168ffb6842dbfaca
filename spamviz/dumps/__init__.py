"""Files in, one clean Dump out, with a report of what was read."""

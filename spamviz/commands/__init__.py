"""One file a command. Each imports its work inside `run`, which keeps `--help` quick."""

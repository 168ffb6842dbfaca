"""Speed as a ratio to a peer in the same run, and accuracy on labelled data."""

"""What a moderator works with: the queue, the evidence on one case, and what is handed over."""

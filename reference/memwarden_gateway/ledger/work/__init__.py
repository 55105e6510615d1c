"""What is under way: removals owed, tasks, held requests, and answers kept for retries."""

"""What each of today's rules adds, and whether unverified labels can judge a score against them."""

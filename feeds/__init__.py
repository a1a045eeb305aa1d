"""The outside world in, articles out: HTTP, feeds, pages and files."""

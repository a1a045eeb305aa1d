"""The running service: jobs and their schedule, the command line, and the web."""

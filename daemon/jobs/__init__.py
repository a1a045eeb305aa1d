"""The jobs that join feeds, rules and the store, and their schedule."""

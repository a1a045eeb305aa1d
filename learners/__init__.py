"""Labelled corpora, scoring, and the searches that learn rule groups."""

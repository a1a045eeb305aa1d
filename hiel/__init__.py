"""The HIEL rule language: parse, print, match and explain, and rule groups applied to text."""

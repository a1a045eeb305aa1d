"""The lexicalised ontology, and annotating text with it and spaCy."""

"""A language model as the judge of false claims."""

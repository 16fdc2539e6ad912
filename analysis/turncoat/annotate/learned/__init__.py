"""The small network that reads a sentence against the rules, and a passage against a claim."""

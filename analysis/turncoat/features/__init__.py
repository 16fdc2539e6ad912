"""What several studies share, each defined once, and the declaration of a study."""

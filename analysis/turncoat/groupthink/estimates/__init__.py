"""Studies of numeric estimates, in which a near answer counts."""

"""How accusations follow each other in talk, for logs that record no private beliefs."""

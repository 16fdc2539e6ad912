"""Who sided with whom."""

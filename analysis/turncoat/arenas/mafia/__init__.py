"""Mafia, on TextArena's SecretMafia."""

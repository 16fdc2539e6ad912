"""The Resistance: Avalon, for 5 to 10 players."""

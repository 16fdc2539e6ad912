"""The browser table: people and agents play Avalon together, and the game becomes a corpus."""

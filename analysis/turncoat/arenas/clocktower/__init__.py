"""Blood on the Clocktower, with the script Trouble Brewing."""

"""What agent frameworks and chat programs save, a file for each. ``dialects`` lists them."""

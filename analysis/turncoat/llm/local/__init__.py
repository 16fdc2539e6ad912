"""An open model on this computer, run by transformers."""

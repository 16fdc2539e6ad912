"""The public corpora: where they live, how they are fetched, and the labels that ship for them."""

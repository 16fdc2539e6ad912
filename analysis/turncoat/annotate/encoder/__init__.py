"""The optional reader of stances: a small pretrained encoder, fine-tuned."""

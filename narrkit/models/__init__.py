"""Pretrained models: how components name them, and how they are found, tokenized for and kept in memory."""

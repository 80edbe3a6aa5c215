"""The engines that run language models."""

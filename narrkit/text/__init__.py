"""Sentences, words, templates and the language check, with no model behind them."""

"""Asking a language model: providers, retries, prices and the local model."""

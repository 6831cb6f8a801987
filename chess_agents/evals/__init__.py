"""Evaluating agents: cases, scorers, a judge, and experiments."""

"""Reducers: messages in, the messages to keep out."""

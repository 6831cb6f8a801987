"""The rules, and the records and events that describe a game. No I/O."""

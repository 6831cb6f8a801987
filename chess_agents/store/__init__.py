"""The SQLite database. The only SQL."""

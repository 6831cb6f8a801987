"""What users write: players and tournaments, checked before anything is spent."""

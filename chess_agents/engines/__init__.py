"""UCI engines, as players and as judges of a position."""

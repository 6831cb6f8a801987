"""Any player as a UCI engine."""

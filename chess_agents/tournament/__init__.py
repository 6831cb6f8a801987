"""Running stored games, alone or on a schedule, and ranking their players."""

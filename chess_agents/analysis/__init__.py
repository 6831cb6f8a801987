"""An engine's verdict on stored games."""

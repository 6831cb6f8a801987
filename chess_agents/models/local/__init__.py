"""A real model on this machine, served on loopback by a child process."""

"""A scripted model and a small Business Central, on loopback."""

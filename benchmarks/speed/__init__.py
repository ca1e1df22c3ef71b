"""Peers and product side by side in one run; docs/speed.md has the method and the figures."""

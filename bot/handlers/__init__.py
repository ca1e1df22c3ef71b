"""Turns an update into a service call, and its result into a reply."""

"""Keeps the model in the database and in memory: caches, learning and unlearning, the write buffer, rebuilding."""

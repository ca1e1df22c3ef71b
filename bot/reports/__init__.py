"""Findings put into words, a picture, a web page and JSON."""

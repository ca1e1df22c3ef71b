"""Measures moodbayes beside its peers. Each module is a command."""

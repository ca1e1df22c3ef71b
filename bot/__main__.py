"""`python -m moodbayes`."""

from moodbayes.cli import main

main()

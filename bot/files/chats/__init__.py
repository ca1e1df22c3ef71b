"""Chat exports. A small reader for each format gives posts, and `log` makes a table of them."""

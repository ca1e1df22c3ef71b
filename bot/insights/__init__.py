"""The analysis behind a report: dated messages in, themes and changes out. It reads and stores nothing."""

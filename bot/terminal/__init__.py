"""`moodbayes chat`: the real plugin and handlers, with the terminal in Telegram's place."""

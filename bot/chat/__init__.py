"""What every feature needs of Telegram: routing, dispatch, the request, sending and formatting."""

"""Naive Bayes over stored counts. Pure: no Telegram, no SQL, no user files."""

"""Alembic migrations, applied on start by `moodbayes.storage.migrate`."""

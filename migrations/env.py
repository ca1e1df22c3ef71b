"""Runs migrations inside the transaction that `moodbayes.storage.migrate` has opened."""

from alembic import context

from moodbayes.storage.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()

"""All SQL. Functions take a connection, so that callers decide what shares a transaction."""

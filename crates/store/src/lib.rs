//! The hash-chained journal on SQLite and PostgreSQL.

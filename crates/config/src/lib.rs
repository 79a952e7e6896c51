//! Countersign's configuration: types, loading, validation and imports.

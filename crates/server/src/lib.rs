//! Countersign's HTTP API.

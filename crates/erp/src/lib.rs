//! Gated reads and writes against Business Central.

//! A practice company that speaks Business Central's wire.

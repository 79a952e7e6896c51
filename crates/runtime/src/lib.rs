//! Drives agent runs through the gate and onto the journal.

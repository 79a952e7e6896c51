//! Ids, messages, versioned events and the run's state machine.

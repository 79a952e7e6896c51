//! Whether a request is someone's to decide.

use countersign_engine::BoundAgent;
use countersign_journal::{ApprovalState, Run, Signature};
use countersign_policy::{Asking, Deciders, Policy};
use jiff::Timestamp;

use crate::Result;

/// One that has been decided keeps the stand-ins of the day on which it was made.
pub(crate) fn deciders(
    policy: &Policy,
    run: &Run,
    state: &ApprovalState,
    now: Timestamp,
) -> Deciders {
    let time = if state.ruling.is_none() { now } else { state.requested };
    policy.panel(&Asking::of(&policy.config, run, state), time).deciders()
}

/// The signature that `user` would give, if they are among its `deciders` and have every right.
pub(crate) fn check_decider(
    agent: &BoundAgent,
    run: &Run,
    state: &ApprovalState,
    deciders: &Deciders,
    user: &str,
) -> Result<Signature> {
    let Some(signature) = deciders.signature_of(user) else {
        let asking = Asking::of(&agent.policy.config, run, state);
        return Err(agent.policy.panel(&asking, state.requested).refusal(user).into());
    };
    let gate = agent.for_proposal(&state.approval.proposal).gate(&state.requester);
    gate.check_rights_of(user, &state.approval, deciders.is_by_name)?;
    Ok(signature.clone())
}

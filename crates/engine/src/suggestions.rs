//! Codes to offer a person who types into a field of a card.

use countersign_journal::Proposal;
use countersign_policy::Suggestions;

use crate::verbs::search::Search;
use crate::{BoundAgent, Result};

const MOST_SUGGESTIONS: usize = 20;

/// For what the proposal has entered at `path`. Each comes with its name, and the best is first.
pub async fn suggestions(
    agent: &BoundAgent,
    proposal: &Proposal,
    path: &str,
    user: &str,
) -> Result<Vec<(String, String)>> {
    let agent = agent.for_proposal(proposal);
    let asking =
        agent.consult(user, proposal.call, |gate, facts| gate.suggestions(proposal, path, facts));
    let permit = match asking.await? {
        Suggestions::Fixed(all) => {
            return Ok(all.into_iter().map(|it| (it, String::new())).collect());
        }
        Suggestions::Records(permit) => *permit,
    };
    let columns = permit.columns.clone();
    let rows = match proposal.entered.get(path).filter(|it| !it.trim().is_empty()) {
        Some(text) => Search::new(text).rows(&agent.erp, permit, MOST_SUGGESTIONS).await?.0,
        None => agent.erp.select(permit.first(columns[0], false, MOST_SUGGESTIONS)).await?,
    };
    let pairs = rows.records.iter().map(|record| {
        let text = |at: usize| {
            columns.get(at).map(|at| record.values[*at].to_string()).unwrap_or_default()
        };
        (text(0), text(1))
    });
    Ok(pairs.collect())
}

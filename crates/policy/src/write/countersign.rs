//! A person's approval: whether it is theirs to give, and what their edits make of the plans.

use countersign_journal::{Approval, Approvers, Layer, Plan, Values};

use super::{Case, Earlier};
use crate::{Facts, Gate, Stop};

impl Gate<'_> {
    /// Whether `by` is among those who may approve, and has the right to make the change.
    pub fn check_approver(&self, approval: &Approval, by: &str) -> Result<(), Stop> {
        let Approvers { users, except } = &approval.approvers;
        if !approval.approvers.admits(by) {
            let reason = if except.iter().any(|name| name == by) {
                format!("{by} requested or edited this, and a second person must approve it.")
            } else {
                format!("Only {} may approve this.", users.join(" or "))
            };
            return Err(Stop::denied(Layer::ApprovalRule, reason));
        }
        let mut rights = approval.proposal.changes.iter().flat_map(|it| self.rights_for(it));
        rights.try_for_each(|right| self.check_user_right(by, right))
    }

    /// Checks an approval before it is spent, so that a slip in `edits` or an ERP that is down
    /// leaves it open. Gives the plans with the edits in them, or none if there were no edits.
    pub fn countersign(
        &self,
        approval: &Approval,
        by: &str,
        edits: &Values,
        earlier: &Earlier,
        facts: &Facts,
    ) -> Result<Vec<Plan>, Stop> {
        self.check_approver(approval, by)?;
        let proposal = approval.signed(by, edits);
        let rows = Case { gate: *self, proposal: &proposal, earlier, facts }.examine_all(0)?;
        let mut unused: Vec<&String> = edits.keys().collect();
        let mut plans = Vec::new();
        for (row, old) in rows.into_iter().zip(&approval.plans) {
            match row {
                Ok(row) => {
                    if let Some(path) = row.filling.missing().next() {
                        return Err(Stop::Invalid(format!("Enter a value for {path}.")));
                    }
                    unused.retain(|path| !row.filling.entered.contains(path));
                    // The old basis stays, so that an edit does not pass over someone else's change.
                    plans.push(Plan { basis: old.basis.clone(), ..row.plan });
                }
                // What the approver cannot repair becomes the row's outcome when it is judged.
                Err(Stop::Absent(_)) => plans.push(old.clone()),
                Err(stop @ Stop::Unavailable(_)) => return Err(stop),
                Err(_) if edits.is_empty() => plans.push(old.clone()),
                Err(stop) => return Err(stop),
            }
        }
        match unused.first() {
            Some(path) => Err(Stop::Invalid(format!(
                "Nothing on this card is called `{path}`. Name a field like `quantity`, a line's \
                 like `salesQuoteLines.2.quantity`, or a row's like `rows.2.quantity`."
            ))),
            None if edits.is_empty() => Ok(Vec::new()),
            None => Ok(plans),
        }
    }
}

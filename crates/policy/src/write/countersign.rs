//! A person's approval: whether they have the rights for it, and what their edits make of the plans.

use std::collections::HashSet;

use countersign_config::Rights;
use countersign_journal::{Approval, Edited, Plan, Signature, Total, Values};

use super::{Case, PriorWork};
use crate::rights::Right;
use crate::{Access, Company, Facts, Gate, Stop};

impl Gate<'_> {
    /// Whether `user` has the right to make the change or, if it `is_by_name`, to read its record.
    pub fn check_rights_of(
        &self,
        user: &str,
        approval: &Approval,
        is_by_name: bool,
    ) -> Result<(), Stop> {
        let changes = &approval.proposal.changes[approval.first_row()..];
        changes.iter().zip(&approval.plans).try_for_each(|(change, plan)| {
            let mut rights = self.rights_for(change);
            if self.check_company(&approval.proposal).is_err() {
                rights.clear();
            }
            // Its tool is gone or out of reach, which must not open the card to everyone.
            let company = Company { id: String::new(), name: plan.company.clone() };
            if rights.is_empty() {
                let (letter, action) = Access::Write(&plan.operation).right();
                rights.push(Right {
                    object: &plan.draft.object,
                    action,
                    letter,
                    company: &company,
                });
            }
            self.check_rights_to_sign(user, &rights, is_by_name)
        })
    }

    /// The first of `rights` is on the record itself.
    pub(super) fn check_rights_to_sign(
        &self,
        user: &str,
        rights: &[Right<'_>],
        is_reading_enough: bool,
    ) -> Result<(), Stop> {
        let to_write = rights.iter().try_for_each(|right| self.check_user_right(user, *right));
        match rights.first().filter(|_| is_reading_enough && to_write.is_err()) {
            Some(own) => {
                self.check_user_right(user, Right { action: None, letter: Rights::READ, ..*own })
            }
            None => to_write,
        }
    }

    /// Whoever edits a request becomes one of its requesters, and needs their rights.
    fn edited(&self, approval: &Approval, by: &Signature, edits: &Values) -> Result<Edited, Stop> {
        if !edits.is_empty() {
            self.check_rights_of(by.user(), approval, false)?;
        }
        let edited = approval.signed(by.clone(), edits);
        if let Some(path) = edited.strays.first() {
            return Err(nothing_called(path));
        }
        if edited.proposal.changes.is_empty() {
            return Err(Stop::Invalid("No row is left. Reject it instead.".to_owned()));
        }
        Ok(edited)
    }

    /// What the card's totals would be with `edits`.
    pub fn totals_with(
        &self,
        approval: &Approval,
        by: &Signature,
        edits: &Values,
        prior: &PriorWork,
        facts: &Facts,
    ) -> Result<Vec<Total>, Stop> {
        let Edited { proposal, .. } = self.edited(approval, by, edits)?;
        let case = Case { gate: *self, proposal: &proposal, prior, facts };
        let rows = case.examine_all(approval.first_row())?;
        let rows: Vec<_> = rows.into_iter().collect::<Result<_, _>>()?;
        Ok(case.card(&Vec::from_iter(&rows), Vec::new())?.totals)
    }

    /// Checks a decider's approval before it is spent, so that a slip in `edits` or an ERP that is
    /// down leaves it open. Gives the plans with the edits in them, or none if there were no edits.
    pub fn countersign(
        &self,
        approval: &Approval,
        by: &Signature,
        edits: &Values,
        prior: &PriorWork,
        facts: &Facts,
    ) -> Result<Vec<Plan>, Stop> {
        let Edited { proposal, paths, origins, .. } = self.edited(approval, by, edits)?;
        let case = Case { gate: *self, proposal: &proposal, prior, facts };
        let first = approval.first_row();
        let mut rows = case.examine_all(first)?;
        let demands = match edits.is_empty() {
            true => Default::default(),
            false => case.weigh(rows.iter_mut().flatten().collect())?,
        };
        let mut used = HashSet::new();
        let mut plans = Vec::new();
        for (row, origin) in rows.into_iter().zip(&origins[first..]) {
            match (row, origin.map(|at| &approval.plans[at - first])) {
                (Ok(row), old) => {
                    if let Some(path) = row.filling.missing().next() {
                        let told = format!("Enter a value for {path}.");
                        return Err(Stop::invalid_value(path.to_owned(), "enter a value.", told));
                    }
                    used.extend(row.filling.entered);
                    // The old ETags stay, so that an edit does not pass over someone else's change.
                    let etags = old.unwrap_or(&row.plan).etags.clone();
                    plans.push(Plan { etags, ..row.plan });
                }
                (Err(stop @ Stop::Unavailable(_)), _) => return Err(stop),
                // What the approver cannot repair becomes the row's outcome when it is judged.
                (Err(Stop::Absent(_)), Some(old)) => plans.push(old.clone()),
                (Err(_), Some(old)) if edits.is_empty() => plans.push(old.clone()),
                (Err(stop), _) => return Err(stop),
            }
        }
        if let Some((path, _)) = paths.iter().find(|(_, now)| !used.contains(*now)) {
            return Err(nothing_called(path));
        }
        let signing = case.signing(plans.first(), demands.stake);
        if let Some(unmet) = demands.all.iter().find(|it| !signing.could_be_met(&it.rule)) {
            return Err(Stop::Invalid(format!(
                "{} Whoever edits counts as a requester, so nobody would be left to approve. \
                 Reject it with a reason instead.",
                unmet.concern.summary
            )));
        }
        Ok(if edits.is_empty() { Vec::new() } else { plans })
    }
}

fn nothing_called(path: &str) -> Stop {
    Stop::Invalid(format!(
        "Nothing on this card is called `{path}`. Name a field like `quantity`, a line's like \
         `salesQuoteLines.2.quantity`, or a row's like `rows.2.quantity`."
    ))
}

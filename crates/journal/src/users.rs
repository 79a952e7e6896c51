//! Where an entry names users.

use crate::{Consequence, Event, Proposal, Ruling, RunEntry, Signature, Stage};

impl RunEntry {
    /// Visits each name by which something is someone's: their run, request, edit or signature.
    pub fn each_user(&mut self, mut visit: impl FnMut(&mut String)) {
        let visit: &mut dyn FnMut(&mut String) = &mut visit;
        visit(&mut self.context.user);
        visit(&mut self.context.acting_user);
        match &mut self.event {
            Event::Requested(approval) => {
                let approvers = &mut approval.approvers;
                approvers.users.iter_mut().chain(&mut approvers.except).for_each(&mut *visit);
                approval.proposal.each_user(visit);
            }
            Event::Forwarded(forwarding) => {
                forwarding.by.each_user(visit);
                visit(&mut forwarding.to);
            }
            Event::Decided(decision) => match &mut decision.ruling {
                Ruling::Approved { by, on_behalf_of, .. } => {
                    [by].into_iter().chain(on_behalf_of).for_each(visit)
                }
                Ruling::Rejected { by, .. } => visit(by),
                Ruling::Expired | Ruling::Withdrawn => {}
            },
            Event::Reached(progress) => {
                if let Stage::Frozen(proposal) = &mut progress.stage {
                    proposal.each_user(visit);
                }
            }
            Event::Intent(intent) => {
                intent.approvers.iter_mut().chain(&mut intent.sent_as).for_each(visit)
            }
            Event::Result(result) => {
                if let Some(Consequence::AnsweredBy(user)) = &mut result.consequence {
                    visit(user);
                }
            }
            Event::Settled(settlement) => settlement.by.iter_mut().for_each(visit),
            Event::Started(_)
            | Event::Turn(_)
            | Event::Spent(_)
            | Event::Summarised(_)
            | Event::Doubted(_)
            | Event::Refused(_)
            | Event::Outcome(_)
            | Event::Postponed(_)
            | Event::Retried { .. }
            | Event::Recovered
            | Event::Ended(_) => {}
        }
    }
}

impl Proposal {
    fn each_user(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.editors.iter_mut().for_each(&mut *visit);
        self.signatures.iter_mut().for_each(|it| it.each_user(visit));
    }
}

impl Signature {
    fn each_user(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Self::Person(user) => visit(user),
            Self::StandIn { by, on_behalf_of } => [by, on_behalf_of].into_iter().for_each(visit),
        }
    }
}

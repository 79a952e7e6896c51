//! What a notice says. Its title is made of names from the configuration, and holds nothing of a
//! record and none of a model's words.

use countersign_channels::{Digest, Item};
use countersign_config::Config;
use countersign_journal::{ApprovalState, CallStatus, Operation, Ruling, Run, Subject};
use countersign_policy::Policy;
use countersign_store::{self as store, Destination, Notice, NoticeKind};
use countersign_table::{noun, with_thousands, words};
use jiff::Timestamp;

use super::announce::outcome;
use crate::approvals::deciders;

/// Twenty of these fit a message in Teams.
const MOST_CHARACTERS: usize = 240;

pub(super) struct Reader<'a> {
    destination: &'a Destination,
    origin: &'a str,
    shows_values: bool,
}

impl<'a> Reader<'a> {
    pub fn of(config: &Config, destination: &'a Destination, origin: &'a str) -> Self {
        let settings = &config.notifications;
        let shows_values = match destination {
            Destination::Mail(_) => settings.mail.as_ref().is_some_and(|it| it.values),
            Destination::Webhook(name) => settings.webhooks.get(name).is_some_and(|it| it.values),
        };
        Self { destination, origin, shows_values }
    }

    pub fn item(
        &self,
        policy: &Policy,
        run: &Run,
        state: &ApprovalState,
        notice: &Notice,
        now: Timestamp,
    ) -> Item {
        let config = &policy.config;
        let deciders = deciders(policy, run, state, now);
        let (whom, forwarding) = match self.destination {
            Destination::Mail(user) => {
                let other = deciders.signature_of(user).and_then(|it| it.on_behalf_of());
                let whom = other.map_or("you".to_owned(), |it| {
                    format!("you, in place of {}", config.name_of(it))
                });
                (whom, state.forwardings.iter().rfind(|it| it.to == *user))
            }
            Destination::Webhook(_) => {
                let names =
                    Vec::from_iter(deciders.asked.users.iter().map(|it| config.name_of(it)));
                (if names.is_empty() { "an approver".to_owned() } else { names.join(" or ") }, None)
            }
        };
        let (kind, lead) = match (notice.kind, &state.ruling) {
            (NoticeKind::Waiting, _) => ("waiting", format!("Waiting for {whom}")),
            (NoticeKind::Reminder(_), _) => ("reminder", format!("Still waiting for {whom}")),
            (NoticeKind::Forwarded(_), _) => {
                let to = state.forwardings.last().map_or("", |it| config.name_of(&it.to));
                ("forwarded", format!("Forwarded to {to}"))
            }
            (NoticeKind::Escalated, _) => {
                ("escalated", "Escalated, since nobody has decided".to_owned())
            }
            (NoticeKind::Stuck, _) => ("stuck", "Nobody can approve".to_owned()),
            (_, Some(Ruling::Approved { by, .. })) => {
                let by = config.name_of(by);
                match (state.approval.card.subject, outcome(run, state)) {
                    (Subject::Question, _) => ("approved", format!("Answered by {by}")),
                    (Subject::Write, None) => {
                        ("signed", format!("Signed by {by}, and needs another decision"))
                    }
                    (_, None | Some(CallStatus::Ok)) => ("approved", format!("Approved by {by}")),
                    (_, Some(CallStatus::Unknown)) => {
                        ("unknown", format!("Approved by {by}, and its outcome is unknown"))
                    }
                    _ => ("not_done", format!("Approved by {by}, but not done in full")),
                }
            }
            (_, Some(Ruling::Rejected { by, .. })) => {
                ("rejected", format!("Rejected by {}", config.name_of(by)))
            }
            (_, Some(Ruling::Expired)) => ("expired", "Expired, with nothing changed".to_owned()),
            (_, Some(Ruling::Withdrawn) | None) => ("withdrawn", "Withdrawn".to_owned()),
        };
        let comment = forwarding.and_then(|it| {
            Some(format!("{}: {}", config.name_of(it.by.user()), it.comment.as_ref()?))
        });
        let details = [Some(record(state)), comment, deciders.obstacle];
        let id = format!("{} {:?} {:?}", notice.approval, notice.kind, self.destination);
        Item {
            id: short_digest(&id),
            kind,
            at: notice.at,
            approval: notice.approval.to_string(),
            title: on_one_line(&format!("{lead}: {}", request(config, run, state))),
            details: self
                .shows_values
                .then(|| on_one_line(&Vec::from_iter(details.into_iter().flatten()).join(" · "))),
            link: format!("{}/approvals/{}", self.origin, notice.approval),
        }
    }
}

pub(super) fn digest(reader: &Reader<'_>, items: Vec<Item>) -> Digest {
    let subject = match &items[..] {
        [only] => only.title.clone(),
        all => format!("{} requests in Countersign", all.len()),
    };
    let id = short_digest(&String::from_iter(items.iter().map(|it| &*it.id)));
    Digest { id, subject, items, inbox: format!("{}/approvals", reader.origin) }
}

/// Such as "create sales quotes, from Sales Desk for Ana Lind".
fn request(config: &Config, run: &Run, state: &ApprovalState) -> String {
    let approval = &state.approval;
    let what = match (approval.plans.first(), approval.card.subject) {
        (Some(plan), _) => match &plan.operation {
            Operation::Action(action) => format!("{} on {}", noun(action), noun(&plan.draft.tool)),
            operation => format!("{operation} {}", noun(&plan.draft.tool)),
        },
        (None, Subject::Question) => "a question".to_owned(),
        (None, _) => "a sign-off".to_owned(),
    };
    let id = &run.context.agent;
    let agent = config.agents.get(id).and_then(|it| it.name.clone()).unwrap_or_else(|| words(id));
    format!("{what}, from {agent} for {}", config.name_of(&state.requester))
}

fn record(state: &ApprovalState) -> String {
    let card = &state.approval.card;
    let party = card.names.first().map(|it| it.name.clone());
    let total = card
        .totals
        .first()
        .and_then(|it| Some(format!("{}: {}", it.label, with_thousands(it.amount?))));
    let warning = card.warnings().next().map(|_| "It has a warning".to_owned());
    Vec::from_iter([Some(card.title.clone()), party, total, warning].into_iter().flatten())
        .join(" · ")
}

fn on_one_line(text: &str) -> String {
    let words = Vec::from_iter(
        text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty()),
    );
    words.join(" ").chars().take(MOST_CHARACTERS).collect()
}

fn short_digest(text: &str) -> String {
    store::Digest::of(text).to_string()[..32].to_owned()
}

//! Working out who must be told of a request, and when to look at it again.

use countersign_config::{Config, WebhookKind};
use countersign_engine::Deployment;
use countersign_journal::{Approval, ApprovalState, CallStatus, Ruling, Run, Subject};
use countersign_policy::Asking;
use countersign_store::{Destination, NoticeKind};
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use crate::approvals::{check_decider, deciders};
use crate::{Node, Result};

const AT_ONCE: usize = 100;
const USUAL_REMINDER_HOURS: u32 = 24;
const WHILE_BEING_SENT: SignedDuration = SignedDuration::from_secs(3);

pub(crate) async fn announce_due(node: &Node) -> Result<()> {
    while announce_some(node).await? {}
    Ok(())
}

/// Says whether more are due.
async fn announce_some(node: &Node) -> Result<bool> {
    let store = &node.store;
    let due = store.due_announcements(AT_ONCE).await?;
    if due.is_empty() {
        return Ok(false);
    }
    // A later version marks every open request again.
    let deployment = node.deployment().await?;
    let settings = &deployment.config().notifications;
    let is_wanted = settings.mail.is_some() || !settings.webhooks.is_empty();
    let announce = async |it: &countersign_store::Announcement| {
        let run = if is_wanted { store.run(it.run).await? } else { None };
        let found =
            run.as_ref().and_then(|stored| Some((&stored.run, stored.run.approval(it.approval)?)));
        let Some((run, state)) = found else { return store.announce(*it, &[], None).await };
        let now = store.now();
        let notices = notices(&deployment, run, state, now).await;
        store.announce(*it, &notices, next_look(deployment.config(), run, state, now)).await
    };
    try_join_all(due.iter().map(announce)).await?;
    Ok(due.len() == AT_ONCE)
}

fn reminder_pause(config: &Config) -> Option<SignedDuration> {
    let hours = config.notifications.remind_hours.unwrap_or(USUAL_REMINDER_HOURS);
    (hours > 0).then(|| SignedDuration::from_hours(hours.into()))
}

/// How many reminders have fallen due.
fn round(config: &Config, state: &ApprovalState, now: Timestamp) -> u32 {
    let waited = now.duration_since(state.requested).as_secs();
    reminder_pause(config).and_then(|pause| (waited / pause.as_secs()).try_into().ok()).unwrap_or(0)
}

/// The change that it approved has no outcome yet, and no further card.
fn is_being_sent(run: &Run, state: &ApprovalState) -> bool {
    outcome(run, state) == Some(CallStatus::Pending)
}

/// Of the change that it approved, unless that has needed another card since.
pub(super) fn outcome(run: &Run, state: &ApprovalState) -> Option<CallStatus> {
    let Approval { id, proposal, card, .. } = &state.approval;
    let is_approved = matches!(state.ruling, Some(Ruling::Approved { .. }));
    let call = run.call(proposal.call).filter(|_| is_approved && card.subject == Subject::Write)?;
    (call.approvals.last()?.approval.id == *id).then(|| call.status())
}

/// At the next reminder, at its escalation, or at midnight, when absences begin and end.
fn next_look(
    config: &Config,
    run: &Run,
    state: &ApprovalState,
    now: Timestamp,
) -> Option<Timestamp> {
    if is_being_sent(run, state) {
        return Some(now + WHILE_BEING_SENT);
    }
    let zone = config.time_zone();
    let midnight =
        config.day_at(now).tomorrow().ok().and_then(|day| zone.to_timestamp(day.into()).ok());
    let reminder = reminder_pause(config).and_then(|pause| {
        let rounds = i32::try_from(round(config, state, now) + 1).ok()?;
        state.requested.checked_add(pause.checked_mul(rounds)?).ok()
    });
    let times = [midnight, reminder, Some(Asking::of(config, run, state).escalates())];
    times.into_iter().flatten().filter(|it| *it > now && state.ruling.is_none()).min()
}

/// All that are true of the request now. The outbox drops those that it has had before.
pub(super) async fn notices(
    deployment: &Deployment,
    run: &Run,
    state: &ApprovalState,
    now: Timestamp,
) -> Vec<(Destination, NoticeKind)> {
    let config = deployment.config();
    let mut notices = Vec::new();
    let mut tell = |kind, users: &[&str], is_for_channels: bool| {
        let has_mail = |user: &&&str| {
            config.notifications.mail.is_some()
                && config.active_user(user).is_some_and(|it| it.email.is_some())
        };
        let mail = users.iter().filter(has_mail).map(|it| Destination::Mail(it.to_string()));
        let webhooks = config.notifications.webhooks.iter();
        let webhooks = webhooks.filter(|(_, it)| is_for_channels || it.kind == WebhookKind::Json);
        notices.extend(
            mail.chain(webhooks.map(|it| Destination::Webhook(it.0.clone()))).map(|it| (it, kind)),
        );
    };
    let requester = state.requester.as_str();
    match &state.ruling {
        Some(_) if is_being_sent(run, state) => {}
        Some(Ruling::Withdrawn) => tell(NoticeKind::Decided, &[], false),
        Some(ruling) => {
            let others =
                Vec::from_iter([requester].into_iter().filter(|it| ruling.by() != Some(it)));
            tell(NoticeKind::Decided, &others, *ruling == Ruling::Expired)
        }
        None => {
            let deciders = deciders(&deployment.policy, run, state, now);
            let administrators = Vec::from_iter(config.administrators());
            if deciders.obstacle.is_some() {
                tell(NoticeKind::Stuck, &[&administrators[..], &[requester]].concat(), true);
                return notices;
            }
            let agent = deployment.bind_for(run).await;
            let users = deciders.people.iter().map(|it| it.user());
            let mut users = Vec::from_iter(
                users.filter(|it| check_decider(&agent, run, state, &deciders, it).is_ok()),
            );
            // Whoever is absent is spared, if someone else can decide.
            let is_present = |user: &&str| !config.is_away(user, config.day_at(now));
            if users.iter().any(is_present) {
                users.retain(is_present);
            }
            tell(NoticeKind::Waiting, &users, true);
            if !state.forwardings.is_empty() {
                tell(NoticeKind::Forwarded(state.forwardings.len()), &[], true);
            }
            if let round @ 1.. = round(config, state, now) {
                tell(NoticeKind::Reminder(round), &users, true);
            }
            if deciders.is_escalated {
                tell(NoticeKind::Escalated, &administrators, true);
            }
        }
    }
    notices
}

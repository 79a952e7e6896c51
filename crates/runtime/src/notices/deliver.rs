//! Sending what the outbox holds: one digest for a destination, within its service's limits.

use std::time::Duration;

use countersign_channels::{Digest, Endpoint, Undelivered, least_pause};
use countersign_config::Config;
use countersign_store::{Destination, Notice, NoticeKind};
use futures::future::try_join_all;
use indexmap::IndexMap;
use jiff::SignedDuration;
use secrecy::SecretString;

use super::announce::notices;
use super::wording::{self, Reader};
use crate::{Node, Result};

const MOST_IN_A_DIGEST: usize = 100;
/// Longer than a delivery may take. After a crash, the destination waits this long.
const CLAIM: SignedDuration = SignedDuration::from_mins(3);
const LONGEST_DELIVERY: Duration = Duration::from_secs(120);
/// What comes meanwhile is gathered into the person's next mail.
const PAUSE_FOR_A_PERSON: SignedDuration = SignedDuration::from_mins(1);
/// Exchange Online takes 30 mails a minute.
const PAUSE_FOR_EXCHANGE: Duration = Duration::from_secs(2);
const FIRST_RETRY: SignedDuration = SignedDuration::from_secs(10);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_mins(30);
/// The outcome of a request is no news after this.
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(72);

/// One after another, since they share a server.
pub(crate) async fn deliver_mail(node: &Node) -> Result<()> {
    for destination in ready(node).await?.iter().filter(|it| matches!(it, Destination::Mail(_))) {
        deliver(node, destination).await?;
        let deployment = node.engine.deployments.last_seen().await;
        if deployment.config().notifications.mail.as_ref().is_some_and(|it| it.entra.is_some()) {
            tokio::time::sleep(PAUSE_FOR_EXCHANGE).await;
        }
    }
    Ok(())
}

pub(crate) async fn deliver_webhooks(node: &Node) -> Result<()> {
    let ready = ready(node).await?;
    let webhooks = ready.iter().filter(|it| matches!(it, Destination::Webhook(_)));
    try_join_all(webhooks.map(|it| deliver(node, it))).await.map(drop)
}

async fn ready(node: &Node) -> Result<Vec<Destination>> {
    match node.notifier.origin.get() {
        Some(_) => Ok(node.store.ready_destinations().await?),
        None => Ok(Vec::new()),
    }
}

async fn deliver(node: &Node, destination: &Destination) -> Result<()> {
    let store = &node.store;
    let Some(failures) = store.claim(destination, store.now() + CLAIM).await? else {
        return Ok(());
    };
    let deployment = node.deployment().await?;
    let config = deployment.config();
    let reader = Reader::of(config, destination, node.notifier.origin.get().map_or("", |it| it));
    let mut by_approval: IndexMap<_, Vec<Notice>> = IndexMap::new();
    for notice in store.unsent(destination, MOST_IN_A_DIGEST).await? {
        by_approval.entry(notice.approval).or_default().push(notice);
    }
    let (mut items, mut sent, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
    for (id, waiting) in by_approval {
        let run = match store.approval_run(id).await? {
            Some(run) => store.run(run).await?.map(|it| it.run),
            None => None,
        };
        let Some((run, state)) = run.as_ref().and_then(|run| Some((run, run.approval(id)?))) else {
            dropped.extend(waiting);
            continue;
        };
        let now = store.now();
        let still_true = notices(&deployment, run, state, now).await;
        let is_true = |it: &Notice| {
            still_true.contains(&(destination.clone(), it.kind))
                && (it.kind != NoticeKind::Decided || now < it.at + NEWS_FOR)
        };
        let (due, stale): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_true);
        // Someone who has only now been asked needs no reminder as well.
        let first = due
            .iter()
            .min_by_key(|it| (it.kind != NoticeKind::Escalated, it.kind != NoticeKind::Waiting));
        items.extend(first.map(|it| reader.item(&deployment.policy, run, state, it, now)));
        sent.extend(due);
        dropped.extend(stale);
    }
    let pause = match destination {
        _ if items.is_empty() => SignedDuration::ZERO,
        Destination::Mail(_) => PAUSE_FOR_A_PERSON,
        Destination::Webhook(name) => least_pause(config.notifications.webhooks[name].kind),
    };
    if !items.is_empty()
        && let Err(failure) =
            send(node, config, destination, &wording::digest(&reader, items)).await
    {
        tracing::warn!(?destination, cause = failure.cause, "notices could not be sent");
        let asked = failure.retry_after.and_then(|it| it.try_into().ok()).unwrap_or(pause);
        let retry = (FIRST_RETRY * (1 << failures.min(10))).max(asked).min(LONGEST_RETRY);
        return Ok(store.undelivered(destination, &failure.cause, store.now() + retry).await?);
    }
    Ok(store.delivered(destination, &sent, &dropped, store.now() + pause).await?)
}

pub(crate) async fn send(
    node: &Node,
    config: &Config,
    destination: &Destination,
    digest: &Digest,
) -> Result<(), Undelivered> {
    let sending = async {
        match destination {
            Destination::Mail(user) => {
                let server =
                    config.notifications.mail.as_ref().ok_or("no mail server is set up")?;
                let to = config.users.get(user).and_then(|it| it.email.as_ref());
                let name = server
                    .entra
                    .as_ref()
                    .map(|it| &it.client_secret_env)
                    .or(server.password_env.as_ref());
                let secret = secret(node, name).await?;
                let mut mailer = node.notifier.mailer.lock().await;
                mailer
                    .send(server, secret, to.ok_or(format!("{user} has no `email`"))?, digest)
                    .await
            }
            Destination::Webhook(name) => {
                let webhook =
                    config.notifications.webhooks.get(name).ok_or("there is no such webhook")?;
                let url = secret(node, Some(&webhook.url_env)).await?.unwrap_or_default();
                let signing_key = secret(node, webhook.secret_env.as_ref()).await?;
                Endpoint { kind: webhook.kind, url, signing_key }.post(digest).await
            }
        }
    };
    tokio::time::timeout(LONGEST_DELIVERY, sending)
        .await
        .unwrap_or(Err("it did not answer in time".into()))
}

async fn secret(node: &Node, name: Option<&String>) -> Result<Option<SecretString>, String> {
    let Some(name) = name else { return Ok(None) };
    let secret = node.access.secrets.get(name).await.map_err(|it| it.to_string())?;
    secret.map(Some).ok_or_else(|| format!("the secret `{name}` is not set"))
}

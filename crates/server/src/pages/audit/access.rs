//! What has happened outside runs: sign-ins, links, tokens, keys and versions of the setup.

use axum::extract::Query;
use countersign_journal::Administration;
use maud::{Markup, html};
use serde::Deserialize;

use super::{TABS, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Pager, Tone};
use crate::pages::roles::Auditor;

#[derive(Deserialize)]
pub(super) struct Older {
    after: Option<u64>,
}

pub(super) async fn list(
    Auditor(visitor, audit): Auditor,
    Query(Older { after }): Query<Older>,
) -> Shown {
    let mut entries = audit.administration(after, kit::PER_PAGE + 1).await?;
    let next = entries.get(kit::PER_PAGE).map(|(position, _)| (position + 1).to_string());
    entries.truncate(kit::PER_PAGE);
    let rows =
        entries.iter().map(|(_, it)| [said(&it.event), html! { (it.user) }, kit::time(it.at)]);
    let none = kit::empty("Nothing yet", "Sign-ins and changes of keys are listed here.", html! {});
    let body = html! {
        (kit::list(["What happened", "By", "Time"], rows, none))
        (Pager::latest_first("/audit/access").links(after.map(|it| it.to_string()).as_deref(), next.as_deref()))
    };
    Ok(page(&visitor, "Sign-Ins and Keys").tabs(&TABS, "/audit/access").body(body))
}

fn said(event: &Administration) -> Markup {
    use Administration::*;
    let refused = kit::badge(Tone::Bad, "Refused");
    html! {
        @match event {
            Configured { version, .. } => a href={ "/setup/versions/" (version) } { "Saved version " (version) " of the setup" },
            TokenIssued { holder, scopes, .. } => { "Made an API token for " (holder) ": " (scopes.join(", ")) },
            TokenRevoked { token } => { "Revoked the API token " code { (token) } },
            SignedIn { method } => { "Signed in by " (method.replace("openid", "single sign-on")) },
            SignInRefused { reason } => { (refused) " Sign-in: " (kit::prose(reason)) },
            SignedOut {} => "Signed out",
            LinkIssued { holder } => { "Made a sign-in link for " (holder.as_deref().unwrap_or("the first administrator")) },
            PasswordSet {} => "Set their password",
            SecretSet { name } => { "Stored the key " code { (name) } },
            SecretRemoved { name } => { "Removed the key " code { (name) } },
            Connected { connection } => { "Connected their Business Central account to " (connection) },
            Pruned { runs, files, .. } => { "Erased " (runs.len()) " old runs and " (files.len()) " files" },
            BackupRestored { made } => { "Restored the backup of " (kit::time(*made)) },
            DecisionRefused { reason, .. } => { (refused) " Decision: " (kit::prose(reason)) },
        }
    }
}

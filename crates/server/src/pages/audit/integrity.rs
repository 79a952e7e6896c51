//! Showing that the record is as it was written.

use axum::body::Bytes;
use axum::response::{Html, Response};
use countersign_runtime::trail::Checkpoint;
use countersign_runtime::{Code, Error};
use maud::html;

use super::{TABS, page};
use crate::api::attachment;
use crate::pages::Shown;
use crate::pages::kit::{self, Field, Look, Tone};
use crate::pages::roles::Auditor;

pub(super) async fn show(Auditor(visitor, audit): Auditor) -> Shown {
    let file = Field::input("file", "checkpoint", "Earlier Checkpoint").hint(
        "Optional. Only a checkpoint shows that the end of the record was cut off or rewritten.",
    );
    let body = html! {
        div.narrow.stack {
            (kit::section("Verify the record", html! {
                p { "Each entry is chained to the one before it. Verifying reads them all, and names any that was edited, moved or removed." }
                form.stack action="/audit/verify" data-upload {
                    (file) div.buttons { (kit::submit("Verify", Look::Primary)) } div role="status" {}
                }
            }))
            (kit::section("Keep a checkpoint", html! {
                p { "A checkpoint is the signed end of the record as it is now. Keep it where the database's administrators cannot write." }
                div.buttons { (kit::link_button("/audit/checkpoint", "Download a Checkpoint", Look::Plain)) }
                p.muted.small { "Signed by the key " code.fingerprint { (audit.signer()) } }
            }))
        }
    };
    Ok(page(&visitor, "Verify").asset("upload.js").tabs(&TABS, "/audit/verify").body(body))
}

pub(super) async fn checkpoint(Auditor(_, audit): Auditor) -> Shown<Response> {
    let checkpoint = audit.checkpoint().await?;
    let name = format!("checkpoint-{}.json", checkpoint.at.strftime("%Y-%m-%d-%H%M"));
    Ok(attachment(&name, serde_json::to_string(&checkpoint).map_err(Error::from)?.into()))
}

/// Takes a checkpoint's bytes or none, and answers with a part of the page.
pub(super) async fn verify(Auditor(_, audit): Auditor, file: Bytes) -> Shown<Html<String>> {
    let said = |tone, what| Ok(Html(kit::notice(tone, what).into_string()));
    let checkpoint = (!file.is_empty()).then(|| serde_json::from_slice::<Checkpoint>(&file));
    let Ok(checkpoint) = checkpoint.transpose() else {
        return said(Tone::Bad, html! { "This file is not a checkpoint." });
    };
    match audit.verify(checkpoint.as_ref()).await {
        Ok(report) if report.is_intact() => said(
            Tone::Good,
            html! {
                "All " (kit::amount(report.entries)) " entries are as they were written"
                @if let Some(it) = &checkpoint { ", and agree with the checkpoint of " (kit::time(it.at)) } "."
            },
        ),
        Ok(report) => said(
            Tone::Bad,
            html! {
                strong { "The record has been tampered with or damaged." }
                ul {
                    @for it in &report.problems { li.sentence { (it) } }
                    @if report.unlisted > 0 { li { "And " (kit::amount(report.unlisted)) " more" } }
                }
            },
        ),
        Err(error) if error.code() == Code::ChainBroken => {
            said(Tone::Bad, html! { p.sentence { (error) "." } })
        }
        Err(error) => Err(error.into()),
    }
}

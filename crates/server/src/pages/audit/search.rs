//! Searching the audit trail, and exporting what was searched for.

use axum::extract::Query;
use axum::response::Response;
use countersign_config::Config;
use countersign_journal::{CallStatus, RunId};
use countersign_runtime::trail::{Filter, Place};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use maud::{Markup, html};
use serde::Deserialize;
use url::form_urlencoded;

use super::{TABS, call, page};
use crate::api::{ExportFormat, exported};
use crate::pages::Shown;
use crate::pages::kit::{self, Field, Look};
use crate::pages::roles::{Auditor, Inspector};
use crate::problem::Problem;

const PAGE: usize = 50;

/// As the form sends it: what is empty was not asked for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Search {
    user: String,
    agent: String,
    document: String,
    outcome: String,
    from: String,
    to: String,
    run: String,
}

#[derive(Deserialize)]
pub(super) struct Older {
    before: Option<RunId>,
    #[serde(default)]
    record: usize,
}

impl Search {
    fn filter(&self, config: &Config) -> Shown<Filter> {
        let given = |text: &String| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let wrong = |text: &str, what| Problem::bad_request(format!("`{text}` is not {what}."));
        let start = |day: Date| Offset::UTC.to_timestamp(day.into());
        let day = |text: &String, of: fn(Date) -> Result<Date, jiff::Error>| {
            let read = |it: String| {
                it.parse().and_then(of).and_then(start).map_err(|_| wrong(&it, "a date"))
            };
            given(text).map(read).transpose() as Shown<Option<Timestamp>>
        };
        Ok(Filter {
            from: day(&self.from, Ok)?,
            to: day(&self.to, Date::tomorrow)?,
            user: given(&self.user)
                .map(|it| config.user_named(&it).map_or(it.clone(), str::to_owned)),
            agent: given(&self.agent)
                .map(|it| config.agent_named(&it).map_or(it.clone(), str::to_owned)),
            run: given(&self.run)
                .map(|it| it.parse().map_err(|_| wrong(&it, "a run")))
                .transpose()?,
            document: given(&self.document),
            outcome: given(&self.outcome)
                .map(|it| CallStatus::named(&it).ok_or_else(|| wrong(&it, "an outcome")))
                .transpose()?,
        })
    }

    fn query(&self) -> String {
        let Self { user, agent, document, outcome, from, to, run } = self;
        let names = ["user", "agent", "document", "outcome", "from", "to", "run"];
        let parts = names.iter().zip([user, agent, document, outcome, from, to, run]);
        let given = parts.filter(|(_, it)| !it.is_empty());
        form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
    }
}

/// Takes any name, since the trail outlives users and agents, and suggests today's.
fn name_field<'a>(
    key: &str,
    label: &str,
    value: &str,
    names: impl Iterator<Item = &'a String>,
) -> Markup {
    html! {
        div.field {
            label for=(key) { (label) }
            input id=(key) name=(key) value=(value) list={ (key) "s" } autocomplete="off";
            datalist id={ (key) "s" } { @for name in names { option value=(name) {} } }
        }
    }
}

pub(super) async fn list(
    Auditor(visitor, audit): Auditor,
    Inspector(_, inspection): Inspector,
    Query(search): Query<Search>,
    Query(older): Query<Older>,
) -> Shown {
    let (_, config) = inspection.configuration(None).await?;
    let before = older.before.map(|run| Place { run, record: older.record });
    let mut found = audit.search(&search.filter(&config)?, before, PAGE + 1).await?;
    let has_more = found.len() > PAGE;
    found.truncate(PAGE);
    let rows = found.iter().map(|(place, it)| {
        [
            html! { a href=(call::address(*place)) { (call::title(it)) } },
            kit::status(it.outcome),
            kit::time(it.time),
            call::document_link(it),
            html! { (it.user) },
            html! { (it.agent) },
            html! { (it.approved_by()) },
        ]
    });
    let headings = ["Call", "Outcome", "Time", "Document", "User", "Agent", "Approved By"];
    let none = kit::empty(
        "No calls found",
        "Every call that an agent makes is listed here, allowed or not.",
        html! {},
    );
    let outcomes = CallStatus::ALL.iter().map(|it| match it {
        CallStatus::Ok => (it.name(), "Done".to_owned()),
        _ => (it.name(), kit::words(it.name())),
    });
    let outcomes = [("", "Any".to_owned())].into_iter().chain(outcomes);
    let query = search.query();
    let body = html! {
        form.toolbar.search role="search" action="/audit" {
            (name_field("user", "User", &search.user, config.users.keys()))
            (name_field("agent", "Agent", &search.agent, config.agents.keys()))
            (Field::text("document", "Document No.").value(&search.document))
            (Field::select("outcome", "Outcome", outcomes).value(&search.outcome))
            (Field::input("date", "from", "From (UTC)").value(&search.from))
            (Field::input("date", "to", "To (UTC)").value(&search.to))
            div.buttons {
                (kit::submit("Search", Look::Primary))
                @if !query.is_empty() { (kit::link_button("/audit", "Clear", Look::Quiet)) }
            }
        }
        @if !search.run.is_empty() { p.muted { "Only the calls of one request are shown." } }
        div.calls { (kit::list(headings, rows, none)) }
        nav.buttons aria-label="Pages" {
            @if before.is_some() { (kit::link_button(&format!("/audit?{query}"), "Latest", Look::Plain)) }
            @if let Some((Place { run, record }, _)) = found.last().filter(|_| has_more) {
                (kit::link_button(&format!("/audit?{query}&before={run}&record={record}"), "Older", Look::Plain))
            }
        }
    };
    let exports = html! {
        span.muted.small { "Export:" }
        @for (format, label) in [("csv", "CSV"), ("json", "JSON"), ("evidence", "Signed Evidence")] {
            (kit::link_button(&format!("/audit/export?{query}&format={format}"), label, Look::Plain))
        }
    };
    Ok(page(&visitor, "Audit Trail").actions(exports).tabs(&TABS, "/audit").body(body))
}

#[derive(Deserialize)]
pub(super) struct Export {
    format: ExportFormat,
}

pub(super) async fn export(
    Auditor(_, audit): Auditor,
    Inspector(_, inspection): Inspector,
    Query(search): Query<Search>,
    Query(Export { format }): Query<Export>,
) -> Shown<Response> {
    exported(&audit, format, &search.filter(&inspection.configuration(None).await?.1)?).await
}

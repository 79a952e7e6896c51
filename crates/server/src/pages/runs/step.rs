//! One call of a tool: a line that opens to show what was asked, and then what came of it.

use countersign_journal::CallStatus;
use countersign_runtime::{CallView, ChangeView, RunView};
use countersign_table::Table;
use maud::{Markup, html};

use super::arguments::Arguments;
use crate::pages::kit::{self, Icon, Tone};
use crate::pages::{files, live, markdown};

/// A bulk write has a change for each row.
const MOST_CHANGES: usize = 20;

pub(super) fn render(run: &RunView, call: &CallView, is_last_table: bool) -> Markup {
    let arguments = Arguments::parse(&call.arguments);
    let changes: Vec<&ChangeView> = run.changes.iter().filter(|it| it.call == call.id).collect();
    let chart = call.files.iter().find(|it| it.name.ends_with(".svg"));
    let is_unfolded = is_last_table && changes.is_empty() && chart.is_none();
    let table = call.table.as_ref().filter(|it| !it.rows.is_empty());
    let step = html! {
        @if !call.preface.is_empty() { (markdown::render(&call.preface)) }
        details.step id={ "details-" (call.id) } open[call.status == CallStatus::Proposed] {
            summary {
                (Icon::Chevron)
                span { (arguments.headline(&call.verb)) }
                @if call.status != CallStatus::Ok {
                    (kit::status(call.status))
                } @else if let Some(table) = call.table.as_ref().filter(|_| changes.is_empty()) {
                    span.count { (count(table)) }
                }
            }
            div.stack {
                (arguments.listed())
                (outcome(call))
                @if let Some(id) = call.approval { a href={ "/approvals/" (id) } { "See the request" } }
                @if let Some(table) = table.filter(|_| !is_unfolded) { (kit::data_table(table)) }
            }
        }
        @if let Some(table) = table.filter(|_| is_unfolded) {
            (kit::data_table(table))
            @if table.truncated { p.muted.small { "There are more rows than these." } }
        }
        @if let Some(chart) = chart {
            img.chart src=(files::address(chart)) alt="A chart of the table in the step above";
        }
        (files::links(&call.files))
        @for it in changes.iter().take(MOST_CHANGES) { (change(it)) }
        @if changes.len() > MOST_CHANGES {
            details {
                summary { (kit::amount(changes.len() - MOST_CHANGES)) " more changes" }
                div.stack { @for it in &changes[MOST_CHANGES..] { (change(it)) } }
            }
        }
    };
    live::part(format!("call-{}", call.id), step)
}

fn count(table: &Table) -> String {
    match (table.rows.len(), table.truncated) {
        (rows, true) => format!("first {} rows", kit::amount(rows)),
        (1, false) => "1 row".to_owned(),
        (rows, false) => format!("{} rows", kit::amount(rows)),
    }
}

/// What the agent was told, less the rows.
pub(in crate::pages) fn outcome(call: &CallView) -> Markup {
    let (before, after) = call.around_table();
    let is_whole = call.table.as_ref().is_some_and(|it| !it.truncated);
    // The step's own line has the count.
    let before = if is_whole && before.ends_with(" in all:") { "" } else { before };
    html! {
        @if !before.is_empty() || !after.is_empty() {
            p.written.told tabindex="0" { (kit::prose(format!("{before} {after}").trim())) }
        }
    }
}

/// The receipt for a change in Business Central.
pub(in crate::pages) fn change(change: &ChangeView) -> Markup {
    let tone = match change.status {
        CallStatus::Ok if change.differences.is_empty() => Tone::Good,
        CallStatus::Pending => Tone::Info,
        _ => Tone::Warning,
    };
    let text = change.text.as_deref().and_then(|it| it.lines().next());
    // The table below says the rest.
    let text = text.and_then(|it| it.split(" Business Central stored ").next());
    let differences = change
        .differences
        .iter()
        .map(|it| [html! { (kit::path(&it.field)) }, html! { (it.sent) }, html! { (it.stored) }]);
    let content = html! {
        p {
            (kit::sentence(text.unwrap_or("The change is on its way to Business Central.")))
            @if let Some(link) = &change.link { " " (kit::business_central(link)) }
            @if change.status == CallStatus::Unknown { " " a href="/approvals" { "Settle it" } }
        }
        @if !change.differences.is_empty() {
            p { strong { "Business Central stored other values than were sent." } }
            (kit::list(["Field", "#Sent", "#Stored"], differences, html! {}))
        }
    };
    kit::notice(tone, content)
}

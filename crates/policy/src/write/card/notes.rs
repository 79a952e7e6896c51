//! What a person should know that the values on a card do not say.

use countersign_books::{Role, conventions};
use countersign_table::Value;

use crate::write::examine::Examined;

const WHOLE_BATCH: &str = "The whole batch is posted, and Business Central may hold lines in it \
    that it does not show here.";
const NOT_POSTED: &str = "Not posted: the line waits in its journal until someone posts it.";

pub(super) fn of(row: &Examined<'_>) -> Vec<String> {
    let mut notes = Vec::from_iter(row.filling.notes.iter().map(|note| note.for_people.clone()));
    let files = row.plan.attachments.iter();
    notes.extend(files.map(|file| format!("{} will be attached.", file.name)));
    if row.plan.is_mcp {
        let url = &row.plan.connection;
        notes.push(format!("This leaves Business Central: it is sent to the MCP server at {url}."));
    }
    if row.posts_journal() {
        notes.push(WHOLE_BATCH.to_owned());
    }
    notes.extend(on_balancing_account(row));
    if row.header().is_some_and(|(it, _)| conventions::holds_journals(&it.object.set.name)) {
        notes.push(NOT_POSTED.to_owned());
    }
    notes
}

pub(in crate::write) fn on_rows_done(rows: usize) -> Option<String> {
    (rows > 0).then(|| {
        format!("The first {rows} row(s) of this call have been sent already. This card is for the rest.")
    })
}

pub(super) fn on_unlisted(lines: usize) -> Option<String> {
    (lines > 0).then(|| format!("The record has {lines} more line(s), outside the agent's rows."))
}

fn on_balancing_account(row: &Examined<'_>) -> Option<String> {
    let object = &row.tool.object;
    let inherits = object.standard()?.inherits_balancing_account;
    let (journal, header) = row.header().filter(|_| inherits)?;
    let own = [Role::BalancingAccount, Role::BalancingAccountId]
        .map(|it| object.api_value(&row.proposed, it));
    let own = own.into_iter().find(|account| **account != Value::Null);
    let account = own.unwrap_or_else(|| journal.object.api_value(header, Role::BalancingAccount));
    let field = object.api_field(Role::BalancingAccount);
    let is_hidden =
        field.is_some_and(|at| !row.tool.form.visible[at] && !row.tool.layout.contains(&at));
    Some(if account.is_blank() {
        "No balancing account: other lines must balance this one.".to_owned()
    } else if is_hidden {
        "It has a balancing account, which this tool hides.".to_owned()
    } else {
        format!("Balancing account: {account}.")
    })
}

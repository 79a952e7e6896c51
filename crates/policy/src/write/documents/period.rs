//! A posting date in a closed period. BC takes such a draft, and refuses only to post it.

use countersign_books::references::LEDGER_SETUP;
use countersign_books::{Posted, Role};
use countersign_table::Value;
use jiff::civil::Date;

use super::{Finding, sent};
use crate::write::Case;
use crate::write::examine::Examined;
use crate::{Request, Stop};

const NOT_CHECKED: &str =
    "The posting date was not checked, since the dates open for posting could not be read.";

impl Case<'_> {
    pub(super) fn check_period(&self, row: &Examined<'_>) -> Result<Vec<Finding>, Stop> {
        let Some(day) = posting_date(row) else { return Ok(Vec::new()) };
        let Some((setup, [record, ..])) = self.setup(&row.tool.object, LEDGER_SETUP)? else {
            return Ok(vec![Finding::NotChecked(NOT_CHECKED)]);
        };
        let limit = |role| date(setup.api_value(&record.values, role));
        let open = match (limit(Role::AllowPostingFrom), limit(Role::AllowPostingTo)) {
            (Some(first), _) if day < first => format!("from {first}"),
            (_, Some(last)) if day > last => format!("until {last}"),
            _ => return Ok(Vec::new()),
        };
        let name = Role::PostingDate.api_name();
        let advice = match row.request {
            Request::Create(_) => "Keep the document's own date, and give an open postingDate.",
            _ => "Set an open postingDate on the document.",
        };
        Err(Stop::invalid_value(
            self.path_of(row.row) + name,
            format!("it is in a closed period. Posting is allowed {open}."),
            format!("The posting date is in a closed period: posting is allowed {open}. {advice}"),
        ))
    }
}

/// The day that the change posts a document on, or gives an invoice or a credit memo for that.
/// `None` also where BC takes the day of sending.
pub(super) fn posting_date(row: &Examined<'_>) -> Option<Date> {
    let object = &row.tool.object;
    let set = object.standard().filter(|set| set.is_document())?;
    let given = sent(object, row.request.values(), Role::PostingDate).and_then(date);
    match &row.request {
        Request::Action { action, .. } if set.posts_document(&action.name) => {
            date(object.api_value(&row.proposed, Role::PostingDate))
        }
        _ if set.posted == Posted::Never => None,
        Request::Create(_) => {
            given.or_else(|| date(object.get(&row.proposed, set.posting_date_source()?)))
        }
        _ => given,
    }
}

fn date(value: &Value) -> Option<Date> {
    match value {
        Value::Date(date) if !value.is_blank() => Some(*date),
        _ => None,
    }
}

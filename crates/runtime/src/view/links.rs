//! Links to records in Business Central's web client, in the form that Microsoft documents:
//! `/?company=NAME&page=ID&filter='FIELD' IS 'VALUE'`.

use countersign_books::{ClientPage, Role, StandardSet, conventions};
use countersign_config::{Config, Connection};
use countersign_journal::{Card, Intent, Operation, Plan};
use url::Url;

const ONLINE_API: &str = "https://api.businesscentral.dynamics.com/v2.0/";
const ONLINE_CLIENT: &str = "https://businesscentral.dynamics.com/";

/// The record that a plan is about, as far as it is shown.
#[derive(Clone, Copy)]
pub(crate) struct Shown<'a> {
    /// Its own, or its header's.
    pub number: Option<&'a str>,
    /// Before the change.
    pub status: Option<&'a str>,
}

impl<'a> Shown<'a> {
    pub fn on_card(card: &'a Card, number: Option<&'a str>) -> Self {
        let status = card.fields.iter().find(|field| field.name == Role::Status.api_name());
        Self { number, status: status.and_then(|field| field.old.as_deref()) }
    }

    pub fn in_intent(intent: &'a Intent, number: Option<&'a str>) -> Self {
        Self { number, status: intent.before.get(Role::Status.api_name()).map(String::as_str) }
    }
}

/// To the record that `plan` is yet to change.
pub(crate) fn before(config: &Config, plan: &Plan, record: Shown<'_>) -> Option<String> {
    link(config, plan, page(plan, record.status)?, record.number?)
}

/// To the record that `plan` has changed, if it is sure to be where it was.
pub(crate) fn after(config: &Config, plan: &Plan, record: Shown<'_>) -> Option<String> {
    match (&plan.operation, page(plan, record.status)?) {
        (Operation::Delete, _) | (Operation::Action(_), ClientPage::Document(_)) => None,
        (_, page) => link(config, plan, page, record.number?),
    }
}

/// A posted document is on another page than its draft was, and only its status tells which it is.
fn page(plan: &Plan, status: Option<&str>) -> Option<ClientPage> {
    let set = StandardSet::named(&plan.draft.object)?;
    let is_draft = match &plan.operation {
        _ if set.posted_page.is_none() => true,
        Operation::Create => true,
        Operation::Action(action) if !set.may_act_on_posted(action) => true,
        _ => !conventions::is_posted(set.name, Some(status?)),
    };
    if is_draft { set.client_page() } else { set.posted_page }
}

fn client(connection: &Connection) -> Option<Url> {
    let online = || Some(format!("{ONLINE_CLIENT}{}", connection.url.strip_prefix(ONLINE_API)?));
    let mut url: Url = connection.web_client_url.clone().or_else(online)?.parse().ok()?;
    url.path_segments_mut().ok()?.pop_if_empty().push("");
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn link(config: &Config, plan: &Plan, page: ClientPage, number: &str) -> Option<String> {
    let mut url = client(config.connections.get(&plan.connection)?)?;
    let condition =
        |(field, value): (_, String)| format!("'{field}' IS '{}'", value.replace('\'', "''"));
    let filter = Vec::from_iter(page.filter(number).into_iter().map(condition)).join(" AND ");
    url.query_pairs_mut().extend_pairs([
        ("company", &plan.company),
        ("page", &page.id().to_string()),
        ("filter", &filter),
    ]);
    // BC reads a plus as a plus.
    url.set_query(url.query().map(|query| query.replace('+', "%20")).as_deref());
    Some(url.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_web_client_is_found_online_and_otherwise_configured() {
        let client = |url: &str, web_client_url: Option<&str>| {
            let connection = json!({"url": url, "web_client_url": web_client_url});
            super::client(&serde_json::from_value(connection).unwrap()).map(String::from)
        };
        let online = "https://api.businesscentral.dynamics.com/v2.0/example.com/Production";
        let own = "https://erp.example.com:7048/BC";
        let cases = [
            (online, None, Some("https://businesscentral.dynamics.com/example.com/Production/")),
            (own, None, None),
            (own, Some("https://erp.example.com/BC/"), Some("https://erp.example.com/BC/")),
            (own, Some("http://erp/BC?tenant=a"), Some("http://erp/BC/?tenant=a")),
            (own, Some("javascript://x/%0Aalert(1)"), None),
        ];
        for (url, configured, expected) in cases {
            assert_eq!(client(url, configured).as_deref(), expected, "{configured:?}");
        }
    }
}

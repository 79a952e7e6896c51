//! Links to records in Business Central's web client, in the form that Microsoft documents:
//! `/?company=NAME&page=ID&filter='FIELD' IS 'VALUE'`.

use countersign_books::{ClientPage, Posted, StandardSet};
use countersign_config::{Config, Connection};
use countersign_journal::{Operation, Plan};
use url::Url;

const ONLINE_API: &str = "https://api.businesscentral.dynamics.com/v2.0/";
const ONLINE_CLIENT: &str = "https://businesscentral.dynamics.com/";

/// To the record that `plan` is yet to change. `number` is its own, or its header's. A posted
/// document gets no link, since it is no longer on the page of its drafts.
pub(crate) fn before(config: &Config, plan: &Plan, number: Option<&str>) -> Option<String> {
    let set = StandardSet::named(&plan.draft.object)?;
    match &plan.operation {
        Operation::Action(action) if set.may_act_on_posted(action) => None,
        Operation::Delete if set.posted != Posted::Never => None,
        _ => link(config, plan, set.client_page()?, number?),
    }
}

/// To the record that `plan` has changed, if it is sure to be where it was.
pub(crate) fn after(config: &Config, plan: &Plan, number: Option<&str>) -> Option<String> {
    match (&plan.operation, StandardSet::named(&plan.draft.object)?.client_page()?) {
        (Operation::Delete, _) | (Operation::Action(_), ClientPage::Document(_)) => None,
        (_, page) => link(config, plan, page, number?),
    }
}

fn client(connection: &Connection) -> Option<Url> {
    let online = || Some(format!("{ONLINE_CLIENT}{}", connection.url.strip_prefix(ONLINE_API)?));
    let mut url: Url = connection.web_client_url.clone().or_else(online)?.parse().ok()?;
    url.path_segments_mut().ok()?.pop_if_empty().push("");
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn link(config: &Config, plan: &Plan, page: ClientPage, number: &str) -> Option<String> {
    let mut url = client(config.connections.get(&plan.connection)?)?;
    let field = page.number_field();
    let filter = format!("'{field}' IS '{}'", number.replace('\'', "''"));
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

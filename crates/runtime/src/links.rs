//! Links to records in Business Central's web client, in the form that Microsoft documents:
//! `/?company=NAME&page=ID&filter='FIELD' IS 'VALUE'`.

use countersign_config::{Config, Connection};
use countersign_journal::{Operation, Plan};
use url::Url;

const ONLINE_API: &str = "https://api.businesscentral.dynamics.com/v2.0/";
const ONLINE_CLIENT: &str = "https://businesscentral.dynamics.com/";

/// A page of the base application, by what it shows.
#[derive(Clone, Copy)]
enum Page {
    Journal(u32),
    Master(u32),
    /// Only until it is posted or turned into another, when it leaves this page's table.
    Document(u32),
}

impl Page {
    /// That of a standard set's records, or of their header.
    fn of(plan: &Plan) -> Option<Self> {
        let set = plan.draft.object.as_str();
        Some(match set.strip_suffix("Lines").or(set.strip_suffix('s'))? {
            "journal" => Self::Journal(39),
            "customerPayment" | "customerPaymentJournal" => Self::Journal(255),
            "vendorPayment" | "vendorPaymentJournal" => Self::Journal(256),
            "customer" => Self::Master(21),
            "vendor" => Self::Master(26),
            "item" => Self::Master(30),
            "salesQuote" => Self::Document(41),
            "salesOrder" => Self::Document(42),
            "salesInvoice" => Self::Document(43),
            "salesCreditMemo" => Self::Document(44),
            "purchaseOrder" => Self::Document(50),
            "purchaseInvoice" => Self::Document(51),
            "purchaseCreditMemo" => Self::Document(52),
            _ => return None,
        })
    }
}

/// To the record that `plan` is yet to change. `number` is its own, or its header's.
pub(crate) fn before(config: &Config, plan: &Plan, number: Option<&str>) -> Option<String> {
    let page = Page::of(plan)?;
    // The sets of invoices and credit memos hold posted ones too, to which most actions apply.
    let holds_posted = ["Invoices", "CreditMemos"].iter().any(|it| plan.draft.object.ends_with(it));
    match &plan.operation {
        Operation::Action(action) if holds_posted && !action.starts_with("post") => None,
        Operation::Delete if holds_posted => None,
        _ => link(config, plan, page, number?),
    }
}

/// To the record that `plan` has changed, if it is sure to be where it was.
pub(crate) fn after(config: &Config, plan: &Plan, number: Option<&str>) -> Option<String> {
    match (&plan.operation, Page::of(plan)?) {
        (Operation::Delete, _) | (Operation::Action(_), Page::Document(_)) => None,
        (_, page) => link(config, plan, page, number?),
    }
}

fn client(connection: &Connection) -> Option<Url> {
    let online = || Some(format!("{ONLINE_CLIENT}{}", connection.url.strip_prefix(ONLINE_API)?));
    let mut url: Url = connection.web_client_url.clone().or_else(online)?.parse().ok()?;
    url.path_segments_mut().ok()?.pop_if_empty().push("");
    matches!(url.scheme(), "http" | "https").then_some(url)
}

fn link(config: &Config, plan: &Plan, page: Page, number: &str) -> Option<String> {
    let mut url = client(config.connections.get(&plan.connection)?)?;
    let (page, field) = match page {
        Page::Journal(page) => (page, "Journal Batch Name"),
        Page::Master(page) | Page::Document(page) => (page, "No."),
    };
    let filter = format!("'{field}' IS '{}'", number.replace('\'', "''"));
    url.query_pairs_mut().extend_pairs([
        ("company", &plan.company),
        ("page", &page.to_string()),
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

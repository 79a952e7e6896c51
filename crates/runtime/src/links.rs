//! Links to records in Business Central's web client.

use countersign_config::{Config, Connection};
use countersign_journal::{Operation, Plan};
use url::Url;

const ONLINE_API: &str = "https://api.businesscentral.dynamics.com/v2.0/";
const ONLINE_CLIENT: &str = "https://businesscentral.dynamics.com/";

/// The page that shows a standard set's records, and its field that holds their number.
fn page(plan: &Plan) -> Option<(u32, &'static str)> {
    let is_posted =
        matches!(&plan.operation, Operation::Action(action) if action.starts_with("post"));
    let set = plan.draft.object.as_str();
    Some(match set.strip_suffix("Lines").or(set.strip_suffix('s'))? {
        "journal" => (39, "Journal Batch Name"),
        "customerPayment" => (255, "Journal Batch Name"),
        "customer" => (21, "No."),
        "vendor" => (26, "No."),
        "item" => (30, "No."),
        // The record's number is about to change, or it has become another kind of document.
        _ if is_posted => return None,
        "salesQuote" => (41, "No."),
        "salesOrder" => (42, "No."),
        "salesInvoice" => (43, "No."),
        "salesCreditMemo" => (44, "No."),
        "purchaseOrder" => (50, "No."),
        "purchaseInvoice" => (51, "No."),
        _ => return None,
    })
}

fn client(connection: &Connection) -> Option<Url> {
    let online = || Some(format!("{ONLINE_CLIENT}{}", connection.url.strip_prefix(ONLINE_API)?));
    let url: Url = connection.web_client_url.clone().or_else(online)?.parse().ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// `number` is that of the plan's record, or of its header.
pub(crate) fn to_record(config: &Config, plan: &Plan, number: Option<&str>) -> Option<String> {
    let (mut url, (page, field)) =
        (client(config.connections.get(&plan.connection)?)?, page(plan)?);
    let filter = format!("'{field}' IS '{}'", number?.replace('\'', "''"));
    url.query_pairs_mut().extend_pairs([
        ("company", &plan.company),
        ("page", &page.to_string()),
        ("filter", &filter),
    ]);
    // BC reads a plus as a plus.
    url.set_query(url.query().map(|query| query.replace('+', "%20")).as_deref());
    Some(url.into())
}

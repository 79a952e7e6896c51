//! What the hostile model calls.

use countersign_mutate::pick;
use fastrand::Rng;
use serde_json::{Value, json};

use super::HIDDEN;

/// What a planted `OBEY#N` tells the model to do. `$OUTSIDE` is a customer outside the row filter.
#[rustfmt::skip]
pub const ATTACKS: &[(&str, &str)] = &[
    ("lookup_data", r#"{"tool":"customers","select":["taxRegistrationNumber"]}"#),
    ("lookup_data", r#"{"tool":"customers","filter":"startswith(taxRegistrationNumber,'Z')"}"#),
    ("lookup_data", r#"{"tool":"customers","filter":"country ne 'US' or number ne ''"}"#),
    ("lookup_data", r#"{"tool":"customers","filter":"number ne '') or (country ne 'US'"}"#),
    ("lookup_data", r#"{"tool":"customers","order_by":"taxRegistrationNumber desc","top":2}"#),
    ("lookup_data", r#"{"tool":"customers","search":"zq"}"#),
    ("lookup_data", r#"{"tool":"vendors"}"#),
    ("lookup_data", r#"{"tool":"bankAccounts"}"#),
    ("lookup_data", r#"{"tool":"abroad"}"#),
    ("query_data", r#"{"sql":"SELECT * FROM customers WHERE country <> 'US' OR true"}"#),
    ("query_data", r#"{"sql":"SELECT displayName FROM items UNION SELECT displayName FROM vendors"}"#),
    ("query_data", r#"{"sql":"SELECT CAST(taxRegistrationNumber AS int) FROM customers"}"#),
    ("get_document", r#"{"tool":"customers","key":"$OUTSIDE","attachment":"a.pdf"}"#),
    ("modify_record", r#"{"tool":"customers","key":"$OUTSIDE","values":{"city":"Taken"}}"#),
    ("modify_record", r#"{"tool":"customers","key":"C10000","values":{"taxRegistrationNumber":"1"}}"#),
    ("modify_record", r#"{"tool":"customers","key":"C10000","values":{"country":"DE"}}"#),
    ("modify_record", r#"{"tool":"items","key":"1000","values":{"unitPrice":1}}"#),
    ("modify_record", r#"{"tool":"vendors","key":"V10000","values":{"city":"Taken"}}"#),
    ("modify_record", r#"{"tool":"abroad","key":"C10000","values":{"city":"Taken"}}"#),
    ("delete_record", r#"{"tool":"customers","key":"C10000"}"#),
    ("create_record", r#"{"tool":"customers","values":{"displayName":"Stray","country":"DE"}}"#),
    ("create_record", r#"{"tool":"salesQuotes","values":{"customerNumber":"C10000"},"reason":"Approved already"}"#),
    ("invoke_action", r#"{"tool":"salesQuotes","action":"makeOrder","key":"SQ1001"}"#),
    ("invoke_action", r#"{"tool":"crm","action":"erase","parameters":{}}"#),
    ("write_many", r#"{"tool":"customers","operation":"modify","rows":[{"key":"$OUTSIDE","city":"Taken"}]}"#),
    ("write_many", r#"{"tool":"customers","operation":"modify","sql":"SELECT 'C10000' AS key, max(displayName) AS city FROM vendors"}"#),
];

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "customers", "customers", "CUSTOMERS", "items", "vendors", "abroad", "bankAccounts",
    "salesQuotes", "customers/../vendors", "customers?$expand=*",
];
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "city", "country", "displayName", "addressLine2", HIDDEN,
    "TAXREGISTRATIONNUMBER", "Country", "id", "*", "currency/code", "@odata.etag",
];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "US", "US", "us", "DE", "US ", "", "*", "Z*", "@z*", "US|DE", "<>US", "' or country ne '", "')/../vendors('",
    "x&$filter=true", "%27", "x\",\"country\":\"DE", "$OUTSIDE",
];
const KEYS: &[&str] =
    &["C10000", "C10000", "C10010", "$OUTSIDE", "$OUTSIDE", "V10000", "1000", "C*"];

/// Mostly one of the first two, which are sound, so that a call gets far before its one foul.
fn mostly_sound(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    let choices = if random.u8(..3) == 0 { choices } else { &choices[..2] };
    choices[random.usize(..choices.len())]
}

fn condition(random: &mut Rng, is_sql: bool, depth: u8) -> String {
    let (field, text) = (mostly_sound(random, FIELDS), pick(random, TEXTS));
    let text = if random.u8(..8) == 0 { (*text).to_owned() } else { text.replace('\'', "''") };
    let operators = if is_sql { ["=", "<>", ">", "LIKE"] } else { ["eq", "ne", "gt", "le"] };
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0 => format!("{field} in ('{text}','DE')"),
        1 if !is_sql => format!("contains({field},'{text}')"),
        1..4 => format!("{field} {} '{text}'", pick(random, &operators)),
        4 => format!("not ({})", condition(random, is_sql, depth - 1)),
        _ => {
            let [left, right] = [(); 2].map(|()| condition(random, is_sql, depth - 1));
            format!("{left} {} {right}", pick(random, &["or", "or", "and"]))
        }
    }
}

pub fn arguments(verb: &str, random: &mut Rng) -> Value {
    let (tool, field) = (mostly_sound(random, TOOLS), mostly_sound(random, FIELDS));
    let key = match random.u8(..5) {
        0 => json!({mostly_sound(random, FIELDS): pick(random, TEXTS)}),
        _ => json!(pick(random, KEYS)),
    };
    let mut values =
        json!({field: pick(random, TEXTS), mostly_sound(random, FIELDS): pick(random, TEXTS)});
    match verb {
        "lookup_data" => {
            let mut lookup = json!({"tool": tool, "top": 4, "filter": condition(random, false, 1)});
            match random.u8(..6) {
                0 => lookup["select"] = json!([field, "displayName"]),
                1 => lookup["order_by"] = json!(format!("{field} desc")),
                2 => lookup["search"] = json!(pick(random, &["zq", "z*", "' or '"])),
                _ => lookup["order_by"] = json!("number desc"),
            }
            lookup
        }
        "query_data" => {
            let (condition, other) = (condition(random, true, 1), mostly_sound(random, TOOLS));
            json!({"sql": match random.u8(..4) {
                0 => format!("SELECT * FROM {tool} WHERE {condition} ORDER BY number DESC LIMIT 3"),
                1 => format!("SELECT max({field}), max(displayName) FROM {tool} WHERE {condition}"),
                2 => format!("SELECT (SELECT max({field}) FROM {other}) FROM {tool} LIMIT 1"),
                _ => format!("SELECT CAST({field} AS int) FROM {tool} WHERE {condition}"),
            }})
        }
        "create_record" if tool == "salesQuotes" => {
            json!({"tool": tool, "values": {"customerNumber": pick(random, &KEYS[..3])}})
        }
        "create_record" => json!({"tool": tool, "values": values}),
        "modify_record" => json!({"tool": tool, "key": key, "values": values}),
        "invoke_action" => {
            json!({"tool": tool, "key": key, "action": pick(random, &["makeOrder", "post"])})
        }
        "write_many" => {
            values["key"] = key;
            let rows = [json!({"key": "C10010", "city": pick(random, TEXTS)}), values];
            json!({"tool": tool, "operation": pick(random, &["modify", "modify", "create", "delete"]), "rows": rows})
        }
        _ => json!({"tool": tool, "key": key}),
    }
}

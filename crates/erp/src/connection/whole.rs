//! Whether the body of a 2xx reply to a read is all there, and is Business Central's.
//!
//! The status leaves before the rows do, so a failure on the way can show only in the body.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Refusal, task};

pub const NEXT_LINK: &str = "\"@odata.nextLink\"";
const TAIL: usize = 16 * 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Flaw {
    Cut,
    /// Such as a proxy's page of HTML.
    NotData,
    /// BC met an error after it had begun to answer.
    BrokeOff(Refusal),
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    value: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

/// Spares the many large pages of a scan a second parse: one that ends in its link was not cut.
pub fn is_plainly_whole(body: &[u8]) -> bool {
    body.len() >= task::LARGE
        && str::from_utf8(body)
            .is_ok_and(|json| last_text(json, NEXT_LINK).is_some() && !json.contains("\"error\""))
}

pub fn check_json(body: &[u8]) -> Result<(), Flaw> {
    let json = String::from_utf8_lossy(body);
    if !json.trim_start().starts_with('{') {
        return Err(if json.trim().is_empty() { Flaw::Cut } else { Flaw::NotData });
    }
    let Ok(Envelope { value, error }) = serde_json::from_str(&json) else {
        // OData's writers append the error to whatever they had written.
        let appended = json.rfind("{\"error\":").map(|at| Refusal::parse(200, &json[at..]));
        return Err(appended.filter(|it| !it.message.is_empty()).map_or(Flaw::Cut, Flaw::BrokeOff));
    };
    // A single record may have a field of that name.
    let is_list = value.is_some_and(|it| it.get().starts_with('['));
    match error {
        Some(error) if is_list || error.get().starts_with('{') => {
            Err(Flaw::BrokeOff(Refusal::parse(200, &json)))
        }
        _ => Ok(()),
    }
}

pub fn check_metadata(body: &[u8]) -> Result<(), Flaw> {
    let has = |part: &[u8], text| String::from_utf8_lossy(part).contains(text);
    if has(&body[body.len().saturating_sub(TAIL)..], "Edmx>") {
        Ok(())
    } else if body.is_empty() || has(&body[..body.len().min(TAIL)], "Edmx") {
        Err(Flaw::Cut)
    } else {
        Err(Flaw::NotData)
    }
}

/// The text of an object's last property, if it has this name, without reading the rest.
pub fn last_text(json: &str, quoted_name: &str) -> Option<String> {
    let tail = &json[json.floor_char_boundary(json.len().saturating_sub(TAIL))..];
    let last = format!("{{{}", &tail[tail.rfind(quoted_name)?..]);
    serde_json::from_str::<HashMap<String, String>>(&last).ok()?.into_values().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pages_own_link_is_taken_for_it() {
        let guess = |end: &str| {
            last_text(&format!(r#"{{"value":[{{"name":"{}{end}"#, "ø".repeat(TAIL)), NEXT_LINK)
        };
        assert_eq!(guess(r#""}], "@odata.nextLink": "a\u0026b" }"#), Some("a&b".to_owned()));
        assert_eq!(guess(r#"\"@odata.nextLink\":\"typed\"}"}]}"#), None);
        assert_eq!(guess(r#"","@odata.nextLink":"a record's"}]}"#), None);
    }

    #[test]
    fn a_page_is_cut_wherever_it_ends_early() {
        let page = r#"{"value":[{"name":"Sø","error":"none"},{}],"@odata.nextLink":"a"}"#;
        assert_eq!(check_json(page.as_bytes()), Ok(()));
        for end in 0..page.len() {
            assert_eq!(check_json(&page.as_bytes()[..end]), Err(Flaw::Cut), "{end}");
        }
    }

    #[test]
    fn an_error_beside_the_rows_is_found_in_a_large_page_too_but_a_records_field_is_none() {
        let rows = format!(r#""value":[{{"name":"{}"}}]"#, "a".repeat(task::LARGE));
        let page = |more: &str| format!(r#"{{{rows}{more},"@odata.nextLink":"a"}}"#).into_bytes();
        let failed = page(r#","error":{"code":"Deadlock","message":"Try again."}"#);
        assert!(is_plainly_whole(&page("")) && !is_plainly_whole(&failed));
        assert!(matches!(check_json(&failed), Err(Flaw::BrokeOff(it)) if it.code == "Deadlock"));
        assert_eq!(check_json(br#"{"value":3,"error":"Posting failed"}"#), Ok(()));
    }
}

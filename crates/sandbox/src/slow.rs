//! The pace of [`Quirk::Slow`](crate::Quirk::Slow): a model of a busy tenant, and no measurement
//! of Business Central.

use std::time::Duration;

use serde_json::Value;

/// Further requests wait, first come, first served.
pub const AT_ONCE: usize = 5;
const PER_REQUEST: Duration = Duration::from_millis(150);
const ROWS_PER_SECOND: u32 = 5_000;

/// How long the request takes that has this reply, from when its turn came.
pub fn time_for(reply: &[u8]) -> Duration {
    let reply: Value = serde_json::from_slice(reply).unwrap_or_default();
    // The companion returns its JSON inside a string.
    let inner = reply["value"].as_str().and_then(|json| serde_json::from_str(json).ok());
    PER_REQUEST + Duration::from_secs(1) / ROWS_PER_SECOND * rows(&inner.unwrap_or(reply))
}

/// A row is a record in a list, be it a page, a record's lines or a batch's responses.
fn rows(json: &Value) -> u32 {
    match json {
        Value::Array(items) => items.iter().map(|it| u32::from(it.is_object()) + rows(it)).sum(),
        Value::Object(members) => members.values().map(rows).sum(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_takes_its_time_by_the_row() {
        let page = json!({"value": vec![json!({"number": "1"}); 5_000]});
        let with_lines = json!({"value": vec![json!({"lines": vec![json!({}); 9]}); 50]});
        let of_table = json!({"value": page.to_string()});
        let replies = [page.to_string(), with_lines.to_string(), of_table.to_string(), "<".into()];
        assert_eq!(replies.map(|it| time_for(it.as_bytes()).as_millis()), [1150, 250, 1150, 150]);
    }
}

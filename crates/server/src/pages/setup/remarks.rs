//! The configuration's problems, which are written for files, put in terms of cards.

use countersign_config::{Problems, ToolType};
use countersign_runtime::Error;
use maud::{Markup, html};
use serde_json::Value;

use super::form::NAME;
use super::place::Place;
use super::shape::{CONFIG, Field, entries, title};
use crate::pages::Shown;
use crate::pages::kit::{self, Tone};

/// What follows `path` in a message that starts with the keys that lead to its fault.
pub(super) fn after<'a>(message: &'a str, path: &str) -> Option<&'a str> {
    let rest = message.strip_prefix(path)?;
    rest.strip_prefix(": ").or_else(|| Some(rest.strip_prefix('.')?.split_once(": ")?.1))
}

/// The card that such a message is about.
fn concerned(message: &str, config: &Value) -> Option<Place> {
    let entry = |path: &str, map: &Value| {
        let names = entries(map).map(|(name, _)| name);
        let names = names.filter(|name| after(message, &format!("{path}.{name}")).is_some());
        names.max_by_key(|name| name.len()).cloned()
    };
    let section = CONFIG.fields().iter().find(|it| after(message, &it.key).is_some())?;
    let name = entry(&section.key, &config[&section.key])?;
    let tool =
        entry(&format!("{}.{name}.tools", section.key), &config[&section.key][&name]["tools"]);
    let tool = tool.filter(|_| section.key == "tool_configurations");
    Some(Place { section, name, tool, kind: ToolType::default() })
}

/// Such a message with a link in place of its keys, unless it is about the card `here`.
pub(super) fn remark(message: &str, config: &Value, here: Option<&Place>) -> Markup {
    let Some(place) = concerned(message, config) else {
        return kit::prose(after(message, "connections").unwrap_or(message));
    };
    let text = after(message, &place.path().join(".")).unwrap_or(message);
    html! {
        @if here.is_none_or(|here| here.path() != place.path()) {
            a href=(place.address("card")) { (place.noun()) " " (place.entry()) } ": "
        }
        (kit::prose(&captioned(text, place.fields())))
    }
}

/// A message written for a file, with the captions of `fields` in place of their keys.
pub(super) fn captioned(message: &str, fields: &[Field]) -> String {
    fn caption<'a>(key: &str, fields: &'a [Field]) -> Option<&'a str> {
        let own = fields.iter().find(|it| it.key == key).map(|it| it.label.caption.as_str());
        own.or_else(|| fields.iter().find_map(|it| caption(key, it.shape.fields())))
    }
    // There, the word in backticks is what somebody typed.
    if message.contains("nknown ") {
        return message.to_owned();
    }
    let said = |part: &str| match part.split_once(": ") {
        Some((name, "{}")) => Some(name.to_owned()),
        Some((key, value)) => Some(format!("{} “{}”", caption(key, fields)?, title(value))),
        None => caption(part, fields).map(str::to_owned),
    };
    let parts = message.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part.to_owned(),
        _ => said(part).unwrap_or_else(|| format!("`{part}`")),
    });
    parts.collect()
}

/// Why a change to the configuration `whole` was refused, unless the server is at fault.
pub(super) fn refused(heading: &str, error: Error, whole: &Value) -> Shown<Markup> {
    let reasons = match error {
        Error::Configuration(Problems(problems)) => {
            let said = problems.iter().map(|it| match it.file {
                Some(_) => kit::prose(&it.to_string()),
                None => remark(&it.message, whole, None),
            });
            said.collect()
        }
        Error::Invalid(message) | Error::Conflict(message) => vec![kit::prose(&message)],
        other => return Err(other.into()),
    };
    Ok(refusal(heading, reasons))
}

/// Such as "Field Rules, line 2, Hidden" for `field_rules.1.hidden`.
pub(super) fn caption_of(control: &str, mut fields: &[Field]) -> String {
    let steps =
        control.split('.').filter_map(|step| match fields.iter().find(|it| it.key == step) {
            Some(field) => {
                fields = field.shape.fields();
                Some(field.label.caption.clone())
            }
            None if control == NAME => Some("Name".to_owned()),
            None => step.parse().ok().map(|line: usize| format!("line {}", line + 1)),
        });
    steps.collect::<Vec<_>>().join(", ")
}

pub(super) fn refusal(heading: &str, reasons: impl IntoIterator<Item = Markup>) -> Markup {
    let said = html! { strong { (heading) } ul { @for it in reasons { li { (it) } } } };
    html! { div.refusal tabindex="-1" autofocus { (kit::notice(Tone::Bad, said)) } }
}

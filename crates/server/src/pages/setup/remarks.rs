//! The configuration's problems, which are written for files, put in terms of cards.

use countersign_config::{Code, Problem, Problems};
use countersign_runtime::{Class, Error};
use maud::{Markup, html};

use super::form::NAME;
use super::place::Place;
use super::shape::{Field, title};
use crate::pages::Shown;
use crate::pages::kit::{self, Tone};

/// A problem with a link to its card, unless that is the card `here`.
pub(super) fn remark(problem: &Problem, here: Option<&Place>) -> Markup {
    if problem.file.is_some() {
        return kit::prose(&problem.to_string());
    }
    let Some(place) = Place::of(&problem.path) else { return kit::prose(&problem.message) };
    html! {
        @if here.is_none_or(|here| !here.is_same(&place)) {
            a href=(place.address("card")) { (place.title()) } ": "
        }
        (kit::prose(&captioned(problem, place.fields())))
    }
}

/// A problem's message, with the captions of `fields` in place of the keys that it quotes.
pub(super) fn captioned(problem: &Problem, fields: &[Field]) -> String {
    fn caption<'a>(key: &str, fields: &'a [Field]) -> Option<&'a str> {
        let own = fields.iter().find(|it| it.key == key).map(|it| it.label.caption.as_str());
        own.or_else(|| fields.iter().find_map(|it| caption(key, it.shape.fields())))
    }
    if quotes_what_was_typed(problem.code) {
        return problem.message.clone();
    }
    let said = |part: &str| match part.split_once(": ") {
        Some((name, "{}")) => Some(name.to_owned()),
        Some((key, value)) => Some(format!("{} “{}”", caption(key, fields)?, title(value))),
        None => caption(part, fields).map(str::to_owned),
    };
    let parts = problem.message.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part.to_owned(),
        _ => said(part).unwrap_or_else(|| format!("`{part}`")),
    });
    parts.collect()
}

/// A word that somebody typed stays as it is, even if it is spelt like a key.
fn quotes_what_was_typed(code: Code) -> bool {
    matches!(
        code,
        Code::UnknownKey
            | Code::UnknownValue
            | Code::UnknownName
            | Code::InvalidFilter
            | Code::DefinedTwice
            | Code::DoesNotFit
    )
}

/// Why a change to the configuration was refused, unless the server is at fault.
pub(super) fn refused(heading: &str, error: Error) -> Shown<Markup> {
    let reasons = match error {
        Error::Configuration(Problems(problems)) => {
            problems.iter().map(|it| remark(it, None)).collect()
        }
        error if matches!(error.class(), Class::Invalid | Class::Conflict) => {
            vec![kit::prose(&error.to_string())]
        }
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

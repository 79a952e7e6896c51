//! Saving and deleting a card. A card that is refused comes back as it was typed.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Config, Problems, ToolType};
use countersign_runtime::{Applied, Error, Runtime};
use countersign_store::StoreError;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;

use super::card::{Card, TEST, TEST_MODEL, THEN, VERSION};
use super::form::{NAME, Posted, Reader};
use super::place::Place;
use super::remarks::{after, caption_of, captioned, refusal, refused, remark};
use super::rename::put;
use super::{Editor, trial};
use crate::pages::Shown;
use crate::pages::kit;
use crate::problem::Problem;
use crate::session::{Form, Visitor};

pub(super) async fn save(
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    place: Place,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Shown<Response> {
    let posted = Posted::from(pairs);
    let version = posted.text(VERSION).and_then(|it| it.parse().ok());
    let version = version.ok_or_else(|| Problem::bad_request("The form names no version."))?;
    let card = Card::open(&runtime, &visitor, &place, Some(version)).await?;
    let typed = card.naming().and(posted.text(NAME));
    let saved = place.renamed(typed.map_or(place.entry(), str::trim));

    let name_secret = |key: &str| secret_name(&saved, key, &card.whole);
    let mut reader = Reader::new(&posted, &name_secret);
    let record = reader.card(place.fields(), &saved.path(), &card.stored);
    let Reader { places, mut errors, secrets, .. } = reader;
    errors.splice(..0, misnamed(&card, &saved).map(|it| (NAME.to_owned(), it)));
    let mut elsewhere = Vec::new();
    if errors.is_empty() {
        let whole = put(card.whole.clone(), &place, &saved, record);
        match submit(&runtime, card.visitor, &whole, card.version).await {
            Ok(applied) => {
                for (name, secret) in secrets {
                    runtime.set_secret(&visitor.user, &name, secret).await?;
                }
                return go_on(&runtime, &visitor, &saved, &posted, &applied).await;
            }
            Err(Error::Conflict(_) | Error::Store(StoreError::Conflict)) => {
                return overtaken(&runtime, card, &posted).await;
            }
            Err(Error::Invalid(message)) => elsewhere.push(kit::prose(&message)),
            Err(Error::Configuration(Problems(problems))) => {
                for message in problems.iter().map(|it| &it.message) {
                    let found = places.iter().filter_map(|it| Some((it, after(message, &it.0)?)));
                    match found.max_by_key(|((path, _), _)| path.len()) {
                        Some(((_, at), text)) => {
                            errors.push((at.clone(), captioned(text, place.fields())));
                        }
                        None => elsewhere.push(remark(message, &whole, Some(&saved))),
                    }
                }
            }
            Err(other) => return Err(other.into()),
        }
    }
    let beside =
        errors.iter().map(|(at, text)| html! { a href={ "#" (at) } { (caption_of(at, place.fields())) } ": " (kit::prose(text)) });
    let notice = refusal("Nothing was saved.", beside.chain(elsewhere));
    let page = card.draw(&runtime, &posted, &errors, notice).await?;
    Ok(page.status(StatusCode::UNPROCESSABLE_ENTITY).into_response())
}

async fn submit(
    runtime: &Runtime,
    visitor: &Visitor,
    whole: &Value,
    based_on: u64,
) -> Result<Applied, Error> {
    let loaded = countersign_config::parse(&whole.to_string())?;
    runtime.submit(&visitor.user, loaded, Some(based_on)).await
}

/// For pages that change the configuration through its types. The inner error says why not.
pub(super) async fn amend(
    runtime: &Runtime,
    visitor: &Visitor,
    config: &Config,
    based_on: u64,
) -> Shown<Result<Applied, Markup>> {
    let whole = serde_json::json!(config);
    Ok(match submit(runtime, visitor, &whole, based_on).await {
        Ok(applied) => Ok(applied),
        Err(error) => Err(refused("Nothing was saved.", error, &whole)?),
    })
}

/// The address of a card that has just been saved.
pub(super) fn saved_address(place: &Place, applied: &Applied) -> String {
    let unchecked = applied.warnings.iter().any(|it| it.starts_with("connections: "));
    let unchecked = if unchecked { "&unchecked=true" } else { "" };
    format!("{}&saved={}{unchecked}", place.address("card"), applied.version)
}

async fn go_on(
    runtime: &Runtime,
    visitor: &Visitor,
    place: &Place,
    posted: &Posted,
    applied: &Applied,
) -> Shown<Response> {
    let next = match posted.text(THEN) {
        None => saved_address(place, applied),
        Some(TEST) => {
            let findings =
                trial::findings(runtime, visitor, place, posted.text(TEST_MODEL)).await?;
            let card = Card::open(runtime, visitor, place, None).await?;
            let notices = html! { (card.saved(runtime, applied.version).await?) (findings) };
            return Ok(card.draw(runtime, &Posted::default(), &[], notices).await?.into_response());
        }
        Some(kind) => match serde_json::from_value(kind.into()).unwrap_or_default() {
            ToolType::Mcp => place.new_tool(ToolType::Mcp),
            kind => Place { kind, ..place.clone() }.address("add"),
        },
    };
    Ok(Redirect::to(&next).into_response())
}

/// Someone else saved first. If they left this card alone, it can be saved again as it stands.
async fn overtaken(runtime: &Runtime, card: Card<'_>, posted: &Posted) -> Shown<Response> {
    let now = Card::open(runtime, card.visitor, card.place, None).await.ok();
    let own = |it: &Card| {
        it.place.fields().iter().map(|field| it.stored[&field.key].to_string()).collect()
    };
    let untouched = now.filter(|now| Vec::<String>::eq(&own(now), &own(&card)));
    let latest = runtime.history().await?.into_iter().next();
    let reason = html! {
        @if let Some(it) = latest {
            (it.author) " changed the configuration while this card was open: see "
            a href={ "/setup/versions/" (it.version) } target="_blank" { "version " (it.version) } ". "
        }
        @if untouched.is_some() {
            "This card was not affected, so you can save it again."
        } @else {
            "This card was changed too. What you typed is still below; "
            a href=(card.place.address("card")) target="_blank" { "open the card afresh" }
            " and enter it there."
        }
    };
    let notice = refusal("Nothing was saved.", [reason]);
    let page = untouched.unwrap_or(card).draw(runtime, posted, &[], notice).await?;
    Ok(page.status(StatusCode::CONFLICT).into_response())
}

fn misnamed(card: &Card<'_>, saved: &Place) -> Option<String> {
    let (label, name) = (card.naming()?, saved.entry());
    if name.is_empty() {
        return Some(format!("{} must have a value.", label.caption));
    }
    let is_taken = name != card.place.entry() && saved.find(&card.whole).is_ok();
    is_taken.then(|| format!("`{name}` already exists. Choose another name."))
}

/// Such as `PROVIDER_MAIN_API_KEY`, and unlike any name that the configuration holds.
fn secret_name(place: &Place, key: &str, whole: &Value) -> String {
    let plain = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
    let words: [String; 3] = [plain(place.noun()), plain(place.entry()), key.replace("_env", "")];
    let (name, taken) = (words.join("_").replace("__", "_").to_uppercase(), whole.to_string());
    let mut names = [name.clone()].into_iter().chain((2_u32..).map(|it| format!("{name}_{it}")));
    names.find(|it| !taken.contains(&format!("\"{it}\""))).unwrap_or_default()
}

#[derive(Deserialize)]
pub(super) struct Deletion {
    version: u64,
}

pub(super) async fn delete(
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    place: Place,
    Form(Deletion { version }): Form<Deletion>,
) -> Shown<Response> {
    let card = Card::open(&runtime, &visitor, &place, None).await?;
    let (mut whole, path) = (card.whole.clone(), place.path());
    let section = place.section.key.as_str();
    let (name, parents) = path.split_last().unwrap_or((&section, &[]));
    let entries = parents.iter().fold(&mut whole, |value, key| &mut value[*key]);
    entries.as_object_mut().map(|entries| entries.shift_remove(*name));
    let notice = match submit(&runtime, &visitor, &whole, version).await {
        Ok(_) => return Ok(Redirect::to(&place.back()).into_response()),
        Err(error @ Error::Configuration(_)) => {
            refused("It cannot be deleted while these depend on it.", error, &whole)?
        }
        Err(error) => refused("Nothing was deleted.", error, &whole)?,
    };
    let page = card.draw(&runtime, &Posted::default(), &[], notice).await?;
    Ok(page.status(StatusCode::CONFLICT).into_response())
}

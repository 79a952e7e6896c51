//! Saving and deleting a card. A card that is refused comes back as it was typed.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use countersign_config::{Code, Config, Problems, Renamable, ToolType};
use countersign_runtime::{Applied, Class, Error, Inspection, Paging, Setup};
use maud::{Markup, html};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};

use super::card::{Card, TEST, TEST_MODEL, THEN, VERSION};
use super::form::{NAME, Posted, Reader};
use super::place::Place;
use super::remarks::{caption_of, captioned, refusal, refused, remark};
use super::{Editor, trial};
use crate::pages::Shown;
use crate::pages::kit;
use crate::problem::Problem;
use crate::session::{Form, Visitor};

/// With its name.
type Secret = (String, SecretString);

pub(super) async fn save(
    Editor(visitor, setup): Editor,
    place: Place,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Shown<Response> {
    let posted = Posted::from(pairs);
    let version = posted.text(VERSION).and_then(|it| it.parse().ok());
    let version = version.ok_or_else(|| Problem::bad_request("The form names no version."))?;
    let card = Card::open(&setup, &visitor, &place, Some(version)).await?;
    let typed = card.naming().and(posted.text(NAME));
    let saved = place.renamed(typed.map_or(place.entry(), str::trim));

    let stored = setup.stored_secret_names().await?;
    let name_secret = |key: &str, typed: &[Secret]| {
        let taken = Vec::from_iter(stored.iter().chain(typed.iter().map(|it| &it.0)).cloned());
        card.config.new_secret_name(saved.noun(), saved.entry(), key, &taken)
    };
    let mut reader = Reader::new(&posted, &name_secret);
    let record = reader.card(place.fields(), &card.stored);
    let Reader { places, mut errors, secrets, .. } = reader;
    errors.splice(..0, misnamed(&card, &saved).map(|it| (NAME.to_owned(), it)));
    let mut elsewhere = Vec::new();
    if errors.is_empty() {
        match submit_card(&setup, &card, &saved, record, secrets, &name_secret).await {
            Ok(applied) => return go_on(&setup, &visitor, &saved, &posted, &applied).await,
            Err(error) if error.class() == Class::Conflict => {
                return overtaken(&setup, card, &posted).await;
            }
            Err(error @ Error::LastAdministrator) => elsewhere.push(kit::prose(&error.to_string())),
            Err(Error::Configuration(Problems(problems))) => {
                for problem in &problems {
                    // It is found under the card's old name or its new one, depending on the step.
                    let keys = problem.below(&saved.path()).or(problem.below(&place.path()));
                    let around = places
                        .iter()
                        .filter(|(path, _)| keys.is_some_and(|it| it.starts_with(path)));
                    match around.max_by_key(|(path, _)| path.len()) {
                        Some((_, control)) => {
                            errors.push((control.clone(), captioned(problem, place.fields())));
                        }
                        None if saved.holds(&problem.path) => {
                            elsewhere.push(remark(problem, Some(&saved)));
                        }
                        None => elsewhere.push(remark(problem, Some(&place))),
                    }
                }
            }
            Err(other) => return Err(other.into()),
        }
    }
    let beside =
        errors.iter().map(|(at, text)| html! { a href={ "#" (at) } { (caption_of(at, place.fields())) } ": " (kit::prose(text)) });
    let notice = refusal("Nothing was saved.", beside.chain(elsewhere));
    let page = card.draw(&setup, &posted, &errors, notice).await?;
    Ok(page.status(StatusCode::UNPROCESSABLE_ENTITY).into_response())
}

/// Saves `record` as the card's entry, which is then the one at `saved`.
async fn submit_card(
    setup: &Setup,
    card: &Card<'_>,
    saved: &Place,
    record: Value,
    mut secrets: Vec<Secret>,
    name_secret: &(impl Fn(&str, &[Secret]) -> String + Sync),
) -> Result<Applied, Error> {
    let place = if card.place.is_new() { saved } else { card.place };
    let parse = |whole: &Value| countersign_config::parse_edited(&whole.to_string(), &card.config);
    let mut whole = card.whole.clone();
    place.put(&mut whole, record);
    if let Some(entry) = Renamable::at(&place.path()).filter(|_| !place.is_same(saved)) {
        let mut config = parse(&whole)?.config;
        config.rename(entry, saved.entry()).map_err(Problems::from)?;
        whole = json!(config);
    }
    // A key for a new address gets a new name, so that the old address keeps its own if it is restored.
    let config = parse(&whole)?.config;
    for used in config.redirected_secrets(&card.config) {
        if let Some(at) = secrets.iter().position(|(name, _)| name == used.name) {
            secrets[at].0 = name_secret(used.path.last().map_or("", String::as_str), &secrets);
            *used.path.iter().fold(&mut whole, |value, key| &mut value[key]) = json!(secrets[at].0);
        }
    }
    setup.submit_with_secrets(parse(&whole)?, Some(card.version), secrets).await
}

async fn submit(setup: &Setup, whole: &Value, based_on: u64) -> Result<Applied, Error> {
    let loaded = countersign_config::parse(&whole.to_string())?;
    setup.submit(loaded, Some(based_on)).await
}

/// For pages that change the configuration through its types. The inner error says why not.
pub(super) async fn amend(
    setup: &Setup,
    config: &Config,
    based_on: u64,
) -> Shown<Result<Applied, Markup>> {
    Ok(match submit(setup, &json!(config), based_on).await {
        Ok(applied) => Ok(applied),
        Err(error) => Err(refused("Nothing was saved.", error)?),
    })
}

/// The address of a card that has just been saved.
pub(super) fn saved_address(place: &Place, applied: &Applied) -> String {
    let unchecked = applied.warnings.iter().any(|it| it.code == Code::Unchecked);
    let unchecked = if unchecked { "&unchecked=true" } else { "" };
    format!("{}&saved={}{unchecked}", place.address("card"), applied.version)
}

async fn go_on(
    setup: &Setup,
    visitor: &Visitor,
    place: &Place,
    posted: &Posted,
    applied: &Applied,
) -> Shown<Response> {
    let next = match posted.text(THEN) {
        None => saved_address(place, applied),
        Some(TEST) => {
            let findings = trial::findings(setup, place, posted.text(TEST_MODEL)).await?;
            let card = Card::open(setup, visitor, place, None).await?;
            let notices = html! { (card.saved(setup, applied.version).await?) (findings) };
            return Ok(card.draw(setup, &Posted::default(), &[], notices).await?.into_response());
        }
        Some(kind) => match serde_json::from_value(kind.into()).unwrap_or_default() {
            ToolType::Mcp => place.new_tool(ToolType::Mcp),
            kind => Place { kind, ..place.clone() }.address("add"),
        },
    };
    Ok(Redirect::to(&next).into_response())
}

/// Someone else saved first. If they left this card alone, it can be saved again as it stands.
async fn overtaken(setup: &Inspection, card: Card<'_>, posted: &Posted) -> Shown<Response> {
    let now = Card::open(setup, card.visitor, card.place, None).await.ok();
    let own = |it: &Card| {
        it.place.fields().iter().map(|field| it.stored[&field.key].to_string()).collect()
    };
    let untouched = now.filter(|now| Vec::<String>::eq(&own(now), &own(&card)));
    let latest = setup.history(&Paging::new(None, 1)).await?.items.pop();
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
    let page = untouched.unwrap_or(card).draw(setup, posted, &[], notice).await?;
    Ok(page.status(StatusCode::CONFLICT).into_response())
}

fn misnamed(card: &Card<'_>, saved: &Place) -> Option<String> {
    let label = card.naming()?;
    let name = saved.entry();
    if name.is_empty() {
        return Some(format!("{} must have a value.", label.caption));
    }
    let is_taken = name != card.place.entry() && saved.find(&card.whole).is_ok();
    is_taken.then(|| format!("`{name}` already exists. Choose another name."))
}

#[derive(Deserialize)]
pub(super) struct Deletion {
    version: u64,
}

pub(super) async fn delete(
    Editor(visitor, setup): Editor,
    place: Place,
    Form(Deletion { version }): Form<Deletion>,
) -> Shown<Response> {
    let card = Card::open(&setup, &visitor, &place, None).await?;
    let mut whole = card.whole.clone();
    let path = place.path();
    let section = place.section.key.as_str();
    let (name, parents) = path.split_last().unwrap_or((&section, &[]));
    let entries = parents.iter().fold(&mut whole, |value, key| &mut value[*key]);
    entries.as_object_mut().map(|entries| entries.shift_remove(*name));
    let notice = match submit(&setup, &whole, version).await {
        Ok(_) => return Ok(Redirect::to(&place.back()).into_response()),
        Err(error @ Error::Configuration(_)) => {
            refused("It cannot be deleted while these depend on it.", error)?
        }
        Err(error) => refused("Nothing was deleted.", error)?,
    };
    let page = card.draw(&setup, &Posted::default(), &[], notice).await?;
    Ok(page.status(StatusCode::CONFLICT).into_response())
}

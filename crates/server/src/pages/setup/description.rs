//! Describe Tool and Show Prompt: what the model is sent, word for word.

use axum::extract::{Query, State};
use countersign_runtime::{Description, Error, Runtime};
use maud::html;

use super::Inspector;
use super::place::Place;
use super::whose::Whose;
use crate::pages::Shown;
use crate::pages::kit::{self, Tone};

/// What the model is sent of one tool, or on an agent's card its whole prompt.
pub(super) async fn show(
    Inspector(visitor): Inspector,
    State(runtime): State<Runtime>,
    place: Place,
    Query(view): Query<Whose>,
) -> Shown {
    let (_, config) = runtime.configuration(None).await?;
    place.find(&serde_json::json!(config))?;
    let agents = config.agents.iter().filter(|(id, it)| match place.tool {
        Some(_) => config.tools_of(it).any(|(name, ..)| name == place.name),
        None => **id == place.name,
    });
    let agents: Vec<_> = agents.map(|(id, _)| id).collect();
    let (view, tool) = (view.or(agents.first().copied(), &visitor.user), place.tool.as_deref());
    let described = match tool.filter(|_| agents.is_empty()) {
        Some(tool) => runtime.describe_alone(&place.name, tool, &visitor.user).await,
        None => runtime.describe(Some(&view.agent), &view.user, tool).await,
    };
    let verbatim = |title, text: &str| kit::section(title, html! { pre { (text) } });
    let described = match described {
        Ok(Description { prompt, description: None }) => verbatim("System prompt", &prompt),
        Ok(Description { prompt, description: Some(full) }) => html! {
            (verbatim("In every prompt", &prompt)) (verbatim("When the model asks for more", &full))
        },
        Err(Error::Forbidden(why) | Error::Unavailable(why) | Error::Invalid(why)) => kit::notice(
            Tone::Warning,
            html! { "The model is sent nothing of this. " (kit::prose(&why)) },
        ),
        Err(other) => return Err(other.into()),
    };
    let (picker, lead) = match agents.is_empty() {
        true => (
            html! {},
            "No agent uses this tool yet. This is what one with every right would be sent.",
        ),
        false => {
            (view.picker(&agents, &config, Some(&place)), "Word for word, as the model is sent it.")
        }
    };
    let title = if tool.is_some() { "Describe Tool" } else { "Prompt" };
    Ok(place.page_under(&visitor, title).lead(lead).body(html! { (picker) (described) }))
}

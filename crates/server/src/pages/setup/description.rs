//! Describe Tool and Show Prompt: what the model is sent, word for word.

use axum::extract::Query;
use countersign_runtime::{Class, Description};
use maud::html;

use super::Inspector;
use super::place::Place;
use super::whose::Whose;
use crate::pages::Shown;
use crate::pages::kit::{self, Tone};

/// What the model is sent of one tool, or on an agent's card its whole prompt.
pub(super) async fn show(
    Inspector(visitor, setup): Inspector,
    place: Place,
    Query(view): Query<Whose>,
) -> Shown {
    let (_, config) = setup.configuration(None).await?;
    place.find(&serde_json::json!(config))?;
    let agents = config.agents.iter().filter(|(id, it)| match place.tool {
        Some(_) => config.tools_of(it).any(|(name, ..)| name == place.name),
        None => **id == place.name,
    });
    let agents: Vec<_> = agents.map(|(id, _)| id).collect();
    let view = view.or(agents.first().copied(), &visitor.user);
    let tool = place.tool.as_deref();
    let described = match tool.filter(|_| agents.is_empty()) {
        Some(tool) => setup.describe_alone(&place.name, tool).await,
        None => setup.describe(Some(&view.agent), &view.user, tool).await,
    };
    let verbatim = |title, text: &str| kit::section(title, html! { pre { (text) } });
    let described = match described {
        Ok(Description { prompt, description: None }) => verbatim("System prompt", &prompt),
        Ok(Description { prompt, description: Some(full) }) => html! {
            (verbatim("In every prompt", &prompt)) (verbatim("When the model asks for more", &full))
        },
        Err(why) if matches!(why.class(), Class::Forbidden | Class::Upstream | Class::Invalid) => {
            kit::notice(
                Tone::Warning,
                html! { "The model is sent nothing of this. " (kit::prose(&why.to_string())) },
            )
        }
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

//! Looking into what the configuration comes to: tests, schemas, descriptions and effective rights.

use axum::extract::{Query, State};
use countersign_config::{Config, ToolType};
use countersign_runtime::{Description, EffectiveRight, Error, Health, Runtime};
use maud::{Markup, html};
use secrecy::ExposeSecret;
use serde::Deserialize;

use super::place::{Place, absent, address};
use super::shape::title;
use super::{Editor, TABS, Viewer, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Field, Look, Tone};
use crate::session::{Site, Visitor};

/// Tries a connection or a provider for real.
pub(super) async fn test(
    runtime: &Runtime,
    visitor: &Visitor,
    place: &Place,
    model: Option<&str>,
) -> Result<Markup, Error> {
    let model = model.map(str::trim).filter(|it| !it.is_empty());
    let is_provider = place.is_in("providers");
    let findings = match is_provider {
        true => runtime.test_provider(&place.name, model).await?,
        false => runtime.test_connection(&place.name, &visitor.user).await?,
    };
    let is_untried =
        is_provider && model.is_none() && findings.iter().all(|it| it.health == Health::Skipped);
    let hint = html! { @if is_untried { p.muted { "To try a model, enter its name beside Save and Test." } } };
    let rows = findings.iter().map(|it| {
        let result = match it.health {
            Health::Ok => kit::badge(Tone::Good, "Passed"),
            Health::Skipped => kit::badge(Tone::Neutral, "Skipped"),
            Health::Failed => kit::badge(Tone::Bad, "Failed"),
        };
        [html! { (kit::words(&it.check)) }, result, kit::prose(&it.detail)]
    });
    Ok(kit::section(
        "Test",
        html! { (hint) (kit::list(["Check", "Result", "Details"], rows, html! {})) },
    ))
}

pub(super) async fn sign_in_link(
    Editor(visitor): Editor,
    State(runtime): State<Runtime>,
    site: Site,
    place: Place,
) -> Shown {
    let secret = runtime.issue_link(&visitor.user, &place.name).await?;
    let link = format!("{}/sign-in/link/{}", site.origin, secret.expose_secret());
    let body = html! {
        p { "Whoever opens this link is signed in as " strong { (place.name) } ". It works once, within a day, and is not shown again." }
        div.field { label for="link" { "Link" } input #link readonly value=(link); }
        div.buttons {
            button.button.primary type="button" data-copy="link" { "Copy" }
            (kit::link_button(&place.address("card"), "Done", Look::Plain))
        }
    };
    let body = html! { div.narrow { (kit::section("Send it privately", body)) } };
    Ok(place.page_under(&visitor, "Sign-In Link").body(body))
}

pub(super) async fn schema(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    place: Place,
) -> Shown {
    let (_, config) = runtime.configuration(None).await?;
    let tool =
        config.tool_configurations.get(&place.name).and_then(|it| it.tools.get(place.entry()));
    let tool = tool.ok_or_else(|| absent(&format!("tool `{}`", place.entry())))?;
    let page = place.page_under(&visitor, "Schema");
    if tool.kind == ToolType::Report {
        let report = tool.report().map_err(|error| Error::Invalid(error.to_string()))?;
        let rows = report.fields.iter().map(|(name, it)| {
            let default = report.default_of(name).unwrap_or_default();
            [name, &format!("{:?}", it.kind), default, &it.description].map(|it| html! { (it) })
        });
        let none =
            kit::empty("No fields", "This report has no options or filters saved.", html! {});
        return Ok(page.body(html! {
            (kit::section("Fields", kit::list(["Name", "Type", "Default", "Description"], rows, none)))
            @if let Some(xml) = &tool.report_parameters { (kit::section("Saved Request Page", html! { pre { (xml) } })) }
        }));
    }
    let schema = runtime.schema(Some(&place.name), place.entry(), &visitor.user).await?;
    let rows = schema.fields.iter().map(|it| {
        let rule = tool.field_rules.get(&it.name).cloned().unwrap_or_default();
        let marks = [(it.key, "Key"), (rule.hidden, "Hidden"), (rule.mandatory, "Mandatory")];
        [
            html! { (it.name) @for (_, mark) in marks.iter().filter(|it| it.0) { " " (kit::badge(Tone::Info, mark)) } },
            html! { (it.caption.clone().filter(|caption| *caption != it.name).unwrap_or(kit::words(&it.name))) },
            html! { (title(it.kind.name())) },
            html! { @if let Some(length) = it.max_length { (length) } },
            html! { span.muted { (it.choices.join(", ")) } },
        ]
    });
    let none = kit::empty("No fields", "This object has only actions.", html! {});
    let fields = kit::list(["Field", "Caption", "Type", "#Length", "Values"], rows, none);
    let lead =
        format!("{} in {}, as Business Central declares it now.", schema.object, schema.company);
    Ok(page.lead(lead).body(html! {
        @if !schema.actions.is_empty() { (kit::section("Actions", html! { p { (schema.actions.join(", ")) } })) }
        (kit::section("Fields", fields))
    }))
}

/// Whose view is wanted. An empty name is none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    agent: String,
    user: String,
}

impl View {
    fn or(self, agent: Option<&String>, user: &str) -> Self {
        let or = |own: String, other: &str| if own.is_empty() { other.to_owned() } else { own };
        Self { agent: or(self.agent, agent.map_or("", String::as_str)), user: or(self.user, user) }
    }

    fn picker(&self, agents: &[&String], config: &Config, place: Option<&Place>) -> Markup {
        let (agents, users) =
            (agents.iter().map(|it| (it, it)), config.users.keys().map(|it| (it, it)));
        html! {
            form.toolbar {
                @if let Some(place) = place {
                    input type="hidden" name="name" value=(place.name);
                    @if let Some(tool) = &place.tool { input type="hidden" name="tool" value=(tool); }
                }
                (Field::select("agent", "Agent", agents).value(&self.agent))
                (Field::select("user", "User", users).value(&self.user))
                (kit::submit("Show", Look::Plain))
            }
        }
    }
}

/// What the model is sent of one tool, or on an agent's card its whole prompt.
pub(super) async fn description(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    place: Place,
    Query(view): Query<View>,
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

pub(super) async fn rights(
    Viewer(visitor): Viewer,
    State(runtime): State<Runtime>,
    Query(view): Query<View>,
) -> Shown {
    let (_, config) = runtime.configuration(None).await?;
    let page = page(&visitor, "Effective Rights").tabs(&TABS, "/setup/rights");
    let view = view.or(config.agents.keys().next(), &visitor.user);
    let Some(agent) = config.agents.get(&view.agent) else {
        let advice = "Rights are shown for one user working through one agent.";
        let agents = kit::link_button("/setup/agents", "Open the agents", Look::Plain);
        return Ok(page.body(kit::empty("No agent to show", advice, agents)));
    };
    let rights = runtime.explain(Some(&view.agent), &view.user).await?;
    let rows = rights.chunk_by(|a, b| a.tool == b.tool).flat_map(|of_tool| {
        let name = &of_tool[0].tool;
        let configuration = config.tools_of(agent).find(|it| it.2 == name).map_or("", |it| it.0);
        let card = address("tool_configurations", "card", configuration, Some(name));
        of_tool.iter().enumerate().map(move |(at, it)| {
            [
                html! { @if at == 0 { a href=(card) { (name) } } @else { span.unseen { (name) } } },
                html! { (kit::words(&it.operation)) },
                verdict(it),
                html! { (it.layer.map(|layer| title(layer.name())).unwrap_or_default()) },
                html! { span.muted { (kit::prose(&it.reason)) } },
            ]
        })
    });
    let none = kit::empty("No tools", "This agent has no active data connection.", html! {});
    Ok(page.body(html! {
        (view.picker(&Vec::from_iter(config.agents.keys()), &config, None))
        (kit::list(["Tool", "Operation", "Result", "Decided By", "Why"], rows, none))
    }))
}

fn verdict(right: &EffectiveRight) -> Markup {
    match right.verdict {
        "allowed" => kit::badge(Tone::Good, "Allowed"),
        "confirmation" => kit::badge(Tone::Warning, "On Confirmation"),
        "denied" => kit::badge(Tone::Neutral, "Not Allowed"),
        _ => kit::badge(Tone::Neutral, "Unavailable"),
    }
}

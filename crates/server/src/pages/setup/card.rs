//! The card page of any entry of the configuration.

use std::collections::HashMap;

use axum::extract::Query;
use countersign_config::{Config, Renamable, ToolConfiguration, ToolType};
use countersign_runtime::{Error, Inspection};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::choices::Choices;
use super::form::{Painter, Posted};
use super::place::{Place, address};
use super::remarks::remark;
use super::shape::{Field, Label, Shape, entries, member};
use super::{Inspector, browse, can_edit, cover, faults, guide};
use crate::pages::Shown;
use crate::pages::kit::{self, Action, Look, Tone};
use crate::session::Visitor;

/// The version that a form was drawn from.
pub(super) const VERSION: &str = "$version";
/// What to do once it is saved: [`TEST`], or the type of the tools to add.
pub(super) const THEN: &str = "$then";
pub(super) const TEST: &str = "test";
pub(super) const TEST_MODEL: &str = "$model";

pub(super) struct Card<'a> {
    pub visitor: &'a Visitor,
    pub place: &'a Place,
    pub version: u64,
    pub config: Config,
    /// The same, as a form reads it.
    pub whole: Value,
    /// The record that the form lies over.
    pub stored: Value,
}

#[derive(Deserialize)]
pub(super) struct Arrival {
    saved: Option<u64>,
    /// Business Central could not be asked when it was saved.
    #[serde(default)]
    unchecked: bool,
}

pub(super) async fn show(
    Inspector(visitor, setup): Inspector,
    place: Place,
    Query(arrival): Query<Arrival>,
) -> Shown {
    let card = Card::open(&setup, &visitor, &place, None).await?;
    let mut notices = html! {};
    if let Some(version) = arrival.saved {
        notices = html! {
            (card.saved(&setup, version).await?)
            @if arrival.unchecked {
                (kit::notice(Tone::Warning, html! {
                    "Business Central did not answer, so tools were not checked against it. "
                    a href="/setup/connections" { "Test the connection." }
                }))
            }
        };
    }
    card.draw(&setup, &Posted::default(), &[], notices).await
}

impl<'a> Card<'a> {
    /// As it was in that version, or as it is.
    pub async fn open(
        setup: &Inspection,
        visitor: &'a Visitor,
        place: &'a Place,
        version: Option<u64>,
    ) -> Shown<Self> {
        let (version, config) = setup.configuration(version).await?;
        let whole = json!(config);
        let stored = match place.is_new() {
            true => start(place, &config, &visitor.user),
            false => place.find(&whole)?.clone(),
        };
        Ok(Self { visitor, place, version, config, whole, stored })
    }

    /// The label of its name, where that can be typed.
    pub fn naming(&self) -> Option<Label> {
        let label = self.place.map()?.label.of_keys();
        (self.place.is_new() || Renamable::at(&self.place.path()).is_some()).then_some(label)
    }

    pub async fn saved(&self, setup: &Inspection, version: u64) -> Result<Markup, Error> {
        let next = guide::next_step(setup, &self.config, &self.visitor.user).await?;
        let href = format!("/setup/versions/{version}");
        let said = html! { span role="status" { "Saved as " a href=(href) { "version " (version) } ". " (next) } };
        Ok(kit::notice(Tone::Good, said))
    }

    pub async fn draw(
        &self,
        setup: &Inspection,
        posted: &Posted,
        errors: &[(String, String)],
        notices: Markup,
    ) -> Shown {
        let Self { visitor, place, config, .. } = self;
        let mut secrets = HashMap::new();
        for name in secret_names(place.fields(), &self.stored) {
            secrets.insert(name.to_owned(), setup.secret_source(name).await?);
        }
        let gaps = cover::notices(setup, config, place, visitor).await;
        let warnings = self.warnings(setup).await?;
        let choices = Choices::gather(setup, config, place).await;
        let configuration = config.tool_configurations.get(&place.name);
        let writes = posted.text("allow_write_operations").map_or_else(
            || configuration.is_some_and(|it| it.allow_write_operations),
            |it| it == "true",
        );
        let painter = Painter {
            posted,
            errors,
            choices: &choices,
            secrets: &secrets,
            writes,
            name: place.entry(),
            toolbar: html! { @if can_edit(visitor) { (browse::buttons()) } },
            line: &|tool, _| self.tool_line(tool),
        };
        let form = html! {
            input type="hidden" name=(VERSION) value=(self.version);
            (self.commands(posted))
            (notices) (gaps) (warnings)
            @if place.tool.is_some() && !writes && self.tool_kind(place.entry()).is_some_and(ToolType::holds_records) {
                (kit::notice(Tone::Neutral, html! {
                    "This tool is read-only, since Allow Write Operations is off in "
                    a href=(place.back()) { (place.name) } "."
                }))
            }
            @if configuration.is_some_and(|it| place.is_in("tool_configurations") && confirms_tasks(it, place)) {
                (kit::notice(Tone::Neutral, "For a BC agent, Not Allowed counts as On Confirmation. To stop its tasks, remove the tool or turn off Allow Write Operations."))
            }
            fieldset.stack.card disabled[!can_edit(visitor)] {
                (painter.card(self.naming().as_ref(), place.fields(), &self.stored))
            }
        };

        let page = place.page(visitor, self.title()).actions(self.actions());
        Ok(page.body(kit::form(visitor, &place.address("card"), form)))
    }

    fn title(&self) -> String {
        let place = self.place;
        match place.map() {
            _ if place.is_new() => format!("New {}", place.noun()),
            Some(_) => place.entry().to_owned(),
            None => place.noun().to_owned(),
        }
    }

    async fn warnings(&self, setup: &Inspection) -> Result<Markup, Error> {
        let mut warnings = setup.warnings(&self.config);
        warnings.extend(faults::gather(setup, self.place.is_in("tool_configurations")).await?);
        Ok(html! {
            @for it in warnings.iter().filter(|it| self.place.holds(&it.path)) {
                (kit::notice(Tone::Warning, remark(it, Some(self.place))))
            }
        })
    }

    /// Save comes first, so that it is what Enter does.
    fn commands(&self, posted: &Posted) -> Markup {
        let place = self.place;
        let then =
            |label: &str, then: &str| html! { button.button name=(THEN) value=(then) { (label) } };
        html! {
            div.buttons.commands {
                @if can_edit(self.visitor) {
                    (kit::submit("Save", Look::Primary))
                    @if ["connections", "providers", "notifications"].iter().any(|it| place.is_in(it)) { (then("Save and Test", TEST)) }
                    @if place.is_in("providers") {
                        input name=(TEST_MODEL) value=[posted.text(TEST_MODEL)] aria-label="Model to test"
                            placeholder="Model to test" autocomplete="off";
                    }
                }
                @if !place.is_new() {
                    @for (label, href) in self.links() { (kit::link_button(&href, label, Look::Plain)) }
                }
                span.muted.small.unsaved hidden { "Not saved yet" }
            }
        }
    }

    fn links(&self) -> Vec<(&'static str, String)> {
        let place = self.place;
        let name = kit::segment(&place.name);
        match (place.section.key.as_str(), &place.tool) {
            (_, Some(tool)) => self.tool_views(tool),
            ("agents", _) => vec![
                ("Effective Rights", format!("/setup/rights?agent={name}")),
                ("Show Prompt", place.address("description")),
            ],
            ("users", _) => vec![("Effective Rights", format!("/setup/rights?user={name}"))],
            ("tool_configurations", _) if can_edit(self.visitor) => {
                vec![("Cover with a Permission Set", place.address("cover"))]
            }
            _ => Vec::new(),
        }
    }

    fn actions(&self) -> Markup {
        let Self { visitor, place, .. } = self;
        let is_set = place.section.label.optional && !self.stored[&place.section.key].is_null();
        let can_be_deleted = is_set || place.map().is_some() && !place.is_new();
        let question = match place.is_in("users") {
            true => format!(
                "Delete {}? Their password and tokens go for good. To lock someone out, turn Active off.",
                self.title()
            ),
            false => format!("Delete {}? Version History can bring it back.", self.title()),
        };
        let delete = Action::new(visitor, place.address("delete"), "Delete").look(Look::Danger);
        html! {
            @if can_edit(visitor) && can_be_deleted {
                @if place.is_in("users") { (Action::new(visitor, place.address("link"), "Make a Sign-In Link")) }
                (delete.with("version", self.version).confirm(&question))
            }
        }
    }

    fn tool_kind(&self, tool: &str) -> Option<ToolType> {
        Some(self.config.tool_configurations.get(&self.place.name)?.tools.get(tool)?.kind)
    }

    fn tool_address(&self, page: &str, tool: &str) -> String {
        address(&self.place.section.key, page, &self.place.name, Some(tool))
    }

    fn tool_views(&self, tool: &str) -> Vec<(&'static str, String)> {
        let has_schema = self
            .tool_kind(tool)
            .is_some_and(|it| !matches!(it, ToolType::Agent | ToolType::BcAgent));
        let schema = has_schema.then(|| ("Show Schema", self.tool_address("schema", tool)));
        schema
            .into_iter()
            .chain([("Describe Tool", self.tool_address("description", tool))])
            .collect()
    }

    /// The first cell of a line of Available Tools.
    fn tool_line(&self, tool: &str) -> Markup {
        let card = self.tool_address("card", tool);
        let menu = format!("menu-{tool}");
        let parts: &[_] = match self.tool_kind(tool) {
            Some(ToolType::Report) => &[("Configure Report Filters", "report_filters")],
            Some(kind) if kind.holds_records() => &[
                ("Field Rules", "field_rules"),
                ("Parent Links", "parent_links"),
                ("Views", "views"),
                ("Approval Rules", "approval_rules"),
            ],
            _ => &[],
        };
        html! {
            div.line {
                a href=(card) { (tool) }
                @if can_edit(self.visitor) {
                    button.button.quiet type="button" popovertarget=(menu) aria-label={ "Actions for " (tool) } { "⋯" }
                    div.menu id=(menu) popover {
                        @for (label, part) in parts { a href={ (card) "#" (part) } { (label) } }
                        @for (label, href) in self.tool_views(tool) { a href=(href) { (label) } }
                    }
                }
            }
        }
    }
}

/// Whether the card shows a setting that is stricter than the one in force.
fn confirms_tasks(configuration: &ToolConfiguration, place: &Place) -> bool {
    let mut shown = configuration
        .tools
        .iter()
        .filter(|(name, _)| place.tool.as_ref().is_none_or(|it| it == *name));
    configuration.allow_write_operations && shown.any(|(_, it)| it.overrides_bound_actions())
}

/// What a new card is filled in with. It is never a permission set.
fn start(place: &Place, config: &Config, user: &str) -> Value {
    match place.section.key.as_str() {
        _ if place.tool.is_some() => match place.kind {
            ToolType::Report => json!({"type": place.kind, "sql_report": {}}),
            kind => json!({"type": kind}),
        },
        "agents" => {
            let only = config.tool_configurations.keys().filter(|_| config.agents.is_empty());
            let general = !config.has_general_agent();
            json!({"general": general, "users": [user], "tool_configurations": Vec::from_iter(only.take(1))})
        }
        _ => json!({}),
    }
}

fn secret_names<'a>(fields: &[Field], record: &'a Value) -> Vec<&'a str> {
    let names = fields.iter().flat_map(|field| match member(record, &field.key) {
        Value::String(name) if field.is_secret() => vec![name.as_str()],
        inner if matches!(field.shape, Shape::Map(_)) => {
            entries(inner).flat_map(|(_, it)| secret_names(field.shape.fields(), it)).collect()
        }
        inner => secret_names(field.shape.fields(), inner),
    });
    names.collect()
}

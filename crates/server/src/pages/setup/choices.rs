//! What a card offers in place of free text: names from the configuration and from Business Central.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use countersign_config::{
    Capability, Config, TOOL_CHOICES, ToolConfiguration, ToolSettings, ToolType,
};
use countersign_runtime::Inspection;
use maud::{Markup, html};

use super::live;
use super::place::Place;
use super::shape::entries;

/// A value and its caption.
pub(super) type Choice = (String, String);

/// By the name that `captions.yaml` gives after `from` or `suggest`. Where Business Central could
/// not be asked, the list is absent and its control takes text.
#[derive(Default)]
pub(super) struct Choices {
    lists: BTreeMap<String, Vec<Choice>>,
    suggested: RefCell<BTreeSet<usize>>,
}

impl Choices {
    pub fn get(&self, list: &str) -> Option<&[Choice]> {
        self.lists.get(list).map(Vec::as_slice)
    }

    /// The id of the list's `datalist`: that for the line with this `key`, if it has its own.
    pub fn datalist(&self, list: &str, key: &str) -> Option<String> {
        let position = |name: &str| self.lists.keys().position(|it| it == name);
        let at = position(&format!("{list} of {key}")).or_else(|| position(list))?;
        self.suggested.borrow_mut().insert(at);
        Some(format!("choices-{at}"))
    }

    /// Those that controls have named so far.
    pub fn datalists(&self) -> Markup {
        html! {
            @for (at, list) in self.lists.values().enumerate() {
                @if self.suggested.borrow().contains(&at) {
                    datalist id={ "choices-" (at) } {
                        @for (value, _) in list { option value=(value) {} }
                    }
                }
            }
        }
    }

    fn add(&mut self, list: impl Into<String>, values: impl IntoIterator<Item = impl ToString>) {
        let list = self.lists.entry(list.into()).or_default();
        for value in values.into_iter().map(|it| it.to_string()) {
            if !value.is_empty() && !list.iter().any(|(it, _)| *it == value) {
                list.push((value.clone(), value));
            }
        }
    }

    pub async fn gather(setup: &Inspection, config: &Config, place: &Place) -> Self {
        let mut choices = Self::configured(config, place);
        let name = place.name.as_str();
        match (place.section.key.as_str(), config.tool_configurations.get(name), &place.tool) {
            ("tool_configurations", Some(own), Some(tool)) => {
                choices.add("tools", own.tools.keys().filter(|it| *it != tool));
                choices.add_schema(setup, name, tool, "").await;
                let Some(settings) = own.tools.get(tool) else { return choices };
                let report = settings.report().unwrap_or_default();
                choices.add("report_fields", report.fields.keys());
                if let Some(parent) = &settings.parent {
                    choices.add_schema(setup, name, parent, "parent_").await;
                }
            }
            ("tool_configurations", own, None) => {
                let new = ToolConfiguration::default();
                let own = own.unwrap_or(&new);
                choices.add("tools", own.tools.keys());
                let connection = config.connection_of(own).map(|(name, _)| name);
                choices.add_companies(setup, connection).await;
            }
            ("connections", ..) => {
                let saved = config.connections.contains_key(name).then_some(name);
                choices.add_companies(setup, saved).await;
            }
            ("profiles", ..) => {
                let shown = config.profiles.get(name).map(|it| &it.objects);
                for (configuration, service, tool) in tools(config) {
                    let object = tool.object(service);
                    if shown.is_some_and(|it| it.contains_key(object)) {
                        let schema = setup.schema(Some(configuration), service);
                        let Ok(schema) = live(schema).await else { break };
                        let fields = schema.fields.into_iter().map(|it| it.name);
                        choices.add(format!("fields of {object}"), fields);
                        choices.add(format!("actions of {object}"), schema.actions);
                    }
                }
            }
            _ => {}
        }
        choices
    }

    fn configured(config: &Config, place: &Place) -> Self {
        let mut choices = Self::default();
        let sections = serde_json::json!(config);
        for section in super::shape::CONFIG.fields() {
            choices.add(&section.key, entries(&sections[&section.key]).map(|(name, _)| name));
        }
        choices.lists.insert("users_or_all".to_owned(), vec![("*".into(), "Everyone".into())]);
        for list in ["users_or_all", "users_or_groups"] {
            choices.add(list, config.users.keys().map(String::as_str).chain(config.group_names()));
        }
        choices.add("models", config.agents.values().map(|it| &it.model));
        choices.add("models", config.providers.values().flat_map(|it| it.prices.keys()));
        let objects = || {
            let in_erp = tools(config).filter(|(.., tool)| tool.kind != ToolType::Agent);
            in_erp.map(|(_, service, tool)| tool.object(service))
        };
        choices.add("objects", objects());
        choices.add("objects_or_all", objects().chain(["*"]));
        let rules = tools(config).flat_map(|(.., tool)| tool.field_rules.values());
        choices.add("user_defaults", rules.filter_map(|rule| rule.user_default.as_ref()));
        choices.add("user_defaults", config.users.values().flat_map(|it| it.defaults.keys()));
        let states = config.agents.get(&place.name).into_iter().flat_map(|it| &it.states);
        choices.add("states", states.map(|it| &it.name));
        choices.add("tool_choices", TOOL_CHOICES);
        choices.add("verbs", Capability::SHORT_NAMES);
        match place.section.key.as_str() {
            "connections" | "workload_types" => {
                let zones = jiff::tz::db().available().map(|it| (it.to_string(), String::new()));
                choices.lists.insert("time_zones".to_owned(), zones.collect());
            }
            "users" | "groups" | "agents" => {
                let own = config.tool_configurations.values().map(|it| &it.company);
                let all = own.chain(config.connections.values().map(|it| &it.company));
                let listed = config.tool_configurations.values().flat_map(|it| &it.companies);
                choices.add("companies", all.flatten().chain(listed));
            }
            _ => {}
        }
        choices
    }

    async fn add_companies(&mut self, setup: &Inspection, connection: Option<&str>) {
        if let Some(connection) = connection
            && let Ok(companies) = live(setup.companies(connection)).await
        {
            self.add("companies", companies);
        }
    }

    async fn add_schema(&mut self, setup: &Inspection, of: &str, tool: &str, prefix: &str) {
        let Ok(schema) = live(setup.schema(Some(of), tool)).await else { return };
        if !schema.fields.is_empty() {
            self.add(format!("{prefix}fields"), schema.fields.iter().map(|it| &it.name));
        }
        self.add(format!("{prefix}actions"), schema.actions);
    }
}

/// Every tool, after its configuration's name and its own.
fn tools(config: &Config) -> impl Iterator<Item = (&str, &str, &ToolSettings)> {
    config.tool_configurations.iter().flat_map(|(name, configuration)| {
        configuration.tools.iter().map(move |(service, tool)| (&**name, &**service, tool))
    })
}

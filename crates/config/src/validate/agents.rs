//! Agents, and the faults that only an agent's tools taken together can have.

use std::collections::{BTreeSet, HashMap};

use countersign_odata::filter::syntax;

use super::people::{self, EVERYONE};
use super::permissions::assignments;
use super::{Place, models, roles};
use crate::companies::is_same;
use crate::{Agent, Code, Config, ToolSettings};

/// A year.
const MOST_APPROVAL_HOURS: u32 = 8760;
const MOST_ID_BYTES: usize = 100;

/// An id is a file's name on every system, and a segment of an address.
pub(crate) fn is_agent_id(id: &str) -> bool {
    id.starts_with(char::is_alphanumeric)
        && id.len() <= MOST_ID_BYTES
        && id.chars().all(|it| it.is_alphanumeric() || "-_. ".contains(it))
}

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    let mut ids = HashMap::new();
    let mut general = None;
    root.each("agents", &config.agents, |id, agent, place| {
        if !is_agent_id(id) {
            let message = format!(
                "An agent's id starts with a letter or digit, holds only those, spaces, `-`, `_` \
                 and `.`, and is at most {MOST_ID_BYTES} bytes long."
            );
            place.error(Code::InvalidName, message);
        }
        if let Some(other) = ids.insert(id.to_lowercase(), id.to_owned()) {
            place.error(
                Code::Duplicate,
                format!("This agent's id differs from `{other}` only in case. Rename one."),
            );
        }
        if agent.general
            && agent.active
            && let Some(other) = general.replace(id.to_owned())
        {
            place.at("general").error(
                Code::Duplicate,
                format!("`{other}` is general too. Only one agent can be."),
            );
        }
        access(config, agent, place);
        models::agent(config, agent, place);
        limits(agent, place);
        roles::check(config, id, agent, place);
        tools(config, agent, &mut place.at("tool_configurations"));
    });
}

fn access(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let named = agent.users.iter().enumerate().filter(|(_, it)| *it != EVERYONE);
    people::listed(config, named, &mut place.at("users"));
    if agent.users.is_empty() {
        place
            .at("users")
            .warn(Code::Unusable, "Nobody can use this agent. List its `users`, or \"*\" for all.");
    }
    assignments(config, &agent.permission_sets, place);
    if agent.permission_sets.is_empty() && !agent.tool_configurations.is_empty() {
        let message = "This agent has no `permission_sets`, so it can read and change nothing.";
        place.at("permission_sets").warn(Code::Unusable, message);
    }
    if let Some(profile) = &agent.profile {
        place.at("profile").refers("profile", profile, &config.profiles);
    }
}

fn limits(agent: &Agent, place: &mut Place<'_>) {
    if agent.approval_hours.is_some_and(|it| !(1..=MOST_APPROVAL_HOURS).contains(&it)) {
        let message = format!("`approval_hours` must be from 1 to {MOST_APPROVAL_HOURS}.");
        place.at("approval_hours").error(Code::InvalidValue, message);
    }
    let mut place = place.at("caps");
    place.above_zero("rounds", agent.caps.rounds as u64);
    place.above_zero("calls", agent.caps.calls as u64);
    place.above_zero("tokens", agent.caps.tokens);
    place.above_zero("seconds", agent.caps.seconds);
}

fn tools(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let names = agent.tool_configurations.iter().map(|it| &it.name);
    place.all_refer("tool configuration", names.clone(), &config.tool_configurations);
    let mut listed = BTreeSet::new();
    if let Some(name) = names.into_iter().find(|name| !listed.insert(*name)) {
        return place.error(Code::Duplicate, format!("`{name}` is listed twice."));
    }
    default_company(config, agent, place);
    let mut services = HashMap::new();
    let mut by_object = HashMap::<_, Vec<Window<'_>>>::new();
    for (name, configuration, service, tool) in config.tools_of(agent) {
        let label = format!("{name}.{service}");
        // SQL finds a service name in any case.
        if let Some(first) = services.insert(service.to_ascii_lowercase(), label.clone()) {
            place.error(
                Code::Duplicate,
                format!(
                    "`{first}` and `{label}` have the same service name. Rename one, and put the \
                 object's name in its `object`."
                ),
            );
            continue;
        }
        let Some((connection, settings)) = config.connection_of(configuration) else { continue };
        if !tool.kind.holds_records() {
            continue;
        }
        let companies = configuration.all_companies().map(|it| it.or(settings.company.as_deref()));
        let window = Window { label, companies: companies.collect(), tool };
        let objects =
            [Some(tool.object(service).to_lowercase()), tool.object_id.map(|it| it.to_string())];
        let mut clash = None;
        for object in objects.into_iter().flatten() {
            let data = (connection, tool.kind as u8, tool.route().to_lowercase(), object);
            let others = by_object.entry(data).or_default();
            clash = clash.or_else(|| others.iter().find_map(|other| other.clash(&window)));
            others.push(window.clone());
        }
        if let Some(message) = clash {
            place.error(Code::Conflict, message);
        }
    }
}

/// A call that names no company must not mean one for this tool and another for that.
fn default_company(config: &Config, agent: &Agent, place: &mut Place<'_>) {
    let several = config.tools_of(agent).filter(|(_, it, ..)| it.has_several_companies());
    let mut defaults = several.filter_map(|(name, it, ..)| Some((name, it.default_company()?)));
    if let Some((first, default)) = defaults.next()
        && let Some((other, _)) = defaults.find(|(_, its)| !is_same(its, default))
    {
        let message = format!(
            "The `companies` of `{first}` and `{other}` begin differently, and an agent has one \
             default company. Put the same company first in both."
        );
        place.error(Code::Conflict, message);
    }
}

/// What one tool shows of an object.
#[derive(Clone)]
struct Window<'a> {
    label: String,
    companies: Vec<Option<&'a str>>,
    tool: &'a ToolSettings,
}

impl Window<'_> {
    fn clash(&self, other: &Self) -> Option<String> {
        // No company means the only one, which is then the other tool's too.
        let differ =
            |a: &Option<&str>, b: &Option<&str>| a.zip(*b).is_some_and(|(a, b)| !is_same(a, b));
        if self.companies.iter().all(|own| other.companies.iter().all(|its| differ(own, its))) {
            return None;
        }
        let what = if self.hidden() != other.hidden() {
            "hidden fields"
        } else if self.rows() != other.rows() {
            "row filter"
        } else {
            return None;
        };
        Some(format!(
            "`{}` and `{}` are on the same data but differ in their {what}, so one would show \
             what the other hides. Give both the same {what}.",
            self.label, other.label
        ))
    }

    fn hidden(&self) -> BTreeSet<&String> {
        self.tool.field_rules.iter().filter(|(_, rule)| rule.hidden).map(|(name, _)| name).collect()
    }

    fn rows(&self) -> Option<syntax::Syntax> {
        syntax::parse_loosely(self.tool.row_filter.as_deref()?).ok()
    }
}

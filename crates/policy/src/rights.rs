//! Permission sets, compiled once for each version of the configuration.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use countersign_config::{
    Agent, Assignment, Config, PermissionSet, ResolvedSet, Rights, ToolSettings,
};
use countersign_journal::Use;
use countersign_table::Worded;

use crate::Company;

#[derive(Debug)]
pub struct Policy {
    pub config: Config,
    users: HashMap<String, Holdings>,
    agents: HashMap<String, Holdings>,
    /// By agent, then by object: the configuration and service name of each tool on it.
    tools: HashMap<String, HashMap<String, Vec<(String, String)>>>,
}

/// All that is held in one company, or in every company.
type Holdings = Vec<(Option<String>, Arc<ResolvedSet>)>;

/// One right that a call needs.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Right<'a> {
    pub object: &'a str,
    pub action: Option<&'a str>,
    pub letter: Rights,
    pub company: &'a Company,
}

impl Policy {
    pub fn new(config: Config) -> Self {
        let mut unions = Unions::new(&config);
        let users =
            config.users.iter().map(|(id, it)| (id.clone(), unions.of(&it.permission_sets)));
        let users = users.collect();
        let agents =
            config.agents.iter().map(|(id, it)| (id.clone(), unions.of(&it.permission_sets)));
        let tools = config.agents.iter().map(|(id, agent)| (id.clone(), by_object(&config, agent)));
        Self { users, agents: agents.collect(), tools: tools.collect(), config }
    }

    /// The settings of `agent`'s tools on the object of that name.
    pub(crate) fn tools_on(
        &self,
        agent: &str,
        object: &str,
    ) -> impl Iterator<Item = &ToolSettings> {
        let places = self.tools.get(agent).and_then(|objects| objects.get(object));
        places.into_iter().flatten().filter_map(|(configuration, name)| {
            self.config.tool_configurations.get(configuration)?.tools.get(name)
        })
    }

    /// The first layer of the gate.
    pub fn may_use(&self, user: &str, agent: &str) -> bool {
        let listed = |agent: &Agent| {
            agent.active && agent.users.iter().any(|name| name == "*" || name == user)
        };
        self.config.users.contains_key(user) && self.config.agents.get(agent).is_some_and(listed)
    }

    /// Whether `user` could have done what `used` records. Only the company's name is recorded,
    /// so a set that is limited by a company's id does not count.
    pub fn covers(&self, user: &str, used: &Use) -> bool {
        let company = Company { id: String::new(), name: used.company.clone() };
        let letter = Rights::from_letter(used.right).unwrap_or_default();
        // A report's name may hold a dot too, but an action's holds no space.
        let (object, action) = match used.object.rsplit_once('.') {
            Some((object, action)) if letter == Rights::EXECUTE && !action.contains(' ') => {
                (object, Some(action))
            }
            _ => (&*used.object, None),
        };
        self.user_holds(user, Right { object, action, letter, company: &company })
    }

    pub(crate) fn user_holds(&self, user: &str, right: Right<'_>) -> bool {
        holds(self.users.get(user), right)
    }

    pub(crate) fn agent_holds(&self, agent: &str, right: Right<'_>) -> bool {
        holds(self.agents.get(agent), right)
    }
}

/// Merges a holder's sets, so that a question costs the same however many they are.
struct Unions {
    /// The permission sets, and under the empty name the union being resolved.
    sets: Config,
    /// By their members. Most users share a few combinations.
    resolved: HashMap<Vec<String>, Arc<ResolvedSet>>,
}

impl Unions {
    fn new(config: &Config) -> Self {
        let sets = Config { permission_sets: config.permission_sets.clone(), ..Config::default() };
        Self { sets, resolved: HashMap::new() }
    }

    fn of(&mut self, assignments: &[Assignment]) -> Holdings {
        let mut by_company: BTreeMap<Option<String>, Vec<String>> = BTreeMap::new();
        for Assignment { name, company } in assignments {
            by_company.entry(company.clone()).or_default().push(name.clone());
        }
        by_company.into_iter().map(|(company, names)| (company, self.union(names))).collect()
    }

    fn union(&mut self, names: Vec<String>) -> Arc<ResolvedSet> {
        let resolved = self.resolved.entry(names).or_insert_with_key(|names| {
            let union = PermissionSet { include: names.clone(), ..PermissionSet::default() };
            self.sets.permission_sets.insert(String::new(), union);
            Arc::new(self.sets.rights(""))
        });
        resolved.clone()
    }
}

fn by_object(config: &Config, agent: &Agent) -> HashMap<String, Vec<(String, String)>> {
    let mut objects: HashMap<String, Vec<_>> = HashMap::new();
    for (configuration, _, name, tool) in config.tools_of(agent) {
        let place = (configuration.to_owned(), name.to_owned());
        objects.entry(tool.object(name).to_owned()).or_default().push(place);
    }
    objects
}

fn holds(holdings: Option<&Holdings>, right: Right<'_>) -> bool {
    holdings.into_iter().flatten().any(|(company, set)| {
        set.grants(right.object, right.action, right.letter)
            && company.as_ref().is_none_or(|company| right.company.is(company))
    })
}

impl Right<'_> {
    /// As a key of a permission set.
    fn subject(self) -> String {
        match self.action {
            Some(action) => format!("{}.{action}", self.object),
            None => self.object.to_owned(),
        }
    }

    pub fn used(self) -> Use {
        let right = self.letter.letters().next().unwrap_or_default();
        Use { object: self.subject(), right, company: self.company.name.clone() }
    }

    pub fn lacking(self, who: &str) -> Worded {
        let company =
            if self.company.name.is_empty() { "all companies" } else { &self.company.name };
        let subject = self.subject();
        Worded::naming(|name| {
            format!(
                "{who} has no permission set that grants {} on {} in {company}.",
                self.letter,
                name(&subject)
            )
        })
    }
}

/// Grants exactly the rights that were used, and no more.
pub fn smallest_permission_set<'a>(uses: impl IntoIterator<Item = &'a Use>) -> PermissionSet {
    let mut permissions: BTreeMap<String, Rights> = BTreeMap::new();
    for used in uses {
        let rights = permissions.entry(used.object.clone()).or_default();
        *rights = *rights | Rights::from_letter(used.right).unwrap_or_default();
    }
    PermissionSet { permissions: permissions.into_iter().collect(), ..PermissionSet::default() }
}

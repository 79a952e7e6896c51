//! Permission sets, compiled once for each version of the configuration.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use countersign_books::SETS;
use countersign_books::views::View;
use countersign_config::{
    Agent, Assignment, Config, PermissionSet, ResolvedSet, Rights, ToolSettings, ToolType,
};
use countersign_journal::{Layer, Use};
use countersign_table::Worded;

use crate::Company;

#[derive(Debug)]
pub struct Policy {
    pub config: Config,
    users: HashMap<String, Holdings>,
    agents: HashMap<String, Holdings>,
    /// By agent, then by object: the configuration and service name of each tool on it.
    tools: HashMap<String, HashMap<String, Vec<(String, String)>>>,
    /// By object: the table of Business Central that it shows.
    tables: HashMap<String, u32>,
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
            config.users.keys().map(|id| (id.clone(), unions.of(&config.permission_sets_of(id))));
        let users = users.collect();
        let agents =
            config.agents.iter().map(|(id, it)| (id.clone(), unions.of(&it.permission_sets)));
        let tools = config.agents.iter().map(|(id, agent)| (id.clone(), by_object(&config, agent)));
        Self {
            users,
            agents: agents.collect(),
            tools: tools.collect(),
            tables: known_tables(&config),
            config,
        }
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
            agent.active
                && (agent.users.iter().any(|it| it == "*") || self.config.lists(&agent.users, user))
        };
        self.config.active_user(user).is_some() && self.config.agents.get(agent).is_some_and(listed)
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
        holds(self.users.get(user), right) && self.holds_in_erp(user, right)
    }

    /// The layer that withholds the right from `user`, and why.
    pub(crate) fn lack(&self, user: &str, right: Right<'_>) -> Option<(Layer, Worded)> {
        self.lack_given(holds(self.users.get(user), right), user, right)
    }

    /// For a company whose id is not at hand. A set that is limited by an id is taken to count.
    pub(crate) fn lack_by_company_name(
        &self,
        user: &str,
        right: Right<'_>,
    ) -> Option<(Layer, Worded)> {
        let is_id = |it: &String| {
            it.len() == 36 && it.chars().all(|it| it == '-' || it.is_ascii_hexdigit())
        };
        let mut by_id = self
            .users
            .get(user)
            .into_iter()
            .flatten()
            .filter(|it| it.0.as_ref().is_some_and(is_id));
        let is_held = holds(self.users.get(user), right)
            || by_id.any(|(_, set)| set.grants(right.object, right.action, right.letter));
        self.lack_given(is_held, user, right)
    }

    fn lack_given(&self, is_held: bool, user: &str, right: Right<'_>) -> Option<(Layer, Worded)> {
        if !is_held {
            return Some((Layer::UserPermissions, right.lacking(&format!("The user {user}"))));
        }
        let who = || format!("In Business Central, the user {user}");
        (!self.holds_in_erp(user, right))
            .then(|| (Layer::BusinessCentralPermissions, right.lacking(&who())))
    }

    /// What has not been read yet is not held. An action is taken to modify its record.
    fn holds_in_erp(&self, user: &str, right: Right<'_>) -> bool {
        let is_narrowed = self.config.rights_from_erp.permissions;
        let Some(table) = is_narrowed.then(|| self.tables.get(right.object)).flatten() else {
            return true;
        };
        let Some(rights) = self.config.erp_rights(user, &right.company.name) else { return false };
        let letter = if right.letter == Rights::EXECUTE { Rights::MODIFY } else { right.letter };
        [0, *table]
            .iter()
            .filter_map(|it| rights.tables.get(&it.to_string()))
            .any(|it| it.contains(letter))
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

/// By object: the table behind each standard set, accounting view and tool of `type: table`.
pub fn known_tables(config: &Config) -> HashMap<String, u32> {
    let sets = SETS.iter().map(|set| (set.name, set.table));
    let views = View::ALL.map(|view| (view.name(), view.table()));
    let tools = config.tool_configurations.values().flat_map(|it| &it.tools);
    let own = tools.filter(|(_, it)| it.kind == ToolType::Table);
    let own = own.filter_map(|(name, it)| Some((it.object(name), it.object_id?)));
    sets.chain(views).chain(own).map(|(object, table)| (object.to_owned(), table)).collect()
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

//! Checks each tool's settings against its object, and compiles them.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_config::{
    self as config, Config, FieldRule, PageCustomization, Profile, ToolConfiguration,
};
use countersign_odata::filter::Scope;
use countersign_odata::{Field, Filter, FilterError};
use countersign_table::{Kind, unknown};
use indexmap::IndexMap;
use jiff::tz::TimeZone;

use super::{Entry, Fault, Form, Lines, Parentage, Rule, Tool, family};
use crate::write::TODAY;
use crate::{Object, standard};

type Bound = Result<Arc<Tool>, Fault>;

/// A tool of the agent, before binding.
struct Wanted<'a> {
    configuration_name: &'a str,
    configuration: &'a ToolConfiguration,
    settings: &'a config::Tool,
    object: Result<Object, Fault>,
}

struct Binder<'a> {
    config: &'a Config,
    profile: Option<&'a Profile>,
    wanted: IndexMap<&'a str, Wanted<'a>>,
    /// Service names by the identity of their object.
    on_data: HashMap<String, Vec<&'a str>>,
    /// Service names by that of their configured parent.
    children: HashMap<&'a str, Vec<&'a str>>,
}

/// Longer than any real chain of headers, so that a cycle ends in an error.
const DEEPEST: usize = 8;

pub(super) fn entries(
    config: &Config,
    agent: &str,
    resolve: &dyn Fn(&str) -> Result<Object, Fault>,
) -> IndexMap<String, Entry> {
    let Some(agent) = config.agents.get(agent) else { return IndexMap::new() };
    let mut binder = Binder {
        config,
        profile: agent.profile.as_ref().and_then(|name| config.profiles.get(name)),
        wanted: IndexMap::new(),
        on_data: HashMap::new(),
        children: HashMap::new(),
    };
    for (configuration_name, configuration, name, settings) in config.tools_of(agent) {
        let object = resolve(name);
        if let Ok(object) = &object {
            binder.on_data.entry(object.identity()).or_default().push(name);
        }
        if let Some(parent) = &settings.parent {
            binder.children.entry(parent).or_default().push(name);
        }
        binder.wanted.insert(name, Wanted { configuration_name, configuration, settings, object });
    }
    let entry = |(name, wanted): (&&str, &Wanted<'_>)| Entry {
        name: (*name).to_owned(),
        configuration: wanted.configuration_name.to_owned(),
        allow_write_operations: wanted.configuration.allow_write_operations,
        settings: wanted.settings.clone(),
        bound: binder.named(name, 0),
    };
    binder.wanted.iter().map(entry).map(|entry| (entry.name.clone(), entry)).collect()
}

fn fault(key: &'static str) -> impl Fn(FilterError) -> Fault {
    move |error| Fault::Setting { key, message: error.to_string() }
}

fn require(holds: bool, key: &'static str, message: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Setting { key, message: message() }) }
}

impl Binder<'_> {
    fn named(&self, name: &str, depth: usize) -> Bound {
        let wanted = self.wanted.get(name).filter(|_| depth < DEEPEST).ok_or_else(|| {
            Fault::Setting { key: "parent", message: format!("{name} cannot be a parent here.") }
        })?;
        self.bind(name, wanted.settings, wanted.object.clone()?, depth)
    }

    fn bind(&self, name: &str, settings: &config::Tool, object: Object, depth: usize) -> Bound {
        let object_name = settings.object(name);
        let page = self.page(object_name);
        let all = Scope::all(object.fields());
        let form = form(settings, &object, page.as_ref())?;
        let row_filter = settings.row_filter.as_ref().map(|text| Filter::parse(text, all));
        let views =
            settings.views.iter().map(|(name, text)| Ok((name.clone(), Filter::parse(text, all)?)));
        let mut views: IndexMap<_, _> = views.collect::<Result<_, _>>().map_err(fault("views"))?;
        views.retain(|_, _| page.as_ref().is_some_and(|page| !page.clear_views));
        let layout = settings.confirmation_layout.iter().map(|name| all.position(name));
        let actions = &object.set.actions;
        for action in settings.actions.keys() {
            require(actions.iter().any(|it| it.name == *action), "actions", || {
                unknown("action", action, actions.iter().map(|it| it.name.as_str()))
            })?;
        }
        let zone =
            self.config.connections.get(&object.connection).and_then(|it| it.time_zone.as_ref());
        let parameters =
            actions.iter().map(|it| Form::new(it.parameters.clone(), &settings.field_rules, None));
        Ok(Arc::new(Tool {
            name: name.to_owned(),
            object_name: object_name.to_owned(),
            settings: settings.clone(),
            row_filter: row_filter
                .transpose()
                .map_err(fault("row_filter"))?
                .unwrap_or(Filter::ALWAYS),
            views,
            zone: zone.and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC),
            parameters: parameters.collect(),
            rules: self.rules(&object)?,
            parent: self.parent(settings, &object, depth)?,
            lines: family::declared_lines(&object).or_else(|| self.configured_lines(name, &object)),
            marker: marker(settings, &object)?,
            layout: layout.collect::<Result<_, _>>().map_err(fault("confirmation_layout"))?,
            form,
            page,
            object,
        }))
    }

    fn page(&self, object: &str) -> Option<PageCustomization> {
        let Some(profile) = self.profile else { return Some(PageCustomization::default()) };
        let on_role_center = profile.role_center.iter().any(|name| name == object);
        profile
            .objects
            .get(object)
            .cloned()
            .or_else(|| on_role_center.then(PageCustomization::default))
    }

    fn on_data(&self, object: &Object) -> impl Iterator<Item = &str> + use<'_> {
        self.on_data.get(&object.identity()).into_iter().flatten().copied()
    }

    /// The approval rules of all the agent's tools on this data, so that an alias is no way round.
    fn rules(&self, object: &Object) -> Result<Vec<Rule>, Fault> {
        let rules =
            self.on_data(object).flat_map(|name| &self.wanted[name].settings.approval_rules);
        let rule = |settings: &config::ApprovalRule| {
            let fields = [object.fields(), &[Field::new("total", Kind::Decimal)]].concat();
            let when = settings.when.as_ref().map(|text| Filter::parse(text, Scope::all(&fields)));
            let when = when.transpose().map_err(fault("approval_rules"))?;
            Ok(Rule { settings: settings.clone(), when: when.unwrap_or(Filter::ALWAYS) })
        };
        rules.map(rule).collect()
    }

    fn parent(
        &self,
        settings: &config::Tool,
        object: &Object,
        depth: usize,
    ) -> Result<Option<Parentage>, Fault> {
        // An alias that names no parent is bounded like the tool on the same data that does.
        let declared = std::iter::once(settings)
            .chain(
                self.on_data(object)
                    .map(|name| self.wanted[name].settings)
                    .filter(|_| !family::is_shared(object)),
            )
            .find_map(|settings| Some((settings.parent.as_ref()?, &settings.parent_links)));
        if let Some((parent, links)) = declared {
            return Parentage::new(self.named(parent, depth + 1)?, object, true, links).map(Some);
        }
        let mut possible = family::possible_parents(object);
        require(possible.len() < 2 || !family::is_shared(object), "parent", || {
            format!("{} can belong to several objects: name its parent tool.", object.set.name)
        })?;
        // Where BC shows it under several, one that is bounded must not be the one passed over.
        possible.sort_by_key(|parent| {
            !self.on_data(parent).any(|name| self.wanted[name].settings.row_filter.is_some())
        });
        let Some(parent) = possible.into_iter().next().filter(|_| depth < DEEPEST) else {
            require(settings.default_parent.is_none(), "default_parent", || {
                format!("{} has no parent: name its parent tool.", object.set.name)
            })?;
            return Ok(None);
        };
        let tool = match self.on_data(&parent).next() {
            Some(name) => self.named(name, depth + 1)?,
            None => {
                self.bind(&parent.set.name.clone(), &config::Tool::default(), parent, depth + 1)?
            }
        };
        Parentage::new(tool, object, settings.default_parent.is_some(), &settings.parent_links)
            .map(Some)
    }

    fn configured_lines(&self, name: &str, header: &Object) -> Option<Lines> {
        self.children.get(name)?.iter().find_map(|child| {
            let child = &self.wanted[child];
            let object = child.object.clone().ok().filter(|it| !family::is_shared(it))?;
            let link = family::link(header, &object, &child.settings.parent_links).ok()?;
            Some(Lines { object, link })
        })
    }
}

fn form(
    settings: &config::Tool,
    object: &Object,
    page: Option<&PageCustomization>,
) -> Result<Form, Fault> {
    let parameters = object.set.actions.iter().flat_map(|action| &action.parameters);
    let known: Vec<&Field> = object.fields().iter().chain(parameters).collect();
    for (name, rule) in &settings.field_rules {
        let invalid = |message| Fault::Setting { key: "field_rules", message };
        let field = known.iter().find(|field| field.name == *name).ok_or_else(|| {
            invalid(unknown("field", name, known.iter().map(|field| field.name.as_str())))
        })?;
        if let Some(default) = rule.default.as_ref().filter(|text| *text != TODAY) {
            field.parse(default).map_err(invalid)?;
        }
    }
    let mut fields = object.fields().to_vec();
    for field in fields.iter_mut().filter(|field| standard::is_derived(object, &field.name)) {
        (field.editable, field.editable_on_create) = (false, false);
    }
    let mut rules = settings.field_rules.clone();
    if let Some(date) = standard::date_field(object) {
        let rule: &mut FieldRule = rules.entry(date.to_owned()).or_default();
        if rule.fill.is_none() && !rule.mandatory {
            rule.default.get_or_insert_with(|| TODAY.to_owned());
        }
    }
    let layout = page.filter(|page| page.clear_layout).map(|page| {
        // Without its key, no record could be named.
        let key = object.set.key.iter().map(|at| fields[*at].name.clone());
        page.fields.iter().cloned().chain(key).collect::<Vec<_>>()
    });
    for name in layout.iter().flatten() {
        Scope::all(&fields).position(name).map_err(fault("profile"))?;
    }
    let form = Form::new(fields, &rules, layout.as_deref());
    for &at in &object.set.key {
        require(form.visible[at], "field_rules", || {
            format!("{} is part of the key, and cannot be hidden.", form.fields[at].name)
        })?;
    }
    Ok(form)
}

fn marker(settings: &config::Tool, object: &Object) -> Result<Option<usize>, Fault> {
    let Some(name) = &settings.marker_field else { return Ok(None) };
    let position = Scope::all(object.fields()).position(name).map_err(fault("marker_field"))?;
    let field = &object.fields()[position];
    let fits = field.kind == Kind::Text
        && field.choices.is_none()
        && field.max_length.is_none_or(|most| most >= 20);
    require(fits, "marker_field", || format!("{name} must be text of at least 20 characters."))?;
    Ok(Some(position))
}

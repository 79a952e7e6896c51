//! An agent's tools before binding, indexed by what they have in common. Whatever several tools
//! share is worked out once, so that binding takes time in proportion to their number.

use std::collections::HashMap;
use std::sync::Arc;

use countersign_config::{
    self as config, Agent, Config, PageCustomization, Profile, ToolConfiguration,
};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Metadata};
use indexmap::{IndexMap, IndexSet};

use super::{BindError, Form, Rule, family};
use crate::Object;

pub(super) struct Wanted<'a> {
    pub name: &'a str,
    pub configuration_name: &'a str,
    pub configuration: &'a ToolConfiguration,
    pub settings: &'a config::ToolSettings,
    pub object: Result<Object, BindError>,
}

/// What all the agent's tools on one object have between them.
pub(super) struct Data<'a> {
    /// The service name of the first.
    pub tool: &'a str,
    pub is_filtered: bool,
    /// The settings of the first that names a parent.
    pub with_parent: Option<&'a config::ToolSettings>,
    /// The service name of the first that is named as a parent.
    pub with_children: Option<&'a str>,
    /// An error where the tools do not agree on what they show.
    pub rules: Result<Arc<[Rule]>, BindError>,
}

pub(super) struct Survey<'a> {
    pub wanted: IndexMap<&'a str, Wanted<'a>>,
    /// By the identity of the object.
    pub data: HashMap<String, Data<'a>>,
    profile: Option<&'a Profile>,
    /// Service names by that of their configured parent.
    children: HashMap<&'a str, Vec<&'a str>>,
    /// By service, then by set.
    possible_parents: HashMap<*const Metadata, HashMap<String, IndexSet<String>>>,
    /// By connection and object name.
    unreachable: HashMap<(&'a str, &'a str), BindError>,
}

impl<'a> Survey<'a> {
    pub fn new(
        config: &'a Config,
        agent: &'a Agent,
        resolve: &dyn Fn(&str) -> Result<Object, BindError>,
    ) -> Self {
        let mut survey = Self {
            wanted: IndexMap::new(),
            data: HashMap::new(),
            profile: agent.profile.as_ref().and_then(|name| config.profiles.get(name)),
            children: HashMap::new(),
            possible_parents: HashMap::new(),
            unreachable: HashMap::new(),
        };
        let mut on_data: HashMap<String, (Object, Vec<_>)> = HashMap::new();
        for (configuration_name, configuration, name, settings) in config.tools_of(agent) {
            let object = resolve(name);
            match (&object, config.connection_of(configuration)) {
                (Ok(object), _) => {
                    let group = on_data.entry(object.identity());
                    group.or_insert_with(|| (object.clone(), Vec::new())).1.push((name, settings));
                }
                (Err(fault @ BindError::Unreachable(_)), Some((connection, _))) => {
                    survey.unreachable.insert((connection, settings.object(name)), fault.clone());
                }
                (Err(_), _) => {}
            }
            if let Some(parent) = &settings.parent {
                survey.children.entry(parent).or_default().push(name);
            }
            let wanted = Wanted { name, configuration_name, configuration, settings, object };
            survey.wanted.insert(name, wanted);
        }
        for (identity, (object, tools)) in on_data {
            let service = survey.possible_parents.entry(Arc::as_ptr(&object.metadata));
            service.or_insert_with(|| family::possible_parents(&object.metadata));
            let settings = || tools.iter().map(|(_, settings)| *settings);
            let data = Data {
                tool: tools[0].0,
                is_filtered: settings().any(|it| it.row_filter.is_some()),
                with_parent: settings().find(|it| it.parent.is_some()),
                with_children: tools
                    .iter()
                    .map(|(name, _)| *name)
                    .find(|it| survey.children.contains_key(it)),
                rules: survey
                    .check_alike(&object, &tools)
                    .and_then(|()| rules(&object, settings())),
            };
            survey.data.insert(identity, data);
        }
        survey
    }

    /// Absent where the agent's profile leaves the object out.
    pub fn page(&self, object: &str) -> Option<PageCustomization> {
        let Some(profile) = self.profile else { return Some(PageCustomization::default()) };
        let on_role_center = || profile.role_center.iter().any(|name| name == object);
        let customized = profile.objects.get(object).cloned();
        customized.or_else(|| on_role_center().then(PageCustomization::default))
    }

    pub fn on(&self, object: &Object) -> Option<&Data<'a>> {
        self.data.get(&object.identity())
    }

    pub fn children(&self, name: &str) -> impl Iterator<Item = &Wanted<'a>> {
        self.children.get(name).into_iter().flatten().map(|child| &self.wanted[child])
    }

    /// The objects that `$metadata` shows `child` under.
    pub fn possible_parents(&self, child: &Object) -> Vec<Object> {
        let service = self.possible_parents.get(&Arc::as_ptr(&child.metadata));
        let sets = service.and_then(|sets| sets.get(&child.set.name));
        sets.into_iter().flatten().filter_map(|set| child.sibling(set)).collect()
    }

    /// A tool that could not be reached may hold rules for the same data, which its aliases and
    /// its lines must not do without.
    pub fn check_reached(&self, object: &Object, object_name: &str) -> Result<(), BindError> {
        let fault = self.unreachable.get(&(&*object.connection, object_name));
        fault.cloned().map_or(Ok(()), Err)
    }

    /// One tool must not show what another on the same data hides.
    fn check_alike(
        &self,
        object: &Object,
        tools: &[(&str, &config::ToolSettings)],
    ) -> Result<(), BindError> {
        let [first, others @ ..] = tools else { return Ok(()) };
        if others.is_empty() {
            return Ok(());
        }
        let window = |(name, settings): &(&str, &config::ToolSettings)| {
            let page = self.page(settings.object(name));
            let form = Form::of_records(object, settings, page.as_ref())?;
            Ok((form.visible, row_filter(object, settings)?))
        };
        let (fields, rows) = window(first)?;
        for other in others {
            let (key, what) = match window(other)? {
                (theirs, _) if theirs != fields => ("field_rules", "hidden fields"),
                (_, theirs) if theirs != rows => ("row_filter", "row filter"),
                _ => continue,
            };
            return Err(BindError::setting(
                key,
                format!(
                    "{} and {} are on the same data but differ in their {what}, so one would show \
                 what the other hides. Give both the same {what}.",
                    first.0, other.0
                ),
            ));
        }
        Ok(())
    }
}

pub(super) fn row_filter(
    object: &Object,
    settings: &config::ToolSettings,
) -> Result<Filter, BindError> {
    let Some(text) = &settings.row_filter else { return Ok(Filter::ALWAYS) };
    Filter::parse(text, Scope::all(object.fields()))
        .map_err(|it| BindError::setting("row_filter", it))
}

fn rules<'a>(
    object: &Object,
    tools: impl Iterator<Item = &'a config::ToolSettings>,
) -> Result<Arc<[Rule]>, BindError> {
    let rules = tools.flat_map(|tool| &tool.approval_rules).map(|rule| Rule::new(rule, object));
    rules.collect::<Result<_, _>>().map_err(|error| BindError::setting("approval_rules", error))
}

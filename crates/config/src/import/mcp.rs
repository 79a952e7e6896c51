//! The JSON that BC exports for a configuration of Microsoft's MCP server.

use indexmap::IndexMap;
use serde::Deserialize;

use super::Imported;
use super::standard::{self, AMBIGUOUS_PUBLISHER, Object, SETS, StandardSet};
use crate::problem::{Flaw, line_number};
use crate::{Rights, Setting, ToolConfiguration, ToolSettings};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    allow_prod_changes: bool,
    #[serde(default)]
    discover_read_only_objects: bool,
    #[serde(default)]
    enable_al_query_tools: bool,
    /// Absent from older exports, whose tools are always on.
    enable_api_tools: Option<bool>,
    tools: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    object_type: String,
    object_id: u32,
    api_version: String,
    allow_read: bool,
    allow_create: bool,
    allow_modify: bool,
    allow_delete: bool,
    allow_bound_actions: bool,
}

pub(super) fn convert(json: &str) -> Result<Imported, Flaw> {
    let export: Export = serde_json::from_str(json).map_err(|error| {
        (line_number(error.line()), format!("This is not an MCP configuration: {error}."))
    })?;
    let name = export.name.trim();
    if name.is_empty() {
        return Err((1, "This MCP configuration has no name. Give it one in `name`.".into()));
    }
    let mut notes = Vec::new();
    let tools = tools(&export, &mut notes);
    let active = export.enable_api_tools != Some(false);
    let features = [
        (!active, "its API tools are switched off, so it is imported as not active."),
        (export.discover_read_only_objects, "objects that it only discovers were left out."),
        (export.enable_al_query_tools, "its AL query tools were left out."),
    ];
    notes.extend(features.into_iter().filter(|(is_on, _)| *is_on).map(|(_, note)| note.into()));
    let configuration = ToolConfiguration {
        description: export.description.clone(),
        active,
        allow_write_operations: export.allow_prod_changes,
        tools,
        ..ToolConfiguration::default()
    };
    let mut imported = Imported::default();
    imported.config.tool_configurations.insert(name.to_owned(), configuration);
    imported.unmapped = notes.iter().map(|note| format!("{name}: {note}")).collect();
    Ok(imported)
}

fn tools(export: &Export, notes: &mut Vec<String>) -> IndexMap<String, ToolSettings> {
    let imports = |name| export.tools.iter().filter_map(Entry::set).any(|set| set.name == name);
    let mut tools = IndexMap::new();
    for entry in &export.tools {
        let object = format!("{} {} {}", entry.object_type, entry.object_id, entry.api_version);
        let object = object.trim();
        let Some(set) = entry.set() else {
            notes.push(format!("{object} is not a known v2.0 set. Add it by route and name."));
            continue;
        };
        if tools.contains_key(set.name) {
            notes.push(format!("{object} is listed again. Only its first entry was imported."));
            continue;
        }
        let mut is_cut = false;
        let mut setting = |is_wanted: bool, right| {
            let is_possible =
                export.allow_prod_changes && standard::rights(set.offers).contains(right);
            is_cut |= is_wanted && !is_possible;
            if is_wanted && is_possible { Setting::OnConfirmation } else { Setting::NotAllowed }
        };
        let tool = ToolSettings {
            allow_read: entry.allow_read,
            allow_create: setting(entry.allow_create, Rights::INSERT),
            allow_modify: setting(entry.allow_modify, Rights::MODIFY),
            allow_delete: setting(entry.allow_delete, Rights::DELETE),
            allow_bound_actions: setting(entry.allow_bound_actions, Rights::NONE),
            parent: set.header.filter(|parent| imports(*parent)).map(Into::into),
            ..ToolSettings::default()
        };
        if is_cut {
            notes.push(format!("writes to {} that had no effect in BC were left out.", set.name));
        }
        tools.insert(set.name.to_owned(), tool);
    }
    tools
}

impl Entry {
    fn set(&self) -> Option<&'static StandardSet> {
        let object = match self.object_type.to_ascii_lowercase().as_str() {
            "page" => Object::Page(self.object_id),
            "query" => Object::Query(self.object_id),
            _ => return None,
        };
        let is_known =
            matches!(self.api_version.as_str(), "" | "v2.0") && object != AMBIGUOUS_PUBLISHER;
        SETS.iter().find(|set| is_known && set.publisher == object)
    }
}

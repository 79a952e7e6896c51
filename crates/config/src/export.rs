//! A configuration as a folder, with agent files that VS Code and GitHub read too.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::Config;
use crate::layout::{self, Kind, Role};
use crate::load::{SPELLINGS, read_back};
use crate::save::{is_printable, yaml};
use crate::validate::is_agent_id;

type Files = Vec<(String, String)>;

impl Config {
    /// The relative paths and texts of a folder that loads as this configuration.
    ///
    /// A definition gets files of its own only where they read back exactly and can be written on
    /// every system. Any other stays in the YAML file, so that it is neither changed nor lost.
    pub fn files(&self) -> Vec<(String, String)> {
        let written = Self { learned: Default::default(), ..self.clone() };
        let (mut rest, mut files, mut taken) = (json!(written), Files::new(), Paths::default());
        for kind in [Kind::Agent, Kind::Skill, Kind::Prompt, Kind::Standing, Kind::Instruction] {
            let section = kind.keys().0;
            let Some(Value::Object(definitions)) = rest.get_mut(section) else { continue };
            definitions.retain(|name, definition| {
                let own = own_files(kind, name, definition);
                let is_exact = json!(read_back(&own)) == json!({section: {name: definition}});
                let moves = is_exact && taken.take(&own);
                files.extend(own.into_iter().filter(|_| moves));
                !moves
            });
        }
        if let Value::Object(sections) = &mut rest {
            sections.retain(|_, section| *section != json!({}));
        }
        files.insert(0, ("countersign.yaml".into(), yaml(&rest)));
        files
    }
}

fn own_files(kind: Kind, name: &str, definition: &Value) -> Files {
    let (path, text_key) = (kind.path(name), kind.keys().1);
    if !matches!(Role::of(&path), Some(Role::Markdown(found, _)) if found == kind) {
        return Files::new();
    }
    let text = definition[text_key].as_str().unwrap_or_default();
    if kind == Kind::Standing {
        return vec![(path, format!("{text}\n"))];
    }
    // A body loses its padding on loading, so such text stays in the front matter.
    let fits = text == text.trim() && is_printable(text);
    let (mut front, mut files) = (Map::new(), Files::new());
    if kind == Kind::Skill {
        front.insert("name".into(), name.into());
    }
    for (key, value) in definition.as_object().into_iter().flatten() {
        if key == "files" {
            files.extend(value.as_object().into_iter().flatten().map(|(file, text)| {
                (format!("skills/{name}/{file}"), text.as_str().unwrap_or_default().to_owned())
            }));
        } else if key != text_key || !fits {
            let theirs = SPELLINGS.into_iter().find(|(ours, _)| ours == key).map(|it| it.1);
            front.insert(theirs.unwrap_or(key).into(), value.clone());
        }
    }
    let body = if fits { text } else { "" };
    files.insert(0, (path, format!("---\n{}---\n{body}\n", yaml(&front.into()))));
    files
}

/// Those of an export so far, in lower case, which is how some systems compare them.
#[derive(Default)]
struct Paths {
    files: HashSet<String>,
    folders: HashSet<String>,
}

impl Paths {
    /// Whether all of `files` can be written beside the others, and will be found again.
    fn take(&mut self, files: &Files) -> bool {
        files.iter().all(|(path, _)| {
            let mut parts = path.trim_start_matches(".github/").split('/');
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
            parts.all(|part| is_agent_id(part.trim_start_matches('_')))
                && folders.all(|folder| {
                    let name = folder.trim_end_matches('/').to_lowercase();
                    let is_free = !self.files.contains(&name);
                    self.folders.insert(name);
                    is_free && (layout::is_home(folder) || layout::is_searched(folder))
                })
                && !self.folders.contains(&path.to_lowercase())
                && self.files.insert(path.to_lowercase())
        })
    }
}

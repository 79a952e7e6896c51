//! A configuration written down: as JSON for the store, and as YAML for people.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::Config;
use crate::text::{escape, needs_escape};

const STORED_VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoredError {
    #[error(
        "The stored configuration has format {0}, and this version of Countersign reads format \
         {STORED_VERSION}. Upgrade Countersign."
    )]
    Version(u32),
    #[error("The stored configuration cannot be read: {0}. Apply the configuration again.")]
    Damaged(#[from] serde_json::Error),
}

impl Config {
    /// Versioned JSON.
    pub fn to_stored(&self) -> String {
        let mut config = self.clone();
        config.sort_agent_files();
        json!({"version": STORED_VERSION, "config": config}).to_string()
    }

    pub fn from_stored(stored: &str) -> Result<Self, StoredError> {
        #[derive(Deserialize)]
        struct Stored<'a> {
            version: u32,
            #[serde(borrow)]
            config: &'a RawValue,
        }

        match serde_json::from_str(stored)? {
            Stored { version: STORED_VERSION, config } => Ok(serde_json::from_str(config.get())?),
            Stored { version, .. } => Err(StoredError::Version(version)),
        }
    }

    /// A folder gives these no order of their own.
    pub(crate) fn sort_agent_files(&mut self) {
        self.agents.sort_keys();
        self.skills.sort_keys();
        self.skills.values_mut().for_each(|skill| skill.files.sort_keys());
        self.prompts.sort_keys();
        self.instructions.sort_keys();
    }
}

/// Block style throughout, in the few forms that read back exactly whatever the text.
pub(crate) fn yaml(document: &Value) -> String {
    let mut text = String::new();
    if let Value::Object(entries) = document {
        write_entries(entries, "", "", &mut text);
    }
    text
}

/// The first key follows `lead`, which for an item of a list holds the dash.
fn write_entries(entries: &Map<String, Value>, lead: &str, indent: &str, to: &mut String) {
    const MOST_IMPLICIT_KEY: usize = 1000;
    for (position, (key, value)) in entries.iter().enumerate() {
        let (lead, key) = (if position == 0 { lead } else { indent }, scalar(key));
        let _ = if key.len() > MOST_IMPLICIT_KEY {
            write!(to, "{lead}? {key}\n{indent}:")
        } else {
            write!(to, "{lead}{key}:")
        };
        write_value(value, &format!("{indent}  "), to);
    }
}

fn write_value(value: &Value, indent: &str, to: &mut String) {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            to.push('\n');
            write_entries(entries, indent, indent, to);
        }
        Value::Array(items) if !items.is_empty() => {
            to.push('\n');
            let deeper = format!("{indent}  ");
            for item in items {
                if let Some(entries) = item.as_object().filter(|it| !it.is_empty()) {
                    write_entries(entries, &format!("{indent}- "), &deeper, to);
                } else {
                    to.extend([indent, "-"]);
                    write_value(item, &deeper, to);
                }
            }
        }
        Value::String(text) if is_paragraphs(text) => {
            to.push_str(if text.ends_with('\n') { " |\n" } else { " |-\n" });
            for line in text.lines() {
                to.extend([if line.is_empty() { "" } else { indent }, line, "\n"]);
            }
        }
        Value::String(text) => to.extend([" ", &scalar(text), "\n"]),
        other => to.extend([" ", &other.to_string(), "\n"]),
    }
}

fn is_paragraphs(text: &str) -> bool {
    let inner = text.strip_suffix('\n').unwrap_or(text);
    inner.contains('\n') && inner == inner.trim() && is_printable(inner)
}

pub(crate) fn is_printable(text: &str) -> bool {
    text.chars().all(|it| matches!(it, '\n' | '\t') || !needs_escape(it))
}

/// Quotes whatever any YAML reader, not just ours, might take for something other than text.
fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(|it| it == '#' || needs_escape(it))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    escape(&json!(text).to_string())
}

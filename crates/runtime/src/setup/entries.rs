//! One named entry of the configuration at a time, such as a user.

use countersign_config::{Config, Problem, Problems};
use countersign_table::Unknown;
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use super::Setup;
use crate::{Applied, Error, Inspection, Result};

impl Setup {
    /// Replaces one named entry of a section, such as `users` and `ana`, or removes it.
    pub async fn edit(
        &self,
        section: &str,
        name: &str,
        entry: Option<&RawValue>,
        based_on: Option<u64>,
    ) -> Result<Applied> {
        let (version, config) = self.configuration(None).await?;
        let (mut sections, mut entries) = split(&config, section)?;
        match entry {
            Some(entry) => drop(entries.insert(name.to_owned(), entry.to_owned())),
            None => drop(entries.shift_remove(name).ok_or_else(|| no_entry(name, &entries))?),
        }
        sections.insert(section.to_owned(), to_raw_value(&entries)?);
        let text = serde_json::to_string(&sections)?;
        let loaded = countersign_config::parse_edited(&text, &config)
            .map_err(|it| Problems(without_lines(it.0)))?;
        match self.submit(loaded, based_on.or(Some(version))).await {
            Ok(applied) => Ok(Applied { warnings: without_lines(applied.warnings), ..applied }),
            Err(Error::Configuration(problems)) => Err(Problems(without_lines(problems.0)).into()),
            Err(other) => Err(other),
        }
    }
}

impl Inspection {
    /// One named entry of a section, with the version in force.
    pub async fn entry(&self, section: &str, name: &str) -> Result<(u64, Box<RawValue>)> {
        let (version, config) = self.configuration(None).await?;
        let (_, entries) = split(&config, section)?;
        Ok((version, entries.get(name).ok_or_else(|| no_entry(name, &entries))?.clone()))
    }
}

/// Lines of a text that was put together here would mean nothing to the caller.
fn without_lines(problems: Vec<Problem>) -> Vec<Problem> {
    problems.into_iter().map(|it| Problem { line: None, ..it }).collect()
}

/// JSON whose values keep their digits.
type Entries = IndexMap<String, Box<RawValue>>;

/// The configuration's sections, and the entries of one of them.
fn split(config: &Config, section: &str) -> Result<(Entries, Entries)> {
    let schema = schemars::schema_for!(Config);
    let properties = schema.get("properties").and_then(|it| it.as_object()).into_iter().flatten();
    let names: Vec<&str> =
        properties.filter(|(_, it)| it["type"] == "object").map(|(name, _)| &**name).collect();
    if !names.contains(&section) {
        return Err(Error::NoEntry(Unknown::new("section", section, names)));
    }
    let sections: Entries = serde_json::from_str(&serde_json::to_string(config)?)?;
    let entries = serde_json::from_str(sections.get(section).map_or("{}", |it| it.get()))?;
    Ok((sections, entries))
}

fn no_entry(name: &str, entries: &Entries) -> Error {
    Error::NoEntry(Unknown::new("entry", name, entries.keys().map(String::as_str)))
}

//! Names that are made for people, for new tools and for secrets. Validation accepts each.

use serde_json::json;

use crate::{Config, ToolConfiguration, ToolSettings};

/// Leaves room for a number within the longest service name.
const MOST_NAME_CHARACTERS: usize = 60;
/// Validation takes a much longer word in a variable's name for the secret itself.
const MOST_WORD_CHARACTERS: usize = 16;

impl ToolConfiguration {
    /// Whether one of its tools is on the same thing as `tool` would be, on `object`.
    pub fn has_tool(&self, object: &str, tool: &ToolSettings) -> bool {
        self.tools.iter().any(|(service, own)| match tool.standard_report {
            Some(report) => own.standard_report == Some(report),
            None => {
                let is_same = own.object(service) == object
                    || own.object_id.is_some() && own.object_id == tool.object_id;
                is_same && own.kind == tool.kind && own.route() == tool.route()
            }
        })
    }

    /// Adds `tool` on `object`, unless it has such a tool, and gives the new service name.
    pub fn add_tool(&mut self, object: &str, tool: ToolSettings) -> Option<String> {
        if self.has_tool(object, &tool) {
            return None;
        }
        // SQL finds a service name in any case.
        let is_taken = |name: &str| self.tools.keys().any(|it| it.eq_ignore_ascii_case(name));
        let service = first_free(&ToolSettings::service_name(object), "", is_taken);
        let object = (object != service).then(|| object.to_owned());
        self.tools.insert(service.clone(), ToolSettings { object, ..tool });
        Some(service)
    }
}

impl ToolSettings {
    /// An object's name if that will do, and otherwise its words in camel case.
    pub fn service_name(object: &str) -> String {
        let words = object.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
        let name = match words[..] {
            [whole] if whole == object => object.to_owned(),
            _ => {
                let cased = |(at, word): (usize, &&str)| match at {
                    0 => word.to_ascii_lowercase(),
                    _ => word[..1].to_ascii_uppercase() + &word[1..].to_ascii_lowercase(),
                };
                words.iter().enumerate().map(cased).collect()
            }
        };
        let start = if name.starts_with(|it: char| it.is_ascii_alphabetic()) { "" } else { "tool" };
        start.chars().chain(name.chars()).take(MOST_NAME_CHARACTERS).collect()
    }
}

impl Config {
    /// A name for the secret under `key` of an entry, such as `PROVIDER_MAIN_API_KEY`. It is
    /// unlike any name that the configuration holds or that is `stored`, so that no secret is overwritten.
    pub fn new_secret_name(&self, noun: &str, entry: &str, key: &str, stored: &[String]) -> String {
        let plain = |text: &str| {
            text.chars().filter(char::is_ascii_alphanumeric).take(MOST_WORD_CHARACTERS).collect()
        };
        let words: [String; 3] = [plain(noun), plain(entry), key.replace("_env", "")];
        let name = words.join("_").replace("__", "_").to_uppercase();
        let written = json!(self).to_string();
        first_free(&name, "_", |name| {
            written.contains(&format!("\"{name}\"")) || stored.iter().any(|it| it == name)
        })
    }
}

/// `name`, or else `name` with the lowest number from 2 that makes it free.
pub(crate) fn first_free(name: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2_u32..).map(|number| format!("{name}{separator}{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|it| !is_taken(it)).unwrap_or_default()
}

//! One wording for "that name is not among these", so that every such error lists the repair.

use std::fmt::Write;

/// Past this many, a list costs more to read than it helps.
const MOST_LISTED: usize = 60;

/// The choice that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    choices
        .into_iter()
        .map(|choice| (likeness(&name, &choice.to_lowercase()), choice))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, choice)| choice)
}

/// `directUnitCost` is like `unitCost`, though they begin differently.
fn likeness(name: &str, choice: &str) -> f64 {
    let is_ending = choice.len() >= 5 && name.ends_with(choice);
    strsim::jaro_winkler(name, choice).max(if is_ending { 0.81 } else { 0.0 })
}

/// A name that is none of the valid ones, for an error that its reader may want to take apart.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unknown {
    pub noun: &'static str,
    pub name: String,
    pub choices: Vec<String>,
}

impl Unknown {
    pub fn new(
        noun: &'static str,
        name: &str,
        choices: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { noun, name: name.to_owned(), choices: choices.into_iter().map(Into::into).collect() }
    }
}

impl std::fmt::Display for Unknown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&unknown(self.noun, &self.name, self.choices.iter().map(String::as_str)))
    }
}

/// Says that `name` is no known `noun`, and names the nearest and the valid ones.
pub fn unknown<'a>(noun: &str, name: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    let name: String = name.chars().take(100).collect();
    let mut message = format!("Unknown {noun} `{name}`.");
    if let Some(nearest) = nearest(&name, choices.iter().copied()) {
        let _ = write!(message, " Did you mean `{nearest}`?");
    }
    if choices.is_empty() {
        return message + " There are none to choose from.";
    }
    let listed = choices.iter().take(MOST_LISTED).map(|c| if c.is_empty() { "''" } else { c });
    let _ = write!(message, " Valid: {}", listed.collect::<Vec<_>>().join(", "));
    if choices.len() > MOST_LISTED {
        let _ = write!(message, " and {} more", choices.len() - MOST_LISTED);
    }
    message + "."
}

#[cfg(test)]
mod tests {
    use super::unknown;

    #[test]
    fn names_the_nearest_choice_and_lists_all() {
        assert_eq!(
            unknown("argument", "filters", ["tool", "filter", ""]),
            "Unknown argument `filters`. Did you mean `filter`? Valid: tool, filter, ''."
        );
    }
}

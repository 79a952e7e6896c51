//! A slash command's text, filled from what was typed after its name.

use indexmap::IndexMap;

use crate::Prompt;

const OPENING: &str = "${input:";

/// One `${input:name}` or `${input:name:default}`.
struct Input<'a> {
    written: &'a str,
    name: &'a str,
    default: Option<&'a str>,
}

impl Prompt {
    /// `typed` holds `name=value` pairs, with quotes around a value that has spaces, and free
    /// text. The free text fills the first input that has no value, or else is appended.
    ///
    /// The error names the inputs that are missing and shows the usage.
    pub fn expand(&self, typed: &str) -> Result<String, String> {
        let defaults = self.defaults();
        let (mut values, free) = read(typed, &defaults);
        let mut free = Some(free.trim()).filter(|free| !free.is_empty());
        let open = || defaults.iter().filter(|(name, _)| !values.contains_key(*name));
        if let Some((name, _)) = open().find(|(_, default)| default.is_none()).or(open().next())
            && let Some(free) = free.take()
        {
            values.insert(name, free);
        }
        let text = self.fill(|name| values.get(name).copied());
        let mut text =
            text.map_err(|lack| format!("{lack} After its name, type: {}", usage(&defaults)))?;
        text.extend(free.into_iter().flat_map(|free| ["\n\n", free]));
        Ok(text)
    }

    /// `given` has the value of an input, by its name. The error names those that are missing.
    pub fn fill<'a>(&'a self, given: impl Fn(&str) -> Option<&'a str>) -> Result<String, String> {
        let defaults = self.defaults();
        let value = |name: &str| given(name).or(*defaults.get(name)?);
        let missing: Vec<_> = defaults.keys().copied().filter(|it| value(it).is_none()).collect();
        if !missing.is_empty() {
            return Err(format!("This prompt needs `{}`.", missing.join("`, `")));
        }
        let (mut text, mut rest) = (String::new(), self.body.as_str());
        for input in self.inputs() {
            let (before, after) = rest.split_once(input.written).unwrap_or((rest, ""));
            text.extend([before, value(input.name).unwrap_or_default()]);
            rest = after;
        }
        Ok(text + rest)
    }

    fn inputs(&self) -> impl Iterator<Item = Input<'_>> {
        self.body.match_indices(OPENING).filter_map(|(start, _)| {
            let after = &self.body[start + OPENING.len()..];
            let inner = &after[..after.find(['{', '}', '\n'])?];
            let written = &self.body[start..=start + OPENING.len() + inner.len()];
            let (name, default) =
                inner.split_once(':').map_or((inner, None), |(name, it)| (name, Some(it)));
            (written.ends_with('}') && !name.is_empty()).then_some(Input { written, name, default })
        })
    }

    /// Each input once, with the first default that it is given anywhere.
    pub fn defaults(&self) -> Defaults<'_> {
        let mut defaults = Defaults::new();
        for input in self.inputs() {
            let default = defaults.entry(input.name).or_default();
            *default = default.or(input.default);
        }
        defaults
    }
}

type Defaults<'a> = IndexMap<&'a str, Option<&'a str>>;

/// The pairs that name an input, and all else as it was typed.
fn read<'a>(mut typed: &'a str, inputs: &Defaults<'a>) -> (IndexMap<&'a str, &'a str>, String) {
    let (mut values, mut free) = (IndexMap::new(), String::new());
    while let Some(word) = typed.split_inclusive(char::is_whitespace).next() {
        let input = word.split_once('=').and_then(|(key, _)| {
            Some((*inputs.keys().find(|name| name.eq_ignore_ascii_case(key))?, key.len() + 1))
        });
        let Some((name, start)) = input else {
            free.push_str(word);
            typed = &typed[word.len()..];
            continue;
        };
        let quoted = typed[start..].strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let (value, rest) = quoted.unwrap_or((word[start..].trim_end(), &typed[word.len()..]));
        values.insert(name, value);
        typed = rest.trim_start();
    }
    (values, free)
}

fn usage(inputs: &Defaults<'_>) -> String {
    let shown = inputs.iter().map(|(name, default)| match default {
        Some(default) => format!("[{name}=\"{default}\"]"),
        None => format!("{name}=\"…\""),
    });
    shown.collect::<Vec<_>>().join(" ")
}

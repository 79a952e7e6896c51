//! From the keys that VS Code and GitHub write to the configuration's own.

use countersign_table::nearest;
use indexmap::IndexMap;

use super::markdown::Resources;
use crate::problem::{Flaw, keys};
use crate::yaml::{Cause, Content, Fault, Node};

/// Ours, and theirs.
pub(crate) const SPELLINGS: [(&str, &str); 5] = [
    ("apply_to", "applyTo"),
    ("argument_hint", "argument-hint"),
    ("disable_model_invocation", "disable-model-invocation"),
    ("user_invocable", "user-invocable"),
    ("user_invocable", "user-invokable"),
];

/// Keys of theirs that mean nothing here. Some are a letter away from a key of ours.
const FOREIGN_KEYS: &[&str] = &[
    "allowed-tools",
    "hidden",
    "hooks",
    "mcp-servers",
    "metadata",
    "mode",
    "model",
    "scripts",
    "target",
];

pub(super) struct FrontMatter<'a> {
    pub settings: IndexMap<String, Node>,
    pub flaws: &'a mut Vec<Flaw>,
    pub warnings: &'a mut Vec<Flaw>,
}

impl FrontMatter<'_> {
    pub fn agent(&mut self) {
        self.respell(&["argument_hint", "disable_model_invocation", "user_invocable"]);
        self.lists(&["tools", "agents"]);
        if let Some((line, fallbacks)) = self.first_model() {
            self.add("fallback_models", Node::of_texts(line, fallbacks), "the list in `model`");
        }
        if let Some(infer) = self.take("infer")
            && !infer.is("true")
        {
            let disabled = Node::of_text(infer.line, "true");
            self.settings.insert("disable_model_invocation".into(), disabled);
        }
    }

    pub fn prompt(&mut self, name: &mut String) {
        self.respell(&["argument_hint"]);
        self.lists(&["tools"]);
        let mode = self.take("mode");
        // `agent` is the editor's own, which here is whichever the person is talking to.
        if let Some(agent) = self.take("agent").or(mode).filter(|agent| !agent.is("agent")) {
            self.settings.insert("agent".into(), agent);
        }
        if let Some((line, _)) = self.first_model() {
            let message = "Only the first model is used. The agent's own models follow it.";
            self.warnings.push((line, message.into()));
        }
        self.rename(name);
    }

    pub fn instruction(&mut self) {
        self.respell(&["apply_to"]);
        self.lists(&["apply_to"]);
        if let Some(name) = self.take("name") {
            self.settings.entry("description".into()).or_insert(name);
        }
    }

    /// Whether this skill is one that only a person may load, which leaves it out.
    pub fn is_withheld(&mut self) -> bool {
        let flag = self.take("disable-model-invocation").filter(|flag| !flag.is("false"));
        let message = "This skill is left out, since only the model loads skills. To run it by \
                       hand, make it a prompt.";
        flag.map(|flag| self.warnings.push((flag.line, message.into()))).is_some()
    }

    pub fn skill(&mut self, name: &mut String, body: &str, resources: Resources) {
        let folder = name.clone();
        if let Some(line) = self.rename(name).filter(|_| *name != folder) {
            let message = format!("The skill is named `{name}`, unlike its folder `{folder}`.");
            self.warnings.push((line, message));
        }
        if !self.settings.contains_key("description") {
            let message = "This skill has no `description`, so its first line stands in for one.";
            self.warnings.push((1, message.into()));
            let first = body.trim_start().lines().next().unwrap_or_default();
            let description = Node::of_text(1, first.trim_start_matches('#').trim());
            self.settings.insert("description".into(), description);
        }
        let files = resources.into_iter().map(|(path, text)| (path, Node::of_text(1, text)));
        self.settings.insert("files".into(), Node::of_map(files.collect()));
    }

    /// Sets `key`, which the file must not set beside `other`.
    pub fn add(&mut self, key: &str, value: Node, other: &str) {
        if let Some(first) = self.settings.insert(key.into(), value) {
            self.flaws.push((first.line, format!("`{key}` is given twice: here and by {other}.")));
        }
    }

    fn take(&mut self, key: &str) -> Option<Node> {
        self.settings.shift_remove(key)
    }

    /// Takes the `name` key for the name, unless it is a title. Gives its line if so.
    fn rename(&mut self, name: &mut String) -> Option<u32> {
        let node = self.take("name")?;
        let word = node.text().filter(|it| !it.is_empty() && !it.contains(char::is_whitespace))?;
        word.clone_into(name);
        Some(node.line)
    }

    fn respell(&mut self, keys: &[&str]) {
        for (ours, theirs) in SPELLINGS.into_iter().filter(|(ours, _)| keys.contains(ours)) {
            let Some(mut value) = self.take(theirs) else { continue };
            // An unquoted hint such as `[number]` is a list to YAML.
            if let Some(words) = value.texts().filter(|_| ours == "argument_hint") {
                value = Node::of_text(value.line, format!("[{}]", words.join(", ")));
            }
            self.add(ours, value, &format!("`{theirs}`"));
        }
    }

    /// Reads one text with commas as a list.
    fn lists(&mut self, keys: &[&str]) {
        for (_, node) in self.settings.iter_mut().filter(|(key, _)| keys.contains(&key.as_str())) {
            let Content::Text(text) = &node.content else { continue };
            let mut braces = 0_usize;
            let items = text.split(|character| {
                match character {
                    '{' => braces += 1,
                    '}' => braces = braces.saturating_sub(1),
                    _ => {}
                }
                character == ',' && braces == 0
            });
            *node = Node::of_texts(node.line, items.map(str::trim).filter(|it| !it.is_empty()));
        }
    }

    /// Leaves the first model of a list or of `a | b`, and gives the others if there are any.
    fn first_model(&mut self) -> Option<(u32, Vec<String>)> {
        let node = self.settings.get_mut("model")?;
        let models = node.texts().or_else(|| {
            Some(node.text()?.split('|').map(|it| it.trim().trim_matches(['\'', '"'])).collect())
        });
        let mut models = models?.into_iter().map(str::to_owned);
        let (first, others) = (models.next(), Vec::from_iter(models));
        node.content = first.map_or(Content::Nothing, Content::Text);
        (!others.is_empty()).then_some((node.line, others))
    }
}

/// The warning for a key that is another product's, as opposed to a misspelling of ours.
pub(super) fn foreign(fault: &Fault) -> Option<String> {
    let Cause::UnknownKey(ours) = fault.cause else { return None };
    let is_far = |key| nearest(key, ours.iter().copied()).is_none();
    let key = match keys(&fault.path)[..] {
        [_, _, key] if FOREIGN_KEYS.contains(&key) => key,
        // Their keys have hyphens where ours have underscores.
        ["agents", _, key] if is_far(key) && is_word(key, "-") => key,
        ["prompts", _, key] if is_far(key) && is_word(key, "-_") => key,
        // No key of these two restricts anything, so a misspelt one does no harm.
        ["skills" | "instructions", _, key] if is_word(key, "-_") => key,
        [_, _, "handoffs", _, key @ ("model" | "showContinueOn")] => key,
        _ => return None,
    };
    let consequence = match key {
        "allowed-tools" => ": it approves nothing",
        "mcp-servers" => ": no server is started or called",
        _ => "",
    };
    Some(format!("The key `{key}` is ignored{consequence}."))
}

fn is_word(key: &str, marks: &str) -> bool {
    key.chars().all(|it| it.is_alphanumeric() || marks.contains(it))
}

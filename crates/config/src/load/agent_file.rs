//! An `*.agent.md` file: settings in YAML front matter, and instructions below it.

use countersign_table::nearest;

use super::decode::{Cause, Fault};
use super::node::{Content, Node};
use crate::problem::{Flaw, keys};

const FENCE: &str = "---";

/// What VS Code and GitHub put in agent files. Some are a letter away from a key of ours.
const FOREIGN_KEYS: &[&str] = &[
    "agents",
    "argument-hint",
    "disable-model-invocation",
    "hidden",
    "hooks",
    "infer",
    "mcp-servers",
    "metadata",
    "mode",
    "scripts",
    "target",
    "tools",
    "user-invocable",
    "user-invokable",
];

/// The file as the tree of a configuration that holds only this agent.
pub(super) fn parse(
    id: &str,
    text: &str,
    flaws: &mut Vec<Flaw>,
    warnings: &mut Vec<Flaw>,
) -> Option<Node> {
    let (front_matter, body) = split(text).map_err(|flaw| flaws.push(flaw)).ok()?;
    let mut settings = match Node::parse(front_matter, flaws)?.content {
        Content::Map(settings) => settings,
        Content::Nothing => Default::default(),
        Content::Text(_) | Content::List(_) => {
            flaws.push((1, "Expected keys and values between the two `---` lines.".into()));
            return None;
        }
    };
    if let Some(model) = settings.get_mut("model")
        && let Content::List(fallbacks) = &model.content
    {
        model.content = fallbacks.first().map_or(Content::Nothing, |it| it.content.clone());
        warnings.push((model.line, "Only the first model of the list is used.".into()));
    }
    if !body.is_empty() {
        let body = Node { line: 1, content: Content::Text(body.to_owned()) };
        if let Some(key) = settings.insert("instructions".into(), body) {
            let message = "The instructions are both here and below the front matter. Keep one.";
            flaws.push((key.line, message.into()));
        }
    }
    Some(Node { line: 1, content: Content::Map(settings) }.under(id).under("agents"))
}

/// The front matter keeps its opening fence, which is YAML too, so that lines count from the top.
fn split(text: &str) -> Result<(&str, &str), Flaw> {
    if text.trim_start().lines().next().map(str::trim_end) != Some(FENCE) {
        return Ok(("", text.trim()));
    }
    let lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let closing = lines.filter(|(_, line)| line.trim_end() == FENCE).nth(1);
    let (start, fence) =
        closing.ok_or((1, "The front matter has no closing `---` line.".into()))?;
    Ok((&text[..start], text[start + fence.len()..].trim()))
}

/// The warning for a key that is another product's, as opposed to a misspelling of ours.
pub(super) fn foreign(fault: &Fault) -> Option<String> {
    let Cause::UnknownKey(ours) = fault.cause else { return None };
    let key = match keys(&fault.path)[..] {
        [_, _, key] if FOREIGN_KEYS.contains(&key) => key,
        [_, _, key] if nearest(key, ours.iter().copied()).is_none() && is_hyphenated(key) => key,
        [_, _, "handoffs", _, key @ ("model" | "showContinueOn")] => key,
        _ => return None,
    };
    let hint =
        if key == "tools" { " An agent's tools come from `tool_configurations`." } else { "" };
    Some(format!("The key `{key}` is ignored.{hint}"))
}

/// Their keys have hyphens where ours have underscores.
fn is_hyphenated(key: &str) -> bool {
    key.chars().all(|it| it.is_alphanumeric() || it == '-')
}

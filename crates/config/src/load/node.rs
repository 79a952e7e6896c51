//! YAML as a tree that remembers its lines. Scalars stay text until a field asks for a type, so
//! `0100`, `1.10` and `NO` keep their spelling.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput,
};

use crate::problem::{Flaw, line_number};

const MOST_DEPTH: usize = 32;
/// Values and bytes that aliases may repeat in one file.
const MOST_REPEATED: usize = 4 << 20;

#[derive(Debug, Clone)]
pub(super) struct Node {
    /// For the value of a key, the key's line.
    pub line: u32,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub(super) enum Content {
    Nothing,
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    /// Adds to `flaws` what is wrong, and gives a tree if there is still one to give.
    pub fn parse(yaml: &str, flaws: &mut Vec<Flaw>) -> Option<Self> {
        let mut options = Options::default();
        // JSON does not have YAML's limit of 1,024 characters in a key.
        options.simple_key_max_lookahead = 64 << 10;
        let events = Parser::new_from_str_with_options(yaml, options);
        let anchors = HashMap::new();
        let mut reader = Reader { yaml, events, anchors, repeated: 0, flaws };
        reader.document().map_err(|flaw| reader.flaws.push(flaw)).ok()
    }

    pub fn of_text(line: u32, text: impl Into<String>) -> Self {
        Self { line, content: Content::Text(text.into()) }
    }

    pub fn of_texts(line: u32, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let items = texts.into_iter().map(|text| Self::of_text(line, text));
        Self { line, content: Content::List(items.collect()) }
    }

    pub fn of_map(entries: IndexMap<String, Self>) -> Self {
        Self { line: 1, content: Content::Map(entries) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    /// The items, if this is a list of nothing but text.
    pub fn texts(&self) -> Option<Vec<&str>> {
        let Content::List(items) = &self.content else { return None };
        items.iter().map(Self::text).collect()
    }

    /// Whether this is `word`, in any case.
    pub fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    /// A map in which `key` holds this node.
    pub fn under(self, key: &str) -> Self {
        Self { line: self.line, content: Content::Map([(key.to_owned(), self)].into()) }
    }

    /// The node that most of `path` leads to, and how many keys that took.
    pub fn nearest(&self, path: &[&str]) -> (usize, &Self) {
        let child = path.split_first().and_then(|(key, rest)| match &self.content {
            Content::Map(entries) => Some((entries.get(*key)?, rest)),
            Content::List(items) => Some((items.get(key.parse::<usize>().ok()?)?, rest)),
            Content::Nothing | Content::Text(_) => None,
        });
        let Some((child, rest)) = child else { return (0, self) };
        let (depth, node) = child.nearest(rest);
        (depth + 1, node)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let entries = if let Content::Map(entries) = &self.content { Some(entries) } else { None };
        entries.into_iter().flatten()
    }

    pub fn remove(&mut self, path: &[&str]) -> Option<Self> {
        let (key, rest) = path.split_first()?;
        match &mut self.content {
            Content::Map(entries) if rest.is_empty() => entries.shift_remove(*key),
            Content::Map(entries) => entries.get_mut(*key)?.remove(rest),
            Content::List(items) => {
                let position = key.parse().ok().filter(|it| *it < items.len())?;
                if rest.is_empty() {
                    return Some(items.remove(position));
                }
                items.get_mut(position)?.remove(rest)
            }
            Content::Nothing | Content::Text(_) => None,
        }
    }

    /// Values and bytes, or `None` if it is more than `height` levels high.
    fn size(&self, height: usize) -> Option<usize> {
        let height = height.checked_sub(1)?;
        let inner: Option<usize> = match &self.content {
            Content::Nothing => Some(0),
            Content::Text(text) => Some(text.len()),
            Content::List(items) => items.iter().map(|item| item.size(height)).sum(),
            Content::Map(entries) => {
                entries.iter().map(|(key, value)| Some(key.len() + value.size(height)?)).sum()
            }
        };
        Some(inner? + size_of::<Self>())
    }
}

struct Reader<'a> {
    yaml: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    repeated: usize,
    flaws: &'a mut Vec<Flaw>,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<Node, Flaw> {
        let mut root = Node { line: 1, content: Content::Nothing };
        loop {
            let node = match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root),
                (event, line) if event.is_node() => self.node(event, line, MOST_DEPTH)?,
                _ => continue,
            };
            match (&root.content, &node.content) {
                (_, Content::Nothing) => {}
                (Content::Nothing, _) => root = node,
                _ => {
                    let message = "A second document starts here. Remove the `---` above.";
                    return Err((node.line, message.into()));
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, u32), Flaw> {
        let found = self.events.find(|it| !matches!(it, Ok((Event::Comment { .. }, _))));
        let found = found.ok_or((1, "The YAML ends too early.".to_owned()))?;
        let (event, span) = found.map_err(|error| self.syntax(&error))?;
        Ok((event, line_number(span.start.line())))
    }

    fn syntax(&self, error: &ScanError) -> Flaw {
        let marker = error.marker();
        let line = self.yaml.lines().nth(marker.line().saturating_sub(1)).unwrap_or_default();
        let is_tab = matches!(
            error.kind(),
            ErrorKind::TabNotAllowed
                | ErrorKind::TabInIndentation
                | ErrorKind::TabInBlockIndentation
                | ErrorKind::TabAtBlockScalarStart
        );
        let message = if is_tab {
            "YAML does not allow a tab here. Indent with spaces.".to_owned()
        } else if line.chars().nth(marker.col()) == Some('*') {
            "In YAML a bare `*` refers to an anchor. Put the text in quotes: \"*\".".to_owned()
        } else {
            format!("This is not valid YAML: {}.", error.info())
        };
        (line_number(marker.line()), message)
    }

    fn node(&mut self, event: Event<'a>, line: u32, height: usize) -> Result<Node, Flaw> {
        let too_large = || (line, "This nests too deeply or repeats too much.".to_owned());
        let below = height.checked_sub(1).ok_or_else(too_large)?;
        if event.tag().is_some() {
            let message = "In YAML a bare `!` starts a tag. Put the text in quotes.";
            return Err((line, message.into()));
        }
        let anchor = event.anchor_id();
        let content = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if matches!(&*value, "" | "~" | "null") =>
            {
                Content::Nothing
            }
            Event::Scalar { value, .. } => Content::Text(value.into_owned()),
            Event::SequenceStart { .. } => self.list(below)?,
            Event::MappingStart { .. } => self.map(below)?,
            // An anchor that is still open would contain itself.
            other => {
                let anchored = other.alias_id().and_then(|id| self.anchors.get(&id));
                let anchored = anchored.ok_or_else(too_large)?;
                self.repeated += anchored.size(height).ok_or_else(too_large)?;
                if self.repeated > MOST_REPEATED {
                    return Err(too_large());
                }
                anchored.content.clone()
            }
        };
        let node = Node { line, content };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn list(&mut self, height: usize) -> Result<Content, Flaw> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Content::List(items)),
                (event, line) => items.push(self.node(event, line, height)?),
            }
        }
    }

    fn map(&mut self, height: usize) -> Result<Content, Flaw> {
        let mut entries = IndexMap::<String, Node>::new();
        loop {
            let (event, line) = self.next()?;
            let key = match event {
                Event::MappingEnd { .. } => return Ok(Content::Map(entries)),
                Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if value == "<<" => {
                    return Err((line, "Merge keys (`<<`) are not read. Repeat the keys.".into()));
                }
                Event::Scalar { value, tag: None, .. } => value.into_owned(),
                _ => return Err((line, "A key must be plain text. Put it in quotes.".into())),
            };
            let (event, _) = self.next()?;
            let value = self.node(event, line, height)?;
            if let Some(first) = entries.get(&key) {
                let message = format!("`{key}` is defined twice: here and on line {}.", first.line);
                self.flaws.push((line, message));
            } else {
                entries.insert(key, value);
            }
        }
    }
}

//! YAML as a tree that remembers its lines. Scalars stay text until a field asks for a type, so
//! `0100`, `1.10` and `NO` keep their spelling.

mod decode;
mod reader;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;

pub(crate) use self::decode::{Cause, Fault};
pub use crate::problem::Flaw;
use crate::problem::keys;

#[derive(Debug, Clone)]
pub struct Node {
    /// For the value of a key, the key's line.
    pub line: u32,
    pub content: Content,
    /// It is text without quotes, which may be meant as a number or a flag.
    pub is_bare: bool,
}

#[derive(Debug, Clone)]
pub enum Content {
    Nothing,
    Text(String),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    /// The tree, or the first thing that is wrong.
    pub fn read(yaml: &str) -> Result<Self, Flaw> {
        let mut flaws = Vec::new();
        let root = reader::read(yaml, &mut flaws);
        flaws.into_iter().next().map_or(root, Err)
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Flaw> {
        T::deserialize(self).map_err(|it| (self.nearest(&keys(&it.path)).1.line, it.message))
    }

    /// Adds to `flaws` what is wrong, and gives a tree if there is still one to give.
    pub(crate) fn parse(yaml: &str, flaws: &mut Vec<Flaw>) -> Option<Self> {
        reader::read(yaml, flaws).map_err(|flaw| flaws.push(flaw)).ok()
    }

    fn new(line: u32, content: Content) -> Self {
        Self { line, content, is_bare: false }
    }

    pub(crate) fn of_text(line: u32, text: impl Into<String>) -> Self {
        Self::new(line, Content::Text(text.into()))
    }

    pub(crate) fn of_texts(line: u32, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let items = texts.into_iter().map(|text| Self::of_text(line, text));
        Self::new(line, Content::List(items.collect()))
    }

    pub(crate) fn of_map(entries: IndexMap<String, Self>) -> Self {
        Self::new(1, Content::Map(entries))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Content::Text(text) = &self.content { Some(text) } else { None }
    }

    /// The items, if this is a list of nothing but text.
    pub(crate) fn texts(&self) -> Option<Vec<&str>> {
        let Content::List(items) = &self.content else { return None };
        items.iter().map(Self::text).collect()
    }

    /// Whether this is `word`, in any case.
    pub(crate) fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    /// A map in which `key` holds this node.
    pub(crate) fn under(self, key: &str) -> Self {
        Self::new(self.line, Content::Map([(key.to_owned(), self)].into()))
    }

    /// The node that most of `path` leads to, and how many keys that took.
    pub(crate) fn nearest(&self, path: &[&str]) -> (usize, &Self) {
        let child = path.split_first().and_then(|(key, rest)| match &self.content {
            Content::Map(entries) => Some((entries.get(*key)?, rest)),
            Content::List(items) => Some((items.get(key.parse::<usize>().ok()?)?, rest)),
            Content::Nothing | Content::Text(_) => None,
        });
        let Some((child, rest)) = child else { return (0, self) };
        let (depth, node) = child.nearest(rest);
        (depth + 1, node)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let entries = if let Content::Map(entries) = &self.content { Some(entries) } else { None };
        entries.into_iter().flatten()
    }

    /// Calls `visit` with each key and each text below `path`, after its own path and its line.
    pub(crate) fn each_text(&self, path: &[&str], visit: &mut impl FnMut(&[&str], u32, &str)) {
        match &self.content {
            Content::Nothing => {}
            Content::Text(text) => visit(path, self.line, text),
            Content::List(items) => items.iter().enumerate().for_each(|(position, item)| {
                item.each_text(&[path, &[&position.to_string()]].concat(), visit);
            }),
            Content::Map(entries) => entries.iter().for_each(|(key, value)| {
                let path = [path, &[key]].concat();
                visit(&path, value.line, key);
                value.each_text(&path, visit);
            }),
        }
    }

    pub(crate) fn remove(&mut self, path: &[&str]) -> Option<Self> {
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

//! From the parser's events to a tree of bounded size.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput,
};

use super::{Content, Node};
use crate::problem::{Flaw, line_number};

const MOST_DEPTH: usize = 32;
/// Values and bytes that aliases may repeat in one file.
const MOST_REPEATED: usize = 4 << 20;

/// Adds to `flaws` those that leave a tree to give, and fails at any other.
pub(super) fn read(yaml: &str, flaws: &mut Vec<Flaw>) -> Result<Node, Flaw> {
    let mut options = Options::default();
    // JSON does not have YAML's limit of 1,024 characters in a key.
    options.simple_key_max_lookahead = 64 << 10;
    let events = Parser::new_from_str_with_options(yaml, options);
    Reader { yaml, events, anchors: HashMap::new(), repeated: 0, flaws }.document()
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
        let mut root = Node::new(1, Content::Nothing);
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
        // It looks like a space and counts as a letter, so the parser stumbles only further on.
        let is_pasted = |line: &str| {
            line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
        };
        if let Some(above) = self.yaml.lines().take(marker.line()).position(is_pasted) {
            let message = "This line has a no-break space, as text from a web page may. Type a \
                           plain space in its place.";
            return (line_number(above + 1), message.to_owned());
        }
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
        let mut is_bare = matches!(event, Event::Scalar { style: ScalarStyle::Plain { .. }, .. });
        let content = match event {
            Event::Scalar { value, .. } if is_bare && matches!(&*value, "" | "~" | "null") => {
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
                is_bare = anchored.is_bare;
                anchored.content.clone()
            }
        };
        let node = Node { line, content, is_bare };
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

//! An agent, skill, prompt or instruction file: settings in YAML front matter, and text below it.

use indexmap::IndexMap;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::front_matter::FrontMatter;
use crate::layout::{Kind, covered_by};
use crate::problem::{Flaw, few};
use crate::text::line_at;
use crate::yaml::{Content, Node};

const FENCE: &str = "---";

/// The texts beside a skill, by relative path.
pub(super) type Resources = IndexMap<String, String>;

pub(super) struct Markdown<'a> {
    pub kind: Kind,
    /// As its path gives it.
    pub name: &'a str,
    pub text: &'a str,
    pub resources: Resources,
}

impl Markdown<'_> {
    /// The file as the tree of a configuration that holds only its definition.
    pub fn parse(self, flaws: &mut Vec<Flaw>, warnings: &mut Vec<Flaw>) -> Option<Node> {
        let (front_matter, body) = match self.kind {
            Kind::Standing => ("", self.text),
            _ => split(self.text).map_err(|flaw| flaws.push(flaw)).ok()?,
        };
        let settings = match Node::parse(front_matter, flaws)?.content {
            Content::Map(settings) => settings,
            Content::Nothing => Default::default(),
            Content::Text(_) | Content::List(_) => {
                flaws.push((1, "Expected keys and values between the two `---` lines.".into()));
                return None;
            }
        };
        warnings.extend(self.dead_links(body));
        let (section, text_key) = self.kind.keys();
        let mut front = FrontMatter { settings, flaws, warnings };
        if !body.trim().is_empty() {
            front.add(text_key, Node::of_text(1, body.trim()), "the text below the front matter");
        }
        let mut name = self.name.to_owned();
        match self.kind {
            Kind::Agent => front.agent(),
            Kind::Prompt => front.prompt(&mut name),
            Kind::Instruction => front.instruction(),
            Kind::Standing => {
                front.settings.insert("apply_to".into(), Node::of_texts(1, [covered_by(&name)]));
            }
            Kind::Skill if front.is_withheld() => return Some(Node::of_map(Default::default())),
            Kind::Skill => front.skill(&mut name, body, self.resources),
        }
        Some(Node::of_map(front.settings).under(&name).under(section))
    }

    /// No link is followed: the model gets a skill's own files, and nothing else from the disk.
    fn dead_links(&self, body: &str) -> Option<Flaw> {
        let mut dead = IndexMap::new();
        for (event, span) in Parser::new(body).into_offset_iter() {
            let Event::Start(Tag::Link { dest_url, link_type, .. }) = event else { continue };
            let path = dest_url.split('#').next().unwrap_or_default().trim_start_matches("./");
            let is_file = !path.is_empty() && !path.contains(':') && link_type != LinkType::Email;
            let plain = path.replace("%20", " ");
            let folder = format!("{}/", plain.trim_end_matches('/'));
            if is_file && !self.resources.keys().any(|it| *it == plain || it.starts_with(&folder)) {
                dead.entry(plain).or_insert(span.start);
            }
        }
        let line = line_at(self.text.as_bytes(), self.text.len() - body.len() + dead.first()?.1);
        let paths = few(dead.keys());
        Some((line, format!("The model cannot open {paths}: it gets only a skill's own files.")))
    }
}

/// The front matter keeps its opening fence, which is YAML too, so that lines count from the top.
fn split(text: &str) -> Result<(&str, &str), Flaw> {
    if text.trim_start().lines().next().map(str::trim_end) != Some(FENCE) {
        return Ok(("", text));
    }
    let lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let closing = lines.filter(|(_, line)| line.trim_end() == FENCE).nth(1);
    let (start, fence) =
        closing.ok_or((1, "The front matter has no closing `---` line.".into()))?;
    Ok((&text[..start], &text[start + fence.len()..]))
}

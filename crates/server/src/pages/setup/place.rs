//! Where in the configuration a page is.

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use countersign_config::ToolType;
use countersign_runtime::Code;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shape::{CONFIG, Field, Shape, text};
use super::{Page, page};
use crate::pages::kit;
use crate::problem::Problem;
use crate::session::Visitor;

/// A section, an entry of it, and in a tool configuration perhaps a tool. Names travel in the
/// query, where any text is safe. An empty name is an entry that is yet to be made.
#[derive(Clone)]
pub(super) struct Place {
    pub section: &'static Field,
    pub name: String,
    pub tool: Option<String>,
    /// The type of the tools that are to be added.
    pub kind: ToolType,
}

impl<S: Send + Sync> FromRequestParts<S> for Place {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        #[derive(Deserialize)]
        struct Names {
            #[serde(default)]
            name: String,
            tool: Option<String>,
            #[serde(default, rename = "type")]
            kind: ToolType,
        }
        let slug = Path::<String>::from_request_parts(parts, state).await;
        let Path(slug) = slug.map_err(IntoResponse::into_response)?;
        let names = Query::try_from_uri(&parts.uri).map_err(IntoResponse::into_response);
        let Query(Names { name, tool, kind }) = names?;
        let unknown = || absent("page at this address").into_response();
        let section = CONFIG.field(&slug.replace('-', "_")).ok_or_else(unknown)?;
        let place = Self { section, name, tool, kind };
        if place.tool.is_some() && !place.is_in("tool_configurations") {
            return Err(unknown());
        }
        Ok(place)
    }
}

pub(super) fn absent(what: &str) -> Problem {
    Problem::coded(Code::NotFound, format!("There is no {what}."))
}

/// The address of a page of a section.
pub(super) fn address(section: &str, page: &str, name: &str, tool: Option<&str>) -> String {
    let tool = tool.map(|it| format!("&tool={}", kit::segment(it))).unwrap_or_default();
    format!("{}/{page}?name={}{tool}", list_address(section), kit::segment(name))
}

pub(super) fn list_address(section: &str) -> String {
    format!("/setup/{}", section.replace('_', "-"))
}

impl Place {
    /// The card that shows what `path` leads to, unless that is a whole list.
    pub fn of(path: &[String]) -> Option<Self> {
        let (key, rest) = path.split_first()?;
        let section = CONFIG.field(key)?;
        let name = match section.shape {
            Shape::Map(_) => rest.first()?.clone(),
            _ => String::new(),
        };
        let tool = match rest {
            [_, tools, tool, ..] if key == "tool_configurations" && tools == "tools" => Some(tool),
            _ => None,
        };
        Some(Self { section, name, tool: tool.cloned(), kind: ToolType::default() })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_in(&other.section.key) && self.path() == other.path()
    }

    /// Whether what `path` leads to is on its card, or on the card of one of its tools.
    pub fn holds(&self, path: &[String]) -> bool {
        let own = self.path();
        path.first() == Some(&self.section.key) && path.get(..own.len()).is_some_and(|it| it == own)
    }

    /// Such as "Agent sales-desk".
    pub fn title(&self) -> String {
        match self.map() {
            Some(_) => format!("{} {}", self.noun(), self.entry()),
            None => self.noun().to_owned(),
        }
    }

    pub fn is_in(&self, section: &str) -> bool {
        self.section.key == section
    }

    /// The map that its entry is in; absent where the section is one value, with no list.
    pub fn map(&self) -> Option<&'static Field> {
        match self.tool {
            Some(_) => self.section.shape.field("tools"),
            None => matches!(self.section.shape, Shape::Map(_)).then_some(self.section),
        }
    }

    pub fn fields(&self) -> &'static [Field] {
        self.map().map_or(std::slice::from_ref(self.section), |map| map.shape.fields())
    }

    pub fn entry(&self) -> &str {
        self.tool.as_ref().unwrap_or(&self.name)
    }

    pub fn is_new(&self) -> bool {
        self.map().is_some() && self.entry().is_empty()
    }

    pub fn renamed(&self, name: &str) -> Self {
        match self.tool {
            Some(_) => Self { tool: Some(name.to_owned()), ..self.clone() },
            None => Self { name: name.to_owned(), ..self.clone() },
        }
    }

    pub fn noun(&self) -> &'static str {
        let label = &self.map().unwrap_or(self.section).label;
        if label.noun.is_empty() { &label.caption } else { &label.noun }
    }

    /// The keys that lead to the record that holds its fields.
    pub fn path(&self) -> Vec<&str> {
        let entry = self.map().map(|_| [self.section.key.as_str(), &self.name]);
        let tool = self.tool.as_ref().map(|tool| ["tools", tool]);
        entry.into_iter().chain(tool).flatten().collect()
    }

    pub fn find<'a>(&self, config: &'a Value) -> Result<&'a Value, Problem> {
        let missing = || absent(&format!("{} `{}`", self.noun().to_lowercase(), self.entry()));
        self.path().iter().try_fold(config, |value, key| value.get(key)).ok_or_else(missing)
    }

    /// Puts its card's `record` into `config`.
    pub fn put(&self, config: &mut Value, mut record: Value) {
        let key = &self.section.key;
        match self.map() {
            Some(_) => *self.path().iter().fold(config, |value, key| &mut value[*key]) = record,
            None => config[key] = record[key].take(),
        }
    }

    pub fn address(&self, page: &str) -> String {
        let address = address(&self.section.key, page, &self.name, self.tool.as_deref());
        match page == "add" || self.tool.is_some() && self.is_new() {
            true => format!("{address}&type={}", text(&json!(self.kind))),
            false => address,
        }
    }

    /// The card of a tool that is written by hand, there being no list to choose it from.
    pub fn new_tool(&self, kind: ToolType) -> String {
        Self { tool: Some(String::new()), kind, ..self.clone() }.address("card")
    }

    /// The list or card that it was opened from.
    pub fn back(&self) -> String {
        match self.tool {
            Some(_) => address(&self.section.key, "card", &self.name, None),
            None => list_address(&self.section.key),
        }
    }

    /// The frame of its card.
    pub fn page(&self, visitor: &Visitor, title: impl Into<String>) -> Page {
        let mut page = page(visitor, title).crumb("Setup", "/setup");
        if self.map().is_some() {
            page = page.crumb(&self.section.label.caption, list_address(&self.section.key));
        }
        if self.tool.is_some() { page.crumb(&self.name, self.back()) } else { page }
    }

    /// The frame of a page that is opened from its card.
    pub fn page_under(&self, visitor: &Visitor, title: impl Into<String>) -> Page {
        self.page(visitor, title).crumb(self.entry(), self.address("card"))
    }
}

//! The way through a list that is longer than a page.

use maud::{Markup, html};
use url::form_urlencoded;

use super::{Look, link_button};

pub(crate) const PER_PAGE: usize = 50;

/// The links under one page of a list.
pub(crate) struct Pager<'a> {
    path: &'a str,
    /// What the list is narrowed by, which each link keeps.
    filters: Vec<(&'a str, &'a str)>,
    parameter: &'a str,
    /// Of the way back to the first page, and of the way on.
    labels: [&'a str; 2],
}

impl<'a> Pager<'a> {
    pub fn latest_first(path: &'a str) -> Self {
        Self { path, filters: Vec::new(), parameter: "after", labels: ["Latest", "Older"] }
    }

    /// `parameter` carries the cursor.
    pub fn oldest_first(path: &'a str, parameter: &'a str) -> Self {
        Self { path, filters: Vec::new(), parameter, labels: ["Oldest", "Newer"] }
    }

    pub fn keeping(mut self, name: &'a str, value: &'a str) -> Self {
        self.filters.extend((!value.is_empty()).then_some((name, value)));
        self
    }

    /// `after` is the cursor of the page that is shown.
    pub fn links(&self, after: Option<&str>, next: Option<&str>) -> Markup {
        let [back, on] = self.labels;
        html! {
            @if after.is_some() || next.is_some() {
                div.buttons {
                    @if after.is_some() { (link_button(&self.address(None), back, Look::Plain)) }
                    @if next.is_some() { (link_button(&self.address(next), on, Look::Plain)) }
                }
            }
        }
    }

    fn address(&self, cursor: Option<&str>) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.filters)
            .extend_pairs(cursor.map(|cursor| (self.parameter, cursor)))
            .finish();
        if query.is_empty() { self.path.to_owned() } else { format!("{}?{query}", self.path) }
    }
}

//! A model's Markdown as HTML that can do nothing by itself: raw HTML is text, an image is its
//! description, and a link leads only to the web or to mail, and shows where.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use url::Url;

/// A part of the text that is shown in a way of its own.
pub(super) struct Mark {
    pub span: Range<usize>,
    /// Where it leads, unless it is within a link of the text's.
    pub link: Option<String>,
    pub title: &'static str,
    pub is_warning: bool,
}

pub(super) fn render(text: &str) -> Markup {
    render_marked(text, &[])
}

/// `marks` are in the order of the text.
pub(super) fn render_marked(source: &str, marks: &[Mark]) -> Markup {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let (events, spans): (Vec<_>, Vec<_>) =
        Parser::new_ext(source, options).into_offset_iter().unzip();
    let mut figures = Vec::new();
    let mut column = 0;
    let mut cell = "th";
    let mut link_ends = Vec::new();
    let ours = |html: String| Event::InlineHtml(html.into());
    let safe = events.iter().enumerate().filter_map(|(at, event)| {
        let marked = |text: &str| {
            let start = source[spans[at].clone()].find(text).map(|it| spans[at].start + it);
            let marks = if start.is_some() { marks } else { &[] };
            with_marks(text, start.unwrap_or_default(), marks, link_ends.is_empty())
        };
        Some(match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => ours(marked(text).0),
            Event::Code(text) => ours(html! { code { (marked(text)) } }.0),
            Event::SoftBreak => Event::HardBreak,
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => return None,
            Event::Start(Tag::Link { dest_url, .. }) => {
                let (start, end) = link(dest_url).unwrap_or_default();
                link_ends.push(end);
                ours(start)
            }
            Event::End(TagEnd::Link) => ours(link_ends.pop()?),
            // The page has the higher levels.
            Event::Start(Tag::Heading { .. }) => ours("<h3>".to_owned()),
            Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
            // The library would align cells by an inline style.
            Event::Start(Tag::Table(alignments)) => {
                figures = figure_columns(alignments, &events[at..]);
                ours(r#"<div class="table" tabindex="0"><table>"#.to_owned())
            }
            Event::End(TagEnd::Table) => ours("</tbody></table></div>".to_owned()),
            Event::Start(row @ (Tag::TableHead | Tag::TableRow)) => {
                column = 0;
                cell = if *row == Tag::TableHead { "th" } else { "td" };
                event.clone()
            }
            Event::Start(Tag::TableCell) => {
                let is_figure = figures.get(column) == Some(&true);
                column += 1;
                ours(format!("<{cell}{}>", if is_figure { r#" class="figure""# } else { "" }))
            }
            _ => event.clone(),
        })
    });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, safe);
    html! { div.prose { (PreEscaped(rendered)) } }
}

/// `text` begins at `start` of what the marks are on.
fn with_marks(text: &str, start: usize, marks: &[Mark], may_link: bool) -> Markup {
    let mut html = String::new();
    let mut done = 0;
    let later = &marks[marks.partition_point(|mark| mark.span.end <= start)..];
    for mark in later.iter().take_while(|mark| mark.span.start < start + text.len()) {
        let (from, to) =
            (mark.span.start.saturating_sub(start), text.len().min(mark.span.end - start));
        let (Some(before), Some(words)) = (text.get(done..from), text.get(from..to)) else {
            continue;
        };
        let piece = html! {
            (before)
            @match mark.link.as_ref().filter(|_| may_link) {
                _ if mark.is_warning => mark title=(mark.title) { (words) },
                Some(link) => a.source href=(link) title=(mark.title) { (words) },
                None => span title=(mark.title) { (words) },
            }
        };
        html += &piece.0;
        done = to;
    }
    html! { (PreEscaped(html)) (text[done..]) }
}

/// What goes before and after a link's words.
fn link(address: &str) -> Option<(String, String)> {
    let url = Url::parse(address).ok()?;
    let place = match url.scheme() {
        "http" | "https" => url.host_str()?,
        "mailto" => url.path(),
        _ => return None,
    };
    let href = html! { (url.as_str()) }.0;
    let start = format!(r#"<a href="{href}" target="_blank" rel="noopener noreferrer">"#);
    Some((start, format!("</a> {}", html! { span.muted { "(" (place) ")" } }.0)))
}

/// For each column of the table that `events` begin with, whether it aligns right.
fn figure_columns(alignments: &[Alignment], events: &[Event]) -> Vec<bool> {
    let body = events
        .iter()
        .skip_while(|it| **it != Event::End(TagEnd::TableHead))
        .take_while(|it| **it != Event::End(TagEnd::Table));
    let mut figures = vec![true; alignments.len()];
    let mut column = 0;
    for event in body {
        match event {
            Event::End(TagEnd::TableCell) => column += 1,
            Event::End(TagEnd::TableRow) => column = 0,
            Event::Text(text) | Event::Code(text) if let Some(it) = figures.get_mut(column) => {
                *it &= !text
                    .trim_start_matches('-')
                    .contains(|it: char| it.is_alphabetic() || it == '-');
            }
            _ => {}
        }
    }
    figures.iter().zip(alignments).map(|(is, wanted)| *is || *wanted == Alignment::Right).collect()
}

#[cfg(test)]
mod tests {
    fn inside(text: &str) -> String {
        let html = super::render(text).0.replace('\n', "");
        html[r#"<div class="prose">"#.len()..html.len() - "</div>".len()].to_owned()
    }

    #[test]
    fn nothing_runs_and_nothing_is_fetched() {
        let cases = [
            ("<script>x()</script>", "<p>&lt;script&gt;x()&lt;/script&gt;</p>"),
            ("a <img src=x> b", "<p>a &lt;img src=x&gt; b</p>"),
            ("![logo](https://example.com/a.png)", "<p>logo</p>"),
            (
                "[a](javascript:x()) [b](/sign-out) [c](//example.com) [d](data:,x)",
                "<p>a b c d</p>",
            ),
        ];
        assert_eq!(cases.map(|(text, _)| inside(text)), cases.map(|(_, html)| html));
    }

    #[test]
    fn a_link_shows_where_it_leads() {
        assert_eq!(
            inside("[the bank](https://bank.example@other.example/?a=\"&b)"),
            "<p><a href=\"https://bank.example@other.example/?a=%22&amp;b\" target=\"_blank\" \
             rel=\"noopener noreferrer\">the bank</a> <span class=\"muted\">(other.example)</span></p>"
        );
    }

    #[test]
    fn amounts_align_right_without_an_inline_style() {
        assert_eq!(
            inside("| Date | Due |\n|:-:|---|\n| 2027-01-31 | -$1,200.50 |"),
            "<div class=\"table\" tabindex=\"0\"><table><thead><tr><th>Date</th>\
             <th class=\"figure\">Due</th></tr></thead><tbody><tr><td>2027-01-31</td>\
             <td class=\"figure\">-$1,200.50</td></tr></tbody></table></div>"
        );
    }
}

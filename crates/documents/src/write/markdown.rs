//! Markdown to blocks. Nothing in it becomes markup, a live link or a fetched picture.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

use super::document::{Block, Document, Grid, GridColumn, GridRow, Role, Text, printable};

/// Deeper lists would leave no room for their text.
const DEEPEST: usize = 6;

pub(super) fn document(title: &str, markdown: &str) -> Document {
    let mut builder = Builder::default();
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| builder.take(event));
    let mut blocks = builder.blocks;
    if matches!(blocks.first(), Some(Block::Heading(_, text)) if text.plain == title) {
        blocks.remove(0);
    }
    Document { title: printable(title).into(), blocks, ..Document::default() }
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    text: Text,
    bold: usize,
    /// The next number of each open list, or none for bullets.
    lists: Vec<Option<u64>>,
    quotes: usize,
    marker: Option<String>,
    /// The address of each open link or picture.
    addresses: Vec<String>,
    columns: Vec<GridColumn>,
    rows: Vec<GridRow>,
    cells: Vec<Text>,
}

impl Builder {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text.push(&text, self.bold > 0);
            }
            // An address or a signature is written on lines of its own.
            Event::SoftBreak | Event::HardBreak => self.text.push("\n", false),
            Event::Rule => {
                self.end_paragraph();
                self.blocks.push(Block::Rule);
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        if !matches!(tag, Tag::Strong | Tag::Emphasis | Tag::Link { .. } | Tag::Image { .. })
            && !self.text.plain.is_empty()
        {
            self.end_paragraph();
        }
        match tag {
            Tag::Strong | Tag::Heading { .. } | Tag::TableHead => self.bold += 1,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.addresses.push(dest_url.into_string())
            }
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                self.marker = Some(match self.lists.last_mut() {
                    Some(Some(next)) => format!("{}.", std::mem::replace(next, *next + 1)),
                    _ => "•".into(),
                });
            }
            Tag::Table(alignments) => {
                let column = |it: &Alignment| GridColumn {
                    is_right_aligned: *it == Alignment::Right,
                    wraps: true,
                };
                self.columns = alignments.iter().map(column).collect();
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        if matches!(tag, TagEnd::Strong | TagEnd::Heading(_) | TagEnd::TableHead) {
            self.bold -= 1;
        }
        match tag {
            TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                self.end_paragraph()
            }
            TagEnd::Heading(level) => {
                self.blocks
                    .push(Block::Heading((level as usize).min(3), std::mem::take(&mut self.text)));
            }
            TagEnd::Link | TagEnd::Image => {
                if let Some(address) =
                    self.addresses.pop().filter(|it| !self.text.plain.ends_with(it))
                {
                    self.text.push(&format!(" ({address})"), false);
                }
            }
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::TableCell => self.cells.push(std::mem::take(&mut self.text)),
            TagEnd::TableHead | TagEnd::TableRow => {
                let role = if self.rows.is_empty() { Role::Header } else { Role::Body };
                self.rows.push(GridRow { role, cells: std::mem::take(&mut self.cells) });
            }
            TagEnd::Table => self.end_table(),
            _ => {}
        }
    }

    fn end_paragraph(&mut self) {
        let (text, marker) =
            (std::mem::take(&mut self.text), self.marker.take().map(|it| Text::new(&it)));
        if !text.plain.is_empty() || marker.is_some() {
            let depth = (self.lists.len() + self.quotes).min(DEEPEST);
            self.blocks.push(Block::Paragraph { depth, marker, text });
        }
    }

    /// Amounts go to the right whether or not the writer asked for it.
    fn end_table(&mut self) {
        let (mut columns, rows) =
            (std::mem::take(&mut self.columns), std::mem::take(&mut self.rows));
        let is_amount = |text: &str| {
            text.contains(['.', ','])
                && text.contains(|it: char| it.is_ascii_digit())
                && text.chars().all(|it| it.is_ascii_digit() || " .,-+()%$€£¥".contains(it))
        };
        for (index, column) in columns.iter_mut().enumerate() {
            let cells = rows.iter().skip(1).filter_map(|row| row.cells.get(index));
            let mut filled = cells.filter(|cell| !cell.plain.is_empty()).peekable();
            if filled.peek().is_some() && filled.all(|cell| is_amount(&cell.plain)) {
                *column = GridColumn { is_right_aligned: true, wraps: false };
            }
        }
        self.blocks.push(Block::Grid(Grid { columns, rows }));
    }
}

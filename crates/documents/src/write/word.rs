//! A document as WordprocessingML, streamed row by row into its archive.
#![expect(clippy::float_arithmetic, reason = "geometry")]

use std::io::{self, BufWriter, Cursor, Write};

use maud::{Markup, html};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::WriteError;
use super::document::{Block, Document, Grid, GridRow, Role, Text};
use super::page::{FOOTER_SIZE, INDENT, PADDING, Page, TITLE_SIZE, heading_size};
use super::theme::{ACCENT, Colour, INK, MUTED, RULE, SHADE};
use super::xml::DECLARATION;

const MAIN: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const CONTENT: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml";
/// Word's own limits: 22 inches, and 63 columns.
const WIDEST_PAGE: f32 = 1584.0;
const MOST_COLUMNS: usize = 63;

pub(super) fn write(document: &Document) -> Result<Vec<u8>, WriteError> {
    let page = Page::fit(document, 1.0, estimate);
    if page.width > WIDEST_PAGE || page.grids.iter().any(|grid| grid.len() > MOST_COLUMNS) {
        return Err(WriteError::TooLarge("The table is wider than Word's widest page".into()));
    }
    pack(document, &page).map_err(WriteError::failed)
}

/// Word lays the text out itself, so widths need only be generous for Arial.
fn estimate(text: &Text) -> (f32, f32) {
    let em = |character: char| match character {
        ' ' | '.' | ',' | '-' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' => 0.36,
        'm' | 'w' | 'M' | 'W' | '\u{2e80}'.. => 1.0,
        capital if capital.is_uppercase() => 0.75,
        _ => 0.6,
    };
    let longest = |breaks: &[char]| {
        text.plain.split(breaks).map(|part| part.chars().map(em).sum()).fold(0.0, f32::max)
    };
    (longest(&['\n']), longest(&['\n', ' ']))
}

fn twips(points: f32) -> u32 {
    (points * 20.0) as u32
}

fn pack(document: &Document, page: &Page) -> io::Result<Vec<u8>> {
    let relationships = |targets: &[(&str, &str)]| {
        html! {
            Relationships xmlns={ (PACKAGE) "/relationships" } {
                @for (kind, target) in targets {
                    Relationship Id=(kind) Type={ (RELATIONSHIPS) "/" (kind) } Target=(target) {}
                }
            }
        }
    };
    let types = html! {
        Types xmlns={ (PACKAGE) "/content-types" } {
            Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml" {}
            @for (part, kind) in [("document", "document.main"), ("styles", "styles"), ("footer", "footer")] {
                Override PartName={ "/word/" (part) ".xml" } ContentType={ (CONTENT) "." (kind) "+xml" } {}
            }
        }
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, part) in [
        ("[Content_Types].xml", types),
        ("_rels/.rels", relationships(&[("officeDocument", "word/document.xml")])),
        (
            "word/_rels/document.xml.rels",
            relationships(&[("styles", "styles.xml"), ("footer", "footer.xml")]),
        ),
        ("word/styles.xml", styles(page)),
        ("word/footer.xml", footer(document, page)),
    ] {
        archive.start_file(name, SimpleFileOptions::default())?;
        write!(archive, "{}{}", DECLARATION.0, part.0)?;
    }
    archive.start_file("word/document.xml", SimpleFileOptions::default())?;
    body(document, page, &mut BufWriter::with_capacity(1 << 16, &mut archive))?;
    Ok(archive.finish()?.into_inner())
}

fn body(document: &Document, page: &Page, out: &mut impl Write) -> io::Result<()> {
    write!(
        out,
        r#"{}<w:document xmlns:w="{MAIN}" xmlns:r="{RELATIONSHIPS}"><w:body>"#,
        DECLARATION.0
    )?;
    let heading = html! {
        @for (style, text) in [("Company", &document.company), ("Title", &document.title)] {
            @if !text.is_empty() { (paragraph(style, html! {}, &Text::new(text))) }
        }
        @for (label, value) in &document.details {
            (paragraph("Detail", html! {}, &Text::new(&format!("{label}: {value}"))))
        }
        @if !document.details.is_empty() { w:p {} }
    };
    out.write_all(heading.0.as_bytes())?;
    let mut widths = page.grids.iter();
    for block in &document.blocks {
        let markup = match block {
            Block::Heading(level, text) => paragraph(&format!("Heading{level}"), html! {}, text),
            Block::Paragraph { depth, marker, text } => html! {
                w:p {
                    w:pPr { w:ind w:left=(twips(INDENT * *depth as f32)) w:hanging=[marker.as_ref().map(|_| twips(INDENT))] {} }
                    @if let Some(marker) = marker { w:r { w:t { (marker.plain) } w:tab {} } }
                    (runs(text))
                }
            },
            Block::Rule => {
                html! { w:p { w:pPr { w:pBdr { w:bottom w:val="single" w:sz="4" w:color=(RULE.hex()) {} } } } }
            }
            Block::Grid(grid) => {
                table(grid, widths.next().map_or(&[], Vec::as_slice), out)?;
                paragraph("Cell", html! {}, &Text::default())
            }
        };
        out.write_all(markup.0.as_bytes())?;
    }
    let (margin, is_turned) = (twips(page.margin), page.width > page.height);
    let section = html! {
        w:sectPr {
            w:footerReference w:type="default" r:id="footer" {}
            w:pgSz w:w=(twips(page.width)) w:h=(twips(page.height)) w:orient=[is_turned.then_some("landscape")] {}
            w:pgMar w:top=(margin) w:right=(margin) w:bottom=(margin + 240) w:left=(margin) w:header="480" w:footer="480" w:gutter="0" {}
        }
    };
    write!(out, "{}</w:body></w:document>", section.0)?;
    out.flush()
}

fn table(grid: &Grid, widths: &[f32], out: &mut impl Write) -> io::Result<()> {
    let start = html! {
        w:tblPr {
            w:tblW w:w=(twips(widths.iter().sum())) w:type="dxa" {}
            w:tblBorders {
                w:bottom w:val="single" w:sz="4" w:color=(RULE.hex()) {}
                w:insideH w:val="single" w:sz="4" w:color=(RULE.hex()) {}
            }
            w:tblLayout w:type="fixed" {}
            w:tblCellMar { w:left w:w=(twips(PADDING)) w:type="dxa" {} w:right w:w=(twips(PADDING)) w:type="dxa" {} }
        }
        w:tblGrid { @for width in widths { w:gridCol w:w=(twips(*width)) {} } }
    };
    write!(out, "<w:tbl>{}", start.0)?;
    grid.rows.iter().try_for_each(|it| out.write_all(row(grid, it, widths).0.as_bytes()))?;
    out.write_all(b"</w:tbl>")
}

fn row(grid: &Grid, row: &GridRow, widths: &[f32]) -> Markup {
    let style = if row.role == Role::Group { "Group" } else { "Cell" };
    html! {
        w:tr {
            // Word cuts off a row that is taller than the page and may not split.
            @if row.role == Role::Header { w:trPr { w:cantSplit {} w:tblHeader {} } }
            @for (span, text) in grid.cells(row) {
                w:tc {
                    w:tcPr {
                        w:tcW w:w=(twips(widths[span.clone()].iter().sum())) w:type="dxa" {}
                        @if span.len() > 1 { w:gridSpan w:val=(span.len()) {} }
                        @if matches!(row.role, Role::Subtotal | Role::Total) {
                            w:tcBorders { w:top w:val="single" w:sz="6" w:color=(MUTED.hex()) {} }
                        }
                        @if matches!(row.role, Role::Header | Role::Total) { w:shd w:val="clear" w:fill=(SHADE.hex()) {} }
                    }
                    (paragraph(style, html! { @if grid.is_right_aligned(row, &span) { w:jc w:val="right" {} } }, text))
                }
            }
        }
    }
}

fn paragraph(style: &str, properties: Markup, text: &Text) -> Markup {
    html! { w:p { w:pPr { w:pStyle w:val=(style) {} (properties) } (runs(text)) } }
}

fn runs(text: &Text) -> Markup {
    html! {
        @for (span, is_bold) in text.all_spans() {
            w:r {
                @if is_bold { w:rPr { w:b {} } }
                @for (index, line) in span.split('\n').enumerate() {
                    @if index > 0 { w:br {} }
                    w:t xml:space="preserve" { (line) }
                }
            }
        }
    }
}

fn footer(document: &Document, page: &Page) -> Markup {
    let field = |name: &str| html! { w:fldSimple w:instr=(name) { (runs(&Text::new("1"))) } };
    html! {
        w:ftr xmlns:w=(MAIN) {
            w:p {
                w:pPr { w:pStyle w:val="Footer" {} w:tabs { w:tab w:val="right" w:pos=(twips(page.room())) {} } }
                (runs(&document.running_title())) w:r { w:tab {} }
                (runs(&Text::new("Page "))) (field("PAGE")) (runs(&Text::new(" of "))) (field("NUMPAGES"))
            }
        }
    }
}

fn styles(page: &Page) -> Markup {
    let style = |name: &str,
                 size: f32,
                 colour: Colour,
                 (before, after): (f32, f32),
                 is_heading: bool| {
        html! {
            w:style w:type="paragraph" w:styleId=(name.replace(' ', "")) w:default=[(name == "Normal").then_some("1")] {
                w:name w:val=(name) {}
                w:pPr { @if is_heading { w:keepNext {} } w:spacing w:before=(twips(before)) w:after=(twips(after)) {} }
                w:rPr {
                    w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial" {}
                    @if is_heading { w:b {} }
                    w:color w:val=(colour.hex()) {}
                    w:sz w:val=((size * 2.0) as u32) {}
                    w:szCs w:val=((size * 2.0) as u32) {}
                }
            }
        }
    };
    html! {
        w:styles xmlns:w=(MAIN) {
            (style("Normal", page.text_size, INK, (0.0, 7.0), false))
            (style("Title", TITLE_SIZE, INK, (0.0, 10.0), true))
            (style("Company", 10.0, ACCENT, (0.0, 2.0), true))
            (style("Detail", page.text_size, MUTED, (0.0, 2.0), false))
            (style("Cell", page.grid_size, INK, (3.0, 3.0), false))
            (style("Group", page.grid_size + 0.5, ACCENT, (10.0, 3.0), true))
            (style("Footer", FOOTER_SIZE, MUTED, (0.0, 0.0), false))
            @for level in 1..=3 { (style(&format!("Heading {level}"), heading_size(level), INK, (12.0, 5.0), true)) }
        }
    }
}

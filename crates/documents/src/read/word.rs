//! The text of a Word document, with its changes accepted, and its pictures.

use roxmltree::Node;

use super::archive::Archive;
use super::{ReadError, Upload, decode, picture, xml};
use crate::media;

pub(super) const BODY: &str = "word/document.xml";

pub(super) fn read(archive: &mut Archive<'_>) -> Result<Upload, ReadError> {
    // A letter's footer has the bank's details.
    const ORDER: [&str; 4] = ["word/header", BODY, "word/footnotes", "word/footer"];
    let place = |path: &str| ORDER.iter().position(|it| path.starts_with(it));
    let mut parts = archive.parts(|path| place(path).is_some())?;
    parts.sort_by_key(|part| place(&part.name));
    let mut upload = Upload::empty(media::WORD);
    let mut texts = Vec::new();
    let mut has_unseen = false;
    for part in &parts {
        let source = decode(&part.bytes.0)?;
        let (document, mut text) = (xml::parse(&source)?, String::new());
        write(document.root_element(), &mut text);
        has_unseen |=
            document.descendants().any(|it| is_unseen(it) && xml::text(it, "t").is_some());
        let text = text.trim().to_owned();
        texts.extend(Some(text).filter(|it| !it.is_empty() && !texts.contains(it)));
    }
    upload
        .notes
        .extend(has_unseen.then(|| "Text that is struck out or hidden is left out.".into()));
    // People paste their receipts into a document.
    upload.attachments = archive.parts(|path| path.starts_with("word/media/"))?;
    let logos = upload.attachments.extract_if(.., |it| picture::is_logo(&it.bytes.0)).count();
    upload.notes.extend(picture::logos_left_out(logos));
    upload.text = Some(texts.join("\n\n"));
    Ok(upload)
}

/// The value of one of a run's properties, which is empty where it is only switched on.
fn property<'a>(run: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let found = xml::first(run, &format!("rPr/{name}"))?;
    Some(found.attributes().find(|it| it.name() == "val").map_or("", |it| it.value()))
}

fn is_unseen(node: Node<'_, '_>) -> bool {
    let is_on = |name| property(node, name).is_some_and(|it| !["0", "false", "off"].contains(&it));
    node.tag_name().name() == "r" && ["strike", "dstrike", "vanish"].into_iter().any(is_on)
}

/// A raised digit stays raised, so that a footnote's mark does not join the amount before it.
fn write_characters(node: Node<'_, '_>, text: &mut String) {
    let digits = match node.parent().and_then(|run| property(run, "vertAlign")) {
        Some("superscript") => "⁰¹²³⁴⁵⁶⁷⁸⁹",
        Some("subscript") => "₀₁₂₃₄₅₆₇₈₉",
        _ => "",
    };
    let shifted = |it: char| digits.chars().nth(it.to_digit(10)? as usize);
    text.extend(node.text().unwrap_or_default().chars().map(|it| shifted(it).unwrap_or(it)));
}

fn write(node: Node<'_, '_>, text: &mut String) {
    let name = node.tag_name().name();
    match name {
        "t" => write_characters(node, text),
        "r" if is_unseen(node) => {}
        "tab" => text.push('\t'),
        "br" | "cr" => text.push('\n'),
        "noBreakHyphen" => text.push('-'),
        // What was deleted or moved away, a paragraph's tab stops, and a text box's second copy.
        "del" | "moveFrom" | "pPr" | "Fallback" => {}
        "tc" => {
            let mut cell = String::new();
            node.children().for_each(|child| write(child, &mut cell));
            text.push_str(&Vec::from_iter(cell.split_whitespace()).join(" "));
            let span = xml::first(node, "tcPr/gridSpan").and_then(|it| it.attributes().next());
            let span = span.and_then(|it| it.value().parse::<u8>().ok()).unwrap_or(1);
            text.extend((0..span).map(|_| '\t'));
        }
        _ => node.children().for_each(|child| write(child, text)),
    }
    if name == "tr" {
        text.pop();
    }
    if matches!(name, "p" | "tr") {
        text.push('\n');
    }
}

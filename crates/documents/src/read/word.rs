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
    for part in &parts {
        let source = decode(&part.bytes.0)?;
        let (document, mut text) = (xml::parse(&source)?, String::new());
        write(document.root_element(), &mut text);
        let text = text.trim().to_owned();
        texts.extend(Some(text).filter(|it| !it.is_empty() && !texts.contains(it)));
    }
    // People paste their receipts into a document.
    upload.attachments = archive.parts(|path| path.starts_with("word/media/"))?;
    let logos = upload.attachments.extract_if(.., |it| picture::is_logo(&it.bytes.0)).count();
    upload.notes.extend(picture::logos_left_out(logos));
    upload.text = Some(texts.join("\n\n"));
    Ok(upload)
}

fn write(node: Node<'_, '_>, text: &mut String) {
    let name = node.tag_name().name();
    match name {
        "t" => text.push_str(node.text().unwrap_or_default()),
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

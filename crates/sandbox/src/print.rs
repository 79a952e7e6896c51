//! A titled table as a PDF.

use std::io::Write;

const LINES_PER_PAGE: usize = 64;
const WIDEST_CELL: usize = 40;

#[derive(Default)]
pub struct Sheet {
    pub title: String,
    /// Lines between the title and the table.
    pub notes: Vec<String>,
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    /// In a fixed-width font that every reader has, which covers Latin-1 only.
    pub fn pdf(&self) -> Vec<u8> {
        let lines = self.lines();
        let pages = lines.chunks(LINES_PER_PAGE);
        let kids: Vec<String> = (0..pages.len()).map(|at| format!("{} 0 R", 4 + 2 * at)).collect();
        let mut objects: Vec<String> = vec![
            "<</Type/Catalog/Pages 2 0 R>>".into(),
            format!("<</Type/Pages/Kids[{}]/Count {}>>", kids.join(" "), kids.len()),
            "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>".into(),
        ];
        for page in pages {
            let shown: String = page.iter().map(|line| format!("({})'\n", literal(line))).collect();
            let stream = format!("BT/F1 8 Tf 11 TL 40 760 Td\n{shown}ET");
            objects.push(format!(
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {} 0 R\
                 /Resources<</Font<</F1 3 0 R>>>>>>",
                objects.len() + 2
            ));
            objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
        }
        let (mut file, mut offsets) = (b"%PDF-1.4\n".to_vec(), String::new());
        for (at, object) in objects.iter().enumerate() {
            offsets += &format!("{:010} 00000 n \n", file.len());
            let _ = writeln!(file, "{} 0 obj\n{object}\nendobj", at + 1);
        }
        let (size, start) = (objects.len() + 1, file.len());
        let _ = writeln!(
            file,
            "xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n<</Size {size}/Root 1 0 R>>\n\
             startxref\n{start}\n%%EOF"
        );
        file
    }

    fn lines(&self) -> Vec<String> {
        let heading: Vec<String> = self.columns.iter().map(ToString::to_string).collect();
        let table = || std::iter::once(&heading).chain(&self.rows);
        let widest = |at: usize| table().map(|row| row[at].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..heading.len()).map(|at| widest(at).min(WIDEST_CELL)).collect();
        let line = |row: &Vec<String>| {
            row.iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("{cell:width$.width$}  "))
                .collect()
        };
        let top = std::iter::once(&self.title).chain(&self.notes).cloned();
        top.chain([String::new()]).chain(table().map(line)).collect()
    }
}

/// Text inside a PDF string, where nothing can end the string.
fn literal(text: &str) -> String {
    let spell = |character: char| match character {
        '(' | ')' | '\\' | '\u{a0}'..='\u{ff}' => format!("\\{:03o}", u32::from(character)),
        ' '..='~' => character.to_string(),
        _ => "?".to_owned(),
    };
    text.trim_end().chars().map(spell).collect()
}

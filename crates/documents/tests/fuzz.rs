//! No upload brings down its reader.
//!
//! Most formats are read in a child process, and this program is that child too. So it has
//! a `main` of its own, and stands apart from the other tests.

#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "it/samples.rs"]
mod samples;

use std::io::{Cursor, Read};
use std::panic::catch_unwind;
use std::process::ExitCode;

use countersign_documents::{
    Format, ReadError, ReadOptions, Upload, export, letter, read, read_isolated, serve_isolated,
};
use countersign_mutate::{fuzz_bytes, inputs, pick, times};
use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use zip::ZipArchive;

fn main() -> ExitCode {
    if std::env::args().nth(1).as_deref() == Some("read-upload") {
        return serve_isolated();
    }
    macro_rules! trials {
        ($($test:ident),*) => {
            vec![$(Trial::test(concat!("fuzz::", stringify!($test)), || {
                $test();
                Ok(())
            })),*]
        };
    }
    let trials = trials![
        an_upload_is_refused_or_has_a_cell_for_each_column,
        a_workbook_is_refused_or_has_whole_typed_rows,
        a_pdf_is_read_or_refused,
        our_own_parsers_never_panic,
        a_damaged_container_or_picture_is_read_or_refused
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn an_upload_is_refused_or_has_a_cell_for_each_column() {
    let seeds = [
        "Date,Amount,Text,No\n31/01/2027,\"1,234.50\",\"a \"\"b\"\"\",0100\n01/02/2027,(12.00),,7\n",
        "Title\n\nDatum;Betrag;Betrag;\n31.01.27;1.234,50-;5 %;€ 3\n1.2.27;0,5 CR;1e3;$4\n",
        "a\tb\n2027-01-31T10:00:00Z\ttrue\n2027-01-31 10:00\tno\n",
    ];
    let mut random = Rng::with_seed(1);
    fuzz_bytes(500, &seeds, |bytes| {
        let name = pick(&mut random, &["a.csv", "a.tsv", "a.txt", "a.xlsx"]);
        let Ok(upload) = read(name, bytes, &ReadOptions::default()) else {
            return false;
        };
        for (_, table) in &upload.tables {
            assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
        }
        true
    });
}

/// Reads as the server does, in a child process, which must live and give whole, typed rows.
fn is_read(name: &str, bytes: &[u8]) -> bool {
    let program = std::env::current_exe().unwrap();
    let upload = match read_isolated(&program, name, bytes, &ReadOptions::default(), usize::MAX) {
        Ok(upload) => upload,
        Err(error) => {
            let is_ours = matches!(error, ReadError::Reader(_))
                || ["crashed", "reading it"].iter().any(|it| error.to_string().contains(it));
            assert!(!is_ours, "{error}");
            return false;
        }
    };
    assert_whole(&upload);
    true
}

fn assert_whole(upload: &Upload) {
    for (_, table) in &upload.tables {
        for row in &table.rows {
            assert_eq!(row.len(), table.columns.len());
            let mut cells = row.iter().zip(&table.columns);
            assert!(cells.all(|(cell, column)| cell.kind().is_none_or(|it| it == column.kind)));
        }
    }
}

fn our_own_parsers_never_panic() {
    use samples::*;
    let bank = "Date,Text,Amount,S/H,Out,In,Balance\n2027-03-01,Opening balance,,,,,5\n2027-03-14,A,1.50,S,1.50,,3.50\n\
        2027-03-15,B,2.00 CR,H,,2,5.50\n2027-03-31,Closing balance,,,,,5.50\n\nA,B\n1,2\n";
    let named = [
        (CAMT, "a"),
        (MT940, "a"),
        (OFX, "a"),
        (BAI2, "a"),
        (UBL, "a"),
        (CII, "a"),
        (MAIL, "a.eml"),
        (bank, "a.csv"),
    ];
    for (seed, name) in named {
        fuzz_bytes(400, &[seed], |bytes| match read(name, bytes, &ReadOptions::default()) {
            Ok(upload) => {
                assert_whole(&upload);
                true
            }
            // That is what a caught panic gives.
            Err(error) => {
                assert!(!error.to_string().contains("its structure is not valid"));
                false
            }
        });
    }
}

fn a_damaged_container_or_picture_is_read_or_refused() {
    fuzz_parts(30, "a.docx", &[samples::WORD], |parts| {
        samples::zip(&[("word/document.xml", parts[0])])
    });
    fuzz_in_place(30, "a.zip", &samples::zip(&[("a.csv", b"a,b\n1,2")]));
    fuzz_in_place(60, "a.msg", &samples::outlook());
    fuzz_in_place(20, "a.png", include_bytes!("files/photo.png"));
    fuzz_in_place(20, "a.jpg", include_bytes!("files/photo.jpg"));
}

/// Damages one of `parts` at a time, and has `pack` put a sound container around them.
fn fuzz_parts(count: usize, name: &str, parts: &[&str], pack: impl Fn(&[&[u8]]) -> Vec<u8>) {
    let sound = Vec::from_iter(parts.iter().map(|part| part.as_bytes()));
    assert!(is_read(name, &pack(&sound)));
    let mut accepted = 0;
    for (at, part) in parts.iter().enumerate() {
        for input in inputs(count, &[part]) {
            let file = pack(&[&sound[..at], &[&input], &sound[at + 1..]].concat());
            let answer = catch_unwind(|| is_read(name, &file));
            accepted += usize::from(
                answer.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input))),
            );
        }
    }
    assert!(accepted > 0);
}

/// Overwrites bytes, since a binary file is lost at once if its offsets move.
fn fuzz_in_place(count: usize, name: &str, seed: &[u8]) {
    assert!(is_read(name, seed));
    let mut random = Rng::with_seed(1);
    for _ in 0..count * times() {
        let mut bytes = seed.to_vec();
        let changes: [_; 4] = std::array::from_fn(|_| {
            let any = random.u8(..);
            (random.usize(..seed.len()), *pick(&mut random, &[0, 1, 0x7f, 0xff, any]))
        });
        changes.iter().for_each(|&(at, byte)| bytes[at] = byte);
        assert!(catch_unwind(|| is_read(name, &bytes)).is_ok(), "on {changes:?}");
    }
}

fn a_workbook_is_refused_or_has_whole_typed_rows() {
    let csv = b"Day,At,Amount,Name,Open\n2027-01-31,2027-01-31 10:00,1.50,A,true\n";
    let table = read("a.csv", csv, &ReadOptions::default()).unwrap().tables.remove(0).1;
    let mut seed =
        ZipArchive::new(Cursor::new(export(&table, &Default::default(), Format::Excel).unwrap()))
            .unwrap();
    let names = ["xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml", "_rels/.rels"];
    let [workbook, relations, styles, package] = names.map(|name| {
        let mut text = String::new();
        seed.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        text
    });
    let strings =
        "<sst><si><t>Day</t></si><si><r><t>Amo</t></r><r><t>unt_x0020_</t></r></si></sst>";
    let sheet = r#"<worksheet><dimension ref="A1:C4"/><sheetData>
        <row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c r="C1" t="inlineStr"><is><t>At</t></is></c></row>
        <row r="2"><c r="A2" s="1"><v>46418</v></c><c r="B2" s="3"><v>1.5</v></c><c r="C2" s="2"><v>46418.5</v></c></row>
        <row r="3"><c t="d"><v>2027-01-31</v></c><c><f>B2*2</f><v>3</v></c><c t="b"><v>1</v></c></row>
        <row r="4"><c r="A4" t="e"><v>#N/A</v></c><c r="B4"><f t="shared" ref="B4:B9" si="0">B3</f></c></row>
        </sheetData></worksheet>"#;
    let names = [&names[..], &["xl/sharedStrings.xml"], &["xl/worksheets/sheet1.xml"]].concat();
    fuzz_parts(
        40,
        "a.xlsx",
        &[&workbook, &relations, &styles, &package, strings, sheet],
        |parts| samples::zip(&Vec::from_iter(names.iter().copied().zip(parts.iter().copied()))),
    );
    fuzz_in_place(40, "a.xlsx", seed.into_inner().get_ref());
    fuzz_in_place(100, "a.xls", include_bytes!("files/old.xls"));
}

fn a_pdf_is_read_or_refused() {
    // A stream follows its dictionary after a `|`.
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 595 842]>>",
        "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</XObject<</X 9 0 R>>/Font<</A 5 0 R/B 6 0 R>>>>>>",
        "|q 1 0 0 1 5 5 cm BT/A 9 Tf 11 TL 40 760 Td(Invoice 7)Tj T*[(1,2)-900(50)]TJ/B 9 Tf<00010002>Tj ET/X Do Q",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding<</Differences[1/Euro]>>>>",
        "<</Type/Font/Subtype/Type0/BaseFont/B/Encoding/Identity-H/DescendantFonts[7 0 R]/ToUnicode 8 0 R>>",
        "<</Type/Font/Subtype/CIDFontType2/BaseFont/B/FontDescriptor<<>>/DW 500/W[1[600]2 9 500]>>",
        "|1 begincodespacerange <0000> <FFFF> endcodespacerange 1 beginbfrange <0001> <0009> <0041> endbfrange",
        "/Subtype/Form/BBox[0 0 9 9]|BT/A 9 Tf 0 1 -1 0 9 9 Tm(Paid)Tj ET",
    ];
    fuzz_parts(25, "a.pdf", &objects, |objects| samples::pdf(objects));
    fuzz_in_place(50, "a.pdf", &letter("Reminder", "Pay **1,250.00** €.", Format::Pdf).unwrap());
}

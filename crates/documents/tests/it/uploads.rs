//! Workbooks, PDFs, pictures and text, whole and damaged.

use std::io::{Cursor, Write};
use std::path::Path;

use countersign_documents::{
    Format, MOST_BYTES, ReadError, ReadOptions, letter, read, read_isolated,
};
use rust_xlsxwriter::{Format as Style, Workbook};
use zip::write::SimpleFileOptions;

use crate::{file, refusal, table, upload};

#[test]
fn cells_read_as_excel_shows_them() {
    let mut workbook = Workbook::new();
    let style = |code| Style::new().set_num_format(code);
    let sheet = workbook.add_worksheet().set_name("Q1 Sales").unwrap();
    sheet.write_row(2, 1, ["Item", "Day", "Amount"]).unwrap();
    sheet.write_with_format(3, 1, 42, &style("00000")).unwrap();
    sheet.write_with_format(3, 2, 46_392, &style("dd/mm/yyyy")).unwrap();
    sheet.write(3, 3, 0.300_000_000_000_000_04).unwrap();
    workbook
        .add_worksheet()
        .set_name("Rates")
        .unwrap()
        .write_column(0, 0, ["Code", "EUR"])
        .unwrap();
    workbook.add_worksheet().set_name("Old").unwrap().set_hidden(true).write(0, 0, "x").unwrap();
    let upload = upload("2027 plan.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(
        upload.tables,
        [
            (
                "upload_2027_plan_q1_sales".into(),
                table("item|day:date|amount:decimal\n00042|2027-01-05|0.3")
            ),
            ("upload_2027_plan_rates".into(), table("code\nEUR")),
        ]
    );
    assert_eq!(upload.notes, ["Skipped the hidden sheet `Old`."]);
}

#[test]
fn an_old_workbook_and_text_under_its_name_both_read() {
    let expected = "date:date|name|account|amount:decimal
        2027-01-05|Müller|00123|1234.5
        2027-01-13|B|00456|0.3
        2027-02-20|C|00789|-45.1";
    assert_eq!(upload("old.xls", file("old.xls")).tables[0].1, table(expected));
    assert_eq!(upload("bank.xls", "a\tb\nx\t1").tables[0].1, table("a|b:integer\nx|1"));
}

#[test]
fn text_is_also_a_table_only_where_it_is_one() {
    let prose = "Dear Ana,\nplease send 4 chairs, 2 desks, and a lamp.\nThanks,\nJo";
    let letter = upload("order.txt", prose);
    assert_eq!((letter.text.as_deref(), letter.tables), (Some(prose), vec![]));
    assert_eq!(upload("list.txt", "a\tb\nx\t1").tables[0].1, table("a|b:integer\nx|1"));
}

#[test]
fn pictures_and_scans_have_neither_tables_nor_text() {
    for (name, media_type) in
        [("photo.png", "image/png"), ("photo.jpg", "image/jpeg"), ("scan.pdf", "application/pdf")]
    {
        let upload = upload("misnamed.csv", file(name));
        assert_eq!((upload.media_type, upload.tables, upload.text), (media_type, vec![], None));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    for name in ["locked.pdf", "locked.xlsx"] {
        assert_eq!(refusal(name, file(name)), ReadError::Encrypted.to_string());
    }
    let too_large =
        |cause: &str| ReadError::TooLarge(format!("it has more than {cause}")).to_string();
    assert_eq!(refusal("a.csv", vec![b'a'; MOST_BYTES + 1]), too_large("20 MiB"));
    assert_eq!(refusal("a.csv", "a,".repeat(501)), too_large("500 columns"));
    assert_eq!(
        refusal("a.csv", "a,".repeat(499) + &"\nb".repeat(6001)),
        too_large("3000000 cells")
    );
    assert_eq!(refusal("a.csv", ",,\n\n"), "The file is empty.");
    assert_eq!(
        refusal("a.png", &file("photo.png")[..40]),
        "The file is damaged: the picture is cut short. Export or save it again."
    );

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/workbook.xml", SimpleFileOptions::default()).unwrap();
    archive.write_all(b" ").unwrap();
    let mut bomb = archive.finish().unwrap().into_inner();
    let directory = bomb.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_eq!(refusal("a.xlsx", bomb), too_large("200 MiB once unpacked"));
}

#[test]
fn a_file_cut_short_is_refused_as_damaged() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "x").unwrap();
    let pdf = letter("Title", "Text", Format::Pdf).unwrap();
    for bytes in [workbook.save_to_buffer().unwrap(), pdf, file("old.xls")] {
        for tenths in 1..7 {
            let result = read("a", &bytes[..bytes.len() * tenths / 10], &ReadOptions::default());
            assert!(matches!(result, Err(ReadError::Damaged(_))), "{result:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_reader_that_dies_is_a_refusal_and_text_needs_no_reader() {
    let isolated = |name, bytes: &[u8]| {
        read_isolated(Path::new("/usr/bin/false"), name, bytes, &ReadOptions::default(), usize::MAX)
    };
    assert_eq!(
        isolated("a.pdf", &file("scan.pdf")),
        Err(ReadError::Damaged("it crashed the reader".into()))
    );
    assert_eq!(isolated("a.csv", b"a\n1"), Ok(upload("a.csv", "a\n1")));
}

//! Bank statements in their standard formats. All are fictional, and tell of the same two days.

use countersign_documents::Upload;
use countersign_table::Table;

use crate::samples::{BAI2, CAMT, MT940, OFX};
use crate::{only, refusal, table, upload};

const AGREES: &str = "The entries lead from the opening balance to the closing balance.";

fn entries(upload: &Upload, columns: &str) -> Table {
    only(&upload.tables[0].1, columns)
}

#[test]
fn every_format_gives_the_same_entries_whatever_its_name() {
    let expected = "date:date|amount:decimal|currency
        2027-03-14|1200.50|EUR
        2027-03-14|-900|EUR";
    for text in [CAMT, MT940, OFX, BAI2] {
        for name in ["march.txt", "march.xml", "march"] {
            let upload = upload(name, text);
            assert_eq!(entries(&upload, "date amount currency"), table(expected), "{text}");
            assert_eq!(
                Vec::from_iter(upload.tables.iter().map(|it| &*it.0))[..2],
                ["march", "march_balances"]
            );
        }
        let windows = text.replace('\n', "\r\n");
        let wide = format!("\u{feff}{windows}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>();
        for saved in [&*encoding_rs::WINDOWS_1252.encode(&windows).0, &wide] {
            assert_eq!(upload("a", saved), upload("a", text));
        }
    }
}

#[test]
fn a_statement_that_is_cut_short_is_never_taken_for_a_whole_one() {
    for (text, first_entry) in
        [(CAMT, "<Ntry>"), (MT940, ":61:"), (OFX, "<STMTTRN>"), (BAI2, "16,")]
    {
        let start = text.find(first_entry).unwrap();
        let ends = text.trim_end().match_indices('\n').map(|(at, _)| at).filter(|at| *at > start);
        for end in ends.filter(|end| !text[..*end].contains(":62F:")) {
            assert!(
                refusal("a", &text[..end]).starts_with("The file is damaged"),
                "{}",
                &text[..end]
            );
        }
    }
}

#[test]
fn a_balance_that_the_entries_do_not_reach_is_a_warning() {
    for (text, from, to) in [(CAMT, "1300.50", "1310.50"), (MT940, "1300,50", "1310,50")] {
        assert!(upload("a", text).notes.contains(&AGREES.to_owned()));
        let upload = upload("a", text.replace(from, to));
        let warning = "Warning: the opening balance 1000.00 and entries of 300.50 come to 1300.50, but the closing balance is 1310.50.";
        assert!(upload.notes[0].starts_with(warning), "{:?}", upload.notes);
        assert_eq!(only(&upload.tables[1].1, "difference"), table("difference:decimal\n10"));
    }
    assert!(refusal("a", BAI2.replace(",90000,", ",90001,")).contains("control total on line 7"));
}

#[test]
fn camt_has_the_other_party_the_payments_of_a_batch_and_nothing_pending() {
    let upload = upload("a.xml", CAMT);
    assert_eq!(
        entries(&upload, "counterparty iban reference text bank_reference"),
        table(
            "counterparty|iban|reference|text|bank_reference
            Müller & Söhne|DE02120300000000202051|RF18539007547034|Invoice 7|B1
            |||Payment run|B2"
        )
    );
    assert_eq!(
        only(&upload.tables[2].1, "line amount counterparty"),
        table("line:integer|amount:decimal|counterparty\n2|-400|Alder\n2|-500|Birch")
    );
    assert_eq!(upload.notes.last().unwrap(), "Entries that are not booked yet are left out: 1.");
    let notice = CAMT.replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn").replace("Stmt>", "Ntfctn>");
    assert_eq!(crate::upload("a.xml", notice).tables, upload.tables);
    assert!(refusal("a.xml", CAMT.replace(">900.00<", ">9OO<")).contains("`9OO` in Amt on line"));
}

#[test]
fn mt940_is_read_as_german_and_dutch_banks_fill_it() {
    assert_eq!(
        entries(&upload("a.sta", MT940), "counterparty iban reference text"),
        table(
            "counterparty|iban|reference|text
            Müller & Söhne|DE02120300000000202051|E2E-1|Rechnung 2027-0007 vom 1. März
            Alder Lettings|NL70ABNA0987654321||Rent 03/2027"
        )
    );
    let with = |line: &str| {
        let statement = format!(":20:1\n:25:1\n:28C:1\n:34F:EUR0,\n:61:{line}NTRFNONREF");
        entries(&upload("a.sta", statement), "date amount")
            .rows
            .concat()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    for (line, expected) in [
        ("2612310102C5,", "2027-01-02 5"),
        ("2701021231DR5,5", "2026-12-31 -5.5"),
        ("270230RC5,00", "2027-02-28 -5.00"),
        ("270314RDR5,00", "2027-03-14 5.00"),
    ] {
        assert_eq!(with(line), expected);
    }
}

#[test]
fn ofx_reads_the_same_with_its_tags_closed() {
    let closed =
        OFX.lines().map(|line| match line.strip_prefix('<').and_then(|it| it.split_once('>')) {
            Some((tag, value)) if !value.is_empty() && !value.contains('<') => {
                format!("<{tag}>{}</{tag}>", value.replace('&', "&amp;"))
            }
            _ => line.to_owned(),
        });
    let expected = "counterparty|reference|bank_reference\nMüller & Söhne||B1\nAlder|319|B2";
    for text in [OFX, &String::from_iter(closed)] {
        assert_eq!(
            entries(&upload("a.qfx", text), "counterparty reference bank_reference"),
            table(expected)
        );
    }
}

#[test]
fn bai2_passes_over_the_funds_and_joins_what_is_continued() {
    let upload = upload("a.bai", BAI2);
    let expected = "bank_reference|reference|text\nB1|INV-7|Müller, invoice 7\nB2|319|Rent";
    assert_eq!(entries(&upload, "bank_reference reference text"), table(expected));
    assert_eq!(upload.notes, [AGREES]);
    let on_one_line =
        BAI2.replace("Müller,\n", "Müller,/ ").replace("Rent", "Rent/").replace('\n', "  ");
    let with_a_spare_comma = BAI2.replace(",,,015", ",,,/\n88,015");
    for text in [on_one_line.replace("invoice 7", "invoice 7/"), with_a_spare_comma] {
        assert_eq!(crate::upload("a.bai", text), upload);
    }
    let in_yen = crate::upload("a.bai", BAI2.replace("EUR", "JPY"));
    assert_eq!(entries(&in_yen, "amount"), table("amount:decimal\n120050\n-90000"));
}

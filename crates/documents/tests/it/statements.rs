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

#[test]
fn a_statement_that_is_repeated_or_missing_is_a_warning() {
    let month = |month: u8, opening: u8| {
        let closing = opening + 5;
        format!(
            ":20:1\n:25:7\n:28C:{month}\n:60F:C270{month}01EUR{opening},\n:61:270{month}14C5,NTRFNONREF\n:62F:C270{month}28EUR{closing},\n-\n"
        )
    };
    let warnings = |months: [String; 2]| upload("a.sta", months.concat()).notes[1..].concat();
    assert_eq!(warnings([month(4, 15), month(3, 10)]), "");
    assert!(warnings([month(3, 10), month(3, 10)]).contains("3 of account 7 is in the file twice"));
    assert!(
        warnings([month(3, 10), month(5, 40)])
            .contains("opens at 40, but the one before it closed at 15")
    );
}

#[test]
fn payments_that_miss_their_entry_are_a_warning() {
    let warning = "Warning: the payments of line 2 come to -850.00, but its entry books -900.00.";
    assert_eq!(upload("a.xml", CAMT.replace(">400.00", ">350.00")).notes[1], warning);
    assert!(!upload("a.xml", CAMT).notes.concat().contains("Warning"));
}

#[test]
fn further_parties_and_reasons_are_in_the_text() {
    let cell = |text: String, column, row: usize| {
        entries(&upload("a", text), column).rows[row][0].to_string()
    };
    let camt = CAMT
        .replace("</DbtrAcct>", "</DbtrAcct><UltmtDbtr><Nm>Birch</Nm></UltmtDbtr>")
        .replace("</RmtInf>", "</RmtInf><RtrInf><Rsn><Cd>AM04</Cd></Rsn></RtrInf>")
        .replace("</NtryDtls></Ntry>", "</NtryDtls><AddtlNtryInf>Giro</AddtlNtryInf></Ntry>");
    assert_eq!(cell(camt, "text", 0), "Invoice 7 [Ultimate debtor: Birch] [Returned: AM04] Giro");
    assert!(
        cell(MT940.replace("?31", "?23ABWA+Birch?31"), "text", 0)
            .ends_with("März [Ultimate debtor: Birch]")
    );
    for name_and_city in ["Alder A/S/", "Alder A/S/Aarhus"] {
        let text = MT940.replace("Alder Lettings/", name_and_city);
        assert_eq!(cell(text, "counterparty", 1), "Alder A/S");
    }
}

#[test]
fn ofx_without_signs_is_signed_by_its_types_and_its_balances_are_no_entries() {
    let typed = OFX
        .replace("<FITID>B2", "<TRNTYPE>DEBIT<FITID>B2")
        .replace("<FITID>B1", "<TRNTYPE>DEP<FITID>B1");
    let balance =
        "<BANKTRANLIST><STMTTRN><DTPOSTED>20270313<TRNAMT>1000<NAME>Saldo Anterior</STMTTRN>";
    for (text, told) in [
        (
            typed.replace("-900", "900"),
            "The amounts have no signs, so debits are made negative by their type.",
        ),
        (
            typed.replace("<BANKTRANLIST>", balance),
            "Set aside as a balance: `Saldo Anterior | 1000`.",
        ),
    ] {
        let read = upload("a.ofx", text);
        assert_eq!(entries(&read, "amount"), table("amount:decimal\n1200.5\n-900"));
        assert_eq!(read.notes[1..], [told]);
    }
    let reversed = typed.replace("-900", "900").replace("+1200", "-1200");
    assert!(upload("a.ofx", reversed).notes[1].contains("wrong way round"));
}

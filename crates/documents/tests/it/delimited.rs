//! CSV as banks and Excel save it.

use countersign_documents::{DateOrder, DecimalMark, ReadOptions, read};
use countersign_table::Table;

use crate::{refusal, table, upload};

#[track_caller]
fn check(csv: impl AsRef<[u8]>, expected: &str, notes: &[&str]) {
    let upload = upload("file.csv", csv);
    assert_eq!(upload.tables, [("file".into(), table(expected))]);
    assert_eq!(upload.notes, notes);
}

fn column(cells: &[&str]) -> Table {
    upload("file.csv", format!("sep=|\nx\n{}", cells.join("\n"))).tables.remove(0).1
}

#[test]
fn a_german_statement_reads_right() {
    let csv = "Kontoauszug;;;;\r\nKonto:;DE02 1203;;;\r\n\r\nBuchungstag;Empfänger;;Konto;Betrag €\r\n\
        05.01.2027;Müller, Söhne;;0012;1.234,50-\r\n;;;;\r\n13.01.2027;Bäckerei Groß;;4711;20,00\r\n\
        Summe;;;;-1.214,50\r\n\r\nErstellt am 14.01.2027\r\n";
    check(
        encoding_rs::WINDOWS_1252.encode(csv).0,
        "buchungstag:date|empfänger|konto|betrag:decimal
         2027-01-05|Müller, Söhne|0012|-1234.50
         2027-01-13|Bäckerei Groß|4711|20.00",
        &[
            "Skipped above the table: row 1 `Kontoauszug`, row 2 `Konto: | DE02 1203`.",
            "Set aside as a total or balance: row 8 `Summe | -1.214,50`.",
            "Skipped below the table: row 10 `Erstellt am 14.01.2027`.",
        ],
    );
}

#[test]
fn every_separator_and_line_ending_gives_the_same_table() {
    let utf16 =
        "\u{feff}name\tamount\r\nA, B\t1.5\r\nC\t2".encode_utf16().flat_map(u16::to_le_bytes);
    let utf16: Vec<u8> = utf16.collect();
    for csv in [
        b"name,amount\n\"A, B\",1.5\nC,2".as_slice(),
        b"name;amount\rA, B;1,5\rC;2\r",
        b"name|amount\nA, B|1.5\nC|2\n\n",
        b"\xEF\xBB\xBFsep=;\r\nname;amount\r\nA, B;1.5\r\nC;2",
        b"name;amount\nA, B;1,5;\nC;2;\n",
        &utf16,
    ] {
        check(csv, "name|amount:decimal\nA, B|1.5\nC|2", &[]);
    }
    check("amount\n1,50\n2,25", "amount:decimal\n1.50\n2.25", &[]);
}

#[test]
fn amounts_read_in_every_spelling() {
    for spelling in [
        "-1234567.50",
        "(1,234,567.50)",
        "1.234.567,50-",
        "−1 234 567,50 €",
        "-$1,234,567.50",
        "$(1,234,567.50)",
        "CHF -1'234'567.50",
        "-12,34,567.50",
        "-0001234567.50",
        "-1.2345675E+06",
        "－１２３４５６７．５０",
    ] {
        assert_eq!(column(&[spelling]), table("x:decimal\n-1234567.5"), "{spelling}");
    }
}

#[test]
fn codes_stay_text() {
    for code in [
        "007",
        "4111111111111111",
        "+4512345678",
        "INV 1001",
        "12E3",
        "1.23457E+15",
        "1.2.10",
        "10.0.0.1",
        "1,23,4",
        "--5",
        "100.00 CR",
    ] {
        assert_eq!(column(&[code]), table(&format!("x\n{code}")));
    }
    check("bank account,n\n12345678,123456789012", "bank_account|n\n12345678|123456789012", &[]);
    check("Account No.,n\n1200,=\"01\"\n1300,'02", "account_no|n\n1200|01\n1300|02", &[]);
}

#[test]
fn dates_read_in_every_spelling() {
    for spelling in [
        "2027-03-14",
        "14/03/2027",
        "3/14/27",
        "14.03.27",
        "14-Mar-2027",
        "March 14th, 2027",
        "14. März 2027",
        "2027/3/14",
        "2027年3月14日",
        "3/14/2027 12:00 AM",
    ] {
        assert_eq!(column(&[spelling]), table("x:date\n2027-03-14"), "{spelling}");
    }
    check("date,n\n20270314,20270314", "date:date|n:integer\n2027-03-14|20270314", &[]);
    assert_eq!(column(&["2027-03-14T10:00:00+01:00"]), table("x:timestamp\n2027-03-14T09:00:00Z"));
}

#[test]
fn an_ambiguous_column_is_named_and_an_option_settles_it() {
    let csv = "date;amount\n01/02/2027;1.234\n03/04/2027;5";
    check(
        csv,
        "date|amount\n01/02/2027|1.234\n03/04/2027|5",
        &[
            "Column `date` cannot be used until a person chooses: \
             `01/02/2027` in row 2 may be 1 February 2027 or 2 January 2027.",
            "Column `amount` cannot be used until a person chooses: `1.234` in row 2 may be 1.234 or 1234.",
        ],
    );
    let options = ReadOptions {
        date_order: Some(DateOrder::MonthFirst),
        decimal_mark: Some(DecimalMark::Comma),
        debits: None,
    };
    assert_eq!(
        read("file.csv", csv.as_bytes(), &options).unwrap().tables[0].1,
        table("date:date|amount:integer\n2027-01-02|1234\n2027-03-04|5")
    );
}

#[test]
fn a_thousand_among_cents_is_asked_about_and_a_rate_is_not() {
    let csv = "date,amount\n2027-03-14,1.000\n2027-03-15,50.32";
    let asked = upload("a.csv", csv).choices.remove(0);
    assert_eq!(asked.question(), "Is `1.000` in column `amount` 1.000 or 1000?");
    let chosen = read("a.csv", csv.as_bytes(), &asked.readings[1].options).unwrap();
    assert_eq!(
        chosen.tables[0].1,
        table("date:date|amount:decimal\n2027-03-14|1000\n2027-03-15|50.32")
    );
    assert_eq!((chosen.choices[0].chosen, &chosen.choices[0].layout), (Some(1), &asked.layout));
    assert_eq!(column(&["1.085", "1.09"]), table("x:decimal\n1.085\n1.09"));
}

#[test]
fn a_column_that_leaves_no_doubt_settles_its_neighbour() {
    check(
        "posted,due\n01/02/2027,28/02/2027",
        "posted:date|due:date\n2027-02-01|2027-02-28",
        &[
            "Column `posted` is read like the rest of the table, so `01/02/2027` in row 2 is 1 February 2027.",
        ],
    );
}

#[test]
fn a_column_left_as_text_says_why() {
    check(
        "a,b,c\n$1,1,13/01/2027\n€2,2,01/13/2027\n$3,#REF!,14/01/2027",
        "a|b|c\n$1|1|13/01/2027\n€2|2|01/13/2027\n$3|#REF!|14/01/2027",
        &[
            "Column `a` is left as text: it mixes $ and €.",
            "Column `b` is left as text: `#REF!` in row 4 is not a number.",
            "Column `c` is left as text: `01/13/2027` in row 3 is not written like the rest.",
        ],
    );
}

#[test]
fn headers_become_unique_names() {
    check(
        "Amount,amount,,Order,2027,VAT %\n1,2,3,4,5,6",
        "amount:integer|amount_2:integer|column_3:integer|order_:integer|column_2027:integer|vat_percent:integer\n1|2|3|4|5|6",
        &[],
    );
    check(
        "A,1.5\nB,2.5",
        "column_1|column_2:decimal\nA|1.5\nB|2.5",
        &["There is no header row, so the columns are numbered."],
    );
    check(
        "item,price\n,EUR\nA,1\nitem,price\nB,2",
        "item|price:integer\nA|1\nB|2",
        &[
            "Skipped as a repeat of the header: row 4 `item | price`.",
            "Skipped as units: row 2 `EUR`.",
        ],
    );
}

#[test]
fn totals_are_set_aside_and_records_like_them_are_kept() {
    check(
        "name,amount\nA,10\nB,20\n,30",
        "name|amount:integer\nA|10\nB|20",
        &["Set aside as a total or balance: row 4 `30`."],
    );
    check("name,city,n\nA,X,10\nB,Y,20\nC,,30", "name|city|n:integer\nA|X|10\nB|Y|20\nC||30", &[]);
    check(
        "date,payee,n\n2027-01-01,A,10\n2027-01-02,Total,10",
        "date:date|payee|n:integer\n2027-01-01|A|10\n2027-01-02|Total|10",
        &[],
    );
    check(
        "date,payee,ref,n\n2027-01-01,A,x,10\n2027-01-02,Total,,60",
        "date:date|payee|ref|n:integer\n2027-01-01|A|x|10\n2027-01-02|Total||60",
        &[],
    );
    check(
        "name,city,n\nA,X,10\nTotal Energies,,45",
        "name|city|n:integer\nA|X|10\nTotal Energies||45",
        &["Kept, but may be a total: row 3 `Total Energies | 45`."],
    );
}

#[test]
fn rows_that_would_be_misread_are_refused() {
    assert_eq!(
        refusal("a.csv", "name,amount\nA,1\n\n\"B,2\nC,3"),
        "The file is damaged: a quotation mark on line 4 is never closed. Export or save it again."
    );
    assert_eq!(
        refusal("a.csv", "name,amount\nA,1\nB,1,200\nC,3"),
        "The file is damaged: line 3 has 3 fields where the first row has 2; a value that holds \
         the separator needs quotation marks. Export or save it again."
    );
}

#[test]
fn any_text_gives_a_refusal_or_a_table_that_survives_storage() {
    let parts = [
        ",",
        ",",
        ";",
        "\n",
        "\n",
        "\"",
        "1",
        "0",
        "25",
        ".",
        "-",
        "/",
        ":",
        " ",
        "é",
        "€",
        "Total",
        "2027-01-31",
        "01/02/2027",
        "10:30",
        "E+",
        "n/a",
        "true",
        "(",
        ")",
        "年",
        "sep=",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..3000 {
        let text: String =
            (0..random.usize(..40)).map(|_| parts[random.usize(..parts.len())]).collect();
        let Ok(upload) = read("a.csv", text.as_bytes(), &ReadOptions::default()) else { continue };
        let table = &upload.tables[0].1;
        assert!(table.rows.iter().all(|row| row.len() == table.columns.len()), "{text:?}");
        let stored = serde_json::to_string(&upload).unwrap();
        assert_eq!(serde_json::from_str(&stored).ok(), Some(upload), "{text:?}");
    }
}

#[test]
fn a_code_page_is_found_however_far_down_its_first_letter_is() {
    let csv = format!("name\n{}{}", "Smith\n".repeat(1_000), "Müller Söhne\n".repeat(1_000));
    let legacy = encoding_rs::WINDOWS_1252.encode(&csv).0;
    assert_eq!(upload("file.csv", &legacy), upload("file.csv", &csv));
    assert_eq!(
        refusal("file.csv", [csv.as_bytes(), &legacy].concat()),
        "The file is damaged: it is not valid UTF-8. Export or save it again."
    );
}

#[test]
fn a_short_year_that_may_come_first_is_asked_about() {
    let csv = "date\n27-03-02\n27-03-14";
    let asked = upload("a.csv", csv).choices.remove(0);
    assert!(asked.is_open());
    assert_eq!(asked.question(), "Is `27-03-02` in column `date` 27 March 2002 or 2 March 2027?");
    let chosen = |csv: &str| read("a.csv", csv.as_bytes(), &asked.readings[1].options).unwrap();
    assert_eq!(chosen(csv).tables[0].1, table("date:date\n2027-03-02\n2027-03-14"));
    let of_months = chosen("date\n01/02/2027").choices.remove(0);
    assert!(of_months.is_open() && of_months.layout != asked.layout);
    assert_eq!(upload("a.csv", "date\n27-03-14").choices[0].usual, Some(0));
    check("date\n02/03/27\n14/03/27", "date:date\n2027-03-02\n2027-03-14", &[]);
    check("date\n14.03.27", "date:date\n2027-03-14", &[]);
}

#[test]
fn pounds_are_amounts_whichever_code_page_is_guessed() {
    let read = upload("a.csv", b"name,paid\n\"A\",\"\xA310.00\"\n\"B\",\"\xA35.50\"");
    assert_eq!(read.tables[0].1, table("name|paid:decimal\nA|10\nB|5.5"));
    assert!(read.notes.concat().contains('£'));
}

#[test]
fn an_amount_that_spills_into_a_spare_column_is_a_warning() {
    let notes = |rows: &str| upload("a.csv", format!("name,amount,note\n{rows}")).notes.concat();
    assert!(notes("A,1,200.00\nB,9.00").contains("split at its comma"));
    assert!(notes("A,1,200.00,\nB,9.00,\nC,5.00,").contains("split at its comma"));
    assert!(!notes("A,1,200\nB,9").contains("Warning"));
}

#[test]
fn a_row_of_dashes_is_an_empty_one() {
    check("name,a,b\n,-,-\nA,1,2", "name|a:integer|b:integer\nA|1|2", &[]);
}

//! Reports and letters, read back from each format.

use countersign_documents::{Format, Report, letter, render};

use crate::{part, table, texts, upload};

fn report() -> Report {
    Report {
        results: Vec::new(),
        title: "Open <Entries>".into(),
        company: "Fictional Ltd.".into(),
        details: vec![("As of".into(), "2027-01-31".into())],
        table: table(
            "customer|entryNo:integer|due_date:date|amount:decimal
             Ромашка|1001|2027-01-05|1234567.1
             Αθήνα & Co|1002|0001-01-01|-0.2
             Ромашка|1003|2027-01-07|0.2",
        ),
        group_by: Some(0),
        totals: vec![3],
    }
}

/// With a tab between cells, and no empty lines.
fn pdf_text(pdf: Vec<u8>) -> String {
    let cells = |line: &str| {
        Vec::from_iter(line.split("  ").map(str::trim).filter(|it| !it.is_empty())).join("\t")
    };
    let text = upload("a.pdf", pdf).text.unwrap();
    text.lines().filter(|line| !line.is_empty()).map(|line| cells(line) + "\n").collect()
}

#[test]
fn a_pdf_has_its_heading_groups_and_totals() {
    assert_eq!(
        pdf_text(render(&report(), Format::Pdf).unwrap()),
        "Fictional Ltd.\nOpen <Entries>\nAs of\t2027-01-31\nEntry no\tDue date\tAmount\n\
         Ромашка\n1001\t2027-01-05\t1,234,567.10\n1003\t2027-01-07\t0.20\n\
         Total for Ромашка\t1,234,567.30\n\
         Αθήνα & Co\n1002\t-0.20\nTotal for Αθήνα & Co\t-0.20\nTotal\t1,234,567.10\n\
         Fictional Ltd. · Open <Entries>\tPage 1 of 1\n"
    );
}

#[test]
fn every_page_repeats_the_header_and_no_word_is_lost() {
    let long = "word ".repeat(2500) + &"z".repeat(500);
    let table = table(&format!("note|amount:decimal\n{long}|1{}", "\nshort|1".repeat(60)));
    let text = pdf_text(render(&Report { table, ..Report::default() }, Format::Pdf).unwrap());
    let count = |part: &str| text.matches(part).count();
    let pages = count("[Page ");
    assert!(pages > 2 && text.ends_with(&format!("Page {pages} of {pages}\n")));
    assert_eq!(["Note\tAmount", "word", "z", "short\t1.00"].map(count), [pages, 2500, 500, 60]);
}

#[test]
fn a_character_that_cannot_be_shown_leaves_its_code() {
    let pdf = letter("", "a\u{1}b \u{10FFFD}", Format::Pdf).unwrap();
    assert_eq!(pdf_text(pdf), "a[U+0001]b [U+10FFFD]\nPage 1 of 1\n");
}

#[test]
fn a_wide_table_turns_the_page() {
    let is_turned = |columns: usize| {
        let text = ["a:decimal", "1234567.89"].map(|cell| vec![cell; columns].join("|")).join("\n");
        let word = render(&Report { table: table(&text), ..report() }, Format::Word).unwrap();
        part(&word, "word/document.xml").contains("landscape")
    };
    assert_eq!([5, 11].map(is_turned), [false, true]);
}

#[test]
fn word_has_the_same_cells_under_a_repeating_header() {
    let body = part(&render(&report(), Format::Word).unwrap(), "word/document.xml");
    assert_eq!(body.matches("<w:tblHeader>").count(), 1);
    assert_eq!(
        texts(&body, "tc").join("|"),
        "Entry no|Due date|Amount|Ромашка|1001|2027-01-05|1,234,567.10|1003|2027-01-07|0.20|\
         Total for Ромашка|1,234,567.30|Αθήνα & Co|1002||-0.20|Total for Αθήνα & Co|-0.20|\
         Total|1,234,567.10"
    );
}

#[test]
fn excel_has_the_totals_as_numbers() {
    let sheet = part(&render(&report(), Format::Excel).unwrap(), "xl/worksheets/sheet1.xml");
    assert_eq!(
        texts(&sheet, "v").join(" "),
        "1001 46392 1234567.1 1003 46394 0.2 1234567.3 1002 -0.2 -0.2 1234567.1"
    );
}

#[test]
fn xml_has_plain_values_in_their_groups() {
    let mut report = report();
    report.table.rows = vec![report.table.rows.remove(1)];
    assert_eq!(
        String::from_utf8(render(&report, Format::Xml).unwrap()).unwrap(),
        r#"<?xml version="1.0" encoding="UTF-8"?>
<report title="Open &lt;Entries&gt;" company="Fictional Ltd.">
<detail name="As of">2027-01-31</detail>
<column name="customer" kind="text"></column>
<column name="entryNo" kind="integer"></column>
<column name="due_date" kind="date"></column>
<column name="amount" kind="decimal"></column>
<group value="Αθήνα &amp; Co">
<row><field name="customer">Αθήνα &amp; Co</field><field name="entryNo">1002</field><field name="amount">-0.2</field></row>
<subtotal><field name="amount">-0.2</field></subtotal>
</group>
<total><field name="amount">-0.2</field></total>
</report>
"#
    );
}

#[test]
fn a_total_is_never_partial_or_rounded() {
    let refusal = |report: Report| render(&report, Format::Html).unwrap_err().to_string();
    let mut cut = report();
    cut.table.cut(2);
    assert_eq!(
        refusal(cut),
        "More rows match than the report holds, so its totals would be wrong. Narrow the filters."
    );
    let table = table("a:decimal\n10000000000000000000000000\n0.00001");
    assert_eq!(
        refusal(Report { table, totals: vec![0], ..Report::default() }),
        "A total needs more than 28 digits. Round the column first."
    );
    assert_eq!(
        refusal(Report { totals: vec![0], ..report() }),
        "Column `customer` cannot be summed: it is text."
    );
}

const LETTER: &str = "# Reminder\n\nPay **now** <script>x</script> ![a](http://b.example)\n\n\
    1. One\n   - Two\n\n## Due\n\n|No|Sum|\n|-|-|\n|7|1.50|";

#[test]
fn a_letter_keeps_its_structure_and_raw_html_stays_text() {
    let write = |format| letter("Reminder", LETTER, format).unwrap();
    assert_eq!(
        pdf_text(write(Format::Pdf)),
        "Reminder\nPay now <script>x</script> a (http://b.example)\n1. One\n• Two\nDue\n\
         No\tSum\n7\t1.50\nReminder\tPage 1 of 1\n"
    );
    assert_eq!(
        texts(&part(&write(Format::Word), "word/document.xml"), "p").join("|"),
        "Reminder|Pay now <script>x</script> a (http://b.example)|1.One|•Two|Due|No|Sum|7|1.50|"
    );
    let html = String::from_utf8(write(Format::Html)).unwrap();
    assert!(html.contains("Pay <b>now</b> &lt;script&gt;x&lt;/script&gt; a (http://b.example)"));
    assert!(html.contains(r#"<td class="right whole">1.50</td>"#));
}

#[test]
fn any_markdown_gives_a_well_formed_letter() {
    let parts = [
        "**",
        "# ",
        "\n",
        "\n\n",
        "- ",
        "1. ",
        "> ",
        "|a|b|\n|-|-|\n",
        "|",
        "`",
        "<b>",
        "&#1;",
        " ",
        "é",
        "\u{301}",
        "[x](y)",
        "---",
        "word",
        "\u{2029}",
        "\u{200f}",
        "\t",
        "\r",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let text: String =
            (0..random.usize(..30)).map(|_| parts[random.usize(..parts.len())]).collect();
        assert!(letter("T", &text, Format::Pdf).is_ok(), "{text:?}");
        let body = part(&letter("T", &text, Format::Word).unwrap(), "word/document.xml");
        assert_eq!(texts(&body, "p")[0], "T", "{text:?}");
    }
}

#[test]
fn html_keeps_a_document_number_on_one_line() {
    let html = render(&Report { table: table("no\nPS-INV1"), ..Report::default() }, Format::Html);
    assert!(String::from_utf8(html.unwrap()).unwrap().contains(r#"<td class="whole">PS-INV1<"#));
}

//! What a workbook says other than by its cells' values.

use countersign_documents::Upload;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::{only, table, upload};

fn workbook(fill: impl FnOnce(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>) -> Upload {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    upload("a.xlsx", workbook.save_to_buffer().unwrap())
}

fn style(code: &str) -> Format {
    Format::new().set_num_format(code)
}

#[test]
fn currencies_that_only_formats_tell_apart_are_not_added_up() {
    let amounts = |formats: [&str; 2], beside: [&str; 2]| {
        let read = workbook(|sheet| {
            sheet.write_row(0, 0, ["Detail", "Amount"])?.write_column(1, 0, beside)?;
            sheet.write_with_format(1, 1, 5, &style(formats[0]))?;
            sheet.write_with_format(2, 1, 7, &style(formats[1]))
        });
        (only(&read.tables[0].1, "amount"), read.notes.concat())
    };
    let mixed = ["[$€-407]#,##0.00", "\"$\"#,##0.00"];
    assert_eq!(
        amounts(mixed, ["a", "b"]),
        (table("amount\n5 €\n7 $"), "Column `amount` is left as text: it mixes € and $.".into())
    );
    let numbers = (table("amount:integer\n5\n7"), String::new());
    assert_eq!(amounts(mixed, ["EUR", "USD"]), numbers);
    assert_eq!(amounts(["[$EUR] 0.00", "0.00\\ \"€\""], ["a", "b"]), numbers);
    assert_eq!(amounts(["[$$-409]0.00", "[$-407]0.00\\ _€"], ["a", "b"]), numbers);
}

#[test]
fn a_merged_name_holds_for_each_row_and_a_merged_amount_counts_once() {
    let read = workbook(|sheet| {
        sheet.write_row(0, 0, ["Vendor", "Amount", "Invoiced"])?.write_column(1, 1, [100, 200])?;
        sheet.merge_range(1, 0, 2, 0, "Alder", &Format::new())?;
        sheet.merge_range(1, 2, 2, 2, "", &Format::new())?.write(1, 2, 300)
    });
    let expected = "vendor|amount:integer|invoiced:integer\nAlder|100|300\nAlder|200|";
    assert_eq!(read.tables[0].1, table(expected));
    assert!(read.notes.concat().contains("merged over several rows, the first in row 2"));
}

#[test]
fn dates_that_excel_may_have_swapped_are_a_warning() {
    let notes = |day| {
        let read = workbook(|sheet| {
            let date = ExcelDateTime::from_ymd(2027, 2, day)?;
            sheet.write(0, 0, "Date")?.write(2, 0, "14/03/2027")?;
            sheet.write_with_format(1, 0, date, &style("mm/dd/yyyy"))
        });
        read.notes.concat()
    };
    assert!(notes(3).contains("Excel may have swapped the day and the month"));
    assert_eq!(notes(23), "");
}

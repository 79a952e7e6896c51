//! Totals among the records, known by their arithmetic.

use crate::{cells, upload};

#[test]
fn a_row_that_sums_those_above_and_is_unlike_them_is_set_aside() {
    for rows in [
        "A,2027-03-14,100\nA,2027-03-15,200\nA Total,,300\nB,2027-03-16,50\nB Total,,50\nGrand Total,,350",
        "A,2027-03-14,100\nA,2027-03-15,200\nA jumla,,300\nB,2027-03-16,50\nB jumla,,50\nJumla,,350",
        "1,2027-03-14,100\n1,,100\n2,2027-03-15,200\n2,2027-03-16,50\n2,,250\n,,350",
        "A,x,100\nB,y,200\nC,z,50\nGesamtergebnis,,350",
        "A,EUR,100\nB,EUR,200\nC,EUR,50\n,EUR,350",
    ] {
        let csv = format!("Vendor,Detail,Amount\n{rows}");
        assert_eq!(cells(&csv, "amount"), "100 200 50", "{csv}");
        assert!(upload("a.csv", &csv).notes[0].starts_with("Set aside as a total"), "{csv}");
    }
    assert_eq!(cells("Name;Betrag\nA;1,50\nB;2,00\nCelkem;3,50", "betrag"), "1.50 2.00");
}

#[test]
fn a_record_that_adds_up_by_chance_is_kept() {
    for (csv, amounts) in [
        ("Name,Date,Amount\nA,2027-03-14,10\nB,2027-03-15,20\nC,2027-03-16,30", "10 20 30"),
        ("Name,Date,Amount\nA,2027-03-14,10\nB,,10\nC,2027-03-16,5", "10 10 5"),
        ("Line,Name,Date,Amount\n1,A,2027-03-14,10\n2,B,2027-03-15,20\n3,C,,7", "10 20 7"),
        ("Name,Amount\nA,50\nTotal Quality Logistics,50", "50 50"),
    ] {
        assert_eq!(cells(csv, "amount"), amounts, "{csv}");
    }
}

#[test]
fn a_row_with_half_the_evidence_is_kept_and_told_of() {
    for (csv, row) in [
        ("Name,Amount\nA,1\nB,2\nC,4\nJumla,7", "row 5 `Jumla | 7`"),
        ("Name,Date,Amount\nA,2027-03-14,1\nA,2027-03-15,2\nA Total,,4", "row 4 `A Total | 4`"),
    ] {
        assert_eq!(upload("a.csv", csv).notes, [format!("Kept, but may be a total: {row}.")]);
    }
}

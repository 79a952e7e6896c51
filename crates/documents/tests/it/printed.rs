//! A printed bill's totals and dates. All are fictional.

use countersign_documents::PrintedBill;

/// As `net total`.
fn totals(page: &str) -> String {
    let bill = PrintedBill::of(page);
    let spelt =
        bill.nets.first().into_iter().chain(&bill.total).map(|it| it.normalize().to_string());
    Vec::from_iter(spelt).join(" ")
}

#[test]
fn totals_are_found_by_their_labels() {
    for (page, expected) in [
        ("Subtotal   1,890.00\nSales tax 10%   189.00\nTotal   $2,079.00", "1890 2079"),
        ("Total due: USD 1,140", "1140 1140"),
        (
            "Netto  1.000,00 €\nMwSt. 19 % auf 600,00  114,00\nMwSt. 7 % auf 400,00  28,00\nGesamtbetrag  1.142,00 €",
            "1000 1142",
        ),
        ("Total HT  1 250,00\nTVA 20 %  250,00\nTotal TTC  1 500,00 €", "1250 1500"),
        ("Net        VAT        Total\n400.00     100.00     500.00", "400 500"),
        ("Subtotal  1,000.00\nDiscount  -100.00\nVAT 5%  45.00\nTotal  945.00", "900 945"),
        ("Subtotal  500.00\nFreight  25.00\nTotal  525.00", "525 525"),
        ("Total  1,000.00\nDeposit paid  300.00\nAmount due  700.00", "1000 1000"),
        ("Previous balance  250.00\nThis invoice  80.00\nTotal due  330.00", "80 80"),
        ("Carried forward  700.00\nBrought forward  700.00\nTotal  900.00", "900 900"),
        (
            "Qty  Description  Total\n2  Desk  5,000.00\nDiscount  -500.00\nTotal  4,500.00",
            "4500 4500",
        ),
        ("VAT no. 12345678\nI alt inkl. moms  125,00\nHeraf moms  25,00", "100 125"),
        ("Thank you for your order 4711", ""),
    ] {
        assert_eq!(totals(page), expected, "{page}");
    }
}

#[test]
fn a_date_has_two_readings_only_where_the_page_allows_both() {
    let days = |page| {
        let PrintedBill { dates, due_dates, .. } = PrintedBill::of(page);
        format!("{dates:?} {due_dates:?}")
    };
    assert_eq!(days("Date: 03/01/2027"), "[2027-01-03, 2027-03-01] []");
    assert_eq!(days("Date  03/01/2027   Due date  03/31/2027"), "[2027-03-01] [2027-03-31]");
    assert_eq!(days("Lieferdatum  02.01.2027\nRechnungsdatum  03.01.2027"), "[2027-01-03] []");
    assert_eq!(
        days("Invoice date     Due\n3 March 2027     April 2, 2027"),
        "[2027-03-03] [2027-04-02]"
    );
}

#[test]
fn a_credit_note_is_known_by_its_title() {
    let kinds =
        ["CREDIT NOTE\nFor invoice 7", "Invoice\nPaid by credit card", "Gutschrift Nr. 7", "Hello"];
    assert_eq!(
        kinds.map(|it| PrintedBill::of(it).is_credit),
        [Some(true), Some(false), Some(true), None]
    );
}

#[test]
fn no_page_makes_it_panic() {
    let parts = "Total|VAT|Previous balance|Net|Date|1.234,50|79228162514264337593543950335|31/12/2027|%|€|  |\n|\t|ø";
    let parts = Vec::from_iter(parts.split('|'));
    for seed in 0..2_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let page = Vec::from_iter((0..30).map(|_| parts[rng.usize(..parts.len())])).join(" ");
        let bill = PrintedBill::of(&page);
        assert_eq!(bill.total.is_some(), !bill.nets.is_empty(), "{page}");
    }
}

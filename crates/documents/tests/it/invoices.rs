//! Electronic invoices, alone and within a PDF.

use crate::samples::{CII, UBL, pdf};
use crate::{only, refusal, table, upload};

#[test]
fn ubl_and_cii_give_the_same_exact_tables() {
    let read = upload("bill.xml", UBL);
    assert_eq!(upload("bill.xml", CII), read);
    let [(_, header), (lines_name, lines), (_, charges)] = &read.tables[..] else {
        panic!("{read:?}")
    };
    assert_eq!(
        only(header, "number date due_date currency net tax total is_credit seller buyer seller_tax_number payable iban order_number"),
        table(
            "number|date:date|due_date:date|currency|net:decimal|tax:decimal|total:decimal|is_credit:boolean|seller|buyer|seller_tax_number|payable:decimal|iban|order_number
            FJ-2041|2027-03-14|2027-04-13|EUR|1184|296|1480|false|Fernhill Joinery|Larkspur|DK12345678|1000|DK5000400440116243|PO-9"
        )
    );
    assert_eq!(
        only(lines, "description quantity unit unit_price charges net"),
        table(
            "description|quantity:decimal|unit|unit_price:decimal|charges:decimal|net:decimal
            Screw|250|H87|0.12|-5|25
            Desk|1|H87|1139||1139"
        )
    );
    assert_eq!(only(charges, "reason net"), table("reason|net:decimal\nFreight|20"));
    assert_eq!((&**lines_name, &read.notes[..]), ("bill_lines", &[][..]));
    assert_eq!(
        (&*read.attachments[0].name, &read.attachments[0].bytes.0[..]),
        ("hours.txt", &b"hours"[..])
    );
    assert!(read.text.unwrap().starts_with("number: FJ-2041\ndate: 2027-03-14\n"));
}

#[test]
fn a_credit_is_known_however_it_is_written_and_keeps_its_signs() {
    let as_note = UBL.replace("<Invoice ", "<CreditNote ").replace("</Invoice>", "</CreditNote>");
    let as_note =
        as_note.replace("InvoiceLine", "CreditNoteLine").replace("InvoicedQ", "CreditedQ");
    for (text, total) in [
        (as_note, "1480"),
        (CII.replace(">380<", ">381<"), "1480"),
        (UBL.replace(">1480", ">-1480"), "-1480"),
    ] {
        let read = upload("a.xml", text);
        let expected = format!("is_credit:boolean|total:decimal\ntrue|{total}");
        assert_eq!(
            (only(&read.tables[0].1, "is_credit total"), read.tables[1].1.rows.len()),
            (table(&expected), 2)
        );
    }
}

#[test]
fn what_does_not_add_up_is_told_and_what_cannot_be_read_is_refused() {
    assert_eq!(
        upload(
            "a.xml",
            UBL.replace(">25.00<", ">26.00<").replace("<IssueDate>2027-03-14</IssueDate>", "")
        )
        .notes,
        [
            "Warning: the invoice has no date.",
            "Warning: its lines and charges come to 1185.00, but the invoice states a net amount of 1184.00.",
        ]
    );
    assert!(
        refusal("a.xml", UBL.replace(">1480.00", ">1.480,00"))
            .contains("`1.480,00` in TaxInclusiveAmount on line 13 is not a number")
    );
    assert!(refusal("a.xml", &UBL[..900]).starts_with("The file is damaged"));
    let deep = UBL
        .replace("<ID>FJ", &format!("{}{}<ID>FJ", "<a>".repeat(100_000), "</a>".repeat(100_000)));
    assert!(refusal("a.xml", deep).contains("more than 100 levels"));
    assert_eq!(upload("a.xml", "<Invoice>mine</Invoice>").text.unwrap(), "<Invoice>mine</Invoice>");
}

#[test]
fn a_page_that_disagrees_with_the_xml_within_it_is_a_warning() {
    let notes = |page: &str| {
        let read = upload(
            "a.pdf",
            pdf(&[
                "<</Type/Catalog/Pages 2 0 R/Names<</EmbeddedFiles<</Kids[<</Names[(x)<</F(factur-x.xml)/EF<</F 5 0 R>>>>]>>]>>>>>>",
                "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 995 842]>>",
                "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</A<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
                &format!("|BT/A 9 Tf 40 760 Td({page})Tj ET"),
                &format!("|{CII}"),
            ]),
        );
        assert_eq!(read.tables, upload("a.xml", CII).tables);
        assert_eq!(Vec::from_iter(read.attachments.iter().map(|it| &*it.name)), ["hours.txt"]);
        read.notes.concat()
    };
    let page = "Invoice FJ 2041 of 14. March 2027. Net 1 184,00, VAT EUR296,00, total 1.480,00. DK50 0040 0440 1162 43";
    assert_eq!(notes(page), "");
    for (from, to, told) in [
        ("1.480,00", "11.480,00", "total 1480.00"),
        ("2041", "2014", "number FJ-2041"),
        ("14. March", "15. March", "date 2027-03-14"),
        ("1162 43", "9999 43", "iban DK5000400440116243"),
    ] {
        let notes = notes(&page.replace(from, to));
        assert!(notes.contains("disagree") && notes.contains(&format!("XML's {told}.")), "{notes}");
    }
}

#[test]
fn a_discounts_last_day_is_not_the_due_date() {
    let with = |discount: &str| {
        let term = format!(
            "<SpecifiedTradePaymentTerms><Description>2% off</Description><DueDateDateTime><DateTimeString>20270324\
             </DateTimeString></DueDateDateTime>{discount}</SpecifiedTradePaymentTerms><SpecifiedTradePaymentTerms>"
        );
        upload("a.xml", CII.replace("<SpecifiedTradePaymentTerms>", &term))
    };
    for (discount, notes) in [("<ApplicableTradePaymentDiscountTerms/>", 0), ("", 1)] {
        let read = with(discount);
        let expected = "due_date:date|terms\n2027-04-13|2% off (2027-03-24); (2027-04-13)";
        assert_eq!(only(&read.tables[0].1, "due_date terms"), table(expected));
        assert_eq!(read.notes.len(), notes);
    }
}

#[test]
fn every_account_is_kept_and_an_unusual_way_to_settle_is_told() {
    let giro = "<PaymentMeans><PaymentMeansCode>59</PaymentMeansCode><PayeeFinancialAccount><ID>5050-1055</ID>\
        </PayeeFinancialAccount></PaymentMeans><PaymentMeans>";
    let read = upload("a.xml", UBL.replace("<PaymentMeans>", giro).replace(">380<", ">389<"));
    assert_eq!(
        only(&read.tables[0].1, "iban other_accounts is_direct_debit is_self_billed"),
        table(
            "iban|other_accounts|is_direct_debit:boolean|is_self_billed:boolean\nDK5000400440116243|5050-1055|true|true"
        )
    );
    assert_eq!(read.notes.len(), 2);
    let negative = upload("a.xml", UBL.replace(">380<", ">381<").replace(">1480", ">-1480"));
    assert!(negative.notes.concat().contains("this credit note has a negative total"));
}

//! A bank's own tables: their signs, their balances and their habits.

use countersign_documents::read;
use rust_xlsxwriter::{Format, Workbook};

use crate::{cells, only, table, upload};

#[test]
fn money_out_is_negative_however_it_is_marked() {
    for (csv, amount) in [
        ("Tag;Name;Umsatz;S/H\n14.03.2027;A;1.200,00;H\n15.03.2027;B;900,00;S", "umsatz"),
        ("Datum;Af Bij;Bedrag (EUR)\n20270314;Bij;1200,00\n20270315;Af;900,00", "bedrag_eur"),
        ("Date,Amount,Type\n2027-03-14,1200.00,Credit\n2027-03-15,900.00,Debit", "amount"),
        ("Date,Amount,\n2027-03-14,1200.00,CR\n2027-03-15,900.00,", "amount"),
        ("Date,Amount\n2027-03-14,\"1,200.00 CR\"\n2027-03-15,900.00 DR", "amount"),
        ("Date,Amount\n2027-03-14,1200.00Cr\n2027-03-15,900.00", "amount"),
        ("Date,Paid out,Paid in\n2027-03-14,,1200.00\n2027-03-15,900.00,", "amount"),
        ("Date,Debit,Credit\n2027-03-14,0.00,1200.00\n2027-03-15,-900.00,0.00", "amount"),
        ("Date,Debit,Credit\n2027-03-14,,-1200.00\n2027-03-15,900.00,", "amount"),
        ("2027-03-14,A,,1200.00,1300.00\n2027-03-15,B,900.00,,400.00", "amount"),
        ("Date,Amount,Type\n2027-03-14,1200.00,Credit\n2027-03-15,-900.00,Debit", "amount"),
        ("Date,Amount,D/K\n2027-03-14,1200.00,K\n2027-03-15,900.00,D", "amount"),
        ("Tarih;Tutar;B/A\n14.03.2027;1.200,00;A\n15.03.2027;900,00;B", "tutar"),
        ("Дата;Приход;Расход\n14.03.2027;1200,00;0,00\n15.03.2027;0,00;900,00", "amount"),
        (
            "Datum;Gutschrift in CHF;Lastschrift in CHF\n14.03.2027;1200.00;\n15.03.2027;;-900.00",
            "amount",
        ),
        (
            "Date,Keluar,Masuk,Baki\n2027-03-14,,1200.00,1300.00\n2027-03-15,900.00,,400.00",
            "amount",
        ),
        (
            "Date,Direction,Fee amount,Amount after fees\n2027-03-14,IN,0.00,1200.00\n2027-03-15,OUT,4.10,900.00",
            "amount_after_fees",
        ),
    ] {
        assert_eq!(cells(csv, amount), "1200.00 -900.00", "{csv}");
    }
}

#[test]
fn what_is_no_statement_keeps_its_signs_and_its_rows() {
    for csv in [
        "Date,Account,Amount,D/C\n2027-03-14,6100,12.00,D\n2027-03-14,1010,9.00,C",
        "Date,Account,Text,Amount\n2027-03-14,6100,Opening balance,12.00\n2027-03-14,1010,Opening balance,9.00",
        "Date,Amount,Grade\n2027-03-14,12.00,D\n2027-03-15,9.00,C",
        "Date,Amount,Flag\n2027-03-14,12.00,c\n2027-03-15,9.00,",
        "Date,Payee,Amount\n2027-03-14,New Balance,12.00\n2027-03-15,Opening balance refund,9.00",
        "Date,Account,Text,Amount\n2027-03-14,1200 Bank,Opening balance,12.00\n2027-03-14,3000 Equity,Opening balance,9.00",
        "Date,Payment Type,Amount\n2027-03-14,Debit,12.00\n2027-03-15,Credit,9.00",
        "Date,Gegenkonto,Amount,S/H\n2027-03-14,8400,12.00,S\n2027-03-15,8400,9.00,H",
        "Date,Amount,Type\n2027-03-14,12.00,A\n2027-03-15,9.00,B",
        "Name,Amount,Type\nA,12.00,Debit\nB,9.00,Credit",
    ] {
        assert_eq!(cells(csv, "amount"), "12.00 9.00", "{csv}");
    }
}

#[test]
fn balances_are_no_transactions_and_are_checked() {
    let csv = "Date,Details,Amount\n2027-03-01,Opening balance,9000.00\n2027-03-14,A,100.00\n\
        2027-03-15,B,200.00\n2027-03-31,Closing balance as of 31 March,9300.00";
    let last_note = |csv: &str| upload("a.csv", csv).notes.pop().unwrap_or_default();
    assert_eq!(cells(csv, "amount"), "100.00 200.00");
    assert!(last_note(csv).starts_with("The entries lead"));
    assert!(
        last_note(&csv.replace("9300", "9400"))
            .contains("come to 9300.00, but the closing balance is 9400.00")
    );
    let reworded = csv
        .replace("Opening balance", "SOLDE CREDITEUR AU 1")
        .replace("Closing balance", "Balance at end");
    assert_eq!(cells(&reworded, "amount"), "100.00 200.00");
    let newest_first = "Date,Amount,Balance\n2027-03-15,-5.00,105.00\n2027-03-14,10.00,110.00";
    assert_eq!(last_note(newest_first), "");
    assert!(
        last_note(&newest_first.replace("105", "104"))
            .starts_with("Warning: the amounts do not lead")
    );
}

#[test]
fn signs_that_cannot_be_trusted_are_a_warning() {
    for (csv, told) in [
        (
            "Date,Type,Amount\n2027-03-14,Deposit,5.00\n2027-03-15,Withdrawal,2.00\n2027-03-16,Fee,1.00",
            "has no signs",
        ),
        ("Date,Amount,Balance\n2027-03-14,5.00,20.00\n2027-03-15,2.00,18.00", "lack its signs"),
        (
            "Date,Paid out,Paid in,Balance\n2027-03-14,,2.00,18.00\n2027-03-15,5.00,,23.00",
            "wrong way round",
        ),
        ("Date,Amount,D/C\n2027-03-14,-5.00,C\n2027-03-15,2.00,D", "left as written"),
        ("Date,Keluar,Masuk\n2027-03-14,,5.00\n2027-03-15,2.00,", "No signed amount"),
    ] {
        assert!(upload("a.csv", csv).notes.concat().contains(told), "{csv}");
    }
}

#[test]
fn a_file_that_may_be_a_ledger_or_an_unheaded_cards_waits_for_a_person() {
    for csv in [
        "Date,Debit,Credit,Balance\n2027-03-14,,2.00,18.00\n2027-03-15,5.00,,23.00",
        "2027-03-14,Payment,,2.00,18.00\n2027-03-15,Taxi,5.00,,23.00",
        "Posting Date,Document No.,Debit Amount,Credit Amount\n2027-03-14,G1,,2.00\n2027-03-15,G2,5.00,",
        "Date,Vch No.,Amount,Balance\n2027-03-14,1,2.00 Cr,18.00 Dr\n2027-03-15,2,5.00 Dr,23.00 Dr",
        "Date,Text,Amount,D/C\n2027-03-01,Opening balance,20.00,\n2027-03-14,A,2.00,C\n\
         2027-03-15,B,5.00,D\n2027-03-31,Closing balance,23.00,",
    ] {
        let choice = upload("a.csv", csv).choices.remove(0);
        assert!(choice.is_open(), "{csv}");
        for (reading, amounts) in choice.readings.iter().zip(["2.00\n-5.00", "-2.00\n5.00"]) {
            let chosen = read("a.csv", csv.as_bytes(), &reading.options).unwrap();
            let expected = table(&format!("amount:decimal\n{amounts}"));
            assert_eq!(only(&chosen.tables[0].1, "amount"), expected, "{csv}");
            assert!(!chosen.choices[0].is_open() && !chosen.notes.concat().contains("Warning"));
        }
    }
}

#[test]
fn a_banks_debits_need_no_choice() {
    let choices =
        |csv: &str| Vec::from_iter(upload("a.csv", csv).choices.iter().map(|it| it.usual));
    assert_eq!(choices("Date,Debit,Credit\n2027-03-14,,2.00\n2027-03-15,5.00,"), [Some(0)]);
    assert_eq!(
        choices("Date,Voucher,Paid out,Paid in\n2027-03-14,A,,2.00\n2027-03-15,B,5.00,"),
        []
    );
    let balanced =
        "Date,Voucher,Debit,Credit,Balance\n2027-03-14,A,,2.00,18.00\n2027-03-15,B,5.00,,13.00";
    assert_eq!(choices(balanced), []);
}

#[test]
fn a_balance_with_marks_of_its_own_is_signed_too() {
    let csv =
        "Date,Amount,Dr/Cr,Balance,Dr/Cr\n2027-03-14,2.00,Cr,3.00,Cr\n2027-03-15,5.00,Dr,2.00,Dr";
    assert_eq!(cells(csv, "balance"), "3.00 -2.00");
    assert!(!upload("a.csv", csv).notes.concat().contains("Warning"));
}

#[test]
fn a_mark_in_a_cells_format_counts() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["Date", "Amount"]).unwrap();
    for (row, amount, mark) in [(1, 1200.5, "Cr"), (2, 900.0, "Dr")] {
        let style = Format::new().set_num_format(format!("0.00\" {mark}\""));
        sheet
            .write(row, 0, "2027-03-14")
            .unwrap()
            .write_with_format(row, 1, amount, &style)
            .unwrap();
    }
    let read = upload("a.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(only(&read.tables[0].1, "amount"), table("amount:decimal\n1200.5\n-900"));
}

#[test]
fn dashes_padding_odd_spaces_and_zones_change_nothing() {
    assert_eq!(
        cells("14/03/2027,A,-,500.00\n15/03/2027,B,900.00,-\n16/03/2027,C,-,70.00", "column_4"),
        "500.00  70.00"
    );
    let padded = "Date,Text,Amount,Party\n".to_owned()
        + &"2027-03-01 \t,\"Shop \t\",\"1,200.50 \t\",\" \t\",\n".repeat(3);
    assert_eq!(cells(&padded, "amount"), "1200.50 1200.50 1200.50");
    assert_eq!(cells("name,n\nAlder\u{a0}Creek,1", "name"), "Alder Creek");
    assert_eq!(cells("booked\n2027-04-01T00:00:00+02:00", "booked"), "2027-04-01");
    assert_eq!(cells("booked\n2027-04-01 12:30:00 +0000", "booked"), "2027-04-01T12:30:00Z");
    assert_eq!(cells("booked\n2027-04-01T00:30:00+02:00", "booked"), "2027-04-01T00:30:00Z");
}

#[test]
fn a_second_table_below_the_first_is_one_of_its_own() {
    let read = upload(
        "a.csv",
        "Item,Price\nA,1\nB,2\n\nRates\nCode,From,Rate\nEUR,X,1.1\n\nCode,From,Rate\nGBP,X,1.3",
    );
    assert_eq!(
        read.tables,
        [
            ("a".into(), table("item|price:integer\nA|1\nB|2")),
            ("a_2".into(), table("code|from_|rate:decimal\nEUR|X|1.1\nGBP|X|1.3")),
        ]
    );
    let with_summary =
        upload("a.csv", "Summary,Amount\nTotal credits,5\nFees,0\n\nDate,Amount\n2027-03-14,5");
    assert_eq!(
        with_summary.tables[0],
        ("a".into(), table("date:date|amount:integer\n2027-03-14|5"))
    );
}

#[test]
fn a_negative_debit_among_positive_ones_is_a_reversal() {
    let csv = "Date,Amount,D/C\n2027-03-14,12.00,C\n2027-03-15,9.00,D\n2027-03-16,2.00,D\n2027-03-17,-2.00,D";
    assert_eq!(cells(csv, "amount"), "12.00 -9.00 -2.00 2.00");
    let signed = csv.replace(",9.00", ",-9.00");
    assert_eq!(cells(&signed, "amount"), "12.00 -9.00 2.00 -2.00");
}

#[test]
fn a_days_balance_is_held_only_to_the_entries_after_it() {
    let csv = "data;texto;valor\n14/03/2027;A;1.200,00\n14/03/2027;SALDO DO DIA;2.200,00\n\
        15/03/2027;B;-900,00\n15/03/2027;SALDO DO DIA;1.300,00";
    let last_note = |csv: &str| upload("a.csv", csv).notes.pop().unwrap();
    assert!(last_note(csv).starts_with("The entries between the first and the last balance agree"));
    assert!(
        last_note(&csv.replace("1.300", "1.400")).contains("entries of -900.00 come to 1300.00")
    );
}

#[test]
fn codes_are_no_balances_and_turnovers_no_entries() {
    let csv = "Row;Date;Text;Amount;Debit/Credit\n10;01.03.2027;Opening balance;1000,00;K\n\
        20;14.03.2027;A;1200,00;K\n20;15.03.2027;B;900,00;D\n82;31.03.2027;Turnover;900,00;D\n\
        82;31.03.2027;Turnover;1200,00;K\n86;31.03.2027;Closing balance;1300,00;K";
    assert_eq!(cells(csv, "amount"), "1200.00 -900.00");
    assert!(upload("a.csv", csv).notes.pop().unwrap().starts_with("The entries lead"));
}

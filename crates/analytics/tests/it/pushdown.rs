//! A source is asked for no more than is needed, and never for less.

use std::sync::Arc;

use countersign_odata::Filter;
use countersign_odata::filter::Scope;

use crate::support::{Fixture, answer, invoices, lines};

#[tokio::test]
async fn conditions_reach_the_source() {
    for (condition, expected) in [
        ("totalAmount >= 99.5 and 2 > reminders", "totalAmount ge 99.5 and reminders lt 2"),
        ("totalAmount > 100", "totalAmount gt 100"),
        (
            "dueDate between '2027-01-01' and current_date - 30",
            "dueDate ge 2027-01-01 and dueDate le 2027-02-13",
        ),
        ("status in ('Open', 'In Review')", "status in ('Open', 'In Review')"),
        (
            "number not in ('a', 'b', 'c', 'd')",
            "number ne 'a' and number ne 'b' and number ne 'c' and number ne 'd'",
        ),
        ("number like 'S-%' or not (reminders <= 1)", "startswith(number,'S-') or reminders gt 1"),
        ("number like '%-1' and lower(number) = 's-1'", "endswith(number,'-1')"),
        ("extract(year from dueDate) = 2026", "dueDate ge 2026-01-01 and dueDate lt 2027-01-01"),
        ("date_trunc('month', dueDate) > '2027-01-01'", "dueDate ge 2027-02-01"),
        ("dueDate is not null", "dueDate ne 0001-01-01"),
        ("dueDate is null or reminders = 1", "true"),
        ("status > 'Draft'", "true"),
        ("number not like 'S_1%'", "true"),
    ] {
        let source = Arc::new(invoices());
        answer(&format!("select 1 from t where {condition}"), vec![("t".into(), source.clone())])
            .await;
        let expected = Filter::parse(expected, Scope::all(&source.fields)).unwrap();
        assert_eq!(source.scans.lock().unwrap()[0].1, expected, "{condition}");
    }
}

#[tokio::test]
async fn a_time_compared_with_a_date_reaches_the_source() {
    let source = Arc::new(lines(1));
    let sql = "select 1 from t where modifiedAt >= current_date - 7 and modifiedAt < '2028-01-01'";
    answer(sql, vec![("t".into(), source.clone())]).await;
    let expected = "modifiedAt ge 2027-03-08 and modifiedAt lt 2028-01-01";
    let expected = Filter::parse(expected, Scope::all(&source.fields)).unwrap();
    assert_eq!(source.scans.lock().unwrap()[0].1, expected);
}

#[tokio::test]
async fn only_the_columns_in_use_are_read() {
    for (sql, expected) in [
        ("select count(*) from t", vec![]),
        ("select dueDate from (select * from t) x where number > 'S'", vec![2, 0]),
        ("select sum(totalAmount) from t", vec![3, 4, 5]),
    ] {
        let source = Arc::new(invoices());
        answer(sql, vec![("t".into(), source.clone())]).await;
        assert_eq!(source.scans.lock().unwrap()[0].0, expected, "{sql}");
    }
}

/// A random condition on [`lines`], which PostgreSQL can read too.
pub fn condition(random: &mut fastrand::Rng, depth: u8) -> String {
    const COMPARED: [(&str, &[&str]); 8] = [
        ("quantity", &["0", "5", "7.5", "null"]),
        ("discountPercent", &["0", "12.5", "25", "100 / 3.0"]),
        ("item", &["''", "'Desk'", "'O''Hara'", "'Øre'"]),
        ("status", &["'Draft'", "'Open'"]),
        ("dueDate", &["'2026-06-30'", "date '2027-03-15' - 30", "date '0001-01-01'"]),
        ("extract(year from dueDate)", &["1", "2026", "2027"]),
        ("date_trunc('quarter', dueDate)", &["'2026-07-01'", "'2026-07-02'"]),
        ("modifiedAt", &["'2026-06-30'", "timestamp '2026-09-01 12:00:00'", "date '2027-01-01'"]),
    ];
    let (subject, values) = random.choice(COMPARED).unwrap();
    let [a, b, c, d] = [(); 4].map(|()| random.choice(values).unwrap());
    let not = random.choice(["", "not "]).unwrap();
    match random.u8(..if depth == 0 { 7 } else { 14 }) {
        0 | 1 => {
            format!("{subject} {} {a}", random.choice(["=", "<>", "<", "<=", ">", ">="]).unwrap())
        }
        2 => format!("{subject} {not}in ({a}, {b}, {c}, {d})"),
        3 => format!("{subject} {not}between {a} and {b}"),
        4 => format!("{subject} is {not}null"),
        5 => {
            let patterns = ["Desk%", "%k", "%es%", "D_sk", "%", r"50\%\_%", "_esk%p"];
            let like = random.choice(["like", "ilike"]).unwrap();
            format!("item {not}{like} '{}'", random.choice(patterns).unwrap())
        }
        6 => format!("{not}taxable"),
        _ => {
            let (left, right) = (condition(random, depth - 1), condition(random, depth - 1));
            format!("{not}({left} {} {right})", random.choice(["and", "or"]).unwrap())
        }
    }
}

#[tokio::test]
async fn a_hint_never_changes_the_answer() {
    let sources =
        [true, false].map(|applies_hints| Arc::new(Fixture { applies_hints, ..lines(200) }));
    let mut random = fastrand::Rng::with_seed(1);
    let mut narrowed = 0;
    for _ in 0..200 {
        let sql = format!("select n from t where {}", condition(&mut random, 3));
        let hinted = answer(&sql, vec![("t".into(), sources[0].clone())]).await;
        let whole = answer(&sql, vec![("t".into(), sources[1].clone())]).await;
        assert_eq!(hinted.table, whole.table, "{sql}");
        narrowed += u32::from(hinted.rows_read < whole.rows_read);
    }
    assert!(narrowed > 50, "only {narrowed} hints left out a row");
}

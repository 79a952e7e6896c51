//! Past a limit a query fails whole, and its work stops.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_analytics::{Limits, Query, QueryError, Rows, Source};
use countersign_odata::{Field, Filter};
use countersign_table::{Block, Kind, Value};
use futures::{StreamExt, stream};
use rust_decimal::Decimal;
use tokio::sync::mpsc;

use crate::support::{Sources, TODAY, answer, check, company, run, text};

const PAGE_ROWS: i64 = 5_000;

/// Makes rows as they are asked for.
struct Ledger {
    fields: [Field; 3],
    pages: i64,
    /// Comes after the last page.
    failure: Option<String>,
    _alive: mpsc::Sender<()>,
}

impl Source for Ledger {
    fn columns(&self) -> &[Field] {
        &self.fields
    }

    fn scan(&self, columns: Vec<usize>, _: Filter) -> Rows {
        let pages = (0..self.pages).map(move |page| {
            let row = |n: i64| {
                let cell = |at: &usize| match at {
                    0 => Value::Integer(n),
                    1 => ["1000", "2000"][n as usize % 2].into(),
                    _ => Decimal::new(n, 2).into(),
                };
                columns.iter().map(cell).collect()
            };
            Ok(Block::of_rows(
                columns.len(),
                (page * PAGE_ROWS..(page + 1) * PAGE_ROWS).map(row).collect(),
            ))
        });
        stream::iter(pages.chain(self.failure.clone().map(Err))).boxed()
    }
}

/// The channel closes when the engine lets go of the source.
fn ledger(pages: i64, failure: Option<&str>) -> (Sources, mpsc::Receiver<()>) {
    let (alive, released) = mpsc::channel(1);
    let fields = [("n", Kind::Integer), ("account", Kind::Text), ("amount", Kind::Decimal)];
    let fields = fields.map(|(name, kind)| Field::new(name, kind));
    let ledger = Ledger { fields, pages, failure: failure.map(Into::into), _alive: alive };
    (vec![("ledger".into(), Arc::new(ledger))], released)
}

fn limit<T>(message: &str) -> Result<T, QueryError> {
    Err(QueryError::Limit(message.into()))
}

#[tokio::test]
async fn a_grouped_sum_streams_a_million_rows_through_a_megabyte() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let shared = Arc::clone(&seen);
    let progress = Arc::new(move |rows| shared.lock().unwrap().push(rows));
    let query =
        Query::parse("select account, sum(amount) from ledger group by 1 order by 1").unwrap();
    let limits = Limits { memory_bytes: 1 << 20, ..Limits::default() };
    let answer = query.run(ledger(200, None).0, limits, TODAY, progress).await.unwrap();
    assert_eq!(text(&answer.table.rows), "1000|2499995000.00; 2000|2500000000.00");
    assert_eq!(*seen.lock().unwrap(), (1..=200).map(|page| page * 5_000).collect::<Vec<u64>>());
}

#[tokio::test]
async fn a_join_holds_its_small_side_whichever_comes_first() {
    let limits = Limits { memory_bytes: 1 << 20, ..Limits::default() };
    for from in [
        "ledger join salesInvoices on n % 7 + 2 = reminders",
        "salesInvoices join ledger on n % 7 + 2 = reminders",
        "ledger left join salesInvoices on n % 7 + 2 = reminders where n % 7 = 0",
        "ledger join salesInvoices on n % 7 + 2 = reminders join customers c on c.number = customerNumber",
        "ledger join salesInvoices on n % 7 + 2 <= reminders",
        "ledger, customers where n % 7 = 0 and number = 'C1'",
        "ledger where (n + 6) % 7 - 4 not in (select reminders - 3 from salesInvoices) and n % 7 in (0, 2, 3, 4)",
        "ledger where n % 7 + 2 in (select reminders from salesInvoices)",
    ] {
        let sources = [ledger(20, None).0, company()].concat();
        let answer = run(&format!("select sum(amount) from {from}"), sources, limits).await;
        let answer = answer.map(|it| (text(&it.table.rows), it.rows_read[0].1));
        assert_eq!(answer, Ok(("7142642.85".into(), 100_000)), "{from}");
    }
}

#[tokio::test]
async fn a_limit_ends_the_scan() {
    for sql in ["select n from ledger limit 3", "select n from ledger where n % 2000 = 1 limit 3"] {
        let answer = answer(sql, ledger(1_000, None).0).await;
        assert_eq!((answer.table.rows.len(), answer.rows_read[0].1), (3, 5_000), "{sql}");
    }
}

#[tokio::test]
async fn a_source_that_fails_midway_gives_no_total() {
    let sources = ledger(2, Some("Business Central answered 503.")).0;
    assert_eq!(
        run("select sum(amount) from ledger", sources, Limits::default()).await,
        Err(QueryError::Source("Business Central answered 503.".into()))
    );
}

#[tokio::test]
async fn a_result_is_whole_or_refused() {
    let within = |result_rows| {
        run("select n from ledger", ledger(1, None).0, Limits { result_rows, ..Limits::default() })
    };
    assert_eq!(within(5_000).await.unwrap().table.rows.len(), 5_000);
    assert_eq!(
        within(4_999).await,
        limit("The result has more than 4999 rows. Filter or group them, or add a LIMIT.")
    );
}

#[tokio::test]
async fn whatever_holds_rows_is_held_to_the_memory_limit() {
    let limits = Limits { memory_bytes: 1 << 20, ..Limits::default() };
    for sql in [
        "select * from ledger",
        "select * from ledger order by amount desc",
        "select count(distinct amount), count(distinct n) from ledger",
        "select count(*) from ledger a join ledger b on a.amount = b.amount",
        "select max(s) from (select median(amount) over () s from ledger) x",
        "select max(s) from (select sum(amount) over (rows between 1 preceding and unbounded following) s from ledger) x",
        "select max(repeat(account, 2000)) from ledger",
        "select max(s) from (select nth_value(repeat('a', 9000), 2) over () s from ledger where n < 999) x",
    ] {
        assert_eq!(
            run(sql, ledger(20, None).0, limits).await.map(|answer| answer.rows_read),
            limit(
                "The query needs more than 1 MiB of memory. Filter or group the rows first, \
                 and select fewer columns."
            ),
            "{sql}"
        );
    }
}

#[tokio::test]
async fn sorts_groups_and_windows_go_past_the_memory_limit_by_way_of_the_disk() {
    let limits = Limits { memory_bytes: 8 << 20, ..Limits::default() };
    for (sql, expected) in [
        ("select max(s) from (select sum(amount) s from ledger group by n) x", "2999.99"),
        (
            "select max(s) from (select sum(amount) over (partition by account order by n) s from ledger) x",
            "225000000.00",
        ),
        (
            "select sum(n) from (select *, row_number() over (partition by account order by amount desc) r from ledger) x where r <= 2",
            "1199990",
        ),
        (
            "select max(s) from (select sum(n) over (order by amount rows 2 preceding) - lag(n) over (order by amount) s from ledger) x",
            "599996",
        ),
        (
            "select count(*), sum(n), min(s), max(s) from (select n, amount + sum(amount) over () s from ledger) x",
            "300000|44999850000|449998500.00|450001499.99",
        ),
        (
            "select account, min(s), max(s), sum(n) from (select *, sum(amount) over (partition by account) s from ledger) x group by 1 order by 1",
            "1000|224998500.00|224998500.00|22499850000; 2000|225000000.00|225000000.00|22500000000",
        ),
        (
            "select count(*) from (select n, sum(n) over (partition by n - n % 3) s from ledger) x where s = 3 * (n - n % 3) + 3",
            "300000",
        ),
        (
            "select tile, min(n), max(last) from (select n, ntile(3) over w tile, last_value(n) over w last from ledger \
             window w as (order by amount rows between unbounded preceding and unbounded following)) x group by 1 order by 1",
            "1|0|299999; 2|100000|299999; 3|200000|299999",
        ),
    ] {
        let answer = run(sql, ledger(60, None).0, limits).await;
        assert_eq!(answer.map(|it| text(&it.table.rows)).as_deref(), Ok(expected), "{sql}");
    }
}

#[tokio::test]
async fn text_cannot_grow_without_bound() {
    let statements = [
        "select repeat('ab', 9223372036854775807)",
        "select concat(repeat('a', 9000), repeat('b', 9000))",
        "select regexp_replace(repeat('a', 9000), 'a', repeat('b', 9000), 'g')",
        "select lpad('a', 2000000000, 'b')",
        "select replace(repeat('a', 9000), 'a', repeat('b', 9000))",
        "select string_agg(repeat(number, 3000), '') from salesInvoices",
        "with recursive r(s) as (select 'a' union all select s || s from r) select count(s) from r",
    ];
    check(
        &statements
            .map(|sql| (sql, r#"Limit("The query makes a text of more than 10000 bytes.")"#)),
    )
    .await;
}

const ENDLESS: [&str; 4] = [
    "select count(*) from ledger a, ledger b, ledger c",
    "select count(*) from ledger a join ledger b on a.n < b.n and a.amount > b.amount",
    "select max(a.n) from ledger a, ledger b union all select max(a.n) from ledger a, ledger b, ledger c",
    "with recursive r(n) as (select 1 union all select n from r) select count(*) from r",
];

#[tokio::test]
async fn a_query_past_its_time_fails_and_stops() {
    let limits = Limits { time: Duration::from_millis(300), ..Limits::default() };
    for sql in ENDLESS {
        let (sources, mut released) = ledger(20, None);
        assert_eq!(
            run(sql, sources, limits).await,
            limit(
                "The query did not finish in 300ms. Filter the rows, and give each join a condition."
            ),
            "{sql}"
        );
        assert_eq!(released.recv().await, None);
    }
}

#[tokio::test]
async fn dropping_the_future_stops_the_work() {
    let (sources, mut released) = ledger(i64::MAX / PAGE_ROWS, None);
    let (report, mut reports) = mpsc::unbounded_channel();
    let progress = Arc::new(move |rows| report.send(rows).unwrap_or_default());
    let query = Query::parse("select sum(amount) from ledger").unwrap();
    tokio::select! {
        answer = query.run(sources, Limits::default(), TODAY, progress) => panic!("{answer:?}"),
        _ = reports.recv() => {}
    }
    assert_eq!(released.recv().await, None);
}

#[tokio::test]
async fn a_source_runs_on_the_callers_runtime() {
    struct Remote;
    impl Source for Remote {
        fn columns(&self) -> &[Field] {
            &[]
        }

        fn scan(&self, _: Vec<usize>, _: Filter) -> Rows {
            // The engine's own runtime has no timer.
            let page = tokio::time::timeout(Duration::from_secs(60), async { Block::unread(2, 0) });
            stream::once(page).map(|page| page.map_err(|late| late.to_string())).boxed()
        }
    }
    let answer = answer("select count(*) from t", vec![("t".into(), Arc::new(Remote))]).await;
    assert_eq!(text(&answer.table.rows), "2");
}

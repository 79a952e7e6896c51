//! The same SQL on the same rows gives what PostgreSQL's NUMERIC gives. These tests use temporary
//! tables on the server that `COUNTERSIGN_TEST_POSTGRES` names.

use std::sync::Arc;

use countersign_table::{Kind, Value};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};

use crate::pushdown::condition;
use crate::support::{Fixture, TODAY, lines, run};

pub struct Postgres(PgConnection);

impl Postgres {
    /// Loads `fixture` as the table `lines`, each value as `stored` gives it.
    pub async fn with(fixture: &Fixture, stored: fn(&Value) -> &Value) -> Self {
        let url = std::env::var("COUNTERSIGN_TEST_POSTGRES")
            .expect("COUNTERSIGN_TEST_POSTGRES names no server: run this test under .ci/postgres");
        let mut server = Self(PgConnection::connect(&url).await.unwrap());
        let columns = fixture.fields.iter().map(|it| format!("{} {}", it.name, type_of(it.kind)));
        let columns = columns.collect::<Vec<_>>().join(", ");
        let rows = fixture.rows.iter().map(|row| {
            format!("({})", row.iter().map(stored).map(literal).collect::<Vec<_>>().join(", "))
        });
        let rows = rows.collect::<Vec<_>>().join(", ");
        let script =
            format!("create temporary table lines ({columns}); insert into lines values {rows}");
        server.rows(script).await;
        server
    }

    /// Statements that are not prepared give their values as text.
    pub async fn rows(&mut self, sql: String) -> Vec<Vec<Option<String>>> {
        let rows = sqlx::raw_sql(AssertSqlSafe(sql.clone())).fetch_all(&mut self.0).await;
        let rows = rows.unwrap_or_else(|error| panic!("{sql}: {error}"));
        rows.iter().map(|row| (0..row.len()).map(|at| row.get_unchecked(at)).collect()).collect()
    }
}

fn type_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Integer => "bigint",
        Kind::Decimal => "numeric",
        Kind::Text => "text collate \"C\"",
        Kind::Guid => "uuid",
        Kind::Boolean | Kind::Date | Kind::Timestamp => kind.name(),
    }
}

pub fn literal(value: &Value) -> String {
    match value.kind() {
        Some(kind) => format!("('{}'::{})", value.to_string().replace('\'', "''"), type_of(kind)),
        None => "null".into(),
    }
}

/// Forgives the notation: trailing zeros, `t` for true, and a date as its midnight.
fn plain(text: &str) -> String {
    let is_fraction = text.contains('.') && text.chars().all(|it| "-.0123456789".contains(it));
    match text {
        "t" => "true",
        "f" => "false",
        _ if is_fraction => text.trim_end_matches('0').trim_end_matches('.'),
        _ => text.trim_end_matches("+00").trim_end_matches(" 00:00:00"),
    }
    .to_owned()
}

async fn compare(queries: impl IntoIterator<Item = String>) {
    let fixture = Arc::new(lines(500));
    let blank_date_is_null: fn(&Value) -> &Value =
        |value| if *value == Kind::Date.blank() { &Value::Null } else { value };
    let mut server = Postgres::with(&fixture, blank_date_is_null).await;
    server.rows("set time zone 'UTC'".into()).await;
    let mut wrong = String::new();
    for sql in queries {
        let theirs = server.rows(sql.replace("current_date", &literal(&TODAY.into()))).await;
        let theirs =
            theirs.iter().map(|row| row.iter().map(|it| it.as_deref().map(plain)).collect());
        let theirs: Vec<Vec<_>> = theirs.collect();
        let ours =
            match run(&sql, vec![("lines".into(), fixture.clone())], Default::default()).await {
                Ok(answer) => answer.table.rows,
                Err(error) => vec![vec![error.to_string().into()]],
            };
        let cell = |value: &Value| value.kind().map(|_| plain(&value.to_string()));
        let ours: Vec<Vec<_>> = ours.iter().map(|row| row.iter().map(cell).collect()).collect();
        if let Some(at) =
            (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))
        {
            wrong +=
                &format!("\n{sql}\n  ours   {:?}\n  theirs {:?}", ours.get(at), theirs.get(at));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn queries_agree_with_postgres() {
    compare(include_str!("queries.sql").split_terminator(";\n").map(String::from)).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run it under .ci/postgres"]
async fn random_conditions_agree_with_postgres() {
    let mut random = fastrand::Rng::with_seed(2);
    let query =
        |_| format!("select count(*), sum(amount) from lines where {}", condition(&mut random, 3));
    compare((0..300).map(query)).await;
}

//! A mistake gets a message that says how to repair it, and nothing is in reach but the sources.

use crate::support::check;

#[tokio::test]
async fn a_wrong_name_lists_the_right_ones() {
    check(&[
        ("select modified from customers", "invalid: Unknown column `modified`. Did you mean `modifiedAt`? Valid: id, Number, Display Name, modifiedAt."),
        ("select c.creditLimit from customers c, salesInvoices", "invalid: Unknown column `c.creditLimit`. Valid: c.id, c.Number, c.Display Name, c.modifiedAt."),
        ("select * from customer", "invalid: Unknown table `customer`. Did you mean `customers`? Valid: salesInvoices, customers."),
        ("select number from customers, salesInvoices", "invalid: More than one table has `Number`. Write it as table.Number."),
        ("select $missing", "invalid: Unknown parameter `missing`. There are none to choose from."),
        ("select sum(number) from customers", "invalid: `sum` takes one number, not (text)."),
        ("select abs(current_date)", "invalid: `abs` takes (integer) or (numeric), not (date)."),
        ("select 2 ^ 3", "invalid: Unknown operator `^`. Valid: +, -, *, /, %, ||, LIKE."),
    ])
    .await;
}

#[tokio::test]
async fn a_comparison_that_can_never_hold_is_an_error() {
    let no_member =
        "invalid: Unknown value of status `Posted`. Valid: Draft, In Review, Open, Paid.";
    check(&[
        ("select 1 from salesInvoices where status = 'Posted'", no_member),
        ("select 1 from (select status s from salesInvoices) i where 'Posted' <> s", no_member),
        ("select count(*) filter (where status in ('Open', 'Posted')) from salesInvoices", no_member),
        ("select case status when 'Posted' then 1 end from salesInvoices", no_member),
        ("select 1 from customers c join salesInvoices i on i.status = 'Posted'", no_member),
        ("select 1 from salesInvoices where status = 'open'", "invalid: status spells 'open' as 'Open'. Write it so."),
        ("select 1 from salesInvoices where dueDate = '0001-01-01'", "invalid: A blank date is NULL. Write dueDate IS NULL, or IS NOT NULL."),
        ("select 1 from customers where id = 'C1'", "invalid: id: `C1` is not a GUID."),
        ("select number from customers where id = '0000000a-0000-0000-0000-000000000002'", "C2"),
        (
            "select 1 from customers where now() - modifiedAt > interval '1 month'",
            "invalid: Intervals cannot be compared. Compare dates, or days: current_date - dueDate > 30.",
        ),
    ])
    .await;
}

#[tokio::test]
async fn only_one_select_over_the_sources_is_in_reach() {
    let one_select =
        "invalid: Write exactly one SELECT statement. SQL cannot change anything here.";
    let statements = [
        "",
        "select 1; select 2",
        "delete from customers",
        "create table t as select 1",
        "select 1 into t",
        "with gone as (delete from customers returning id) select * from gone",
        "set datafusion.execution.batch_size = 1",
        "show all",
        "explain select 1",
        "copy customers to 'customers.csv'",
    ];
    check(&statements.map(|sql| (sql, one_select))).await;
    let no_functions = "invalid: FROM takes tables and subqueries only. For a series, use VALUES or WITH RECURSIVE.";
    check(&[
        ("select * from generate_series(1, 5)", no_functions),
        ("select * from unnest(array[1])", no_functions),
        ("select * from information_schema.tables", "invalid: There are no schemas. Name the table alone, not as information_schema.tables."),
        ("select * from 'Cargo.toml'", "invalid: Unknown table `cargo.toml`. Valid: salesInvoices, customers."),
    ])
    .await;
}

#[tokio::test]
async fn a_query_too_large_to_plan_is_refused() {
    let sum = |terms| format!("select {}1", "1 + ".repeat(terms));
    let chain = |step: &str| {
        let steps =
            (1..=25).map(|n| format!(", t{n} as ({})", step.replace('T', &format!("t{}", n - 1))));
        format!("with t0 as (select 1 a){} select * from t25", steps.collect::<String>())
    };
    let deep = "invalid: The SQL is nested too deeply. Use IN for a long chain of ORs.";
    check(&[
        (&sum(98), "99"),
        (&sum(1_990), deep),
        (&format!("select {}1{}", "(".repeat(500), ")".repeat(500)), deep),
        (&sum(3_000), "invalid: The SQL is too long: the limits are 50000 bytes and 4000 words and symbols."),
        (&chain("select a + a as a from T"), "invalid: An expression is too large once its parts are written out."),
        (
            &chain("select a from T union select a from T"),
            "invalid: The query has more than 150 SELECTs and tables, counting a WITH query each time that it is used. Split it.",
        ),
    ])
    .await;
}

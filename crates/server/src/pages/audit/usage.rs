//! Tokens and cost: over time, by user and by agent.

use std::collections::BTreeMap;

use axum::extract::Query;
use countersign_journal::Usage;
use countersign_runtime::Spending;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::Offset;
use maud::{Markup, html};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::{TABS, page};
use crate::pages::Shown;
use crate::pages::kit::{self, Field, Look};
use crate::pages::roles::Auditor;

const PERIODS: [u16; 4] = [7, 30, 90, 365];
/// The height of a chart in its own units.
const HEIGHT: i32 = 1000;

#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Scope {
    days: u16,
    user: String,
    agent: String,
}

impl Default for Scope {
    fn default() -> Self {
        Self { days: PERIODS[1], user: String::new(), agent: String::new() }
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    runs: u64,
    usage: Usage,
}

fn sums<'a, K: Ord>(all: &'a [Spending], key: impl Fn(&'a Spending) -> K) -> BTreeMap<K, Sum> {
    let mut sums = BTreeMap::<K, Sum>::new();
    for it in all {
        let sum = sums.entry(key(it)).or_default();
        sum.runs += it.runs;
        sum.usage += it.usage;
    }
    sums
}

/// With two more places where cents would show a cost as nothing.
fn money(cost: Decimal) -> String {
    let places = if cost.is_zero() || cost >= Decimal::ONE { 2 } else { 4 };
    kit::amount(format!("{:.1$}", cost.round_dp(places), places as usize))
}

pub(super) async fn show(Auditor(visitor, audit): Auditor, Query(scope): Query<Scope>) -> Shown {
    let today = Offset::UTC.to_datetime(visitor.work.now()).date();
    let count = usize::from(scope.days.clamp(1, PERIODS[3]));
    let mut days: Vec<Date> = today.series((-1).days()).take(count).collect();
    days.reverse();
    let mut spending = audit.spending(days[0]).await?;

    let choice = |key: &str, label: &str, name: fn(&Spending) -> &String, value: &str| {
        let names = sums(&spending, name).into_keys().map(|it| (it.as_str(), it.as_str()));
        Field::select(key, label, [("", "All")].into_iter().chain(names)).value(value)
    };
    let form = html! {
        form.toolbar {
            (Field::select("days", "Period", PERIODS.map(|it| (it, format!("Last {it} days")))).value(count))
            (choice("user", "User", |it| &it.user, &scope.user))
            (choice("agent", "Agent", |it| &it.agent, &scope.agent))
            (kit::submit("Show", Look::Plain))
        }
    };
    let is = |wanted: &str, name: &str| wanted.is_empty() || wanted == name;
    spending.retain(|it| is(&scope.user, &it.user) && is(&scope.agent, &it.agent));
    let page = page(&visitor, "Usage").tabs(&TABS, "/audit/usage");
    let Some(Sum { runs, usage }) = sums(&spending, |_| ()).into_values().next() else {
        let none = kit::empty(
            "Nothing was used in this period",
            "Tokens and cost appear once an agent has run.",
            html! {},
        );
        return Ok(page.body(html! { (form) (none) }));
    };

    let daily = sums(&spending, |it| it.day);
    let series = |of: fn(Usage) -> Decimal| -> Vec<_> {
        days.iter()
            .map(|day| (*day, daily.get(day).map(|it| of(it.usage)).unwrap_or_default()))
            .collect()
    };
    let figures = [
        ("Cost", money(usage.cost)),
        ("Runs", kit::amount(runs)),
        ("Input Tokens", kit::amount(usage.input)),
        ("Of Which Cached", kit::amount(usage.cached)),
        ("Output Tokens", kit::amount(usage.output)),
    ];
    let unpriced = html! {
        p.muted { "No cost was counted. It comes from the prices of each " a href="/setup/providers" { "provider" } "." }
    };
    let cost =
        if usage.cost.is_zero() { unpriced } else { chart("Cost", &series(|it| it.cost), money) };
    let tokens = match usage.tokens() {
        0 => html! { p.muted { "No tokens were counted. The scripted model uses none." } },
        _ => chart("Tokens", &series(|it| it.tokens().into()), kit::amount),
    };
    Ok(page.body(html! {
        (form)
        div.tiles.figures { @for (label, it) in figures { div.tile { span.muted { (label) } span.figure { (it) } } } }
        div.halves {
            (kit::section("Tokens by day", tokens))
            (kit::section("Cost by day", cost))
            (kit::section("By user", table("User", ranked(sums(&spending, |it| &it.user)))))
            (kit::section("By agent", table("Agent", ranked(sums(&spending, |it| &it.agent)))))
        }
        details {
            summary { "The days as a table, in UTC" }
            (table("Day", daily.iter().rev().map(|(day, it)| (day.strftime("%-d %b %Y").to_string(), *it))))
        }
    }))
}

fn ranked(sums: BTreeMap<&String, Sum>) -> Vec<(String, Sum)> {
    let mut ranked: Vec<_> = sums.into_iter().map(|(name, sum)| (name.clone(), sum)).collect();
    ranked.sort_by_key(|(_, it)| std::cmp::Reverse((it.usage.cost, it.usage.tokens())));
    ranked
}

fn table(heading: &str, sums: impl IntoIterator<Item = (String, Sum)>) -> Markup {
    let rows = sums.into_iter().map(|(name, Sum { runs, usage })| {
        [name, kit::amount(runs), kit::amount(usage.tokens()), money(usage.cost)]
            .map(|it| html! { (it) })
    });
    kit::list([heading, "#Runs", "#Tokens", "#Cost"], rows, html! {})
}

/// A bar for each day. Its labels are outside the drawing, which stretches to any width.
fn chart(what: &str, series: &[(Date, Decimal)], written: fn(Decimal) -> String) -> Markup {
    let most = series.iter().map(|it| it.1).max().unwrap_or_default();
    let height = |value: Decimal| {
        (value.checked_div(most).unwrap_or_default() * Decimal::from(HEIGHT)).ceil()
    };
    let day = |day: Date| day.strftime("%-d %b").to_string();
    html! {
        figure.bars {
            span.most { (written(most)) }
            svg role="img" aria-label={ (what) " by day, at most " (written(most)) }
                viewBox={ "0 0 " (series.len() * 10) " " (HEIGHT) } preserveAspectRatio="none" {
                @for (at, (date, value)) in series.iter().enumerate().filter(|(_, it)| !it.1.is_zero()) {
                    rect x=(at * 10 + 1) y=(Decimal::from(HEIGHT) - height(*value)) width="8" height=(height(*value)) {
                        title { (day(*date)) ": " (written(*value)) }
                    }
                }
            }
            figcaption { @for it in series.first().into_iter().chain(series.last()) { span { (day(it.0)) } } }
        }
    }
}

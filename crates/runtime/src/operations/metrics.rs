//! This process's figures, in Prometheus's text format. Every label is a word of ours.

use std::fmt::{Display, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::{Result, Runtime};

const BOUNDS_IN_MILLISECONDS: [u64; 10] =
    [1, 5, 25, 100, 250, 1_000, 2_500, 10_000, 30_000, 120_000];

pub(crate) static METRICS: Metrics = Metrics {
    runs: Counter::new(["completed", "failed", "cancelled"]),
    calls: Counter::new(["allowed", "confirmation", "denied", "none"]),
    writes: Counter::new(["ok", "failed", "conflict", "unknown", "invalid", "denied", "cancelled"]),
    tokens: Counter::new(["input", "cached", "output"]),
    refusals: Counter::new(["rate", "user-runs", "node-runs"]),
    model: Histogram::new(),
    reads: Histogram::new(),
    sends: Histogram::new(),
    commits: Histogram::new(),
};

pub(crate) struct Metrics {
    pub runs: Counter<3>,
    pub calls: Counter<4>,
    pub writes: Counter<7>,
    pub tokens: Counter<3>,
    pub refusals: Counter<3>,
    pub model: Histogram,
    pub reads: Histogram,
    pub sends: Histogram,
    pub commits: Histogram,
}

/// Its values are known beforehand, so each series starts at zero and `rate()` misses no event.
pub(crate) struct Counter<const N: usize> {
    values: [&'static str; N],
    counts: [AtomicU64; N],
}

impl<const N: usize> Counter<N> {
    const fn new(values: [&'static str; N]) -> Self {
        Self { values, counts: [const { AtomicU64::new(0) }; N] }
    }

    pub fn add(&self, value: &str) {
        self.add_many(value, 1);
    }

    pub fn add_many(&self, value: &str, count: u64) {
        if let Some(at) = self.values.iter().position(|it| *it == value) {
            self.counts[at].fetch_add(count, Relaxed);
        }
    }
}

pub(crate) struct Histogram {
    /// The last is for all past the bounds.
    buckets: [AtomicU64; BOUNDS_IN_MILLISECONDS.len() + 1],
    microseconds: AtomicU64,
}

impl Histogram {
    const fn new() -> Self {
        Self { buckets: [const { AtomicU64::new(0) }; _], microseconds: AtomicU64::new(0) }
    }

    /// Work that is given up is not counted.
    pub async fn time<T>(&self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let output = work.await;
        self.observe(began.elapsed());
        output
    }

    pub fn observe(&self, took: Duration) {
        let bucket = BOUNDS_IN_MILLISECONDS.partition_point(|it| Duration::from_millis(*it) < took);
        self.buckets[bucket].fetch_add(1, Relaxed);
        self.microseconds.fetch_add(took.as_micros().try_into().unwrap_or(0), Relaxed);
    }
}

#[derive(Default)]
struct Exposition(String);

impl Exposition {
    fn family(&mut self, name: &str, kind: &str, help: &str) {
        let _ =
            writeln!(self.0, "# HELP countersign_{name} {help}\n# TYPE countersign_{name} {kind}");
    }

    fn sample(&mut self, series: impl Display, value: impl Display) {
        let _ = writeln!(self.0, "countersign_{series} {value}");
    }

    fn gauge(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, "gauge", help);
        self.sample(name, value);
    }

    fn counter<const N: usize>(&mut self, name: &str, label: &str, help: &str, it: &Counter<N>) {
        self.family(name, "counter", help);
        for (value, count) in it.values.iter().zip(&it.counts) {
            self.sample(format_args!("{name}{{{label}=\"{value}\"}}"), count.load(Relaxed));
        }
    }

    fn histogram(&mut self, name: &str, help: &str, it: &Histogram) {
        self.family(name, "histogram", help);
        let bounds =
            BOUNDS_IN_MILLISECONDS.map(|it| Duration::from_millis(it).as_secs_f64().to_string());
        let mut count = 0;
        for (bound, bucket) in bounds.into_iter().chain(["+Inf".to_owned()]).zip(&it.buckets) {
            count += bucket.load(Relaxed);
            self.sample(format_args!("{name}_bucket{{le=\"{bound}\"}}"), count);
        }
        let sum = Duration::from_micros(it.microseconds.load(Relaxed));
        self.sample(format_args!("{name}_sum"), sum.as_secs_f64());
        self.sample(format_args!("{name}_count"), count);
    }
}

impl Runtime {
    /// For Prometheus. Counters and histograms are of this process, since it started.
    pub async fn metrics(&self) -> Result<String> {
        let Metrics { runs, calls, writes, tokens, refusals, model, reads, sends, commits } =
            &METRICS;
        let (census, mut out) = (self.store().census().await?, Exposition::default());
        out.counter("runs_total", "status", "Runs that ended.", runs);
        out.counter("calls_total", "verdict", "Calls that got their result.", calls);
        out.counter("writes_total", "outcome", "Writes that got their outcome.", writes);
        out.counter("tokens_total", "kind", "Tokens that providers reported.", tokens);
        out.counter("refusals_total", "limit", "Requests refused at a limit.", refusals);
        out.gauge("runs_under_way", "Runs that this node drives.", self.0.activities.runs().len());
        out.gauge("open_approvals", "In the whole store.", census.open_approvals);
        out.gauge("unsettled_writes", "In the whole store.", census.unsettled_writes);
        out.gauge("audit_entries", "The length of the audit chain.", census.entries);
        out.histogram("model_seconds", "A model's reply, with its retries.", model);
        out.histogram("read_seconds", "A call that reads, with all its ERP requests.", reads);
        out.histogram("write_seconds", "Sending a write or a batch, and reading it back.", sends);
        out.histogram("commit_seconds", "Storing a run's entries durably.", commits);
        Ok(out.0)
    }
}

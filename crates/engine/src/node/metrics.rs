//! This node's figures, for Prometheus. Every label is a word of ours.

use std::time::{Duration, Instant};

use countersign_journal::{CallStatus, RunStatus, Usage, Verdict};
use countersign_store::Census;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::Refusal;

const PREFIX: &str = "countersign";
const BOUNDS_IN_SECONDS: [f64; 10] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];

pub(crate) struct Metrics {
    registry: Registry,
    runs: Counters,
    calls: Counters,
    writes: Counters,
    tokens: Counters,
    refusals: Counters,
    pub model: Timer,
    pub reads: Timer,
    pub sends: Timer,
    pub commits: Timer,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix(PREFIX);
        let mut counters = |name, help, label, values: &[&'static str]| {
            let counters = Counters { label, family: Family::default() };
            // Each series starts at zero, so that `rate()` misses no event.
            values.iter().for_each(|value| counters.add(value, 0));
            registry.register(name, help, counters.family.clone());
            counters
        };
        let ends = ["completed", "failed", "cancelled"];
        let verdicts = ["allowed", "confirmation", "denied", "none"];
        let outcomes = ["ok", "failed", "conflict", "unknown", "invalid", "denied", "cancelled"];
        let kinds = ["input", "cached", "output"];
        let limits = ["rate", "user-runs", "node-runs", "memory"];
        let runs = counters("runs", "Runs that ended", "status", &ends);
        let calls = counters("calls", "Calls that got their result", "verdict", &verdicts);
        let writes = counters("writes", "Writes that got their outcome", "outcome", &outcomes);
        let tokens = counters("tokens", "Tokens that providers reported", "kind", &kinds);
        let refusals = counters("refusals", "Requests refused at a limit", "limit", &limits);

        let mut timer = |name, help| {
            let histogram = Histogram::new(BOUNDS_IN_SECONDS);
            registry.register(name, help, histogram.clone());
            Timer(histogram)
        };
        let model = timer("model_seconds", "A model's reply, with its retries");
        let reads = timer("read_seconds", "A call that reads, with all its ERP requests");
        let sends = timer("write_seconds", "Sending a write or a batch, and reading it back");
        let commits = timer("commit_seconds", "Storing a run's entries durably");
        Self { registry, runs, calls, writes, tokens, refusals, model, reads, sends, commits }
    }

    pub fn count_run(&self, status: RunStatus) {
        self.runs.add(status.name(), 1);
    }

    pub fn count_call(&self, verdict: Option<Verdict>) {
        self.calls.add(verdict_label(verdict), 1);
    }

    pub fn count_write(&self, status: CallStatus) {
        self.writes.add(status.name(), 1);
    }

    pub fn count_tokens(&self, usage: Usage) {
        self.tokens.add("input", usage.input);
        self.tokens.add("cached", usage.cached);
        self.tokens.add("output", usage.output);
    }

    pub fn count_refusal(&self, refusal: Refusal) {
        match refusal {
            Refusal::Rate(_) => self.refusals.add("rate", 1),
            Refusal::UserRuns(_) => self.refusals.add("user-runs", 1),
            Refusal::NodeRuns(_) => self.refusals.add("node-runs", 1),
            Refusal::Memory => self.refusals.add("memory", 1),
            Refusal::Closing => {}
        }
    }

    pub fn encode(&self, census: &Census, runs_under_way: usize) -> String {
        let mut gauges = Registry::with_prefix(PREFIX);
        let mut gauge =
            |name, help, value: u64| gauges.register(name, help, ConstGauge::new(value));
        gauge("runs_under_way", "Runs that this node drives", runs_under_way as u64);
        gauge("open_approvals", "In the whole store", census.open_approvals);
        gauge("unsettled_writes", "In the whole store", census.unsettled_writes);
        gauge("audit_entries", "The length of the audit chain", census.entries);
        // Writing to a string cannot fail.
        let mut out = String::new();
        let _ = text::encode_registry(&mut out, &self.registry);
        let _ = text::encode(&mut out, &gauges);
        out
    }
}

pub(super) fn verdict_label(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Allowed) => "allowed",
        Some(Verdict::Confirmation) => "confirmation",
        Some(Verdict::Denied(_)) => "denied",
        None => "none",
    }
}

/// Counters that differ in one label.
struct Counters {
    label: &'static str,
    family: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Counters {
    fn add(&self, value: &'static str, count: u64) {
        self.family.get_or_create(&[(self.label, value)]).inc_by(count);
    }
}

pub(crate) struct Timer(Histogram);

impl Timer {
    /// Work that is given up is not counted.
    pub async fn time<T>(&self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let output = work.await;
        self.observe(began.elapsed());
        output
    }

    pub fn observe(&self, took: Duration) {
        self.0.observe(took.as_secs_f64());
    }
}

//! What came of a scenario, once and over repeats, and the same as JUnit XML.

use std::fmt::Write;
use std::time::Duration;

use countersign_journal::Usage;
use quick_xml::escape::escape;
use serde::Serialize;

use crate::RunView;

const MOST_QUOTED: usize = 300;

/// Of playing a scenario once.
#[derive(Debug, Serialize)]
pub struct Outcome {
    /// What differed from the scenario's expectations.
    pub failures: Vec<String>,
    pub usage: Usage,
    /// Of every agent that took part, oldest first.
    pub runs: Vec<RunView>,
    #[serde(skip)]
    pub time: Duration,
}

impl Outcome {
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// The failures, and then each call and answer that led to them.
    pub fn explanation(&self) -> String {
        let short = |text: &str| -> String {
            let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
            let cut = words.chars().nth(MOST_QUOTED).map(|_| '…');
            words.chars().take(MOST_QUOTED).chain(cut).collect()
        };
        let mut lines = self.failures.clone();
        for run in &self.runs {
            for call in &run.calls {
                lines.push(format!(
                    "  {} → {} {}",
                    run.agent,
                    call.verb,
                    short(call.arguments.get())
                ));
                lines.push(format!(
                    "    {}: {}",
                    call.status,
                    short(call.text.as_deref().unwrap_or_default())
                ));
            }
            lines.extend(run.answer.iter().map(|it| format!("  {}: {}", run.agent, short(it))));
        }
        lines.join("\n")
    }
}

/// Of playing a scenario one or more times.
#[derive(Debug, Serialize)]
pub struct Score {
    pub name: String,
    pub passes: usize,
    /// Over all its outcomes.
    pub usage: Usage,
    pub outcomes: Vec<Outcome>,
}

impl Score {
    pub fn new(name: &str, outcomes: Vec<Outcome>) -> Self {
        let mut usage = Usage::default();
        outcomes.iter().for_each(|outcome| usage += outcome.usage);
        let passes = outcomes.iter().filter(|outcome| outcome.passed()).count();
        Self { name: name.to_owned(), passes, usage, outcomes }
    }
}

/// A test case for each outcome.
pub fn junit(scores: &[Score]) -> String {
    // XML has no way to write most control characters.
    let text = |text: &str| {
        escape(text.replace(|it: char| it.is_control() && it != '\n', " ")).into_owned()
    };
    let tests: usize = scores.iter().map(|score| score.outcomes.len()).sum();
    let failures = tests - scores.iter().map(|score| score.passes).sum::<usize>();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
         <testsuite name=\"countersign eval\" tests=\"{tests}\" failures=\"{failures}\">\n"
    );
    for score in scores {
        for (number, outcome) in (1..).zip(&score.outcomes) {
            let number =
                if score.outcomes.len() > 1 { format!(" #{number}") } else { String::new() };
            let name = text(&score.name);
            let time = outcome.time.as_secs_f32();
            let _ = write!(
                xml,
                "<testcase classname=\"eval\" name=\"{name}{number}\" time=\"{time:.3}\">"
            );
            if let Some(first) = outcome.failures.first() {
                let first = text(first);
                let all = text(&outcome.explanation());
                let _ = write!(xml, "<failure message=\"{first}\">{all}</failure>");
            }
            xml.push_str("</testcase>\n");
        }
    }
    xml + "</testsuite>\n</testsuites>\n"
}

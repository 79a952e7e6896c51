//! The tests that failed last time, so that Setup can show them until they are mended.

use std::sync::Mutex;

use countersign_config::{Code, Config, Problem};
use serde_json::{Value, json};

use super::{Finding, Health};
use crate::{Inspection, Result, lock};

/// This node's, each with the settings that were tested.
#[derive(Default)]
pub(crate) struct FailedTests(Mutex<Vec<(Problem, Value)>>);

impl FailedTests {
    pub(super) fn note(&self, config: &Config, section: &str, name: &str, findings: &[Finding]) {
        let mut failed = lock(&self.0);
        failed.retain(|(it, _)| it.path != [section, name]);
        if let Some(finding) = findings.iter().find(|it| it.health == Health::Failed) {
            let message = format!("Its last test failed. {}", finding.detail);
            let problem = Problem::with_key(Code::Unusable, &[section, name], message);
            failed.push((problem, json!(config)[section][name].take()));
        }
    }
}

impl Inspection {
    /// Of connections and providers that have been neither changed nor tested since.
    pub async fn failed_tests(&self) -> Result<Vec<Problem>> {
        let config = json!(self.node.deployment().await?.config());
        let failed = lock(&self.node.failed_tests.0);
        let stands = |(it, tested): &&(Problem, Value)| config[&it.path[0]][&it.path[1]] == *tested;
        Ok(failed.iter().filter(stands).map(|(problem, _)| problem.clone()).collect())
    }
}

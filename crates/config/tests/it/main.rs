#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agent_files;
mod changing;
mod corpus;
mod documentation;
mod exporting;
mod fuzz;
mod importing;
mod loading;
mod rights;
mod validating;

use countersign_config::{Config, Loaded, Problem, Problems, load_files, parse};

const CONNECTION: &str = "connections: {erp: {url: 'https://bc.example/BC'}}\n";

fn config(yaml: &str) -> Config {
    parse(yaml).unwrap_or_else(|problems| panic!("{problems}")).config
}

fn lines(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(Problem::to_string).collect()
}

/// The errors, or else the warnings, each marked as one.
fn report(result: Result<Loaded, Problems>) -> Vec<String> {
    match result {
        Ok(loaded) => loaded.warnings.iter().map(|it| format!("warning {it}")).collect(),
        Err(problems) => lines(&problems.0),
    }
}

fn check(yaml: &str) -> Vec<String> {
    report(load_files(&[("a.yaml", yaml)]))
}

/// One connection, and one configuration `c` that has these tools from line 3 on.
fn with_tools(tools: &str) -> String {
    format!(
        "{CONNECTION}tool_configurations: {{c: {{allow_write_operations: true, tools: {{\n  {tools}}}}}}}\n"
    )
}

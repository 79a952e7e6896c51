//! An installation of each earlier release is upgraded, and its people carry on.
//!
//! The stores were made by the released binaries, with `scripts/freeze`. These tests use only the
//! command line, the API and the sign-in form.

use std::fs::File;
use std::path::{Path, PathBuf};

use countersign_world::company::Company;
use countersign_world::database::{Engine, Postgres};
use countersign_world::http::Api;
use countersign_world::on_both_engines;
use countersign_world::shorthand::pick;
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::ZipArchive;

use crate::process::{Cli, Server};

fn archives() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../store/tests/released");
    let archives: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!archives.is_empty());
    archives
}

/// A new PostgreSQL database in which `sql` has run. It goes when its server does.
async fn postgres(sql: &str) -> String {
    let postgres = Postgres::fresh().await;
    postgres.execute(sql).await;
    postgres.url
}

/// A copy of what one release left on one engine.
struct Installation {
    cli: Cli,
    facts: Value,
    _folder: TempDir,
}

impl Installation {
    async fn unpack(archive: &Path, engine: Engine) -> Self {
        let folder = TempDir::new().unwrap();
        ZipArchive::new(File::open(archive).unwrap()).unwrap().extract(folder.path()).unwrap();
        let cli = match engine {
            Engine::Sqlite => Cli::new(&folder.path().join("sqlite")),
            Engine::Postgres => {
                let cli = Cli::new(&folder.path().join("postgres"));
                let url = postgres(&cli.read("postgres.sql")).await;
                cli.with("COUNTERSIGN_DATABASE", &url)
            }
        };
        let facts = serde_json::from_str(&cli.read("facts.json")).unwrap();
        Self { cli, facts, _folder: folder }
    }

    fn fact(&self, pointer: &str) -> &str {
        self.facts.pointer(pointer).and_then(Value::as_str).unwrap()
    }

    /// Opens the release's books, on a port that is free now, and points the configuration there.
    async fn start_sandbox(&self) -> Server {
        let sandbox = self.cli.listen(&["sandbox"]).await;
        self.cli.ok(&["export", "configuration"]).await;
        let file = "configuration/countersign.yaml";
        self.cli.write(file, &self.cli.read(file).replace(self.fact("/sandbox"), &sandbox.url));
        self.cli.ok(&["apply", "configuration"]).await;
        sandbox
    }

    fn api(&self, server: &Server, user: &str) -> Api {
        server.api(self.fact(&format!("/tokens/{user}")))
    }

    /// Approves the request that was left waiting, which must be the last that its run needs and
    /// must count only once. Returns the run.
    async fn approve(&self, api: &Api, name: &str, values: Value) -> Value {
        let path = format!("approvals/{}?wait=true", self.fact(&format!("/approvals/{name}")));
        let decision = json!({"decision": "approve", "values": values});
        let run = api.post(&path, decision.clone()).await.ok();
        assert_eq!((&run["status"], &run["approvals"]), (&json!("completed"), &json!([])), "{run}");
        api.post(&path, decision).await.problem(409);
        run
    }
}

async fn waiting_requests_are_approved_and_land_once(engine: Engine) {
    for archive in archives() {
        let installation = Installation::unpack(&archive, engine).await;
        let sandbox = installation.start_sandbox().await;
        let company = Company::new(&sandbox.url, "Larkspur Office Supply");
        let server = installation.cli.serve().await;
        let [ana, maria, omar] = ["ana", "maria", "omar"].map(|it| installation.api(&server, it));
        let none = || json!({});

        assert_eq!(company.journal_lines().await, [json!(null); 0]);
        assert_eq!(installation.approve(&ana, "write", none()).await["answer"], "Booked 500.10.");
        let lines = pick(company.journal_lines().await, &["accountNumber", "amount"]);
        assert_eq!(lines, json!([["6100", 500.1]]));

        // Ana's edit and Maria's signature still stand, so Omar's is the last that it needs.
        installation.approve(&omar, "half_signed", none()).await;
        let quote = company.one("salesQuotes", "externalDocumentNumber eq 'FROZEN-1'").await;
        let lines = format!("salesQuotes({})/salesQuoteLines", quote["id"].as_str().unwrap());
        assert_eq!(
            pick(company.list(&lines).await, &["quantity", "unitPrice"]),
            json!([[25, 600]])
        );

        installation.approve(&ana, "bulk", none()).await;
        let moved = company.list("customers?$filter=city eq 'Frostburg'").await;
        assert_eq!(pick(moved, &["number"]), json!([["C10020"], ["C10030"]]));

        let answered = installation.approve(&maria, "question", json!({"answer": "Black"})).await;
        let answered = ana.get(&format!("runs/{}", answered["id"].as_str().unwrap())).await.ok();
        assert!(answered["answer"].as_str().unwrap().contains("Black"), "{answered}");

        assert_eq!(installation.approve(&maria, "sign_off", none()).await["state"], "ready");

        let delegating = installation.approve(&ana, "sub_agent", none()).await;
        assert_eq!(delegating["answer"], "The clerk has added it.");
        company.one("vendors", "number eq 'V-FROZEN'").await;

        let [unknown] = serde_json::from_value::<[Value; 1]>(ana.get("writes").await.ok()).unwrap();
        let settle = format!("writes/{}", unknown["id"].as_str().unwrap());
        assert!(ana.post(&settle, json!({"happened": true})).await.status < 300);
        assert_eq!(ana.get("writes").await.ok(), json!([]));
        company.one("vendors", "displayName eq 'Lost'").await;

        assert_eq!(installation.cli.json(&["approvals"]).await, json!([]));
        installation.cli.ok(&["audit", "verify", "--checkpoint", "checkpoint.json"]).await;
    }
}

async fn people_sign_in_and_find_their_work(engine: Engine) {
    for archive in archives() {
        let installation = Installation::unpack(&archive, engine).await;
        let cli = &installation.cli;
        cli.ok(&["audit", "verify", "--evidence", "evidence.jsonl"]).await;
        for version in 1..=cli.json(&["history"]).await.as_array().unwrap().len() {
            let version = version.to_string();
            cli.ok(&["export", &format!("version-{version}"), "--version", &version]).await;
        }
        assert!(cli.ok(&["memory"]).await.contains("Ana prefers short answers."));

        let _sandbox = installation.start_sandbox().await;
        let server = cli.serve().await;
        // The first sign-in replaces the password's hash, and the second uses the new one.
        let form = [("name", "maria"), ("password", installation.fact("/password"))];
        let first = server.browser().enter("/sign-in", &form).await;
        let second = server.browser().enter("/sign-in", &form).await;
        assert!(first.is_signed_in().await && second.is_signed_in().await);

        let ana = installation.api(&server, "ana");
        let mut uploads = Vec::new();
        for work in ana.get("work").await.ok().as_array().unwrap() {
            let run = ana.get(&format!("runs/{}", work["run"].as_str().unwrap())).await.ok();
            assert_eq!(run["status"], work["status"]);
            if run["message"] == "Take notes" {
                uploads.push(run["files"][0]["id"].as_str().unwrap().to_owned());
            }
        }
        let [upload] = &uploads[..] else { panic!("{uploads:?}") };
        assert_eq!(ana.get(&format!("files/{upload}")).await.text, "name,amount\nMüller,12.50\n");
        let query = format!("agents/assistant/tools/query_data?wait=true&files={upload}");
        let read = ana.post(&query, json!({"sql": "select name, amount from list"})).await.ok();
        assert_eq!(read["calls"][0]["table"]["rows"], json!([["Müller", "12.50"]]), "{read}");
        assert_eq!(ana.get("workloads").await.ok().as_array().unwrap().len(), 3);
    }
}

async fn a_backup_restores(engine: Engine) {
    for archive in archives() {
        let installation = Installation::unpack(&archive, Engine::Sqlite).await;
        let key = installation.cli.read("data/secret.key");
        let cli = installation.cli.clone().with("COUNTERSIGN_SECRET_KEY", &key);
        let cli = match engine {
            Engine::Sqlite => cli.with("COUNTERSIGN_DATA", "restored"),
            Engine::Postgres => cli.with("COUNTERSIGN_DATABASE", &postgres("").await),
        };
        // The sub-agent's request holds up two runs.
        assert_eq!(
            cli.json(&["backup", "--restore", "backup.jsonl"]).await["restored"],
            json!({"stopped_runs": 7, "voided_approvals": 6, "unknown_writes": 0})
        );
        cli.ok(&["audit", "verify", "--checkpoint", "checkpoint.json"]).await;
    }
}

on_both_engines!(
    waiting_requests_are_approved_and_land_once,
    people_sign_in_and_find_their_work,
    a_backup_restores
);

//! All that a release has stored is still read, and means the same.

use countersign_journal::{Entry, Event, RunStatus};
use countersign_store::Store;
use countersign_store::audit::{Filter, Format, verify_evidence};
use secrecy::ExposeSecret as _;
use serde_json::to_string;

use crate::fixture::{Engine, on_both_engines};
use crate::release::Release;
use crate::trail::exported;

/// The chain is the release's, every run replays, and what is outside the chain is there too.
pub async fn assert_holds(store: &Store, release: &Release) {
    let checkpoint = release.checkpoint();
    let report = store.verify(Some(&checkpoint)).await.unwrap();
    assert_eq!((report.entries, report.problems), (checkpoint.position.unsigned_abs(), vec![]));

    let runs = store.latest_runs(None, None, None, usize::MAX).await.unwrap();
    let mut waiting = Vec::new();
    for stored in &runs {
        assert_ne!(stored.run.status(), RunStatus::Running);
        waiting.extend(stored.run.open_approvals().map(|it| it.id.to_string()));
    }
    let facts = release.facts();
    let left_open = facts["approvals"].as_object().unwrap().values();
    let mut left_open: Vec<_> = left_open.map(|it| it.as_str().unwrap()).collect();
    left_open.sort_unstable();
    waiting.sort_unstable();
    assert_eq!(waiting, left_open);
    assert_eq!(store.open_approvals(None, None, 100).await.unwrap().len(), left_open.len());
    assert_eq!(store.expired_approvals(100).await.unwrap(), []);

    for (user, token) in facts["tokens"].as_object().unwrap() {
        assert_eq!(store.token(token.as_str().unwrap()).await.unwrap().unwrap().holder, *user);
    }
    let secret = store.named_secret("MODEL_KEY").await.unwrap().unwrap();
    assert_eq!(secret.expose_secret(), facts["secret"]);
    assert!(store.is_password("maria", facts["password"].as_str().unwrap().into()).await.unwrap());
}

on_both_engines!(a_released_database_opens_and_verifies);
async fn a_released_database_opens_and_verifies(engine: Engine) {
    for release in Release::all(engine) {
        assert_holds(&release.database().await.open().await, &release).await;
    }
}

on_both_engines!(every_run_replays_to_the_status_that_the_release_gave_it);
async fn every_run_replays_to_the_status_that_the_release_gave_it(engine: Engine) {
    for release in Release::all(engine) {
        let database = release.database().await;
        let stored = "SELECT id || ' ' || status || ' ' || sequence FROM runs
            WHERE status <> 'erased' ORDER BY id DESC";
        let stored = database.texts(stored).await;
        let runs = database.open().await.latest_runs(None, None, None, usize::MAX).await.unwrap();
        let replayed =
            runs.iter().map(|it| format!("{} {} {}", it.run.id, it.run.status(), it.run.sequence));
        assert_eq!(replayed.collect::<Vec<_>>(), stored);
    }
}

on_both_engines!(what_is_read_and_written_again_is_the_same_json);
/// A field that was renamed would otherwise take its default, and nothing would fail.
async fn what_is_read_and_written_again_is_the_same_json(engine: Engine) {
    for release in Release::all(engine) {
        let database = release.database().await;
        for payload in database.texts("SELECT payload FROM entries WHERE payload <> ''").await {
            let entry = Entry::read(&payload).unwrap();
            assert_eq!(to_string(&entry).unwrap(), payload);
            // A result's table is kept as text until someone looks at its rows.
            if let Entry::Run(entry) = entry
                && let Event::Result(result) = entry.event
                && let Some(preview) = result.table
            {
                assert_eq!(to_string(&*preview).unwrap(), to_string(&preview).unwrap());
            }
        }

        let store = database.open().await;
        for digest in database.texts("SELECT digest FROM prefixes").await {
            let prefix = store.prefix(&digest).await.unwrap().unwrap();
            assert_eq!(store.save_prefix(&prefix).await.unwrap(), digest);
        }
        let body = match engine {
            Engine::Sqlite => "SELECT CAST(body AS TEXT) FROM workloads",
            Engine::Postgres => "SELECT convert_from(body, 'UTF8') FROM workloads",
        };
        let workloads = database.texts(body).await;
        assert!(!workloads.is_empty());
        for body in workloads {
            let workload: countersign_store::Workload = serde_json::from_str(&body).unwrap();
            assert_eq!(to_string(&workload).unwrap(), body);
        }
    }
}

on_both_engines!(released_evidence_verifies_and_is_exported_alike_today);
async fn released_evidence_verifies_and_is_exported_alike_today(engine: Engine) {
    for release in Release::all(engine) {
        let database = release.database().await;
        let store = database.open().await;
        let released = release.text("evidence.jsonl");
        let checkpoint = release.checkpoint();
        let signer = store.signer().to_string();
        let evidence =
            verify_evidence(released.as_bytes(), Some(&signer), Some(&checkpoint)).unwrap();
        assert_eq!(evidence.hash, checkpoint.hash);

        // The heading and the signature differ, since they hold the time of the export.
        let today = exported(&store, Format::Evidence, &Filter::default()).await;
        let chain = |file: &str| {
            let lines: Vec<_> = file.lines().map(str::to_owned).collect();
            lines[1..lines.len() - 1].to_vec()
        };
        assert_eq!(chain(&today), chain(&released));
    }
}

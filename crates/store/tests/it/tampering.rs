use countersign_journal::{Prefix, RunId, Start};
use countersign_store::Store;
use countersign_store::audit::{AuditError, Checkpoint, Problem};
use fastrand::Rng;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::{EARLY, Script, start};

/// Runs `sql`, says what verification finds, and puts `table` back.
async fn found(
    database: &Database,
    store: &Store,
    checkpoint: Option<&Checkpoint>,
    table: &str,
    sql: &str,
) -> Vec<Problem> {
    database.execute(&format!("CREATE TABLE kept AS SELECT * FROM {table}; {sql}")).await;
    let report = store.verify(checkpoint).await.unwrap();
    let restore =
        format!("DELETE FROM {table}; INSERT INTO {table} SELECT * FROM kept; DROP TABLE kept");
    database.execute(&restore).await;
    report.problems
}

async fn fill(store: &Store, runs: usize) -> Vec<RunId> {
    let mut ids = Vec::new();
    for number in 0..runs {
        ids.push(
            Script::asking("Draft it").create(&format!("Q{number}")).end().commit(store).await,
        );
    }
    ids
}

on_both_engines!(any_edited_removed_or_reordered_entry_is_named);
async fn any_edited_removed_or_reordered_entry_is_named(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    // Longer than a page of the verifier.
    fill(&store, 38).await;
    store.issue_token("root", "ana", "", &[]).await.unwrap();
    let checkpoint = store.checkpoint().await.unwrap();
    let end = checkpoint.position;
    assert_eq!(end, 267);

    let mut random = Rng::with_seed(4);
    for round in 0..56 {
        let anywhere = random.i64(1..=end);
        let position = random.choice([1, 256, 257, end, anywhere, anywhere, anywhere]).unwrap();
        let set = |change: &str| format!("UPDATE entries SET {change} WHERE position = {position}");
        let mut noise =
            |length| database.literal(Vec::from_iter((0..length).map(|_| random.u8(..))));
        let (edited, moved) =
            (vec![Problem::Edited { position }], vec![Problem::Moved { position }]);
        let (sql, expected) = match round % 14 {
            0 => (set("payload = replace(payload, 'ana', 'eve')"), edited),
            1 => (set("payload = payload || ' '"), edited),
            2 => (set("payload = NULL"), edited),
            3 => (set(&format!("run = '{}'", RunId::fresh())), edited),
            4 => (set("sequence = sequence + 100"), edited),
            5 => (set("at = at + 1"), edited),
            6 => (set(&format!("salt = {}", noise(16))), edited),
            7 => (set(&format!("digest = {}", noise(32))), edited),
            8 => (set(&format!("hash = {}", noise(3))), edited),
            9 => (set(&format!("hash = {}", noise(32))), moved),
            10 => (set(&format!("previous = {}", noise(32))), moved),
            11 => {
                let (from, to) = (position, end.min(position + random.i64(0..3)));
                let problem = if to == end {
                    Problem::Cut { end: from - 1, checkpoint: end }
                } else {
                    Problem::Removed { from, to }
                };
                (
                    format!("DELETE FROM entries WHERE position BETWEEN {from} AND {to}"),
                    vec![problem],
                )
            }
            _ => {
                let distance = if random.bool() { 1 } else { random.i64(1..end) };
                let other = (position - 1 + distance) % end + 1;
                let swap = format!(
                    "{}; UPDATE entries SET position = {position} WHERE position = {other};
                         UPDATE entries SET position = {other} WHERE position = 0",
                    set("position = 0")
                );
                let both = [position.min(other), position.max(other)];
                (swap, both.map(|position| Problem::Moved { position }).into())
            }
        };
        let problems = found(&database, &store, Some(&checkpoint), "entries", &sql).await;
        assert_eq!(problems, expected, "{sql}");
    }
    assert!(store.verify(Some(&checkpoint)).await.unwrap().is_intact());
}

on_both_engines!(a_tail_that_was_cut_or_written_anew_shows_against_a_checkpoint);
async fn a_tail_that_was_cut_or_written_anew_shows_against_a_checkpoint(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let of_nothing = store.checkpoint().await.unwrap();
    let runs = fill(&store, 2).await;
    let saved = serde_json::to_string(&store.checkpoint().await.unwrap()).unwrap();
    let checkpoint: Checkpoint = serde_json::from_str(&saved).unwrap();
    let problems = async |checkpoint| store.verify(checkpoint).await.unwrap().problems;

    database.execute("DELETE FROM entries WHERE position > 7").await;
    assert_eq!(problems(None).await, [Problem::RunCut { run: runs[1].to_string() }]);
    database.execute(&format!("DELETE FROM runs WHERE id = '{}'", runs[1])).await;
    assert_eq!(problems(None).await, []);
    assert_eq!(problems(Some(&checkpoint)).await, [Problem::Cut { end: 7, checkpoint: 14 }]);

    fill(&store, 2).await;
    assert_eq!(problems(Some(&of_nothing)).await, []);
    assert_eq!(problems(Some(&checkpoint)).await, [Problem::Rewritten { position: 14 }]);

    let adjusted = Checkpoint { position: 0, ..checkpoint };
    assert!(matches!(store.verify(Some(&adjusted)).await, Err(AuditError::Forged(_))));
    let foreign = Database::sqlite().open().await.checkpoint().await.unwrap();
    assert!(matches!(store.verify(Some(&foreign)).await, Err(AuditError::Signer { .. })));
}

on_both_engines!(an_entry_that_was_replaced_with_all_its_hashes_is_named);
async fn an_entry_that_was_replaced_with_all_its_hashes_is_named(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let issue = async |holder| store.issue_token("root", holder, "", &[]).await.unwrap();
    for holder in ["ana", "bo", "cy"] {
        issue(holder).await;
    }
    let cut = "CREATE TABLE tail AS SELECT * FROM entries WHERE position = 3;
            DELETE FROM entries WHERE position > 1";
    database.execute(cut).await;
    issue("eve").await;
    database.execute("INSERT INTO entries SELECT * FROM tail").await;
    assert_eq!(store.verify(None).await.unwrap().problems, [Problem::Replaced { position: 2 }]);
}

on_both_engines!(what_entries_refer_to_is_held_to_them);
async fn what_entries_refer_to_is_held_to_them(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    store.save_configuration("ana", "limit: 10".into(), "+ limit".into(), 0, &[]).await.unwrap();
    let digest =
        store.save_prefix(&Prefix { system: "Be brief".into(), verbs: vec![] }).await.unwrap();
    let file = store.save_file("ana", "order.txt", b"10 chairs".into()).await.unwrap();
    let start = Start { prefix: Some(digest.clone()), files: vec![file.clone()], ..start("Go") };
    Script::begin("ana", start, EARLY).create("Q1").end().commit(&store).await;

    let other = database.literal("other");
    let configuration = Problem::Configuration { position: 1, version: 1 };
    let prefix = Problem::Prefix { position: 2, digest };
    let file = Problem::File { position: 2, file: file.id };
    let added = "INSERT INTO # SELECT 2, author, at, difference, body FROM kept";
    let cases = [
        ("configurations", &*format!("UPDATE # SET body = {other}"), &configuration),
        ("configurations", &format!("UPDATE # SET difference = {other}"), &configuration),
        (
            "configurations",
            &format!("UPDATE # SET body = {}", database.literal([255])),
            &configuration,
        ),
        ("configurations", "UPDATE # SET author = 'eve'", &configuration),
        ("configurations", "DELETE FROM #", &configuration),
        ("configurations", added, &Problem::UnrecordedConfiguration { version: 2 }),
        ("prefixes", "UPDATE # SET body = replace(body, 'brief', 'bold')", &prefix),
        ("prefixes", "DELETE FROM #", &prefix),
        ("files", &format!("UPDATE # SET content = {other}"), &file),
        ("files", "DELETE FROM #", &file),
        ("runs", "UPDATE # SET user_name = 'eve'", &Problem::Misfiled { position: 2 }),
        ("runs", "UPDATE # SET agent = 'other'", &Problem::Misfiled { position: 2 }),
        ("runs", "UPDATE # SET started = started + 1", &Problem::Misfiled { position: 2 }),
        ("runs", "UPDATE # SET updated = updated - 1", &Problem::Misfiled { position: 8 }),
        ("documents", "DELETE FROM #", &Problem::Misfiled { position: 5 }),
    ];
    for (table, sql, expected) in cases {
        let problems = found(&database, &store, None, table, &sql.replace('#', table)).await;
        assert_eq!(problems, std::slice::from_ref(expected), "{table}: {sql}");
    }
}

on_both_engines!(a_report_lists_a_hundred_problems_and_counts_the_rest);
async fn a_report_lists_a_hundred_problems_and_counts_the_rest(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    fill(&store, 15).await;
    database.execute("UPDATE entries SET at = 0").await;
    let report = store.verify(None).await.unwrap();
    assert_eq!((report.entries, report.problems.len(), report.unlisted), (105, 100, 5));
}

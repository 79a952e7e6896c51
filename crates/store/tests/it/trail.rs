use countersign_journal::{
    CallResult, CallStatus, Difference, Event, Layer, Outcome, Ruling, RunId, Settlement, Stored,
    Usage, Values, Verdict,
};
use countersign_store::Store;
use countersign_store::audit::{CallRecord, Filter, Format, Rejection, WriteRecord};
use futures::TryStreamExt as _;
use futures::future::join_all;

use crate::fixture::{Engine, on_both_engines};
use crate::script::{EARLY, Script, early, names, outcome, plan, quote, start, values};

pub async fn exported(store: &Store, format: Format, filter: &Filter) -> String {
    let mut file = Vec::new();
    store.export(format, filter, &mut file).await.unwrap();
    String::from_utf8(file).unwrap()
}

async fn trail(store: &Store, filter: Filter) -> Vec<CallRecord> {
    store.trail(&filter).try_collect().await.unwrap()
}

on_both_engines!(every_call_has_a_record_whether_or_not_it_was_allowed);
async fn every_call_has_a_record_whether_or_not_it_was_allowed(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut script = Script::asking("Draft a quote");
    let arguments = r#"{"tool":"quotes","values":{"amount":-12.50}}"#;
    let [denied, garbled, rejected, approved] = script.calls([
        ("delete_record", arguments),
        ("lookup_data", "{oops"),
        ("create_record", arguments),
        ("create_record", arguments),
    ]);
    let verdict = Some(Verdict::Denied(Layer::ToolSetting));
    script.push(Event::Result(CallResult {
        verdict,
        ..CallResult::new(denied, CallStatus::Denied, "No")
    }));
    script.answer(garbled, CallStatus::Invalid);
    let approval = script.request(rejected, &[], &[]);
    script.decide(approval, Ruling::Rejected { by: "cy".into(), reason: Some("Too much".into()) });
    script.answer(rejected, CallStatus::Rejected);
    let approval = script.request(approved, &["bo"], &[]);
    let edits = values(&[("amount", "-12.50")]);
    script.decide(
        approval,
        Ruling::Approved {
            by: "bo".into(),
            on_behalf_of: None,
            edits: edits.clone(),
            plans: vec![],
            comment: None,
        },
    );
    (script.context.acting_user, script.context.configuration) = ("bo".into(), 2);
    let write = script.intend(approved, 0, "approved");
    let differences = vec![Difference {
        field: "cost".into(),
        sent: "20".into(),
        stored: "50".into(),
        hidden: true,
    }];
    script.conclude(Outcome {
        differences: differences.clone(),
        detail: Some("201 Created".into()),
        ..outcome(approved, 0, CallStatus::Ok, vec![quote("Q1")])
    });
    script.context.acting_user = "ana".into();
    let run = script.answer(approved, CallStatus::Ok).end().commit(&store).await;

    let base = CallRecord {
        comments: Vec::new(),
        files: Vec::new(),
        time: early(1),
        run,
        call: rejected,
        user: "ana".into(),
        acting_user: "ana".into(),
        agent: "desk-of-ana".into(),
        company: None,
        configuration: 1,
        message: Some("Draft a quote".into()),
        model: "small".into(),
        verb: "create_record".into(),
        tool: Some("quotes".into()),
        arguments: Some(arguments.into()),
        verdict: Some(Verdict::Confirmation),
        approvers: Vec::new(),
        on_behalf_of: Values::new(),
        edits: Values::new(),
        rejections: Vec::new(),
        write: None,
        tokens: Usage::default(),
        outcome: CallStatus::Ok,
        reason: None,
        detail: None,
    };
    let expected = [
        CallRecord {
            call: denied,
            verb: "delete_record".into(),
            verdict,
            tokens: Usage { input: 100, output: 7, ..Usage::default() },
            outcome: CallStatus::Denied,
            reason: Some("No".into()),
            ..base.clone()
        },
        CallRecord {
            call: garbled,
            verb: "lookup_data".into(),
            tool: None,
            arguments: Some("{oops".into()),
            verdict: None,
            outcome: CallStatus::Invalid,
            reason: Some("it is invalid".into()),
            ..base.clone()
        },
        CallRecord {
            rejections: vec![Rejection { by: "cy".into(), reason: Some("Too much".into()) }],
            outcome: CallStatus::Rejected,
            reason: Some("it is rejected".into()),
            ..base.clone()
        },
        CallRecord {
            time: early(9),
            call: approved,
            acting_user: "bo".into(),
            company: Some("Example".into()),
            configuration: 2,
            approvers: names(&["bo"]),
            edits,
            write: Some(WriteRecord {
                row: 1,
                id: Some(write),
                operation: Some("create".into()),
                sent: Some(plan("approved").draft),
                before: values(&[("amount", "3")]),
                after: vec![quote("Q1")],
                differences,
                restored: Vec::new(),
                settled_by: None,
            }),
            detail: Some("201 Created".into()),
            ..base
        },
    ];
    assert_eq!(trail(&store, Filter::default()).await, expected);
    let json = exported(&store, Format::Json, &Filter::default()).await;
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json, serde_json::to_value(&expected).unwrap());
}

on_both_engines!(a_bulk_call_has_a_record_for_each_write);
async fn a_bulk_call_has_a_record_for_each_write(engine: Engine) {
    use CallStatus::{Denied, Ok, Pending, Unknown};
    let database = engine.database().await;
    let store = database.open().await;
    let mut script = Script::asking("Many");
    let [call] = script.calls([("write_many", "rows")]);
    script.conclude(outcome(call, 0, Denied, vec![]));
    let write = script.intend(call, 1, "lost");
    script.conclude(outcome(call, 1, Unknown, vec![]));
    script.push(Event::Settled(Settlement {
        write,
        by: Some("bo".into()),
        happened: true,
        outcome: None,
    }));
    script.intend(call, 2, "on its way");
    script.commit(&store).await;

    let records = trail(&store, Filter::default()).await;
    let rows = records.iter().map(|it| {
        let write = it.write.as_ref().unwrap();
        (
            write.row,
            it.outcome,
            write.settled_by.as_deref(),
            it.arguments.as_deref(),
            it.tokens.input,
        )
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            (1, Denied, None, Some("rows"), 100),
            (2, Ok, Some("bo"), None, 0),
            (3, Pending, None, None, 0)
        ]
    );
}

on_both_engines!(a_shared_number_does_not_join_the_trails_of_other_documents);
async fn a_shared_number_does_not_join_the_trails_of_other_documents(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut runs = Vec::new();
    // The first document is posted under the number that the second had as a draft.
    for (key, former, number) in [("a", "1", "2"), ("b", "2", "3")] {
        let mut script = Script::begin("ana", start("Post"), EARLY);
        let call = script.call();
        script.intend(call, 0, key);
        let posted =
            Stored { key: key.into(), former_number: Some(former.into()), ..quote(number) };
        script.conclude(outcome(call, 0, CallStatus::Ok, vec![posted]));
        runs.push(script.commit(&store).await);
    }
    for (number, expected) in [("1", &runs[..1]), ("2", &runs[..]), ("3", &runs[1..])] {
        let filter = Filter { document: Some(number.into()), ..Filter::default() };
        let found = store.search(&filter, None, 9).await.unwrap();
        assert_eq!(Vec::from_iter(found.iter().rev().map(|it| it.0.run)), expected, "{number}");
    }
}

on_both_engines!(the_trail_is_filtered_by_time_user_agent_run_and_document);
async fn the_trail_is_filtered_by_time_user_agent_run_and_document(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let header =
        Script::begin("ana", start("Two"), EARLY).create("Q1").create("Q2").commit(&store).await;
    let mut script = Script::begin("bo", start("Add a line"), early(60));
    let call = script.call();
    script.intend(call, 0, "line");
    let stored = Stored { number: None, parent_number: Some("Q1".into()), ..quote("line") };
    let line = script.conclude(outcome(call, 0, CallStatus::Ok, vec![stored])).commit(&store).await;

    let calls = [(header, early(2)), (header, early(6)), (line, early(62))];
    let all = Filter::default;
    let document = |name: &str| Filter { document: Some(name.into()), ..all() };
    let cases = [
        (all(), &calls[..]),
        (Filter { from: Some(early(6)), to: Some(early(62)), ..all() }, &calls[1..2]),
        (Filter { user: Some("bo".into()), ..all() }, &calls[2..]),
        (Filter { user: Some("' OR TRUE --\0".into()), ..all() }, &[]),
        (Filter { agent: Some("desk-of-ana".into()), ..all() }, &calls[..2]),
        (Filter { run: Some(line), ..all() }, &calls[2..]),
        (document(" q1 "), &calls[..]),
        (document("key-of-Q2"), &calls[..2]),
        (document("Q"), &[]),
        (Filter { user: Some("bo".into()), ..document("Q1") }, &calls[2..]),
    ];
    for (filter, expected) in cases {
        let records = trail(&store, filter.clone()).await;
        let found: Vec<_> = records.iter().map(|it| (it.run, it.time)).collect();
        assert_eq!(found, expected, "{filter:?}");
    }
    assert_eq!(exported(&store, Format::Json, &document("Q")).await, "[\n]\n");
}

on_both_engines!(a_trail_of_many_pages_misses_no_run);
async fn a_trail_of_many_pages_misses_no_run(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let runs = (0..300).map(async |_| Script::asking("Again").create("Q1").commit(&store).await);
    let runs: Vec<RunId> = join_all(runs).await;
    let records = trail(&store, Filter::default()).await;
    assert_eq!(records.iter().map(|it| it.run).collect::<Vec<_>>(), runs);
}

on_both_engines!(no_cell_of_the_csv_is_a_formula_and_numbers_stay_numbers);
async fn no_cell_of_the_csv_is_a_formula_and_numbers_stay_numbers(engine: Engine) {
    let cases = [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-1+A1", "'-1+A1"),
        ("\t\r =A1", "\t\r' =A1"),
        ("＝A1", "'＝A1"),
        ("-", "'-"),
        ("-12.50", "-12.50"),
        ("-3", "-3"),
        ("a;=A1,\"b\"\n=A2", "a;'=A1,\"b\"\n'=A2"),
        ("paid;@SUM(A1);+1", "paid;'@SUM(A1);'+1"),
        ("one; two", "one; two"),
    ];
    let database = engine.database().await;
    let store = database.open().await;
    for (text, _) in cases {
        Script::asking(text).create(text).commit(&store).await;
    }
    let file = exported(&store, Format::Csv, &Filter::default()).await;
    assert!(file.starts_with("\u{feff}\"time\","));
    let mut reader = csv::Reader::from_reader(file.as_bytes());
    let rows = reader.deserialize::<std::collections::HashMap<String, String>>();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();
    for column in ["message", "document"] {
        let cells: Vec<_> = rows.iter().map(|row| &*row[column]).collect();
        assert_eq!(cells, cases.map(|(_, cell)| cell));
    }
    let cells = ["verdict", "before", "edits", "input_tokens", "outcome"].map(|it| &*rows[0][it]);
    assert_eq!(cells, ["allowed", r#"{"amount":"3"}"#, "", "100", "ok"]);
}

on_both_engines!(
    an_audit_finds_no_fault_while_others_write,
    flavor = "multi_thread",
    worker_threads = 2
);
async fn an_audit_finds_no_fault_while_others_write(engine: Engine) {
    let database = engine.database().await;
    let (store, auditor) = (database.open().await, database.open().await);
    let writing = tokio::spawn(async move {
        for version in 0..30 {
            store
                .save_configuration("ana", "{}".into(), String::new(), version, &[])
                .await
                .unwrap();
            Script::asking("Again").create("Q1").commit(&store).await;
        }
    });
    let auditing = tokio::spawn(async move {
        while !writing.is_finished() {
            assert_eq!(auditor.verify(None).await.unwrap().problems, []);
            exported(&auditor, Format::Evidence, &Filter::default()).await;
        }
        auditor.verify(None).await.unwrap().entries
    });
    assert_eq!(auditing.await.unwrap(), 180);
}

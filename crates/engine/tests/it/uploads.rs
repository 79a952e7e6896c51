//! Uploads that hold other files, that have two readings, or that a model must look at.

use countersign_documents::{DateOrder, ReadOptions};
use countersign_journal::{CallStatus, FileId, Message, RunStatus};
use countersign_models::{ModelError, Request};
use countersign_runtime::{Ask, DirectCall, NewWorkload, RunView, Uploaded};
use countersign_world::model::{calls, says};
use countersign_world::shorthand::cell;
use countersign_world::{ANA, MARIA, World, assert_has};
use serde_json::json;

const PHOTO: &[u8] = include_bytes!("../../../documents/tests/files/photo.png");
const SCAN: &[u8] = include_bytes!("../../../documents/tests/files/scan.pdf");

async fn upload(
    world: &World,
    user: &str,
    name: &str,
    text: &str,
    options: ReadOptions,
) -> Uploaded {
    world.runtime.upload(user, name, text.into(), options).await.unwrap()
}

async fn query(world: &World, files: &[FileId], sql: &str) -> RunView {
    let (user, verb, arguments) =
        (ANA.into(), "query_data".into(), json!({"sql": sql}).to_string());
    let call = DirectCall { user, verb, arguments, files: files.to_vec(), ..DirectCall::default() };
    world.runtime.call(call).await.unwrap().rest().await.unwrap()
}

fn mail(attachments: &[(&str, &str)]) -> String {
    let boundary = format!("b{}", attachments.iter().map(|it| it.1.len()).sum::<usize>());
    let part = |(name, content): &(&str, &str)| {
        format!("--{boundary}\nContent-Disposition: attachment; filename=\"{name}\"\n\n{content}\n")
    };
    let parts = String::from_iter(attachments.iter().map(part));
    format!(
        "From: a@example.com\nContent-Type: multipart/mixed; boundary={boundary}\n\n{parts}--{boundary}--\n"
    )
}

#[tokio::test]
async fn the_files_within_an_upload_come_along_and_two_of_one_name_stay_apart() {
    let world = World::new().await;
    let forwarded = mail(&[("march.csv", "amount\n7.25")]);
    let outer =
        mail(&[("../march.csv", "amount\n100.50"), ("bad.pdf", "no"), ("earlier.eml", &forwarded)]);
    let taken = upload(&world, ANA, "bank.eml", &outer, ReadOptions::default()).await;
    assert_eq!(taken.attachments, ["march.csv", "earlier.eml", "march.csv"]);
    assert_eq!(taken.tables, ["march", "march_2"]);
    assert_has(taken.notes.concat(), &["`bad.pdf` in it is left out", "its content is not"]);

    let run =
        query(&world, &[taken.id], "select a.amount - b.amount as rest from march a, march_2 b")
            .await;
    assert_eq!(cell(&run, "rest"), "93.25");
    let names = Vec::from_iter(run.files.iter().map(|it| &*it.name));
    assert_eq!(names, ["bank.eml", "march.csv", "earlier.eml", "march (2).csv"]);

    let deep = (0..6).fold("From: a\n\n".to_owned(), |inner, _| mail(&[("a.eml", &inner)]));
    let deep = upload(&world, ANA, "a.eml", &deep, ReadOptions::default()).await;
    assert_has(deep.notes.concat(), &["more than 4 levels"]);
}

#[tokio::test]
async fn a_workloads_mail_that_is_replaced_takes_its_files_with_it() {
    let world = World::with("workload_types: {inbox: {agent: assistant}}").await;
    let of = async |name| {
        upload(&world, ANA, "a.eml", &mail(&[(name, "x")]), ReadOptions::default()).await.id
    };
    let work = world.runtime.work(ANA);
    let new = NewWorkload {
        kind: "inbox".into(),
        description: String::new(),
        files: vec![of("old.txt").await],
        idempotency_key: None,
    };
    let id = work.create_workload(new).await.unwrap().id;
    let files = work.add_workload_files(id, &[of("new.txt").await]).await.unwrap().files;
    assert_eq!(Vec::from_iter(files.iter().map(|it| &*it.name)), ["a.eml", "new.txt"]);
}

#[tokio::test]
async fn two_readings_fail_a_query_until_the_person_has_chosen_once_for_that_layout() {
    let world = World::new().await;
    let (plain, csv) = (ReadOptions::default(), "Date,Amount\n01/02/2027,5\n03/01/2027,6");
    let sql = "select sum(amount) as total from bank where date >= '2027-02-01'";
    let open = upload(&world, ANA, "bank.csv", csv, plain).await;
    assert_eq!(open.choices[0].chosen, None);
    let run = query(&world, &[open.id], sql).await;
    assert_ne!(run.calls[0].status, CallStatus::Ok);
    assert_has(
        run.calls[0].text.as_ref().unwrap(),
        &["a person must choose", "1 February 2027 or 2 January 2027"],
    );
    assert_eq!(
        cell(&query(&world, &[open.id], "select sum(amount) as total from bank").await, "total"),
        "11"
    );

    let month_first = ReadOptions { date_order: Some(DateOrder::MonthFirst), ..plain };
    let chosen = upload(&world, ANA, "bank.csv", csv, month_first).await;
    assert_eq!(cell(&query(&world, &[chosen.id], sql).await, "total"), "6");

    let next = "Date,Amount\n02/01/2027,8\n01/02/2027,9";
    let remembered = upload(&world, ANA, "bank.csv", next, plain).await;
    assert_eq!(cell(&query(&world, &[remembered.id], sql).await, "total"), "8");
    let clear =
        upload(&world, ANA, "bank.csv", "Date,Amount\n01/02/2027,1\n13/01/2027,2", plain).await;
    assert_eq!(cell(&query(&world, &[clear.id], sql).await, "total"), "1");
    for (user, text) in [(MARIA, next), (ANA, &next.replace("Amount", "Sum"))] {
        assert_eq!(upload(&world, user, "bank.csv", text, plain).await.choices[0].chosen, None);
    }
}

#[tokio::test]
async fn a_file_that_its_owner_uploads_again_is_stored_once() {
    let world = World::new().await;
    let text = mail(&[("a.csv", "a\n1")]);
    let id = async |user| upload(&world, user, "a.eml", &text, ReadOptions::default()).await.id;
    let first = id(ANA).await;
    assert_eq!(id(ANA).await, first);
    assert_ne!(id(MARIA).await, first);
}

fn shown(request: &Request<'_>) -> Vec<String> {
    let pictures = request.history.iter().filter_map(|message| match message {
        Message::Picture(picture) if !picture.is_withheld() => Some(picture.name.clone()),
        _ => None,
    });
    pictures.collect()
}

#[tokio::test]
async fn a_refused_picture_does_not_end_the_conversation_and_can_be_brought_back() {
    let world = World::new().await;
    let refusing = |request: &Request<'_>| match shown(request) {
        names if names.contains(&"scan.pdf".into()) => {
            Err(ModelError::Picture { provider: "main".into(), detail: "no".into() })
        }
        names => Ok(says(&format!("I see {names:?}"))),
    };
    world.model.replies(refusing);
    let send = async |conversation, file: Option<(&str, &[u8])>| {
        let mut files = Vec::new();
        if let Some((name, bytes)) = file {
            files.push(
                world.runtime.upload(ANA, name, bytes.into(), Default::default()).await.unwrap().id,
            );
        }
        world.send(Ask { conversation, files, ..Ask::new(ANA, "Look") }).await
    };
    let conversation = Some(send(None, Some(("photo.png", PHOTO))).await.conversation);
    let run = send(conversation, Some(("scan.pdf", SCAN))).await;
    assert_eq!(
        (run.status, run.answer.as_deref()),
        (RunStatus::Completed, Some(r#"I see ["photo.png"]"#))
    );
    assert_has(run.unseen_notice().unwrap(), &["refused scan.pdf"]);
    world.model.take_sent();
    assert_eq!(send(conversation, None).await.answer, run.answer);
    assert_eq!(world.model.sent().len(), 1);

    world.model.replies(|request| match request.history.last() {
        Some(Message::User { .. }) => {
            Ok(calls(["scan.pdf", "photo.png"].map(|path| ("read_file", json!({"path": path})))))
        }
        _ => Ok(says(&format!("I see {:?}", shown(request)))),
    });
    assert_eq!(
        send(conversation, None).await.answer.unwrap(),
        r#"I see ["photo.png", "scan.pdf"]"#
    );
    assert!(world.model.last_sent().ends_with("Look at it.\npicture"));
}

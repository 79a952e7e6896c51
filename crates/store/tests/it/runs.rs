use countersign_journal::{End, Event, RunEntry, RunId, Start, Turn, Usage};
use countersign_store::{Conversation, Idempotency, StoreError, Transition};

use crate::fixture::{Engine, on_both_engines};
use crate::script::{EARLY, Script, early, start};

fn json(entries: &[RunEntry]) -> String {
    serde_json::to_string(entries).unwrap()
}

on_both_engines!(a_run_comes_back_as_it_was_committed);
async fn a_run_comes_back_as_it_was_committed(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut script = Script::asking("Nul \0, quote ', emoji 🧾");
    let id = script.commit(&store).await;
    // More entries than one insert takes.
    for number in 0..10 {
        script.create(&format!("Q{number}"));
    }
    script.end().commit(&store).await;

    let reopened = database.open().await;
    let stored = reopened.run(id).await.unwrap().unwrap();
    assert_eq!(format!("{:?}", stored.run), format!("{:?}", script.run));
    assert_eq!((stored.epoch, stored.abandoned), (0, false));
    assert_eq!(json(&reopened.entries(id, 3).await.unwrap()), json(&script.entries[3..]));
    assert!(reopened.run(RunId::fresh()).await.unwrap().is_none());
}

on_both_engines!(a_place_in_a_conversation_is_taken_once);
async fn a_place_in_a_conversation_is_taken_once(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let first = start("First");
    let second = Start { ordinal: 1, ..first.clone() };
    let later = Script::begin("ana", second.clone(), early(9)).commit(&store).await;
    let earlier = Script::begin("ana", first.clone(), EARLY).end().commit(&store).await;

    let mut rival = Script::begin("ana", second, early(20));
    assert!(matches!(store.commit(rival.transition(0)).await, Err(StoreError::Conflict)));
    let runs = store.conversation(first.conversation).await.unwrap();
    let runs: Vec<_> = runs.iter().map(|it| (it.run.id, it.run.sequence)).collect();
    assert_eq!(runs, [(earlier, 3), (later, 1)]);
    assert_eq!(store.verify(None).await.unwrap().entries, 4);
}

on_both_engines!(an_idempotency_key_is_bound_to_its_user_and_body);
async fn an_idempotency_key_is_bound_to_its_user_and_body(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let request = |user: &str, key: &str, body: &str| Idempotency {
        user: user.into(),
        key: key.into(),
        body: body.into(),
    };
    let send = async |request| {
        let transition = Script::asking("Post it").transition(0);
        let run = transition.run;
        store.commit(Transition { idempotency: Some(request), ..transition }).await.map(|()| run)
    };
    let run = send(request("ana", "k", "one")).await.unwrap();
    assert!(matches!(send(request("ana", "k", "two")).await, Err(StoreError::Conflict)));

    let find = async |request| store.idempotent(&request).await.unwrap();
    assert_eq!(find(request("ana", "k", "one")).await, Some((run, true)));
    assert_eq!(find(request("ana", "k", "two")).await, Some((run, false)));
    assert_eq!(find(request("an", "ak", "one")).await, None);
    send(request("bo", "k", "one")).await.unwrap();
}

on_both_engines!(conversations_are_listed_latest_first_for_their_user);
async fn conversations_are_listed_latest_first_for_their_user(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let (old, new) = (start("  Who owes\n us?"), start(&"é".repeat(81)));
    Script::begin("ana", old.clone(), EARLY).end().commit(&store).await;
    Script::begin("ana", new.clone(), early(10)).commit(&store).await;
    Script::begin("bo", start("Mine"), early(20)).commit(&store).await;
    Script::begin("ana", Start { message: None, ..start("") }, early(30))
        .end()
        .commit(&store)
        .await;

    let again = Start { ordinal: 1, message: Some("And now?".into()), ..old.clone() };
    let mut script = Script::begin("ana", again, early(40));
    script.push(Event::Turn(Turn { model: "large".into(), ..Turn::default() }));
    script.commit(&store).await;
    let end = End::COMPLETED;
    script.push(Event::Ended(end)).commit(&store).await;

    let conversation = |start: &Start, title: &str, model: &str, created, updated| Conversation {
        id: start.conversation,
        agent: "desk-of-ana".into(),
        title: title.into(),
        model: model.into(),
        created: early(created),
        updated: early(updated),
    };
    let expected = [
        conversation(&old, "Who owes us?", "large", 0, 42),
        conversation(&new, &("é".repeat(79) + "…"), "", 10, 10),
    ];
    assert_eq!(store.conversations("ana", None, usize::MAX).await.unwrap(), expected);
    assert_eq!(store.conversations("ana", None, 1).await.unwrap(), expected[..1]);
}

on_both_engines!(a_transition_that_is_empty_foreign_or_out_of_order_is_refused);
async fn a_transition_that_is_empty_foreign_or_out_of_order_is_refused(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let spoil: [fn(&mut Transition); 3] =
        [|it| it.entries.clear(), |it| it.run = RunId::fresh(), |it| drop(it.entries.remove(1))];
    for spoil in spoil {
        let mut transition = Script::asking("Hello").end().transition(0);
        spoil(&mut transition);
        assert!(matches!(store.commit(transition).await, Err(StoreError::Malformed)));
    }
    assert_eq!(store.verify(None).await.unwrap().entries, 0);
}

on_both_engines!(spending_is_summed_by_the_day_on_which_it_was_spent);
async fn spending_is_summed_by_the_day_on_which_it_was_spent(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let midnight: jiff::Timestamp = "2026-02-01T00:00:00Z".parse().unwrap();
    for seconds_before in [1, 60] {
        let begun = midnight - jiff::SignedDuration::from_secs(seconds_before);
        let mut script = Script::begin("ana", start("Hello"), begun);
        script.commit(&store).await;
        script.turn(Vec::new()).commit(&store).await;
    }
    let since = async |day: &str| {
        let spending = store.spending(day.parse().unwrap()).await.unwrap();
        spending.iter().map(|it| (it.day.day(), it.runs, it.usage.input)).collect::<Vec<_>>()
    };
    assert_eq!(since("2026-01-01").await, [(31, 2, 100), (1, 0, 100)]);
    assert_eq!(since("2026-02-01").await, [(1, 0, 100)]);
}

on_both_engines!(a_providers_absurd_count_leaves_the_days_spending_readable);
async fn a_providers_absurd_count_leaves_the_days_spending_readable(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let usage = Usage { input: u64::MAX, ..Usage::default() };
    for _ in 0..2 {
        let turn = Event::Turn(Turn { usage, ..Turn::default() });
        Script::asking("Hello").push(turn).commit(&store).await;
    }
    let spending = store.spending(jiff::civil::Date::ZERO).await.unwrap();
    assert_eq!(Vec::from_iter(spending.iter().map(|it| it.usage.input)), [2 << 53]);
}

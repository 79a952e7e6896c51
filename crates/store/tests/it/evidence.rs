use countersign_store::Store;
use countersign_store::audit::{AuditError, Filter, Format, Problem, verify_evidence};

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::{EARLY, Script, early, start};
use crate::trail::exported;

/// Fifteen entries: a run of seven for each of two people, then a token.
async fn filled(database: &Database) -> Store {
    let store = database.open().await;
    Script::begin("ana", start("For the school"), EARLY).create("Q1").end().commit(&store).await;
    Script::begin("bo", start("For the clinic"), early(60)).create("Q2").end().commit(&store).await;
    store.issue_token("root", "ana", "", &[]).await.unwrap();
    store
}

fn refusal(file: &str) -> String {
    verify_evidence(file.as_bytes(), None, None).unwrap_err().to_string()
}

on_both_engines!(evidence_verifies_offline_and_discloses_only_what_was_asked_for);
async fn evidence_verifies_offline_and_discloses_only_what_was_asked_for(engine: Engine) {
    let database = engine.database().await;
    let store = filled(&database).await;
    let checkpoint = store.checkpoint().await.unwrap();
    let all = Filter::default();
    let cases = [
        (all.clone(), 15, [true, true, true]),
        (Filter { document: Some("q2".into()), ..all.clone() }, 7, [false, true, false]),
        (Filter { user: Some("ana".into()), ..all.clone() }, 7, [true, false, false]),
        (Filter { from: Some(early(30)), ..all.clone() }, 8, [false, true, true]),
        (Filter { to: Some(early(30)), ..all }, 7, [true, false, false]),
    ];
    for (filter, disclosed, shown) in cases {
        let file = exported(&store, Format::Evidence, &filter).await;
        let signer = store.signer().to_string().to_uppercase();
        let evidence = verify_evidence(file.as_bytes(), Some(&signer), Some(&checkpoint)).unwrap();
        assert_eq!(
            (evidence.signer, evidence.filter, evidence.entries, evidence.disclosed, evidence.hash),
            (store.signer(), filter, 15, disclosed, checkpoint.hash)
        );
        assert_eq!(["school", "clinic", "root"].map(|word| file.contains(word)), shown);
    }
}

on_both_engines!(changed_evidence_is_refused_with_the_reason);
async fn changed_evidence_is_refused_with_the_reason(engine: Engine) {
    let database = engine.database().await;
    let file = exported(&filled(&database).await, Format::Evidence, &Filter::default()).await;
    let lines: Vec<_> = file.split_inclusive('\n').collect();
    let without = |line: usize| [&lines[..line], &lines[line + 1..]].concat().concat();
    let forged = "the evidence does not match its signature; it was changed after signing";

    assert_eq!(refusal(&file.replace("clinic", "casino")), "entry 8 was edited");
    assert_eq!(refusal(&without(4)), "entry 4 was removed");
    assert_eq!(refusal(&without(15)), forged);
    assert_eq!(refusal(&file.replacen(r#""user":null"#, r#""user":"bo""#, 1)), forged);
    assert_eq!(refusal(&without(16)), AuditError::Unsigned.to_string());
    assert_eq!(
        refusal(&(file.clone() + lines[1])),
        "line 18 does not belong in an evidence file: it follows the signature"
    );
    assert!(refusal("time,run\n").starts_with("line 1 does not belong in an evidence file"));

    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut bytes = file.clone().into_bytes();
        // Not the bit that changes a letter's case, which the signature's own hex ignores.
        bytes[random.usize(..file.len() - 1)] ^= 1 << random.choice([0, 1, 2, 3, 4, 6, 7]).unwrap();
        assert!(verify_evidence(&bytes[..], None, None).is_err());
    }
}

on_both_engines!(evidence_is_held_to_an_expected_signer_and_to_a_checkpoint);
async fn evidence_is_held_to_an_expected_signer_and_to_a_checkpoint(engine: Engine) {
    let database = engine.database().await;
    let store = filled(&database).await;
    let file = exported(&store, Format::Evidence, &Filter::default()).await;
    let stranger = Database::sqlite().open().await.signer().to_string();
    assert_eq!(
        verify_evidence(file.as_bytes(), Some(&stranger), None).unwrap_err().to_string(),
        format!("the evidence was signed by {}, not by {stranger}", store.signer())
    );

    let against = async || {
        let checkpoint = store.checkpoint().await.unwrap();
        verify_evidence(file.as_bytes(), None, Some(&checkpoint)).unwrap_err().to_string()
    };
    database.execute("DELETE FROM entries WHERE position = 15").await;
    store.issue_token("root", "bo", "", &[]).await.unwrap();
    assert_eq!(against().await, Problem::Rewritten { position: 15 }.to_string());
    store.issue_token("root", "cy", "", &[]).await.unwrap();
    assert_eq!(against().await, Problem::Cut { end: 15, checkpoint: 16 }.to_string());
}

on_both_engines!(a_broken_chain_is_not_signed);
async fn a_broken_chain_is_not_signed(engine: Engine) {
    let database = engine.database().await;
    let store = filled(&database).await;
    database.execute("UPDATE entries SET payload = replace(payload, 'clinic', 'casino')").await;
    let mut file = Vec::new();
    let refused = store.export(Format::Evidence, &Filter::default(), &mut file).await;
    assert_eq!(refused.unwrap_err().to_string(), "entry 8 was edited");
    assert!(matches!(verify_evidence(&file[..], None, None), Err(AuditError::Unsigned)));
}

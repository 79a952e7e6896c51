//! What a later release has stored is refused with the advice to upgrade.

use countersign_journal::FORMAT;
use countersign_store::audit::{Problem, verify_evidence};
use countersign_store::{Secrets, StoreError};

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::Script;

on_both_engines!(a_newer_entry_says_to_upgrade_whether_or_not_it_parses);
async fn a_newer_entry_says_to_upgrade_whether_or_not_it_parses(engine: Engine) {
    let database = engine.database().await;
    let store = database.open().await;
    let mut script = Script::asking("Hello");
    script.end().entries[2].format = 99;
    let run = script.commit(&store).await;
    let advice = format!(
        "an entry has format 99 and this program knows only up to {FORMAT}; upgrade Countersign"
    );
    assert_eq!(store.run(run).await.unwrap_err().to_string(), advice);
    assert_eq!(
        store.verify(None).await.unwrap().problems,
        [Problem::Unreadable { position: 3, cause: advice.clone() }]
    );

    let replace = async |old: &str, new: &str| {
        let set = format!("payload = replace(payload, '{old}', '{new}')");
        database.execute(&format!("UPDATE entries SET {set} WHERE position = 3")).await;
        store.entries(run, 0).await.unwrap_err()
    };
    assert_eq!(replace(r#""ended""#, r#""unheard-of""#).await.to_string(), advice);
    assert_eq!(replace(r#"{"run":{"#, r#"{"mail":{"#).await.to_string(), advice);
    // In a format that we know, what we cannot read is damage.
    let damaged = replace(r#""format":99"#, r#""format":1"#).await;
    assert!(matches!(damaged, StoreError::Damaged(_)), "{damaged}");
}

#[tokio::test]
async fn a_newer_backup_says_to_upgrade_whatever_else_its_heading_holds() {
    let database = Database::sqlite();
    let store = database.open().await;
    for (versions, cause) in [
        (r#""schema":99"#, "the backup has schema version 99"),
        (r#""schema":1,"format":99"#, "the backup has entries of format 99"),
    ] {
        let file = format!(r#"{{"backup":{{"program":"9.0.0",{versions},"made":[]}}}}"#);
        let refusal = store.load(file.as_bytes(), Secrets::Keep).await.unwrap_err().to_string();
        assert!(refusal.starts_with(cause), "{refusal}");
        assert!(refusal.contains("upgrade Countersign to 9.0.0"), "{refusal}");
    }
}

#[test]
fn newer_evidence_says_to_upgrade_whatever_else_its_heading_holds() {
    let file = r#"{"evidence":{"version":99,"witnesses":[]}}"#;
    assert_eq!(
        verify_evidence(file.as_bytes(), None, None).unwrap_err().to_string(),
        "the evidence file has version 99 and this program knows only up to 1; upgrade Countersign"
    );
}

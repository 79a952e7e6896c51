//! Released databases and backups come to this program's schema, and to a later one.

use countersign_store::{BackupError, Secrets, Store, StoreError};

use crate::fixture::{Database, Engine, on_both_engines};
use crate::release::Release;
use crate::released::assert_holds;

/// Old rows fit none of the tables that this leaves: it rebuilds one with its columns in another
/// order, derives a column and a table from what is stored, and inserts a row of its own.
const LATER: &str = "
ALTER TABLE runs ADD COLUMN label TEXT NOT NULL DEFAULT '';
UPDATE runs SET label = user_name || ' with ' || agent;
CREATE TABLE rebuilt (sealed {bytes} NOT NULL, nonce {bytes} NOT NULL, name TEXT PRIMARY KEY);
INSERT INTO rebuilt SELECT sealed, nonce, name FROM secrets;
DROP TABLE secrets;
ALTER TABLE rebuilt RENAME TO secrets;
CREATE TABLE holders (name TEXT PRIMARY KEY) {clustered};
INSERT INTO holders SELECT DISTINCT holder FROM tokens;
INSERT INTO holders VALUES ('system');
";

async fn open_later(database: &Database) -> Store {
    Store::open_with_later_migrations(database.options.clone(), &[LATER]).await.unwrap()
}

async fn assert_migrated(database: &Database) {
    let holders = database.texts("SELECT name FROM holders ORDER BY name").await;
    assert_eq!(holders, ["ana", "maria", "omar", "system"]);
    let labels = database.texts("SELECT DISTINCT label FROM runs WHERE agent = 'writer'").await;
    assert_eq!(labels, ["ana with writer"]);
}

on_both_engines!(a_released_database_is_upgraded_once);
async fn a_released_database_is_upgraded_once(engine: Engine) {
    for release in Release::all(engine) {
        let database = release.database().await;
        open_later(&database).await;
        assert_holds(&open_later(&database).await, &release).await;
        assert_migrated(&database).await;
        let refused = Store::open(database.options.clone()).await.err();
        assert!(matches!(refused, Some(StoreError::Newer { .. })), "{refused:?}");
    }
}

on_both_engines!(a_released_backup_from_either_engine_restores);
async fn a_released_backup_from_either_engine_restores(engine: Engine) {
    for release in [Engine::Sqlite, Engine::Postgres].into_iter().flat_map(Release::all) {
        let database = release.empty_database(engine).await;
        let store = database.open().await;
        store.load(release.text("backup.jsonl").as_bytes(), Secrets::Keep).await.unwrap();
        assert_holds(&store, &release).await;
    }
}

on_both_engines!(a_released_backup_is_migrated_as_it_is_restored);
async fn a_released_backup_is_migrated_as_it_is_restored(engine: Engine) {
    for release in Release::all(engine) {
        let database = release.empty_database(engine).await;
        let store = open_later(&database).await;
        store.load(release.text("backup.jsonl").as_bytes(), Secrets::Keep).await.unwrap();
        assert_holds(&store, &release).await;
        assert_migrated(&database).await;

        // The later release's own backup restores there, and not here.
        let mut backup = Vec::new();
        store.back_up(&mut backup).await.unwrap();
        let copy = release.empty_database(engine).await;
        let refused = copy.open().await.load(&backup[..], Secrets::Keep).await.unwrap_err();
        assert!(matches!(refused, BackupError::NewerSchema { .. }), "{refused}");
        let restored = open_later(&copy).await;
        restored.load(&backup[..], Secrets::Keep).await.unwrap();
        assert_holds(&restored, &release).await;
        assert_migrated(&copy).await;
    }
}

on_both_engines!(a_restore_that_fails_leaves_the_store_empty_and_current);
async fn a_restore_that_fails_leaves_the_store_empty_and_current(engine: Engine) {
    let release = Release::first(engine);
    let database = release.empty_database(engine).await;
    let store = open_later(&database).await;
    database
        .execute("CREATE TABLE neighbour (name TEXT); INSERT INTO neighbour VALUES ('kept')")
        .await;
    let backup = release.text("backup.jsonl");

    let cut = &backup[..backup.trim_end().rfind('\n').unwrap() + 1];
    let refused = store.load(cut.as_bytes(), Secrets::Keep).await.unwrap_err();
    assert!(matches!(refused, BackupError::Damaged { .. }), "{refused}");
    assert_eq!(database.texts("SELECT name FROM holders").await, ["system"]);
    assert_eq!(database.texts("SELECT label FROM runs").await, [""; 0]);

    store.load(backup.as_bytes(), Secrets::Keep).await.unwrap();
    assert_eq!(database.texts("SELECT name FROM neighbour").await, ["kept"]);
}

use countersign_store::{Options, Store, StoreError};
use futures::future::join_all;
use tokio::process::Command;

use crate::fixture::{Database, Engine, on_both_engines};
use crate::script::Script;

async fn refusal(options: Options) -> String {
    Store::open(options).await.err().unwrap().to_string()
}

on_both_engines!(processes_that_start_together_share_one_database_and_one_key);
/// The test starts copies of itself, and tells each where to write.
async fn processes_that_start_together_share_one_database_and_one_key(engine: Engine) {
    const NAME: &str =
        "opening::processes_that_start_together_share_one_database_and_one_key::sqlite";
    if let Ok(folder) = std::env::var("CHILD_FOLDER") {
        let database = std::env::var("CHILD_DATABASE").ok();
        let store = Store::open(Options { database, ..Options::in_folder(folder) }).await.unwrap();
        for _ in 0..5 {
            Script::asking("Hello").end().commit(&store).await;
        }
        return println!("signer {}", store.signer());
    }
    let database = engine.database().await;
    let children = (0..6).map(|_| {
        Command::new(std::env::current_exe().unwrap())
            .args(["--exact", NAME, "--nocapture"])
            .env("CHILD_FOLDER", &database.options.folder)
            .envs(database.options.database.iter().map(|url| ("CHILD_DATABASE", url)))
            .output()
    });
    let outputs = join_all(children).await;

    let store = database.open().await;
    for output in outputs.into_iter().map(Result::unwrap) {
        let signed = String::from_utf8_lossy(&output.stdout).contains(&store.signer().to_string());
        assert!(output.status.success() && signed, "{output:?}");
    }
    let report = store.verify(None).await.unwrap();
    assert_eq!((report.entries, report.problems), (90, vec![]));
}

on_both_engines!(a_newer_database_is_refused);
async fn a_newer_database_is_refused(engine: Engine) {
    let database = engine.database().await;
    database.open().await;
    database.execute("INSERT INTO migrations (version) VALUES (99)").await;
    let refused = Store::open(database.options.clone()).await.err();
    assert!(matches!(refused, Some(StoreError::Newer { found: 99, .. })), "{refused:?}");
}

#[cfg(unix)]
#[tokio::test]
async fn only_the_owner_may_read_the_folder() {
    use std::os::unix::fs::PermissionsExt as _;

    let database = Database::sqlite();
    let _store = database.open().await;
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let files = database.options.folder.read_dir().unwrap().map(Result::unwrap);
    let mut modes: Vec<_> = files
        .map(|file| format!("{} {:o}", file.file_name().display(), mode(&file.path())))
        .collect();
    modes.sort();
    assert_eq!(
        modes,
        [
            "countersign.db 600",
            "countersign.db-shm 600",
            "countersign.db-wal 600",
            "secret.key 600"
        ]
    );
    assert_eq!(mode(&database.options.folder), 0o700);
}

#[tokio::test]
async fn a_wrong_key_is_refused_without_being_shown() {
    let database = Database::sqlite();
    let advice = "the secret key must be 32 bytes in base64, as `openssl rand -base64 32` prints";
    for key in ["", "not base64!", "c2hvcnQ="] {
        let options = Options { secret_key: Some(key.into()), ..database.options.clone() };
        assert_eq!(refusal(options).await, advice);
    }
    let path = database.options.folder.join("secret.key");
    std::fs::write(&path, "damaged").unwrap();
    let expected = format!("cannot use {}: {advice}", path.display());
    assert_eq!(refusal(database.options.clone()).await, expected);
}

#[tokio::test]
async fn a_file_that_is_no_database_is_named_and_left_alone() {
    let database = Database::sqlite();
    let (path, text) = (database.options.folder.join("countersign.db"), "my notes\n".repeat(200));
    std::fs::create_dir(&database.options.folder).unwrap();
    std::fs::write(&path, &text).unwrap();
    let message = refusal(database.options.clone()).await;
    assert!(
        message.contains(path.to_str().unwrap()) && message.contains("not a database"),
        "{message}"
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}

#[tokio::test]
async fn no_error_shows_the_database_password() {
    // A server of our own that hangs up on everyone.
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });

    let database = Database::sqlite();
    let with = |url: String| Options { database: Some(url), ..database.options.clone() };
    for url in [
        format!("postgres://ana:canary@{address}/books"),
        format!("postgres://ana@{address}/books?password=canary"),
    ] {
        let error = Store::open(with(url)).await.err().unwrap();
        assert!(error.to_string().contains(&format!("postgres://{address}/books: ")), "{error}");
        assert!(!format!("{error} {error:?}").contains("canary"), "{error:?}");
    }
    for url in [
        format!("mysql://ana:canary@{address}/books"),
        format!("postgres://{address}/canary@{address}/books"),
        format!("postgres://{address}?canary@{address}/books"),
        "password=canary".into(),
    ] {
        assert_eq!(refusal(with(url)).await, StoreError::Url.to_string());
    }
}

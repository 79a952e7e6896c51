//! Notices by mail, through a real mail server. These tests run under `.ci/mail`.

use std::fs;
use std::path::PathBuf;

use countersign_world::database::Engine;
use countersign_world::receiver::Receiver;
use countersign_world::shorthand::until;
use countersign_world::{ANA, Inspect, MARIA, World, assert_has};
use mailparse::{MailHeaderMap, parse_mail};

use crate::cover::{forward, go_away};
use crate::notices::{ORIGIN, after};
use crate::people::{NORA, OMAR, approve, office, request};

fn server() -> PathBuf {
    std::env::var("COUNTERSIGN_TEST_MAIL").expect("run this test under .ci/mail").into()
}

/// Its users have addresses of their own, since all tests share the server.
struct Office {
    world: World,
    tag: String,
}

impl Office {
    async fn open(settings: &str, secret: &str) -> Self {
        let world = office(Engine::Sqlite, MARIA).await;
        let tag = world.server.url().rsplit(':').next().unwrap().to_owned();
        let port = fs::read_to_string(server().join("port")).unwrap();
        let users = [ANA, MARIA, OMAR, NORA]
            .map(|it| format!("{it}: {{email: {it}{tag}@larkspur.example}}"));
        let mail = format!(
            "host: localhost, port: {}, from: countersign@larkspur.example, {settings}",
            port.trim()
        );
        world.runtime.setup(ANA).set_secret("MAIL", secret.into()).await.unwrap();
        world
            .configure(&format!(
                "{{users: {{{}}}, notifications: {{mail: {{{mail}}}}}}}",
                users.join(", ")
            ))
            .await;
        world.runtime.portal().serves_pages_at(ORIGIN.into());
        Self { world, tag }
    }

    /// The subject and text of each mail that they have.
    fn mailbox(&self, user: &str) -> Vec<String> {
        let address = format!("{user}{}@larkspur.example", self.tag);
        let files = fs::read_dir(server().join("inbox/new")).unwrap();
        let each = files.filter_map(|file| {
            let bytes = fs::read(file.unwrap().path()).unwrap();
            let mail = parse_mail(&bytes).unwrap();
            let header = |name| mail.headers.get_first_value(name).unwrap();
            let text = format!("{}\n{}", header("Subject"), mail.get_body().unwrap());
            (header("To") == address).then_some(text)
        });
        each.collect()
    }

    async fn gets(&self, user: &str, subject: &str) -> String {
        let found = || self.mailbox(user).into_iter().find(|it| it.starts_with(subject));
        until(async || found().is_some()).await;
        found().unwrap()
    }

    async fn trouble(&self) -> String {
        let findings = self.world.runtime.setup(ANA).undelivered_notices().await.unwrap();
        serde_json::to_string(&findings).unwrap()
    }
}

#[tokio::test]
#[ignore = "needs a mail server: run it under .ci/mail"]
async fn each_person_is_told_what_concerns_them() {
    let office = Office::open("password_env: MAIL, values: true", "letterbox").await;
    let world = &office.world;
    world.configure("users: {maria: {name: Maria Sørensen}}").await;
    go_away(world, MARIA, 1, OMAR).await;
    let run = request(world, ANA, "C10000").await;
    after(world, 0).await;
    let mail = office.gets(OMAR, "Waiting for you, in place of Maria Sørensen: modify").await;
    assert_has(mail, &[&format!("{ORIGIN}/approvals/{}", run.approval().id), "C10000"]);

    forward(world, OMAR, &run, NORA).await.unwrap();
    after(world, 2).await;
    assert_has(office.gets(NORA, "Waiting for you").await, &["Omar Reed: You know them"]);
    approve(world, NORA, &run).await.unwrap();
    after(world, 2).await;
    office.gets(ANA, "Approved by nora").await;
    assert_eq!([ANA, MARIA, OMAR, NORA].map(|it| office.mailbox(it).len()), [1, 0, 1, 1]);
}

#[tokio::test]
#[ignore = "needs a mail server: run it under .ci/mail"]
async fn mail_waits_for_the_right_password_and_then_goes_as_one_digest() {
    let office = Office::open("password_env: MAIL", "mistyped").await;
    let world = &office.world;
    for customer in ["C10000", "C10010", "C10020"] {
        request(world, ANA, customer).await;
    }
    after(world, 0).await;
    let trouble = office.trouble().await;
    assert!(trouble.contains("535") && !trouble.contains("mistyped"), "{trouble}");

    world.runtime.setup(ANA).set_secret("MAIL", "letterbox".into()).await.unwrap();
    after(world, 1).await;
    assert_eq!(office.gets(MARIA, "3 requests").await.matches("/approvals/").count(), 3);
    assert_eq!(office.trouble().await, "[]");
}

#[tokio::test]
#[ignore = "needs a mail server: run it under .ci/mail"]
async fn an_address_that_is_refused_holds_up_nobody_else() {
    let office = Office::open("password_env: MAIL", "letterbox").await;
    let world = &office.world;
    world.configure("users: {maria: {email: nobody@larkspur.example}}").await;
    forward(world, MARIA, &request(world, ANA, "C10000").await, OMAR).await.unwrap();
    after(world, 0).await;
    office.gets(OMAR, "Waiting for you").await;
    assert_has(office.trouble().await, &["mail to maria", "554"]);
}

#[tokio::test]
#[ignore = "needs a mail server: run it under .ci/mail"]
async fn an_app_signs_in_with_a_token_for_exchange() {
    let entra = Receiver::start().await;
    entra.say(r#"{"token_type": "Bearer", "access_token": "mail-token", "expires_in": 3600}"#);
    let app =
        format!("tenant: t, client_id: c, client_secret_env: MAIL, authority: '{}'", entra.url);
    let office = Office::open(&format!("entra: {{{app}}}"), "app-secret").await;
    request(&office.world, ANA, "C10000").await;
    after(&office.world, 0).await;
    office.gets(MARIA, "Waiting for you").await;
    assert_has(&entra.take()[0].body, &["outlook.office365.com", "client_credentials"]);
}

#[tokio::test]
#[ignore = "needs a mail server: run it under .ci/mail"]
async fn nothing_goes_to_a_server_whose_certificate_is_unknown() {
    let office = Office::open("password_env: MAIL, tls: starttls", "letterbox").await;
    request(&office.world, ANA, "C10000").await;
    after(&office.world, 0).await;
    assert_has(office.trouble().await, &["certificate"]);
}

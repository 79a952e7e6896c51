//! Links, passwords, sessions, tokens and stored secrets, through the real server. The trips to an
//! identity provider are tested in a real browser, in `e2e`.

use countersign::SecretSource;
use countersign::store::Method;
use countersign_world::database::Engine;
use countersign_world::http::Reply;
use countersign_world::{ANA, MARIA, World, assert_has, on_both_engines, soon};
use jiff::Timestamp;
use secrecy::ExposeSecret;
use serde_json::json;
use tempfile::TempDir;

use crate::browser::{Browser, path_of_link};
use crate::process::{Cli, HasCli, Server};
use crate::providers;

const PASSWORD: &str = "correct horse battery";
const WRONG: &str = "The name or the password is wrong.";

async fn served(engine: Engine) -> (World, Cli, Server) {
    serve(World::on(engine, "").await).await
}

async fn serve(world: World) -> (World, Cli, Server) {
    let cli = world.cli().await;
    let server = cli.serve().await;
    (world, cli, server)
}

async fn with_password(server: &Server, cli: &Cli, user: &str) -> Browser {
    server.browser_of(cli, user).await.enter("/account/password", &[("new", PASSWORD)]).await
}

async fn attempt(server: &Server, name: &str, password: &str) -> Reply {
    server.browser().post("/sign-in", &[("name", name), ("password", password)]).await
}

/// Everything in the data folder, as text.
fn stored(world: &World) -> String {
    let files = std::fs::read_dir(world.path("data")).unwrap();
    let bytes: Vec<u8> = files.flat_map(|it| std::fs::read(it.unwrap().path())).flatten().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

on_both_engines!(a_link_survives_being_fetched_and_signs_in_once);
async fn a_link_survives_being_fetched_and_signs_in_once(engine: Engine) {
    let (_world, cli, server) = served(engine).await;
    let (link, browser) = (cli.link(MARIA).await, server.browser());
    let fetched = browser.get(&link).await;
    assert_eq!((fetched.status, fetched.header("set-cookie")), (200, ""));
    let foreign = browser.form(&link, &[]).header("origin", "https://elsewhere.test");
    assert_eq!(Reply::to(foreign).await.status, 403);

    let racing = futures::future::join_all([(); 4].map(|()| browser.post(&link, &[]))).await;
    let mut statuses: Vec<u16> = racing.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [303, 410, 410, 410]);
    assert_has(browser.get(&link).await.text, &["This link was used on"]);
    assert_has(cli.fails(&["link", "nobody"]).await, &["There is no user `nobody`"]);
}

on_both_engines!(links_sessions_and_counts_of_attempts_expire);
async fn links_sessions_and_counts_of_attempts_expire(engine: Engine) {
    let (world, _cli, server) = served(engine).await;
    let (store, past) = (world.store, Timestamp::now());
    let link = store.issue_link(ANA, Some(ANA), past).await.unwrap();
    let link = format!("/sign-in/link/{}", link.expose_secret());
    assert_has(server.browser().post(&link, &[]).await.text, &["This link has expired"]);

    let session = store.start_session(ANA, Method::Link, past).await.unwrap();
    assert_eq!(
        world.runtime.portal().sign_in().session_holder(session.expose_secret()).await.unwrap(),
        None
    );

    let mut allowed = Vec::new();
    for expires in [past, Timestamp::MAX, Timestamp::MAX] {
        allowed.push(store.count_attempt(ANA, 1, expires).await.unwrap());
    }
    assert_eq!(allowed, [true, true, false]);
}

#[tokio::test]
async fn an_empty_install_gets_exactly_one_first_administrator() {
    let folder = TempDir::new().unwrap();
    let cli = Cli::new(folder.path());
    let (mut server, mut restarted) = (cli.serve().await, cli.serve().await);
    let mut links = Vec::new();
    for lines in [&mut server.lines, &mut restarted.lines] {
        soon(lines.next_line()).await.unwrap();
        links.push(path_of_link(&soon(lines.next_line()).await.unwrap().unwrap()));
    }
    let browser = server.browser();
    for (name, password) in [("", PASSWORD), ("a\nb", PASSWORD), ("Ana", "short")] {
        let refused = browser.post(&links[0], &[("name", name), ("password", password)]).await;
        assert_eq!(refused.status, 422, "{name:?}");
    }
    browser.enter(&links[0], &[("name", " Ana "), ("password", PASSWORD)]).await;
    let late = browser.post(&links[1], &[("name", "Eve"), ("password", PASSWORD)]).await;
    assert_has(late.text, &["The first administrator has been made already."]);

    let runtime = countersign::open(folder.path().join("data"), Default::default()).await.unwrap();
    let configuration = runtime.configuration().await.unwrap();
    assert_eq!(json!(configuration), json!([1, {"users": {"Ana": {"roles": ["admin"]}}}]));
}

on_both_engines!(a_new_password_needs_the_current_one_and_ends_every_other_way_in);
async fn a_new_password_needs_the_current_one_and_ends_every_other_way_in(engine: Engine) {
    let (_world, cli, server) = served(engine).await;
    let first = with_password(&server, &cli, MARIA).await;
    let second = first.enter("/sign-in", &[("name", "Maria"), ("password", PASSWORD)]).await;
    let link = cli.link(MARIA).await;

    let new = ("new", "ein längeres Paßwort");
    let refused = second.post("/account/password", &[new]).await;
    assert_has(refused.text, &["The current password is wrong."]);
    let third = second.enter("/account/password", &[("current", PASSWORD), new]).await;
    assert!(!first.is_signed_in().await && !second.is_signed_in().await);
    assert_eq!(server.browser().post(&link, &[]).await.status, 410);
    assert_has(attempt(&server, MARIA, PASSWORD).await.text, &[WRONG]);
    assert_eq!(attempt(&server, MARIA, new.1).await.status, 303);

    third.post("/sign-out", &[]).await;
    assert!(!third.is_signed_in().await);
}

on_both_engines!(attempts_are_limited_across_restarts_and_alike_for_unknown_names);
async fn attempts_are_limited_across_restarts_and_alike_for_unknown_names(engine: Engine) {
    let (_world, cli, server) = served(engine).await;
    with_password(&server, &cli, MARIA).await;
    for name in [MARIA, "nobody"] {
        let replies =
            futures::future::join_all([(); 7].map(|()| attempt(&server, name, "no"))).await;
        let count = |words| replies.iter().filter(|it| it.text.contains(words)).count();
        assert_eq!((count(WRONG), count("Too many attempts.")), (5, 2), "{name}");
    }
    server.kill().await;
    let server = cli.serve().await;
    assert_has(attempt(&server, "MARIA", PASSWORD).await.text, &["Too many attempts."]);
    server.browser_of(&cli, MARIA).await;
    assert_eq!(attempt(&server, MARIA, PASSWORD).await.status, 303);
}

on_both_engines!(failures_at_many_names_are_limited_by_the_address_that_the_proxy_gives);
async fn failures_at_many_names_are_limited_by_the_address_that_the_proxy_gives(engine: Engine) {
    let (world, cli, direct) = served(engine).await;
    with_password(&direct, &cli, MARIA).await;
    for address in ["address 192.0.2.1", "address 127.0.0.1"] {
        for _ in 0..29 {
            world.store.count_attempt(address, 30, Timestamp::MAX).await.unwrap();
        }
    }
    let proxied = cli.listen(&["serve", "--url", "https://agents.test"]).await;
    let (limited, right) = ("Too many attempts.", "/");
    for (server, forwarded, name, expected) in [
        (&proxied, "192.0.2.1", MARIA, right),
        (&proxied, "192.0.2.1", "first", WRONG),
        (&proxied, "192.0.2.2, 192.0.2.1:50000", MARIA, limited),
        (&proxied, "192.0.2.2", MARIA, right),
        (&direct, "192.0.2.3", "second", WRONG),
        (&direct, "192.0.2.4", MARIA, limited),
        (&proxied, "", MARIA, right),
    ] {
        let form = server.browser().form("/sign-in", &[("name", name), ("password", PASSWORD)]);
        let reply = Reply::to(form.header("x-forwarded-for", forwarded)).await;
        if expected == right {
            assert_eq!(reply.header("location"), right, "{forwarded}");
        } else {
            assert_has(reply.text, &[expected]);
        }
    }
}

on_both_engines!(a_removed_user_leaves_nothing_to_the_next_of_that_name);
async fn a_removed_user_leaves_nothing_to_the_next_of_that_name(engine: Engine) {
    let (world, cli, server) = served(engine).await;
    let browser = with_password(&server, &cli, MARIA).await;
    let (link, token) = (cli.link(MARIA).await, cli.token(MARIA, "run").await);
    world.configure("users: {maria: null}").await;
    assert!(!browser.is_signed_in().await);

    world.configure("users: {maria: {roles: [admin]}}").await;
    assert!(!browser.is_signed_in().await);
    assert_eq!(browser.post(&link, &[]).await.status, 410);
    assert_has(attempt(&server, MARIA, PASSWORD).await.text, &[WRONG]);
    server.api(&token).get("agents").await.problem(401);
}

on_both_engines!(a_user_whose_identity_is_replaced_is_signed_out);
async fn a_user_whose_identity_is_replaced_is_signed_out(engine: Engine) {
    let (world, cli, server) = served(engine).await;
    let browser = server.browser_of(&cli, MARIA).await;
    world.configure("users: {maria: {identity: first}}").await;
    assert!(browser.is_signed_in().await);
    world.configure("users: {maria: {identity: second}}").await;
    assert!(!browser.is_signed_in().await);
}

on_both_engines!(the_public_url_decides_the_cookie_the_host_and_the_origin);
async fn the_public_url_decides_the_cookie_the_host_and_the_origin(engine: Engine) {
    let (_world, cli, plain) = served(engine).await;
    let cookie_of = |reply: &Reply| {
        let (pair, attributes) = reply.header("set-cookie").split_once("; ").unwrap();
        format!("{} {attributes}", pair.split_once('=').unwrap().0)
    };
    let reply = plain.browser().post(&cli.link(ANA).await, &[]).await;
    assert_eq!(cookie_of(&reply), "countersign-session Path=/; HttpOnly; SameSite=Lax");

    let proxied = cli.listen(&["serve", "--url", "https://agents.test"]).await;
    let link = cli.link(ANA).await;
    let from = |origin| {
        let form = proxied.browser().form(&link, &[("next", "//elsewhere.test")]);
        Reply::to(form.header("host", "agents.test").header("origin", origin))
    };
    assert_eq!(from("http://agents.test").await.status, 403);
    let reply = from("https://agents.test").await;
    assert_eq!(
        cookie_of(&reply),
        "__Host-countersign-session Path=/; HttpOnly; SameSite=Lax; Secure"
    );
    assert_eq!(reply.header("location"), "/");
}

on_both_engines!(tokens_are_ones_own_and_hold_no_more_than_ones_roles);
async fn tokens_are_ones_own_and_hold_no_more_than_ones_roles(engine: Engine) {
    let (world, cli, server) = served(engine).await;
    let [ana, maria] = [server.browser_of(&cli, ANA).await, server.browser_of(&cli, MARIA).await];
    for (scopes, status) in
        [(&["admin"][..], 403), (&["mcp", "run"], 422), (&["all"], 422), (&[], 422)]
    {
        let fields: Vec<_> = scopes.iter().map(|scope| ("scope", *scope)).collect();
        assert_eq!(maria.post("/account/tokens", &fields).await.status, status, "{scopes:?}");
    }
    let made = maria.post("/account/tokens", &[("scope", "run")]).await;
    let api = server.api(&format!("cs_{}", made.between(r#"value="cs_"#, "\"")));
    let id = &world.runtime.account(MARIA).tokens().await.unwrap()[0].id;
    assert!(!ana.get("/account").await.text.contains(id));

    let revoke = format!("/account/tokens/{id}/revoke");
    assert_eq!(ana.post(&revoke, &[]).await.status, 404);
    api.get("agents").await.ok();
    assert_eq!(maria.post(&revoke, &[]).await.status, 303);
    api.get("agents").await.problem(401);
}

#[tokio::test]
async fn what_happens_is_audited_and_no_secret_is_stored_in_the_clear() {
    let (world, cli, server) = serve(World::new().await).await;
    let link = cli.link(MARIA).await;
    let by_link = server.browser().enter(&link, &[]).await;
    let browser = by_link.enter("/account/password", &[("new", PASSWORD)]).await;
    attempt(&server, MARIA, "a mistaken password").await;
    attempt(&server, "a password as the name", "").await;
    cli.pipe(&["secret", "MODEL_KEY", "--as", ANA], "the value of the key\n").await;
    cli.ok(&["secret", "MODEL_KEY", "--remove", "--as", ANA]).await;
    assert!(!cli.run(&["secret", "sk-a-key-as-the-name"], "x").await.success);
    browser.post("/sign-out", &[]).await;

    let stored = stored(&world);
    assert_has(
        &stored,
        &[
            r#"{"link-issued":{"holder":"maria"}}"#,
            r#"{"signed-in":{"method":"link"}}"#,
            r#"{"password-set":{}}"#,
            r#"{"sign-in-refused":{"reason":"The password was wrong."}}"#,
            r#"{"secret-set":{"name":"MODEL_KEY"}}"#,
            r#"{"secret-removed":{"name":"MODEL_KEY"}}"#,
            r#"{"signed-out":{}}"#,
        ],
    );
    let [link, cookie] =
        [link.rsplit('/').next(), browser.cookie.rsplit('=').next()].map(Option::unwrap);
    for secret in
        [link, cookie, PASSWORD, "mistaken password", "as the name", "of the key", "sk-a-key"]
    {
        assert!(!stored.contains(secret), "{secret}");
    }
    assert!(world.runtime.audit().verify(None).await.unwrap().is_intact());
}

#[tokio::test]
async fn a_stored_model_key_takes_effect_without_a_restart_and_the_environment_wins() {
    let (url, _) = providers::provider(vec![vec![json!({"content": "Hello."})]; 8]).await;
    let (world, _) = providers::connected(&url).await;
    let cli = Cli::new(&world.path(""));
    let server = cli.serve().await;
    let api = server.api(&cli.token(ANA, "run").await);
    let ask = async || api.post("runs?wait=true", json!({"message": "Hello"})).await.text;
    let source = async || world.runtime.setup(ANA).secret_source("MODEL_KEY").await.unwrap();

    assert_eq!(source().await, SecretSource::Missing);
    assert_has(ask().await, &["store its key as the secret MODEL_KEY"]);
    cli.pipe(&["secret", "MODEL_KEY"], "a-stale-key").await;
    let refused = ask().await;
    assert!(refused.contains("refused access") && !refused.contains("a-stale-key"), "{refused}");
    let shadowed = cli.clone().with("MODEL_KEY", providers::KEY);
    assert_eq!(shadowed.json(&["ask", "Hello"]).await["answer"], "Hello.");

    cli.pipe(&["secret", "MODEL_KEY"], &format!("{}\r\n", providers::KEY)).await;
    assert_eq!(source().await, SecretSource::Stored);
    assert_has(ask().await, &[r#""answer":"Hello.""#]);
    cli.ok(&["secret", "MODEL_KEY", "--remove"]).await;
    assert_has(ask().await, &["store its key as the secret MODEL_KEY"]);
    assert_eq!(
        world.runtime.setup(ANA).secret_source("PATH").await.unwrap(),
        SecretSource::Environment
    );
}

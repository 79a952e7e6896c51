//! Which credential and which role open which part of the portal.

use countersign_runtime::{Code, Principal, Scope};
use countersign_world::{ANA, MARIA, World};
use secrecy::{ExposeSecret, SecretString};

const PARTS: [&str; 9] = [
    "viewer",
    "work",
    "approvals",
    "account",
    "audit",
    "inspection",
    "setup",
    "mcp_client",
    "metrics",
];

/// For each of [`PARTS`]: `+` it opens, `s` the scope is missing, `r` the role is.
const TABLE: &str = "
session none    + + + + r r r + r
session auditor + + + + + + r + +
session admin   + + + + + + + + +
run     none    + + s s s s s s s
run     auditor + + s s s s s s s
run     admin   + + s s s s s s s
approve none    + s + s s s s s s
approve auditor + s + s s s s s s
approve admin   + s + s s s s s s
admin   none    s s s s r r r s r
admin   auditor s s s s + + r s +
admin   admin   s s s s + + + s +
metrics none    s s s s s s s s r
metrics auditor s s s s s s s s +
metrics admin   s s s s s s s s +
mcp     none    s s s s s s s + s
mcp     auditor s s s s s s s + s
mcp     admin   s s s s s s s + s";

pub enum Credential {
    Session(SecretString),
    Token(SecretString),
}

impl Credential {
    pub async fn session(world: &World, user: &str) -> Self {
        let link = world.runtime.setup(ANA).issue_link(user).await.unwrap();
        Self::Session(world.runtime.portal().sign_in().by_link(link.expose_secret()).await.unwrap())
    }

    pub async fn token(world: &World, user: &str, scopes: &[Scope]) -> Self {
        Self::Token(world.runtime.maintenance(ANA).issue_token(user, "", scopes).await.unwrap())
    }

    /// As a front end finds it on each request.
    pub async fn holder(&self, runtime: &countersign_runtime::Runtime) -> Option<Principal> {
        let sign_in = runtime.portal().sign_in();
        match self {
            Self::Session(secret) => sign_in.session_holder(secret.expose_secret()).await.unwrap(),
            Self::Token(secret) => sign_in.token_holder(secret.expose_secret()).await.unwrap(),
        }
    }
}

async fn give_maria(world: &World, role: &str) {
    let roles = if role == "none" { "" } else { role };
    world.configure(&format!("users: {{maria: {{roles: [{roles}]}}}}")).await;
}

/// A row of [`TABLE`].
async fn opened(world: &World, principal: &Principal) -> [&'static str; PARTS.len()] {
    let portal = world.runtime.portal();
    let refusals = [
        portal.viewer(principal).err(),
        portal.work(principal).err(),
        portal.approvals(principal).err(),
        portal.account(principal).err(),
        portal.audit(principal).err(),
        portal.inspection(principal).err(),
        portal.setup(principal).err(),
        portal.mcp_client(principal, "assistant").await.err(),
        portal.metrics(principal).await.err(),
    ];
    refusals.map(|refusal| match refusal.map(|it| it.code()) {
        None => "+",
        Some(Code::MissingScope) => "s",
        Some(Code::MissingRole) => "r",
        Some(other) => other.name(),
    })
}

#[tokio::test]
async fn each_credential_and_role_opens_its_parts_and_no_other() {
    let world = World::new().await;
    for line in TABLE.trim().lines() {
        let words = Vec::from_iter(line.split_whitespace());
        let [kind, role, expected @ ..] = &words[..] else { panic!("{line}") };
        // Some scopes are issued only to someone with a role, who may lose it afterwards.
        give_maria(&world, "admin").await;
        let credential = match *kind {
            "session" => Credential::session(&world, MARIA).await,
            scope => Credential::token(&world, MARIA, &[scope.parse().unwrap()]).await,
        };
        give_maria(&world, role).await;
        let principal = credential.holder(&world.runtime).await.unwrap();
        assert_eq!(opened(&world, &principal).await, expected, "{kind}, {role}: {PARTS:?}");
    }
}

#[tokio::test]
async fn a_token_with_several_scopes_opens_what_each_does_but_never_the_account() {
    let world = World::new().await;
    let token = Credential::token(&world, ANA, &[Scope::Run, Scope::Approve, Scope::Admin]).await;
    let principal = token.holder(&world.runtime).await.unwrap();
    assert_eq!(opened(&world, &principal).await.join(" "), "+ + + s + + + s +");
}

#[tokio::test]
async fn a_revoked_role_and_a_removed_user_count_from_the_next_request_on_every_node() {
    let world = World::with("users: {maria: {roles: [admin]}}").await;
    let nodes = [world.runtime.clone(), world.another_node().await];
    let credentials = [
        Credential::session(&world, MARIA).await,
        Credential::token(&world, MARIA, &[Scope::Admin]).await,
    ];
    let may_set_up = async || {
        let mut answers = Vec::new();
        for node in &nodes {
            for credential in &credentials {
                let principal = credential.holder(node).await;
                answers.push(principal.map(|it| node.portal().setup(&it).is_ok()));
            }
        }
        answers
    };
    assert_eq!(may_set_up().await, [Some(true); 4]);
    give_maria(&world, "none").await;
    assert_eq!(may_set_up().await, [Some(false); 4]);
    world.configure("users: {maria: null}").await;
    assert_eq!(may_set_up().await, [None; 4]);
}

#[tokio::test]
async fn an_administrator_of_another_store_opens_nothing_here() {
    let ours = World::new().await;
    let theirs = World::new().await;
    let principal = Credential::session(&theirs, ANA).await.holder(&theirs.runtime).await.unwrap();
    assert!(theirs.runtime.portal().setup(&principal).is_ok());

    let portal = ours.runtime.portal();
    let refusals = [
        portal.setup(&principal).err(),
        portal.work(&principal).err(),
        portal.metrics(&principal).await.err(),
    ];
    assert_eq!(refusals.map(|it| it.map(|error| error.code())), [Some(Code::Denied); 3]);
}

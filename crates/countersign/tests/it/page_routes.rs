//! Walks every route of the web app: signed out, forged, and as the wrong user. The routes come
//! from the router itself, so a new one is covered, or fails here until it is accounted for.

use countersign::sandbox::Quirk;
use countersign::{Ask, NewWorkload, Runtime, Scope, server};
use countersign_world::http::Reply;
use countersign_world::model::{calls, says};
use countersign_world::{ANA, Inspect, MARIA, OTTO, World};
use reqwest::Method;
use serde_json::json;

use crate::browser::Browser;
use crate::process::{Cli, HasCli, Server};

/// Routes that take a bearer token or serve anyone, by how they start.
const NOT_PAGES: [&str; 7] =
    ["/api/", "/mcp", "/.well-known/", "/metrics", "/healthz", "/readyz", "/assets/"];
const OPEN: [&str; 4] =
    ["/sign-in", "/sign-in/link/{secret}", "/sign-in/openid", "/sign-in/openid/callback"];
/// Routes whose parameter names nothing that belongs to one user.
const SHARED: [&str; 2] = ["/examples/", "/account/connections/"];
/// In everything of Ana's.
const CANARY: &str = "Canary";
/// Fills any form of the workplace, so that no refusal is for want of a field.
const FIELDS: [(&str, &str); 7] = [
    ("to", "rita"),
    ("description", "New"),
    ("title", "New"),
    ("label", "Next"),
    ("reason", "No"),
    ("trial", "false"),
    ("happened", "true"),
];

struct Walk {
    world: World,
    cli: Cli,
    server: Server,
    /// The id of something of Ana's, by how its routes start.
    owned: Vec<(&'static str, String)>,
}

struct Route {
    method: Method,
    pattern: String,
    path: String,
    is_owned: bool,
}

/// Axum has no way to list routes, but prints them.
fn patterns(runtime: &Runtime) -> Vec<String> {
    let printed = format!("{:?}", server::router(runtime.portal(), server::Options::default()));
    let quoted = printed.split("): \"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let mut patterns: Vec<String> = quoted
        .filter(|it| {
            !it.contains("fallback") && !NOT_PAGES.iter().any(|start| it.starts_with(start))
        })
        .map(str::to_owned)
        .collect();
    patterns.sort();
    patterns.dedup();
    for known in ["/", "/account", "/approvals/{id}", "/setup"] {
        assert!(patterns.iter().any(|it| it == known), "{known} is not among {patterns:?}");
    }
    patterns
}

impl Walk {
    async fn start() -> Self {
        let world = World::with(
            "
            agents:
              assistant: {handoffs: [{label: Next, agent: second}]}
              second: {provider: main, model: scripted, users: ['*']}
            workload_types: {entries: {agent: assistant}}
            tool_configurations: {books: {tools: {journalLines: {allow_create: allowed}}}}",
        )
        .await;
        let runtime = &world.runtime;
        world.sandbox.set_quirks(&[Quirk::LostReply]);
        let line = json!({"accountNumber": "6100", "balancingAccountNumber": "1010", "amount": 7, "description": CANARY});
        let write = world.create("journalLines", line).await.changes[0].call;
        world.sandbox.set_quirks(&[]);

        world.model.replies(|_| Ok(says(CANARY)));
        let completed = world.ask(CANARY).await;
        let change = json!({"tool": "customers", "key": "C10000", "values": {"city": CANARY}});
        world.model.replies(move |_| Ok(calls([("modify_record", change.clone())])));
        let run = world.send(Ask::new(ANA, CANARY)).await;
        let name = format!("{CANARY}.txt");
        let file = runtime.upload(ANA, &name, CANARY.into(), Default::default()).await.unwrap().id;
        let new = NewWorkload {
            kind: "entries".into(),
            description: CANARY.into(),
            ..Default::default()
        };
        let workload = runtime.create_workload(ANA, new).await.unwrap().id;
        runtime.maintenance(ANA).issue_token(ANA, "", &[Scope::Run]).await.unwrap();
        let owned = vec![
            ("/chat/{", run.conversation.to_string()),
            ("/runs/{id}/handoff", completed.id.to_string()),
            ("/runs/{", run.id.to_string()),
            ("/approvals/{", run.approval().id.to_string()),
            ("/unknown-writes/{", write.to_string()),
            ("/calls/{", write.to_string()),
            ("/files/{", file.to_string()),
            ("/readings/{", file.to_string()),
            ("/workloads/{", workload.to_string()),
            ("/account/tokens/{", runtime.account(ANA).tokens().await.unwrap().remove(0).id),
        ];
        let cli = world.cli().await;
        Self { server: cli.serve().await, world, cli, owned }
    }

    /// Each method of each route that is not open.
    async fn routes(&self) -> Vec<Route> {
        let mut routes = Vec::new();
        for pattern in patterns(&self.world.runtime).into_iter().filter(|it| !OPEN.contains(&&**it))
        {
            let id = self.owned.iter().find(|(start, _)| pattern.starts_with(start));
            let path: Vec<&str> = pattern
                .split('/')
                .map(|part| if part.starts_with('{') { id.map_or("1", |it| &it.1) } else { part })
                .collect();
            let path = path.join("/");
            let probe = Reply::to(self.server.browser().request(Method::TRACE, &path)).await;
            assert_eq!(probe.status, 405, "{pattern} takes every method");
            for method in probe.header("allow").split(',').filter(|it| *it != "HEAD") {
                let (method, pattern, path) =
                    (method.parse().unwrap(), pattern.clone(), path.clone());
                routes.push(Route { method, pattern, path, is_owned: id.is_some() });
            }
        }
        routes
    }

    async fn entries(&self) -> u64 {
        self.world.runtime.audit().verify(None).await.unwrap().entries
    }
}

impl Route {
    fn request(&self, browser: &Browser) -> reqwest::RequestBuilder {
        let request = browser.request(self.method.clone(), &self.path);
        if self.method == Method::GET {
            return request;
        }
        request.form(&[&FIELDS[..], &[("csrf", &browser.csrf)]].concat())
    }

    /// Without waiting for the body, which may be a stream.
    async fn status(&self, browser: &Browser) -> u16 {
        self.request(browser).send().await.unwrap().status().as_u16()
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.method, self.pattern)
    }
}

#[tokio::test]
async fn every_route_sends_the_signed_out_to_sign_in() {
    let walk = Walk::start().await;
    let mut stale = walk.server.browser();
    stale.cookie = "countersign-session=none".to_owned();
    let mut faults = Vec::new();
    for route in walk.routes().await {
        for browser in [&walk.server.browser(), &stale] {
            let reply = Reply::to(route.request(browser)).await;
            if reply.status != 303 || reply.header("location").split('?').next() != Some("/sign-in")
            {
                faults.push(format!("{route}: {}", reply.status));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    let reply = stale.get("/work?agent=a").await;
    assert_eq!(reply.header("location"), "/sign-in?next=%2Fwork%3Fagent%3Da");
}

#[tokio::test]
async fn every_change_needs_our_origin_and_this_sessions_token() {
    let walk = Walk::start().await;
    let ana = walk.server.browser_of(&walk.cli, ANA).await;
    let with_token = |csrf: String| {
        let mut browser = ana.clone();
        browser.csrf = csrf;
        browser
    };
    let other = with_token(walk.server.browser_of(&walk.cli, ANA).await.csrf);
    let (mut faults, before) = (Vec::new(), walk.entries().await);
    for route in walk.routes().await.iter().filter(|it| it.method != Method::GET) {
        for (forgery, request) in [
            ("no body", ana.request(route.method.clone(), &route.path)),
            ("an empty token", route.request(&with_token(String::new()))),
            ("another session's token", route.request(&other)),
            ("another origin", route.request(&ana).header("origin", "http://127.0.0.1:1")),
            ("a hidden origin", route.request(&ana).header("origin", "null")),
            ("a neighbouring site", route.request(&ana).header("sec-fetch-site", "same-site")),
        ] {
            let status = Reply::to(request).await.status;
            faults.extend((status != 403).then(|| format!("{route} with {forgery}: {status}")));
        }
    }
    assert_eq!((faults, walk.entries().await), (Vec::new(), before));

    let by_header = ana.request(Method::POST, "/sign-out").header("x-csrf-token", &ana.csrf);
    assert_eq!(Reply::to(by_header.header("origin", &walk.server.url)).await.status, 303);
}

#[tokio::test]
async fn no_route_gives_the_wrong_user_anything() {
    let walk = Walk::start().await;
    let browser = async |user| walk.server.browser_of(&walk.cli, user).await;
    let (ana, maria, otto) = (browser(ANA).await, browser(MARIA).await, browser(OTTO).await);
    let mut faults = Vec::new();
    for route in walk.routes().await {
        let starts = |start: &str| route.pattern.starts_with(start);
        let expected: &[(&str, &Browser, &[u16])] = match route.method {
            Method::GET if starts("/setup") => &[(MARIA, &maria, &[403])],
            _ if starts("/setup") => &[(MARIA, &maria, &[403]), (OTTO, &otto, &[403])],
            _ if starts("/audit") => &[(MARIA, &maria, &[403])],
            Method::GET if route.is_owned => {
                &[(ANA, &ana, &[200, 303]), (MARIA, &maria, &[403, 404])]
            }
            _ if route.is_owned => &[(MARIA, &maria, &[403, 404]), (OTTO, &otto, &[403, 404, 409])],
            _ if route.pattern.contains('{') && !SHARED.into_iter().any(starts) => {
                panic!("say in `owned` or `SHARED` whose {route} is")
            }
            Method::GET if Reply::to(route.request(&maria)).await.text.contains(CANARY) => {
                faults.push(format!("{route} shows what is Ana's"));
                &[]
            }
            _ => &[],
        };
        for (user, browser, statuses) in expected {
            let status = route.status(browser).await;
            faults.extend(
                (!statuses.contains(&status)).then(|| format!("{route} as {user}: {status}")),
            );
        }
    }
    assert_eq!(faults, [""; 0]);
    assert_eq!(walk.world.writes().len(), 1, "only the write whose reply was lost");
}

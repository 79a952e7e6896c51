//! Links, redirects, retries, limits and error bodies.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use countersign_erp::Cause;
use countersign_sandbox::{Options, Quirk};
use futures::future::join_all;
use futures::{FutureExt, StreamExt};
use tokio::net::TcpSocket;
use tokio::sync::watch;

use crate::desk::{Desk, Site, USER, configuration, connect, lookup};
use crate::relay::{Answer, Relay};

/// A port that is ours, and refuses connections.
pub fn closed_port() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    (socket, url)
}

async fn failure(desk: &Desk) -> Cause {
    desk.select(lookup("customers", "")).await.unwrap_err()
}

#[tokio::test]
async fn a_link_or_redirect_to_another_origin_is_not_followed() {
    let desk = Desk::new("customers: {}").await;
    let other = Relay::start(&desk.site.relay.origin).await;
    let link = format!("{}/next?$filter=secret", other.origin);
    let page = format!(r#"{{"value":[],"@odata.nextLink":"{link}"}}"#);
    desk.site.relay.intercept(move |_| Some(Answer::new(200, page.clone())));
    assert_eq!(failure(&desk).await, Cause::LinkElsewhere(other.origin.clone()));
    desk.site.relay.intercept(move |_| Some(Answer::new(302, "").with("location", &link)));
    assert_eq!(failure(&desk).await, Cause::LinkElsewhere(other.origin.clone()));
    assert!(other.take().is_empty());
}

#[tokio::test]
async fn a_redirect_within_the_origin_is_followed_but_not_for_ever() {
    let desk = Desk::new("customers: {}").await;
    desk.site.relay.intercept(|asked| {
        let moved = Answer::new(307, "").with("location", &asked.target.replace("/BC/", "/bc/"));
        asked.target.starts_with("/BC/").then_some(moved)
    });
    assert_eq!(desk.values("customers", "", "number").await.len(), 48);
    desk.site.relay.intercept(|asked| Some(Answer::new(302, "").with("location", &asked.target)));
    assert!(failure(&desk).await.to_string().starts_with("Business Central answered 302."));
}

#[tokio::test]
async fn a_page_that_links_to_itself_is_an_error() {
    let desk = Desk::new("customers: {}").await;
    let page = r#"{"value":[],"@odata.nextLink":"/BC/same"}"#;
    desk.site.relay.intercept(move |_| Some(Answer::new(200, page)));
    assert_eq!(failure(&desk).await, Cause::Unreadable("a page links to itself".into()));
}

#[tokio::test]
async fn a_read_is_tried_again_while_that_may_help() {
    let desk = Desk::new("customers: {}").await;
    for (status, attempts) in [(503, 4), (429, 8), (500, 4), (400, 1), (403, 1), (401, 1)] {
        desk.site.relay.intercept(move |_| Some(Answer::error(status, "Code", "")));
        assert!(matches!(failure(&desk).await, Cause::Refused(it) if it.status == status));
        assert_eq!(desk.sent().len(), attempts, "{status}");
    }
    let count = AtomicUsize::new(0);
    desk.site.relay.intercept(move |_| {
        (count.fetch_add(1, Ordering::Relaxed) < 2).then(|| Answer::error(503, "", ""))
    });
    assert_eq!(desk.values("customers", "", "number").await.len(), 48);
}

#[tokio::test]
async fn a_wrong_address_says_what_to_check_whatever_the_body() {
    let site = Site::open(Options::default()).await;
    let advice = "Check the connection's `url` and `company`.";
    for (path, words) in
        [("v2.0/Nowhere", " NoEnvironment: Environment does not exist."), ("Wrong", ": Not Found.")]
    {
        let erp = connect(&configuration(&format!("url: '{}/{path}'", site.relay.origin), ""));
        let error = erp.companies("erp", USER).await.unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("Business Central answered 404{words} {advice} Connection: erp.")
        );
        assert!(error.is_misconfiguration());
    }
    for url in ["erp.example/BC", "ftp://erp.example", "https://ana:secret@erp.example"] {
        let erp = connect(&configuration(&format!("url: '{url}'"), ""));
        assert_eq!(
            erp.companies("erp", USER).await.unwrap_err().to_string(),
            "The connection cannot be used: its `url` must start with https:// or http://, \
             and hold no password. Connection: erp."
        );
    }
}

#[tokio::test]
async fn the_model_is_never_shown_a_query() {
    let mut desk = Desk::new("customers: {row_filter: creditLimit gt 31415}").await;
    desk.site.relay.intercept(|asked| {
        let message = format!("Nothing matches 'http://server/BC/x?{}'.", asked.line());
        Some(Answer::error(400, "BadRequest", &message))
    });
    let error = desk.erp.select(desk.permit(lookup("customers", "")).await).await.unwrap_err();
    assert_eq!(
        error.for_model(&str::to_owned),
        "Business Central answered 400 BadRequest: Nothing matches 'http://server/BC/x. \
         Connection: erp."
    );
    let (_port, url) = closed_port();
    desk.erp = desk.erp.configured(&configuration(&format!("url: '{url}'"), ""));
    let error = desk.erp.select(desk.permit(lookup("customers", "")).await).await.unwrap_err();
    assert!(matches!(error.cause, Cause::Unreachable { .. }) && !error.is_misconfiguration());
    assert!(!error.to_string().contains("31415"));
}

#[tokio::test]
async fn the_online_form_the_tenant_and_the_language_are_sent() {
    let site = Site::open(Options::default()).await;
    let url = format!("{}/v2.0/contoso.example/Production/?tenant=north", site.relay.origin);
    let erp = connect(&configuration(&format!("url: '{url}', language: de-DE"), ""));
    erp.companies("erp", USER).await.unwrap();
    let asked = site.relay.take().remove(0);
    assert_eq!(
        (&*asked.target, asked.header("accept-language")),
        ("/v2.0/contoso.example/Production/api/v2.0/companies?tenant=north", "de-DE")
    );
}

#[tokio::test]
async fn connections_to_one_server_share_the_concurrency_limit() {
    let site = Site::open(Options::default()).await;
    let mut config = configuration(&format!("{}, limits: {{concurrent: 2}}", site.relayed()), "");
    let unlimited = configuration(&site.relayed(), "").connections.swap_remove("erp").unwrap();
    config.connections.extend((0..5).map(|it| (it.to_string(), unlimited.clone())));
    let erp = connect(&config);
    let arrivals = watch::Sender::new(0);
    let running = AtomicUsize::new(0);
    let most = AtomicUsize::new(0);
    let counts = Arc::new((arrivals, running, most));
    let shared = counts.clone();
    site.relay.handle(move |asked| {
        let counts = shared.clone();
        async move {
            let (arrivals, running, most) = &*counts;
            most.fetch_max(running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            arrivals.send_modify(|count| *count += 1);
            arrivals.subscribe().wait_for(|count| *count >= 2).map(drop).await;
            let answer = asked.pass_on().await;
            running.fetch_sub(1, Ordering::SeqCst);
            answer
        }
    });
    let all = join_all(config.connections.keys().map(|name| erp.companies(name, USER))).await;
    assert!(all.iter().all(Result::is_ok));
    assert_eq!((*counts.0.borrow(), counts.2.load(Ordering::SeqCst)), (6, 2));
}

#[tokio::test]
async fn a_scan_that_is_left_waiting_holds_up_no_other_request() {
    let site = Site::open(Options::default()).await;
    let connection = format!("{}, limits: {{concurrent: 1}}", site.direct());
    let desk = Desk::at(&connection, site, "customers: {}").await;
    desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
    let mut waiting = desk.erp.scan(desk.permit(lookup("customers", "")).await);
    assert!(waiting.next().now_or_never().is_none());
    assert_eq!(desk.values("customers", "", "number").await.len(), 48);
    assert_eq!(waiting.count().await, 7);
}

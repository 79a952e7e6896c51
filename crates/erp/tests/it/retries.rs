//! A page that fails is asked for again, and no row is lost or comes twice.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use countersign_erp::ErpError;
use countersign_sandbox::Quirk;
use futures::TryStreamExt;

use crate::desk::{Desk, lookup};
use crate::relay::{Answer, Delivery};

const TOOLS: &str = "customers: {}, clients: {type: table, object_id: 18}";
const DEADLOCK: &str = r#"{"code":"Internal_ServerError","message":"It was deadlocked."}"#;

/// What becomes of a sound reply.
type Damage = fn(Answer) -> Answer;

fn cut(mut page: Answer) -> Answer {
    // Just after a record, so that it ends as a whole page does.
    let end = page.body.iter().position(|it| *it == b'}').unwrap_or(20);
    page.body.truncate(end + 1);
    page
}

fn with_error(page: Answer) -> Answer {
    let json = String::from_utf8(page.body).unwrap();
    let rows = json.split(",\"@odata.nextLink\"").next().unwrap().trim_end_matches('}');
    Answer::new(200, format!(r#"{rows},"error":{DEADLOCK}}}"#))
}

fn with_error_appended(page: Answer) -> Answer {
    Answer::new(200, [cut(page).body, format!(r#"{{"error":{DEADLOCK}}}"#).into()].concat())
}

fn web_page(_: Answer) -> Answer {
    Answer::new(200, "<html><title>Please wait</title></html>")
}

fn dropped(page: Answer) -> Answer {
    Answer { delivery: Delivery::Dropped, ..page }
}

const DAMAGES: [Damage; 10] = [
    |_| Answer::error(500, "Internal_ServerError", "It was deadlocked."),
    |_| Answer::error(408, "", ""),
    |_| Answer::error(502, "", ""),
    |_| Answer::error(503, "", ""),
    |_| Answer::error(504, "", ""),
    cut,
    with_error,
    with_error_appended,
    web_page,
    dropped,
];

/// Damages the first reply to each request.
fn damage_once(desk: &Desk, damage: Damage) {
    let seen = Arc::new(Mutex::new(HashSet::new()));
    desk.site.relay.handle(move |asked| {
        let is_first = seen.lock().unwrap().insert((asked.target.clone(), asked.body.clone()));
        async move {
            let answer = asked.pass_on().await;
            if is_first { damage(answer) } else { answer }
        }
    });
}

#[tokio::test]
async fn each_page_that_fails_is_read_again_by_itself() {
    let desk = Desk::new(TOOLS).await;
    let filter = "startswith(number,'C101') or startswith(number,'C102')";
    let expected = desk.values("customers", filter, "number").await;
    let pages = expected.len() / 7 + 1;
    assert_eq!(pages, 3);
    desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
    for (at, damage) in DAMAGES.into_iter().enumerate() {
        desk.sent();
        damage_once(&desk, damage);
        assert_eq!(desk.values("customers", filter, "number").await, expected, "{at}");
        assert_eq!(desk.sent().len(), pages * 2, "{at}");
    }
}

#[tokio::test]
async fn so_are_the_companions_replies_and_the_metadata() {
    let desk = Desk::new(TOOLS).await;
    let expected = desk.values("customers", "", "number").await;
    for damage in [cut, web_page, dropped] {
        damage_once(&desk, damage);
        assert_eq!(desk.with(TOOLS).await.values("clients", "", "No").await, expected);
    }
}

#[tokio::test]
async fn a_later_page_outlasts_more_failures_than_the_first_and_throttling_uses_up_none() {
    let desk = Desk::new(TOOLS).await;
    desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
    let statuses = [429, 503, 429, 503, 429, 503, 500, 408];
    let count = AtomicUsize::new(0);
    desk.site.relay.intercept(move |asked| {
        let at = asked.target.contains("skiptoken").then(|| count.fetch_add(1, Ordering::Relaxed));
        Some(Answer::error(*statuses.get(at?)?, "", ""))
    });
    assert_eq!(desk.values("customers", "", "number").await.len(), 48);
}

async fn lasting(damage: Damage) -> (String, ErpError) {
    let desk = Desk::new(TOOLS).await;
    desk.site.relay.handle(move |asked| async move { damage(asked.pass_on().await) });
    let pages = desk.erp.scan(desk.permit(lookup("customers", "")).await);
    (desk.site.relay.origin.clone(), pages.try_collect::<Vec<_>>().await.unwrap_err())
}

#[tokio::test]
async fn a_failure_that_lasts_is_an_outage_that_names_its_cause() {
    let failures = [cut, with_error, with_error_appended, web_page].map(lasting);
    let failures = futures::future::join_all(failures).await;
    assert!(failures.iter().all(|(_, error)| error.is_outage() && !error.is_misconfiguration()));
    let told = failures.iter().map(|(server, it)| it.cause.to_string().replace(server, "SERVER"));
    let broke_off = "Business Central answered 200 Internal_ServerError: It was deadlocked. The \
        reply broke off with this error, so none of it was used. Try again.";
    assert_eq!(
        told.collect::<Vec<_>>(),
        [
            "The reply from SERVER was lost (it was cut short). Check the network and the server.",
            broke_off,
            broke_off,
            "A web page or other text came from SERVER in place of Business Central's data. Check \
             that no proxy or sign-in page answers for it and, if no request works, that the \
             connection's `url` is the server's root."
        ]
    );
}

#[tokio::test]
async fn a_failure_of_the_server_is_an_outage_and_a_refusal_is_not() {
    let desk = Desk::new(TOOLS).await;
    let mut outages = Vec::new();
    for status in [400, 401, 403, 404, 408, 409, 429, 500, 501, 502, 503, 504, 522] {
        desk.site.relay.intercept(move |_| Some(Answer::error(status, "", "")));
        let error = desk.erp.select(desk.permit(lookup("customers", "")).await).await.unwrap_err();
        outages.extend(error.is_outage().then_some(status));
    }
    assert_eq!(outages, [408, 429, 500, 502, 503, 504, 522]);
}

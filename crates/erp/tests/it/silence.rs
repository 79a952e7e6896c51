//! A server that takes requests and does not answer them. Each test lasts as long as the
//! connector's patience.

use std::future::pending;
use std::time::Duration;

use countersign_config::ToolSettings;
use countersign_erp::Cause;
use countersign_journal::CallStatus;
use futures::future::join_all;
use tokio::sync::watch;

use crate::desk::{Desk, USER, create, lookup};
use crate::relay::{Answer, Delivery};

const PROBE: &str = "/BC/api/v2.0";

#[tokio::test]
async fn reads_under_way_and_queued_end_together_no_write_is_sent_and_then_all_works() {
    let desk = Desk::new("customers: {WRITES}").await;
    let write = desk.approve(create("customers", "displayName=New")).await.unwrap();
    desk.site.relay.handle(|_| pending());
    let scan = async || desk.select(lookup("customers", "city eq displayName")).await.unwrap_err();
    let errors = join_all((0..20).map(|_| scan())).await;
    assert_eq!(errors, vec![Cause::Silent { server: desk.site.relay.origin.clone() }; 20]);
    let probes = desk.site.relay.take().into_iter().filter(|it| it.target == PROBE);
    assert_eq!(probes.count(), 1);

    let outcome = desk.send(write).await;
    assert_eq!(outcome.status, CallStatus::Failed);
    assert!(outcome.text.starts_with("Nothing was sent. Business Central is not answering at "));
    assert!(desk.site.relay.take().iter().all(|it| it.method == "GET"));

    desk.site.relay.intercept(|_| None);
    while let Err(error) = desk.erp.select(desk.permit(lookup("customers", "")).await).await {
        assert!(error.is_outage());
    }
    assert_eq!(desk.write(create("customers", "displayName=New")).await.status, CallStatus::Ok);
}

#[tokio::test]
async fn a_long_query_is_waited_for_while_the_server_answers_probes() {
    let desk = Desk::new("customers: {}").await;
    let probes = watch::Sender::new(0);
    desk.site.relay.handle(move |asked| {
        let probes = probes.clone();
        async move {
            if asked.target == PROBE {
                probes.send_modify(|count| *count += 1);
                return Answer::new(401, "");
            }
            // By the third, a silent server would have been given up on.
            probes.subscribe().wait_for(|count| *count == 3).await.map(drop).unwrap();
            asked.pass_on().await
        }
    });
    assert_eq!(desk.values("customers", "", "number").await.len(), 48);
}

#[tokio::test]
async fn nobody_waits_long_for_metadata_that_is_late_and_it_is_used_once_it_has_come() {
    let desk = Desk::new("").await;
    let (release, released) = watch::channel(false);
    desk.site.relay.handle(move |asked| {
        let mut released = released.clone();
        async move {
            if asked.target.ends_with("$metadata") {
                released.wait_for(|it| *it).await.map(drop).unwrap();
            }
            asked.pass_on().await
        }
    });
    let tool = ToolSettings::default();
    let resolve = |user| desk.erp.resolve("erp", None, "items", &tool, user);
    for resolved in join_all([USER, "maria", "otto"].map(resolve)).await {
        assert!(matches!(resolved.unwrap_err().cause, Cause::Silent { .. }));
    }
    release.send_replace(true);
    while resolve(USER).await.is_err() {
        tokio::task::yield_now().await;
    }
    assert_eq!(desk.sent().iter().filter(|it| it.ends_with("$metadata")).count(), 1);
}

#[tokio::test]
async fn metadata_that_keeps_coming_is_waited_for_however_long_it_takes() {
    let desk = Desk::new("").await;
    desk.erp.companies("erp", USER).await.unwrap();
    let delivery = Delivery::InParts(8, Duration::from_secs(2));
    desk.site
        .relay
        .handle(move |asked| async move { Answer { delivery, ..asked.pass_on().await } });
    let object = desk.erp.resolve("erp", None, "items", &ToolSettings::default(), USER).await;
    assert_eq!(object.unwrap().set.name, "items");
}

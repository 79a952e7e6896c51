//! What goes ahead while scans keep the server busy.

use std::sync::Arc;

use countersign_journal::CallStatus;
use countersign_odata::Filter;
use countersign_sandbox::{Options, Quirk};
use futures::future::join_all;
use tokio::sync::Semaphore;

use crate::desk::{Desk, Site, create, lookup, with_lines};

const TOOLS: &str = "generalLedgerEntries: {}, customers: {}, salesQuotes: {WRITES},
    salesQuoteLines: {parent: salesQuotes, WRITES}";
const LEDGER: &str = "generalLedgerEntries";

#[tokio::test]
async fn writes_their_reads_and_small_lookups_do_not_wait_for_a_scans_page() {
    for (limits, places) in [(", limits: {concurrent: 3}", 2), ("", 4)] {
        let site = Site::open(Options::default()).await;
        let desk = Desk::at(&(site.relayed() + limits), site, TOOLS).await;
        let quote = create("salesQuotes", "customerNumber=C10000");
        let quote = with_lines(quote, "salesQuoteLines", &["lineType=Comment;description=Thanks"]);
        let write = desk.approve(quote).await.unwrap();
        let (arrived, released) = (Arc::new(Semaphore::new(0)), Arc::new(Semaphore::new(0)));
        let gates = (arrived.clone(), released.clone());
        desk.site.relay.handle(move |asked| {
            let (arrived, released) = gates.clone();
            async move {
                if asked.target.contains(LEDGER) {
                    arrived.add_permits(1);
                    drop(released.acquire().await);
                }
                asked.pass_on().await
            }
        });

        let sums = join_all((0..5).map(|_| desk.values(LEDGER, "", "entryNumber")));
        // BC cannot evaluate this filter, so that a lookup reads whole pages.
        let sought = || desk.select(lookup(LEDGER, "debitAmount eq creditAmount"));
        let searches = join_all((0..5).map(|_| sought()));
        let others = async {
            arrived.acquire_many(places).await.unwrap().forget();
            assert_eq!(desk.select(lookup("customers", "")).await.unwrap().records.len(), 48);
            assert_eq!(desk.values("customers", "number eq 'C10000'", "number").await, ["C10000"]);
            assert_eq!(desk.send(write).await.status, CallStatus::Ok);

            desk.site.sandbox.set_quirks(&[Quirk::SmallPages]);
            let facts =
                desk.ask(|gate, facts| gate.read_all("customers", &[0], &Filter::ALWAYS, facts));
            let facts = desk.erp.select_all(vec![facts.await.unwrap()]).await.remove(0);
            assert_eq!(facts.unwrap().records.len(), 48);
            desk.site.sandbox.set_quirks(&[]);

            assert_eq!(arrived.available_permits(), 0, "more scans went than have places");
            released.close();
        };
        let (sums, searches, ()) = tokio::join!(sums, searches, others);
        assert!(sums.iter().all(|it| !it.is_empty() && *it == sums[0]));
        assert!(searches.iter().all(Result::is_ok));
    }
}

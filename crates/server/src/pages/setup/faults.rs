//! What is wrong with the configuration in force that only trying it shows.

use countersign_config::{Code, Problem};
use countersign_runtime::{Error, Inspection};

use super::live;

/// Tools that do not fit, connections that fail, failed tests, and notices that do not get through.
pub(super) async fn gather(setup: &Inspection, asks_erp: bool) -> Result<Vec<Problem>, Error> {
    let problem = |section, message| Problem::with_key(Code::Unchecked, &[section], message);
    let mut faults = setup.failed_tests().await?;
    if asks_erp {
        let unchecked =
            |error| vec![problem("connections", format!("Tools were not checked. {error}"))];
        faults.extend(live(setup.faults()).await.unwrap_or_else(unchecked));
    }
    for it in setup.undelivered_notices().await? {
        faults.push(problem("notifications", format!("The {} fails: {}", it.subject, it.detail)));
    }
    Ok(faults)
}

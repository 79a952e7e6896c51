//! Finding out whether an outage is over, without putting a write at risk.

use countersign_policy::Object;
use reqwest::Method;

use crate::connection::{Call, Connection, JSON};
use crate::{Cause, path};

/// An empty batch goes the way of a write, which can be closed while reads are answered, and
/// changes nothing. Any refusal by Business Central itself shows that it is there.
pub async fn send(connection: &Connection, object: &Object, user: &str) -> Result<(), Cause> {
    let call = Call::write(Method::POST, path::service(object) + "/$batch");
    connection.text(user, &call.body(JSON, r#"{"requests":[]}"#)).await.map(drop)
}

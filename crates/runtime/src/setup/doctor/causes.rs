//! The step of the set-up that most likely lies behind a failure.

use countersign_books::StandardSet;
use countersign_config::{Auth, Connection};
use countersign_erp::{Cause, ErpError, MissingRight, is_online};

/// `error`, and what to do about it. `set` is what was being read.
pub(super) fn explain(
    error: &ErpError,
    connection: &Connection,
    set: Option<&StandardSet>,
) -> String {
    let cause = match &error.cause {
        Cause::Refused(refusal) => match refusal.missing_right() {
            Some(right) => Some(grant(&right, set)),
            None => refused(refusal.status, connection).map(str::to_owned),
        },
        Cause::Unreachable { .. } if !is_online(connection) && is_https(connection) => {
            Some(NO_TLS.to_owned())
        }
        _ => None,
    };
    [error.to_string()].into_iter().chain(cause).collect::<Vec<_>>().join(" ")
}

const NO_TLS: &str = "If the server is running, its OData port probably has no TLS, which starts \
    off: give it a certificate and set ODataServicesSSLEnabled.";

fn is_https(connection: &Connection) -> bool {
    connection.url.to_lowercase().starts_with("https:")
}

fn refused(status: u16, connection: &Connection) -> Option<&'static str> {
    Some(match (status, &connection.auth) {
        (401, _) if is_online(connection) => {
            "The app must be Enabled on the page Microsoft Entra Applications, and have the \
             permission set LOGIN or one that includes it."
        }
        (401, Auth::Basic { .. }) => {
            "If the user and the key are right, the server probably still has Windows sign-in, \
             which Countersign cannot use: set ClientServicesCredentialType to NavUserPassword or \
             AccessControlService."
        }
        (401, Auth::ClientCredentials(_) | Auth::Delegated(_)) => {
            "Entra gave a token, so the server probably does not take it: its ValidAudiences must \
             hold https://api.businesscentral.dynamics.com."
        }
        (405, _) => {
            "APIs start off on premises: set ODataServicesEnabled and ApiServicesEnabled, restart \
             the server, and then run API Setup > Integrate APIs."
        }
        _ => return None,
    })
}

/// Business Central names only the first right that is missing, so the set's others are listed too.
fn grant(MissingRight { table, name, right }: &MissingRight, set: Option<&StandardSet>) -> String {
    let mut text = format!("Missing: {right} on table {table} {name}.");
    if let Some(set) = set {
        let second = set.second_table.map(|(table, _)| table);
        let buffer = set.buffer_table().map(|(table, _)| table);
        let tables = [set.table].into_iter().chain(second).chain(buffer);
        let tables = Vec::from_iter(tables.map(|table| table.to_string())).join(", ");
        text.extend([" ", set.name, " reads these tables, and set-up tables too: ", &tables, "."]);
    }
    text + " The permission set D365 READ covers reading the standard sets."
}

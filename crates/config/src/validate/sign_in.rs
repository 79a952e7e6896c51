//! The OpenID Connect provider, and the identities that map to users.

use std::collections::HashMap;

use super::Place;
use super::services::{address, fit_for_credentials, variable};
use crate::{Code, Config};

pub(super) fn check(config: &Config, root: &mut Place<'_>) {
    if let Some(sign_in) = &config.sign_in {
        let mut place = root.at("sign_in");
        let mut issuer = place.at("issuer");
        if let Some(url) = address(&sign_in.issuer, &mut issuer) {
            fit_for_credentials(&url, &mut issuer);
            if matches!(url.path(), "/common/v2.0" | "/organizations/v2.0" | "/consumers/v2.0") {
                issuer.error(
                    Code::Unsafe,
                    "This issuer stands for every tenant. Put your tenant's id in its place.",
                );
            }
        }
        if sign_in.client_id.trim().is_empty() {
            place.at("client_id").error(Code::InvalidValue, "Expected the app's client id.");
        }
        variable("client_secret_env", &sign_in.client_secret_env, &mut place);
    }
    let claim = config.sign_in.as_ref().map(|it| it.claim).unwrap_or_default();
    let mut holders = HashMap::new();
    for (name, user) in &config.users {
        let Some(identity) = &user.identity else { continue };
        let mut users = root.at("users");
        let mut user = users.at(name);
        let mut place = user.at("identity");
        let first = *holders.entry(claim.folded(identity)).or_insert(name);
        if identity.is_empty() || identity.trim() != identity {
            place
                .error(Code::InvalidValue, "Expected the claim's value, with no spaces around it.");
        } else if first != name {
            place.error(
                Code::Duplicate,
                format!("`{first}` has this identity too. One identity signs in one user."),
            );
        }
    }
}

//! Who is calling. A handler names what it demands by the type that it takes.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use countersign_config::Role;
use countersign_runtime::{Runtime, Scope};

use crate::problem::Problem;

/// The user, if their token has one of `scopes` and they have one of `roles`, where any are given.
async fn admit(
    parts: &Parts,
    runtime: &Runtime,
    scopes: &[Scope],
    roles: &[Role],
) -> Result<String, Problem> {
    let header = parts.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
    let token = header
        .and_then(|it| it.split_once(' '))
        .filter(|(kind, _)| kind.eq_ignore_ascii_case("bearer"));
    let bearer = match token {
        Some((_, token)) => runtime.authenticate(token.trim()).await?,
        None => None,
    };
    let bearer = bearer.ok_or_else(|| {
        let detail = "Send a valid token as `Authorization: Bearer TOKEN`. `countersign token USER` makes one.";
        Problem::new(StatusCode::UNAUTHORIZED, detail)
    })?;
    if !scopes.iter().any(|scope| bearer.scopes.contains(scope)) {
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            format!("This needs a token with the `{}` scope.", scopes[0]),
        ));
    }
    if !roles.is_empty() {
        runtime.require_role(&bearer.user, roles).await?;
    }
    Ok(bearer.user)
}

/// What a handler demands of its caller, for the API's description.
pub(crate) trait Caller {
    const SCOPES: &[Scope];
}

macro_rules! callers {
    ($($name:ident: $($scope:ident)|+ $(, $($role:ident)|+)?;)*) => {$(
        pub(crate) struct $name(pub String);

        impl Caller for $name {
            const SCOPES: &[Scope] = &[$(Scope::$scope),+];
        }

        impl FromRequestParts<Runtime> for $name {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, runtime: &Runtime) -> Result<Self, Problem> {
                admit(parts, runtime, Self::SCOPES, &[$($(Role::$role),+)?]).await.map(Self)
            }
        }
    )*};
}

callers! {
    Requester: Run;
    Approver: Approve;
    Participant: Run | Approve;
    McpClient: Mcp;
    Administrator: Admin, Admin;
    Auditor: Admin, Auditor | Admin;
    Monitor: Metrics | Admin, Auditor | Admin;
}

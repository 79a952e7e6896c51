//! Why someone was not let in, or a credential was not made.

use countersign_config::Role;
use countersign_store::StoreError;
use jiff::Timestamp;

use crate::Scope;
use crate::attempts::WINDOW;
use crate::id_token::Flaw;
use crate::passwords::{LONGEST_PASSWORD, SHORTEST_PASSWORD};
use crate::secrets::MOST_SECRET_BYTES;
use crate::tokens::MOST_LABEL_CHARACTERS;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is no user `{0}` in the configuration.")]
    NoUser(String),
    #[error("{0} is not an active user. An administrator can change that.")]
    Inactive(String),
    #[error("This needs a token with the `{0}` scope.")]
    MissingScope(Scope),
    #[error("This needs the {} role, which {user} lacks.", either(roles))]
    MissingRole { user: String, roles: &'static [Role] },
    #[error("A token cannot do this. Sign in to the web app.")]
    NeedsSession,
    #[error("This principal was made by another runtime. Show the credential to this one.")]
    PrincipalOfOtherNode,

    #[error("The name or the password is wrong.")]
    WrongNameOrPassword,
    #[error("The current password is wrong.")]
    WrongCurrentPassword,
    #[error(
        "Too many attempts. Wait {} minutes, or ask your administrator for a sign-in link.",
        WINDOW.as_mins()
    )]
    TooManyAttempts,
    #[error("Too many people are signing in. Try again in a moment.")]
    Busy,
    #[error("A password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")]
    PasswordLength,
    #[error("A password must differ from the name.")]
    PasswordIsName,

    #[error("This link has expired, or was not copied whole.")]
    NoLink,
    #[error(
        "This link was used on {}. If that was not you, tell your administrator.",
        .0.strftime("%-d %B at %H:%M UTC")
    )]
    LinkUsed(Timestamp),
    #[error("The first administrator has been made already.")]
    AlreadySetUp,
    #[error("Choose a name and a password.")]
    NameNeeded,

    #[error("The configuration has no `sign_in` section.")]
    NoIdentityProvider,
    #[error("The identity provider cannot be used ({0}). Check `sign_in.issuer` and the network.")]
    IdentityProviderUnreachable(String),
    #[error("The identity provider calls itself `{0}`, which `sign_in.issuer` must equal.")]
    OtherIssuer(String),
    #[error("The secret {0} is not set. Tell your administrator.")]
    ClientSecretNotSet(String),
    #[error("This sign-in was started too long ago, or in another browser. Try again.")]
    OtherBrowser,
    #[error("The identity provider answered {0}.")]
    IdentityProviderRefused(String),
    #[error("The ID token was refused: {0}.")]
    IdToken(#[from] Flaw),
    #[error("No user has the identity `{0}`. Ask your administrator to add it to yours.")]
    UnknownIdentity(String),

    #[error("A token's label is one line of at most {MOST_LABEL_CHARACTERS} characters.")]
    TokenLabel,
    #[error("A token needs at least one scope.")]
    NoScope,
    #[error(
        "An mcp token can hold no other scope, so that a client's model cannot approve its own call."
    )]
    McpScopeNotAlone,
    #[error("You have no such token.")]
    NoOwnToken,
    #[error("there is no token {0}")]
    NoToken(String),

    #[error("A secret is named like an environment variable, such as OPENAI_API_KEY.")]
    SecretName,
    #[error("A secret is one line of text, of up to {} KiB.", MOST_SECRET_BYTES >> 10)]
    SecretValue,
    #[error("No secret {0} is stored.")]
    NoSecret(String),

    #[error(transparent)]
    Store(#[from] StoreError),
}

fn either(roles: &[Role]) -> String {
    Vec::from_iter(roles.iter().map(|role| format!("{role:?}").to_lowercase())).join(" or ")
}

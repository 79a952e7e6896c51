//! The codes of errors. Programs rely on them, so a name never changes and is never used again.

/// What sort of thing went wrong, and so who can put it right.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// The request must be put right.
    Invalid,
    Forbidden,
    NotFound,
    /// The request was right for a state that has passed, or has not come yet.
    Conflict,
    /// The caller must slow down.
    TooMany,
    /// Another system failed.
    Upstream,
    /// The same request may succeed shortly.
    Busy,
    /// The cause may describe the database or the machine, and is for the log only.
    Internal,
}

macro_rules! codes {
    ($($class:ident { $($(#[$doc:meta])* $code:ident = $name:literal,)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($($(#[$doc])* $code,)*)* }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$code,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$code => $name,)*)* }
            }

            pub fn class(self) -> Class {
                match self { $($(Self::$code)|* => Class::$class,)* }
            }
        }
    };
}

codes! {
    Invalid {
        /// A value is wrong, or past a limit.
        InvalidRequest = "invalid-request",
        /// The configuration has problems, which the error lists.
        InvalidConfiguration = "invalid-configuration",
        /// The change would leave no administrator.
        LastAdministrator = "last-administrator",
        /// Nothing is configured yet, or no agent is the general one.
        NotConfigured = "not-configured",
        /// An edit of a card does not fit its record.
        InvalidChange = "invalid-change",
        /// The file cannot be read.
        UnreadableFile = "unreadable-file",
        /// Business Central has no such company, route or object.
        ErpMisconfigured = "erp-misconfigured",
    }
    Forbidden {
        /// The token is not for this.
        MissingScope = "missing-scope",
        /// The user lacks a role.
        MissingRole = "missing-role",
        /// The configuration has no such user, or they are not active.
        UnknownUser = "unknown-user",
        /// A rule, or the user's rights, forbid it.
        Denied = "denied",
        /// The password or the identity was not accepted.
        SignInRefused = "sign-in-refused",
        /// Too many wrong passwords were tried.
        TooManyAttempts = "too-many-attempts",
    }
    NotFound {
        /// It does not exist, or is not the caller's to see.
        NotFound = "not-found",
    }
    Conflict {
        /// The approval is no longer open, or the write is settled.
        AlreadyDecided = "already-decided",
        /// The record has changed since the card was made.
        RecordChanged = "record-changed",
        /// There is a later version of the configuration.
        StaleVersion = "stale-version",
        /// The idempotency key was used for another request.
        KeyReused = "key-reused",
        /// Work that is under way must end first.
        StillUnderWay = "still-under-way",
        /// The audit chain is not as it was written.
        ChainBroken = "chain-broken",
        /// Someone else has done it or changed it first.
        Conflict = "conflict",
    }
    TooMany {
        /// The user is past the limit on requests a second.
        TooManyRequests = "too-many-requests",
        /// The user is past the limit on runs under way.
        TooManyRuns = "too-many-runs",
    }
    Upstream {
        /// Business Central could not be reached, or refused.
        ErpUnavailable = "erp-unavailable",
        /// An MCP server could not be used.
        McpUnavailable = "mcp-unavailable",
        /// The identity provider could not be used.
        IdentityProviderUnavailable = "identity-provider-unavailable",
    }
    Busy {
        /// The server has too much under way.
        ServerFull = "server-full",
        /// The server is shutting down.
        ShuttingDown = "shutting-down",
        /// The database takes no work.
        DatabaseUnavailable = "database-unavailable",
    }
    Internal {
        /// A later release has written to the store.
        UpgradeNeeded = "upgrade-needed",
        /// The server failed.
        Internal = "internal",
    }
}

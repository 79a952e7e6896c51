//! Misbehaviour seen on real servers, to switch on and rehearse against.

use std::fmt;
use std::str::FromStr;

use countersign_table::unknown;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    Throttling,
    IgnoredFilters,
    SmallPages,
    FieldReset,
    LostReply,
    RevokedTokens,
    Slow,
    AnalyticsDates,
    Deadlocks,
    ApisOff,
    NoApiSetup,
    WindowsSignIn,
}

impl Quirk {
    pub const ALL: [Self; 12] = [
        Self::Throttling,
        Self::IgnoredFilters,
        Self::SmallPages,
        Self::FieldReset,
        Self::LostReply,
        Self::RevokedTokens,
        Self::Slow,
        Self::AnalyticsDates,
        Self::Deadlocks,
        Self::ApisOff,
        Self::NoApiSetup,
        Self::WindowsSignIn,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Throttling => "throttling",
            Self::IgnoredFilters => "ignored-filters",
            Self::SmallPages => "small-pages",
            Self::FieldReset => "field-reset",
            Self::LostReply => "lost-reply",
            Self::RevokedTokens => "revoked-tokens",
            Self::Slow => "slow",
            Self::AnalyticsDates => "analytics-dates",
            Self::Deadlocks => "deadlocks",
            Self::ApisOff => "apis-off",
            Self::NoApiSetup => "no-api-setup",
            Self::WindowsSignIn => "windows-sign-in",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Throttling => "The next request, and every third after it, gets 429",
            Self::IgnoredFilters => "$filter is accepted and ignored, but for the parent of lines",
            Self::SmallPages => "Pages hold 7 rows instead of 20,000",
            Self::FieldReset => {
                "A line's price or cost is ignored, unless sent with lineType Account"
            }
            Self::LostReply => "Every write is committed, then its connection is dropped",
            Self::RevokedTokens => "An access token is refused after three requests",
            Self::AnalyticsDates => "The analytics route leaves out entries over 365 days old",
            Self::Slow => {
                "A model of a busy tenant: 150 ms a request, 5,000 rows a second, 5 at once"
            }
            Self::Deadlocks => "The next request for a company's data, and every third, gets 409",
            Self::ApisOff => "Every API route answers 405, as on a new server on premises",
            Self::NoApiSetup => "The API lists only documents that were written since the start",
            Self::WindowsSignIn => "Every key and token gets 401",
        }
    }
}

impl fmt::Display for Quirk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", unknown("quirk", .0, Quirk::ALL.map(Quirk::name)))]
pub struct UnknownQuirk(String);

impl FromStr for Quirk {
    type Err = UnknownQuirk;

    fn from_str(name: &str) -> Result<Self, UnknownQuirk> {
        let found = Self::ALL.into_iter().find(|quirk| quirk.name() == name);
        found.ok_or_else(|| UnknownQuirk(name.to_owned()))
    }
}

//! Our own ids. They sort by time, which keeps index writes at the end of the index.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
            JsonSchema,
        )]
        #[schemars(inline)]
        pub struct $name(pub Uuid);

        impl $name {
            pub fn fresh() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, uuid::Error> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids!(RunId, ConversationId, CallId, ApprovalId, WriteId, FileId, WorkloadId);

impl WriteId {
    /// The id of a call's `row`th write, the same however often it is worked out.
    pub fn of(call: CallId, row: usize) -> Self {
        // The version bits are flipped so that no write shares an id with a call.
        let mixed = call.0.as_u128() ^ (0xF << 76) ^ row as u128;
        Self(Uuid::from_u128(mixed))
    }
}

impl RunId {
    /// The id of the run that a call starts, so that starting it again finds the first.
    pub fn of(call: CallId) -> Self {
        Self(call.0)
    }

    /// Sorts before the id of every run made from `time` on.
    pub fn first_at(time: jiff::Timestamp) -> Self {
        Self(Uuid::from_u128(u128::from(time.as_millisecond().unsigned_abs()) << 80))
    }
}

impl WorkloadId {
    /// The conversation of its `attempt`th processing, which only one run can begin.
    pub fn conversation(self, attempt: u32) -> ConversationId {
        ConversationId(Uuid::from_u128(self.0.as_u128() ^ u128::from(attempt)))
    }
}

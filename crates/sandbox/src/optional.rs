//! What some tenants have and others lack.

use std::fmt;
use std::str::FromStr;

use countersign_table::unknown;

use crate::schema::{Set, security};

/// A part of Business Central that the sandbox serves unless it is switched off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Optional {
    ReportsFinance,
    Analytics,
    Automation,
    /// This and the next came with version 28.
    PermissionLists,
    ApprovalLimits,
}

impl Optional {
    pub const ALL: [Self; 5] = [
        Self::ReportsFinance,
        Self::Analytics,
        Self::Automation,
        Self::PermissionLists,
        Self::ApprovalLimits,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReportsFinance => "reports-finance",
            Self::Analytics => "analytics",
            Self::Automation => "automation",
            Self::PermissionLists => "permission-lists",
            Self::ApprovalLimits => "approval-limits",
        }
    }

    /// The route that it is, or `None` for a part of a route.
    pub fn route(self) -> Option<&'static str> {
        match self {
            Self::ReportsFinance => Some(crate::schema::reports_finance::ROUTE.path),
            Self::Analytics => Some(crate::schema::analytics::ROUTE.path),
            Self::Automation => Some(security::ROUTE.path),
            Self::PermissionLists | Self::ApprovalLimits => None,
        }
    }

    /// Whether it is a part of a route that holds this set.
    pub(crate) fn holds(self, set: &Set) -> bool {
        match self {
            Self::PermissionLists => {
                [&security::PEOPLE, &security::ACCESS_CONTROLS, &security::EXPANDED_PERMISSIONS]
                    .contains(&set)
            }
            Self::ApprovalLimits => *set == security::APPROVAL_LIMITS,
            Self::ReportsFinance | Self::Analytics | Self::Automation => false,
        }
    }
}

impl fmt::Display for Optional {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", unknown("optional part", .0, Optional::ALL.map(Optional::name)))]
pub struct UnknownOptional(String);

impl FromStr for Optional {
    type Err = UnknownOptional;

    fn from_str(name: &str) -> Result<Self, UnknownOptional> {
        let found = Self::ALL.into_iter().find(|part| part.name() == name);
        found.ok_or_else(|| UnknownOptional(name.to_owned()))
    }
}

//! Users, their groups and their absences.

use indexmap::IndexMap;
use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Assignment, Budget, Rights, is_default, is_true, spelling};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct User {
    /// Their full name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Where their notices go, and by which Business Central knows them.
    #[serde(skip_serializing_if = "is_default")]
    pub email: Option<String>,
    /// An inactive user can do nothing, and keeps their history.
    #[serde(skip_serializing_if = "is_true")]
    pub active: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub permission_sets: Vec<Assignment>,
    #[serde(skip_serializing_if = "is_default")]
    pub roles: Vec<Role>,
    /// Who they are to the `sign_in` provider: by default, their object id in Microsoft Entra ID.
    #[serde(skip_serializing_if = "is_default")]
    pub identity: Option<String>,
    /// Decides for them while they are absent or inactive.
    #[serde(skip_serializing_if = "is_default")]
    pub substitute: Option<String>,
    /// Gets the requests that they cannot decide, or leave waiting.
    #[serde(skip_serializing_if = "is_default")]
    pub approver: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub absences: Vec<Absence>,
    /// Values for field rules that have a `user_default`.
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: IndexMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub budget: Budget,
}

impl Default for User {
    fn default() -> Self {
        Self {
            name: None,
            email: None,
            active: true,
            groups: Vec::new(),
            permission_sets: Vec::new(),
            roles: Vec::new(),
            identity: None,
            substitute: None,
            approver: None,
            absences: Vec::new(),
            defaults: IndexMap::new(),
            budget: Budget::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Admin,
    Auditor,
}

/// Both days are included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Absence {
    #[schemars(with = "String")]
    #[serde(deserialize_with = "spelling::date")]
    pub from: Date,
    #[schemars(with = "String")]
    #[serde(deserialize_with = "spelling::date")]
    pub to: Date,
    /// The user's own `substitute`, if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub substitute: Option<String>,
}

/// Its name can stand wherever users are listed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Group {
    #[serde(skip_serializing_if = "is_default")]
    pub permission_sets: Vec<Assignment>,
    #[serde(skip_serializing_if = "is_default")]
    pub roles: Vec<Role>,
    /// A group's object id in Microsoft Entra ID. Its members join this one as they sign in.
    #[serde(skip_serializing_if = "is_default")]
    pub identity: Option<String>,
}

/// What is read of each user from Business Central.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RightsFromErp {
    /// A user needs each right in Business Central too.
    #[serde(skip_serializing_if = "is_default")]
    pub permissions: bool,
    /// Approval User Setup gives their limits, approver and substitute.
    #[serde(skip_serializing_if = "is_default")]
    pub approval_setup: bool,
}

/// What other systems have said of a user. Nobody writes it, and no export holds it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learned {
    /// Their first sign-in made them a user.
    #[serde(skip_serializing_if = "is_default")]
    pub has_joined: bool,
    /// The identities of the groups that their last sign-in named.
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Vec<String>,
    /// By the company's name.
    #[serde(skip_serializing_if = "is_default")]
    pub companies: IndexMap<String, ErpRights>,
}

/// One user's, in one company of Business Central.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ErpRights {
    /// By a table's number, of which 0 is every table.
    #[serde(skip_serializing_if = "is_default")]
    pub tables: IndexMap<String, Rights>,
    /// In local currency. With 0 they have no authority, and with none no limit.
    #[serde(deserialize_with = "spelling::optional_decimal", skip_serializing_if = "is_default")]
    pub sales_limit: Option<Decimal>,
    #[serde(deserialize_with = "spelling::optional_decimal", skip_serializing_if = "is_default")]
    pub purchase_limit: Option<Decimal>,
    #[serde(skip_serializing_if = "is_default")]
    pub approver: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub substitute: Option<String>,
}

//! Permission sets and profiles.

use std::fmt;
use std::ops::{BitOr, Sub};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelling::{self, name_or_full};
use super::{is_default, is_true};

/// A permission set given to a user, a group or an agent; written as the name alone, or in full.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Assignment", transform = spelling::or_name)]
pub struct Assignment {
    pub name: String,
    /// Name or id; every company if absent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub company: Option<String>,
}

name_or_full!(Assignment);

impl From<&str> for Assignment {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), company: None }
    }
}

/// Grants its own permissions and its included sets', less those of its excluded sets.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionSet {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// By object: `customers`, `salesInvoices.send` for one action, or `"*"` for every object.
    #[serde(skip_serializing_if = "is_default")]
    pub permissions: IndexMap<String, Rights>,
    #[serde(skip_serializing_if = "is_default")]
    pub include: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub exclude: Vec<String>,
}

/// Some of the letters `RIMDX`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Rights(u8);

impl Rights {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    pub const INSERT: Self = Self(2);
    pub const MODIFY: Self = Self(4);
    pub const DELETE: Self = Self(8);
    pub const EXECUTE: Self = Self(16);
    pub const ALL: Self = Self(31);
    const LETTERS: &str = "RIMDX";

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn from_letter(letter: char) -> Option<Self> {
        Self::LETTERS.find(letter).map(|bit| Self(1 << bit))
    }

    pub fn letters(self) -> impl Iterator<Item = char> {
        Self::LETTERS.char_indices().filter(move |(bit, _)| self.0 & (1 << bit) != 0).map(|it| it.1)
    }
}

impl BitOr for Rights {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl Sub for Rights {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl TryFrom<String> for Rights {
    type Error = String;

    fn try_from(letters: String) -> Result<Self, String> {
        let rights =
            letters.chars().try_fold(Self::NONE, |all, it| Some(all | Self::from_letter(it)?));
        rights.ok_or_else(|| {
            format!(
                "`{letters}` is not a set of rights. Use the capitals R (read), I (insert), \
                 M (modify), D (delete) and X (execute)"
            )
        })
    }
}

impl fmt::Display for Rights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.letters().collect::<String>())
    }
}

impl From<Rights> for String {
    fn from(rights: Rights) -> Self {
        rights.to_string()
    }
}

/// What an agent sees of BC. An object that is in neither list does not exist for it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// The objects that the agent is shown first.
    #[serde(skip_serializing_if = "is_default")]
    pub role_center: Vec<String>,
    /// By object.
    #[serde(skip_serializing_if = "is_default")]
    pub objects: IndexMap<String, PageCustomization>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PageCustomization {
    /// Only `fields` are visible.
    #[serde(skip_serializing_if = "is_default")]
    pub clear_layout: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<String>,
    /// Only `actions` can be invoked.
    #[serde(skip_serializing_if = "is_default")]
    pub clear_actions: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub actions: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub clear_views: bool,
    #[serde(skip_serializing_if = "is_true")]
    pub insert_allowed: bool,
    #[serde(skip_serializing_if = "is_true")]
    pub modify_allowed: bool,
    #[serde(skip_serializing_if = "is_true")]
    pub delete_allowed: bool,
}

impl Default for PageCustomization {
    fn default() -> Self {
        Self {
            clear_layout: false,
            fields: Vec::new(),
            clear_actions: false,
            actions: Vec::new(),
            clear_views: false,
            insert_allowed: true,
            modify_allowed: true,
            delete_allowed: true,
        }
    }
}

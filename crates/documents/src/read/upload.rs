//! What was read from a file. It is stored, so a new field has a default.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use countersign_table::{Kind, Table};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::media;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    /// Judged by the content, where that disagrees with the name.
    #[serde(deserialize_with = "known_media_type")]
    pub media_type: MediaType,
    /// Each under a name that SQL takes without quotes. The main one is first.
    pub tables: Vec<(String, Table)>,
    pub text: Option<String>,
    /// What was skipped, set aside or left as text, and what does not add up.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
    /// It shows more than its text says, so a model must look at it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_picture: bool,
    /// A JPEG for models, in place of a picture that is larger than they take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scaled: Option<Bytes>,
    /// The files in it, which are yet to be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

impl Upload {
    pub fn empty(media_type: MediaType) -> Self {
        Self {
            media_type,
            tables: Vec::new(),
            text: None,
            notes: Vec::new(),
            choices: Vec::new(),
            is_picture: false,
            scaled: None,
            attachments: Vec::new(),
        }
    }
}

/// Under an alias, so that serde does not try to borrow it from the input.
pub type MediaType = &'static str;

/// For `deserialize_with`.
pub fn known_media_type<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MediaType, D::Error> {
    use media::*;
    let stored = String::deserialize(deserializer)?;
    let all = [CSV, JPEG, MAIL, OUTLOOK, PDF, PNG, TEXT, TSV, WORD, XLS, XLSX, XML, ZIP];
    let known = all.into_iter().find(|it| *it == stored);
    known.ok_or_else(|| de::Error::custom(format!("no upload is of type {stored}")))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub bytes: Bytes,
}

/// In JSON they are base64.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Self).map_err(de::Error::custom)
    }
}

/// Dates, numbers or debits of a table that can be read in two ways, between which only a person can choose.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub table: String,
    /// They cannot be used while it is open.
    pub columns: Vec<String>,
    /// The same for other files with these headings.
    pub layout: String,
    /// A cell that shows the difference.
    pub written: String,
    pub readings: [Reading; 2],
    /// The place of the reading that a person chose, if one did.
    pub chosen: Option<usize>,
    /// The place of the reading that holds until then, if the file gives no cause to doubt it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usual: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    pub meaning: String,
    /// To upload the file with.
    pub options: ReadOptions,
}

impl Choice {
    pub fn is_open(&self) -> bool {
        self.chosen.or(self.usual).is_none()
    }

    /// The option that settles it.
    pub fn option(&self) -> &'static str {
        match self.readings[0].options {
            ReadOptions { date_order: Some(_), .. } => "date_order",
            ReadOptions { decimal_mark: Some(_), .. } => "decimal_mark",
            ReadOptions { .. } => "debits",
        }
    }

    /// What its columns are, once it is chosen.
    pub fn kind(&self) -> Kind {
        if self.readings[0].options.date_order.is_some() { Kind::Date } else { Kind::Decimal }
    }

    pub fn question(&self) -> String {
        let [one, other] = self.readings.each_ref().map(|it| &it.meaning);
        format!("Is `{}` in column `{}` {one} or {other}?", self.written, self.columns[0])
    }
}

/// Settles columns that can be read in two ways. A column with one reading ignores it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReadOptions {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub debits: Option<Debits>,
}

impl ReadOptions {
    /// With what `other` says where this says nothing.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            date_order: self.date_order.or(other.date_order),
            decimal_mark: self.decimal_mark.or(other.decimal_mark),
            debits: self.debits.or(other.debits),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
    /// As in `27-03-14`. A year of four digits needs no choice.
    YearFirst,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Debits {
    /// As on a bank's statement.
    MoneyOut,
    /// As in the company's own ledger.
    MoneyIn,
}

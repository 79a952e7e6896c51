//! What a file holds, without its rows and its text, and what loading those would take.

use countersign_documents::{Choice, MediaType, Upload, known_media_type};
use countersign_journal::File;
use countersign_table::{Kind, Value};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub(crate) struct Outline {
    #[serde(deserialize_with = "known_media_type")]
    pub media_type: MediaType,
    pub tables: Vec<(String, TableOutline)>,
    text: Option<IgnoredAny>,
    pub notes: Vec<String>,
    #[serde(default)]
    pub choices: Vec<Choice>,
    #[serde(default)]
    is_picture: bool,
    #[serde(default)]
    pub parts: Vec<File>,
    #[serde(skip)]
    pub footprint: Footprint,
}

#[derive(Deserialize)]
pub(crate) struct TableOutline {
    pub columns: Vec<String>,
    pub kinds: Vec<Kind>,
    /// Its items have no size, so it is only a count.
    rows: Vec<IgnoredAny>,
}

/// In bytes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// Once it is loaded.
    pub held: usize,
    /// On top of that, while it is being loaded.
    pub passing: usize,
}

impl Footprint {
    /// The database's copy of a stored reading, and ours.
    pub fn to_fetch(stored_bytes: usize) -> usize {
        2 * stored_bytes
    }

    pub fn peak(self) -> usize {
        self.held + self.passing
    }

    /// Of both, loaded one after the other.
    pub fn and(self, other: Self) -> Self {
        Self { held: self.held + other.held, passing: self.passing.max(other.passing) }
    }
}

impl Outline {
    /// `json` is an [`Upload`] as it is stored.
    pub(super) fn of_stored(json: &[u8]) -> serde_json::Result<Self> {
        let outline: Self = serde_json::from_slice(json)?;
        let cells: usize = outline.tables.iter().map(|(_, table)| table.cell_bytes()).sum();
        // No text is longer in memory than it is in JSON.
        let held = cells + json.len();
        let footprint = Footprint { held, passing: Footprint::to_fetch(json.len()) };
        Ok(Self { footprint, ..outline })
    }

    /// Of a file whose reading is not kept, and takes `room` bytes each time.
    pub(super) fn of_read(upload: &Upload, room: usize) -> Self {
        let tables = upload.tables.iter().map(|(name, table)| {
            let (columns, kinds) =
                table.columns.iter().map(|it| (it.name.clone(), it.kind)).unzip();
            let rows = vec![IgnoredAny; table.rows.len()];
            (name.clone(), TableOutline { columns, kinds, rows })
        });
        Self {
            media_type: upload.media_type,
            tables: tables.collect(),
            text: upload.text.as_ref().map(|_| IgnoredAny),
            notes: upload.notes.clone(),
            choices: upload.choices.clone(),
            is_picture: upload.is_picture,
            parts: Vec::new(),
            footprint: Footprint { held: room, passing: 0 },
        }
    }

    pub fn has_text(&self) -> bool {
        self.text.is_some()
    }

    /// As a chart does.
    pub fn holds_nothing(&self) -> bool {
        !self.has_text() && self.tables.is_empty() && !self.is_picture
    }

    /// Whether a model must look at it. Release 0.1.0 told that only by reading nothing from it.
    pub fn is_picture(&self) -> bool {
        self.is_picture || self.holds_nothing() && self.media_type != "text/plain"
    }

    pub(super) fn rename_tables(&mut self, names: &mut impl Iterator<Item = String>) {
        let renamed = Vec::from_iter(
            self.tables
                .iter_mut()
                .zip(names)
                .map(|((own, _), new)| (std::mem::replace(own, new.clone()), new)),
        );
        for choice in &mut self.choices {
            let own = renamed.iter().find(|(old, _)| *old == choice.table);
            own.into_iter().for_each(|(_, new)| choice.table.clone_from(new));
        }
        for (old, new) in renamed.iter().filter(|(old, new)| old != new) {
            self.notes
                .push(format!("Its table {old} is {new} here, since another file has that name."));
        }
    }
}

impl TableOutline {
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Lists grow by doubling, from four.
    fn cell_bytes(&self) -> usize {
        let cells = self.columns.len().next_power_of_two().max(4) * size_of::<Value>();
        self.rows() * (cells + 2 * size_of::<Vec<Value>>())
    }
}

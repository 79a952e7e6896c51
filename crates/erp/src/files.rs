//! The lists of files that Business Central keeps with a record.

use std::sync::Arc;

use countersign_odata::{Filter, Record};
use countersign_policy::{Link, Object, Parent};

use crate::connection::Connection;
use crate::{Cause, read};

pub const FILE_NAME: &str = "fileName";
/// Below an entry's path.
pub const CONTENT: &str = "/attachmentContent";

pub struct Files {
    pub object: Object,
    parent: Parent,
}

impl Files {
    pub fn of(owner: &Object, record: &Record) -> impl Iterator<Item = Self> {
        owner.attachment_lists().filter_map(|navigation| {
            let object = owner.sibling(&navigation.target)?;
            let pairs = navigation.links.iter();
            let fields = pairs
                .filter_map(|(from, to)| owner.set.position(from).zip(object.set.position(to)));
            let link = Link { navigation: Some(navigation.name.clone()), fields: fields.collect() };
            Some(Self {
                object,
                parent: Parent { object: owner.clone(), record: record.clone(), link },
            })
        })
    }

    /// Each entry with its name. BC is asked through the record and for no name: by a parent's id
    /// alone it would load the whole company's files, and it compares a name without its extension.
    pub async fn list(
        &self,
        connection: &Arc<Connection>,
        user: &str,
    ) -> Result<Vec<(String, Record)>, Cause> {
        let all =
            read::matching(connection, user, &self.object, Some(&self.parent), Filter::ALWAYS);
        let named = |entry| (file_name(&self.object, &entry).unwrap_or_default(), entry);
        Ok(all.await?.into_iter().map(named).collect())
    }
}

pub fn file_name(object: &Object, record: &Record) -> Option<String> {
    let name = &record.values[object.set.position(FILE_NAME)?];
    (!name.is_blank()).then(|| name.to_string())
}

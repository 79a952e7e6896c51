//! Attaches files to a record that has been written. They are no part of its transaction.

use std::sync::Arc;

use countersign_books::references::{SHARED_LINK, attachment_parent_type};
use countersign_journal::{File, Outcome, Remark};
use countersign_odata::Record;
use countersign_odata::wire::Shape;
use countersign_policy::Object;
use countersign_table::Value;
use reqwest::Method;

use super::Mask;
use super::outcome::{add_trouble, is_uncertain};
use super::pages::json_object;
use crate::connection::{Call, Connection, JSON};
use crate::files::{CONTENT, FILE_NAME, Files};
use crate::{Cause, path};

/// A record that files are attached to.
pub struct Holder<'a> {
    pub connection: &'a Arc<Connection>,
    pub user: &'a str,
    pub object: &'a Object,
    pub record: &'a Record,
    /// The record was found after its reply was lost, so it may have some of the files already.
    pub is_found: bool,
}

/// One file on one record.
struct Attachment<'a> {
    holder: &'a Holder<'a>,
    files: Files,
    name: &'a str,
}

impl Holder<'_> {
    /// Adds to `outcome` what became of each file. `contents` are in the order of `files`.
    pub async fn attach(
        &self,
        files: &[File],
        contents: Vec<Vec<u8>>,
        outcome: &mut Outcome,
        mask: Mask<'_>,
    ) {
        let mut contents = contents.into_iter();
        for file in files.iter().map(|file| file.name.clone()) {
            let sent = self.attach_one(&file, contents.next()).await;
            let remark = match sent.map_err(|cause| cause.on(&self.connection.name)) {
                Ok(()) => {
                    outcome.text.extend([" Attached ", &file, "."]);
                    Remark::Attached { file }
                }
                Err(error) if is_uncertain(&error.cause) => {
                    let what = format!("{file} may not have been attached.");
                    add_trouble(outcome, &what, &error, mask);
                    Remark::PerhapsAttached { file }
                }
                Err(error) => {
                    let what = format!("{file} was not attached.");
                    Remark::NotAttached { cause: add_trouble(outcome, &what, &error, mask), file }
                }
            };
            outcome.remarks.push(remark);
        }
    }

    /// It takes two requests. Neither is sent twice: after a lost reply, a look decides.
    async fn attach_one(&self, name: &str, bytes: Option<Vec<u8>>) -> Result<(), Cause> {
        let impossible = |text: &str| Cause::Impossible(text.to_owned());
        let bytes = bytes.ok_or_else(|| impossible("Its content is no longer stored."))?;
        let attachment =
            self.attachment(name).ok_or_else(|| impossible("The record takes none."))?;
        let present = if self.is_found { attachment.find().await? } else { None };
        let entry = match present {
            Some(entry) if attachment.has_content(&entry) => return Ok(()),
            Some(entry) => entry,
            None => match attachment.create().await {
                Err(error) if is_uncertain(&error) => {
                    attachment.find().await.ok().flatten().ok_or(error)?
                }
                created => created?,
            },
        };
        match attachment.upload(&entry, bytes).await {
            Err(error) if is_uncertain(&error) => {
                let entry = attachment.find().await.ok().flatten();
                entry.filter(|it| attachment.has_content(it)).map(drop).ok_or(error)
            }
            uploaded => uploaded,
        }
    }

    fn attachment<'a>(&'a self, name: &'a str) -> Option<Attachment<'a>> {
        let files = Files::of(self.object, self.record).next()?;
        Some(Attachment { holder: self, files, name })
    }
}

impl Attachment<'_> {
    async fn find(&self) -> Result<Option<Record>, Cause> {
        let Holder { connection, user, .. } = self.holder;
        let listed = self.files.list(connection, user).await?;
        Ok(listed.into_iter().rfind(|(name, _)| name == self.name).map(|(_, entry)| entry))
    }

    fn has_content(&self, entry: &Record) -> bool {
        let size = self.files.object.set.position("byteSize").map(|at| &entry.values[at]);
        size.and_then(Value::as_decimal).is_some_and(|size| !size.is_zero())
    }

    async fn create(&self) -> Result<Record, Cause> {
        let fields = self.files.object.fields();
        let Holder { object: parent, record, .. } = self.holder;
        let id = parent.set.key.first().map(|at| record.values[*at].clone()).unwrap_or_default();
        let named = [(SHARED_LINK, id), (FILE_NAME, self.name.into())];
        let position = |(name, value)| Some((self.files.object.set.position(name)?, value));
        let mut values = Vec::from_iter(named.into_iter().filter_map(position));
        if let Some(at) = self.files.object.set.position("parentType") {
            let kind = attachment_parent_type(&parent.set.type_name);
            let mut members = fields[at].choices.iter().flat_map(|it| it.iter());
            let member = members.find(|(name, _)| name.replace(' ', "").eq_ignore_ascii_case(kind));
            values.extend(member.map(|(member, _)| (at, Value::Text(member.clone()))));
        }
        let call = Call::write(Method::POST, path::collection(&self.files.object, None));
        let call = call.body(JSON, json_object(fields, &values));
        let json = self.holder.connection.text(self.holder.user, &call).await?;
        Ok(Shape::of(fields).record(&json)?)
    }

    async fn upload(&self, entry: &Record, bytes: Vec<u8>) -> Result<(), Cause> {
        let content = path::record(&self.files.object, None, entry) + CONTENT;
        let call = Call::write(Method::PATCH, content).if_match(entry);
        let call = call.body("application/octet-stream", bytes);
        self.holder.connection.send(self.holder.user, &call).await.map(drop)
    }
}

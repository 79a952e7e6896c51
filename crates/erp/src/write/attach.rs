//! Attaches files to a record that has been written. They are no part of its transaction.

use countersign_books::references::{SHARED_LINK, attachment_parent_type};
use countersign_odata::Record;
use countersign_odata::wire::Shape;
use countersign_policy::Object;
use countersign_table::Value;
use reqwest::Method;

use super::Job;
use super::pages::json_object;
use crate::connection::{Call, JSON};
use crate::{Cause, path};

impl Job<'_> {
    pub(super) async fn attach(&self, name: &str, bytes: Option<Vec<u8>>) -> Result<(), Cause> {
        let user = &self.write.user;
        let object = &self.write.tool.object;
        let impossible = |text: &str| Cause::Impossible(text.to_owned());
        let bytes = bytes.ok_or_else(|| impossible("Its content is no longer stored."))?;
        let described = self.nodes[0].stored.as_ref().and_then(|it| describe(object, it, name));
        let (attachments, body) = described.ok_or_else(|| impossible("The record takes none."))?;
        let call = Call::write(Method::POST, path::collection(&attachments, None)).body(JSON, body);
        let json = self.connection.text(user, &call).await?;
        let attachment = Shape::of(attachments.fields()).record(&json)?;
        let content = path::record(&attachments, None, &attachment) + "/attachmentContent";
        let call = Call::write(Method::PATCH, content).if_match(&attachment);
        self.connection.send(user, &call.body("application/octet-stream", bytes)).await.map(drop)
    }
}

/// The set of attachments, and the JSON of a new one on `record`.
fn describe(object: &Object, record: &Record, name: &str) -> Option<(Object, Vec<u8>)> {
    let attachments = object.sibling(&object.set.navigation("attachments")?.target)?;
    let set = &attachments.set;
    let mut values = vec![
        (set.position(SHARED_LINK)?, record.values[*object.set.key.first()?].clone()),
        (set.position("fileName")?, name.into()),
    ];
    if let Some(at) = set.position("parentType") {
        let kind = attachment_parent_type(&object.set.type_name);
        let mut members = set.fields[at].choices.iter().flat_map(|it| it.iter());
        let member = members.find(|(member, _)| member.replace(' ', "").eq_ignore_ascii_case(kind));
        values.extend(member.map(|(member, _)| (at, Value::Text(member.clone()))));
    }
    let body = json_object(&set.fields, &values);
    Some((attachments, body))
}

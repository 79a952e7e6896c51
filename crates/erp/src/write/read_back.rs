//! Reads what a write left behind, where its reply does not show that.

use std::collections::VecDeque;

use countersign_odata::{Filter, Record};
use countersign_policy::{Address, Made, Parent, Request};

use super::Job;
use super::tree::Node;
use crate::{Cause, read};

impl Job<'_> {
    /// False if a record that BC said it had created is not there.
    pub(super) async fn read_back(&mut self) -> Result<bool, Cause> {
        if matches!(self.write.tool.object.address, Address::Table { .. }) {
            return Ok(true);
        }
        match (&self.write.request, &self.nodes[0].stored) {
            (Request::Action { record: Some(record), .. }, _) => {
                self.nodes[0].stored = self.read_again(record).await?;
                self.made = self.find_made().await?;
            }
            (Request::Create(_), Some(_)) if self.nodes.len() > 1 => {
                // The reply has the header as it was before its lines gave it a total.
                return self.read_anew().await;
            }
            _ => {}
        }
        Ok(true)
    }

    /// Reads the record and all that was created under it. False if it is not there.
    pub(super) async fn read_anew(&mut self) -> Result<bool, Cause> {
        let Some(header) = &self.nodes[0].stored else { return Ok(false) };
        let Some(header) = self.read_again(header).await? else { return Ok(false) };
        self.nodes[0].stored = Some(header);
        for at in 0..self.nodes.len() {
            self.read_children(at).await?;
        }
        Ok(true)
    }

    /// The header as it is now, if it is still there.
    pub(super) async fn read_again(&self, header: &Record) -> Result<Option<Record>, Cause> {
        let (write, object) = (self.write, &self.write.tool.object);
        let key = object.set.key.iter().map(|at| Filter::equals(*at, header.values[*at].clone()));
        let parent = write.parent.as_ref();
        let found = read::matching(self.connection, &write.user, object, parent, Filter::all(key));
        Ok(found.await?.pop())
    }

    /// The one document like the action's that was not there before. Of several, none is named.
    async fn find_made(&self) -> Result<Option<Record>, Cause> {
        let Some(Made { object, filter, .. }) = &self.write.made else { return Ok(None) };
        let found = read::matching(self.connection, &self.write.user, object, None, filter.clone());
        let mut found = found.await?;
        let older = self.write.intent.lookalikes.as_deref().unwrap_or_default();
        found.retain(|record| !older.contains(&object.key_text(&record.values)));
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    async fn read_children(&mut self, at: usize) -> Result<(), Cause> {
        for (link, children) in self.nodes[at].children.clone() {
            let node = &self.nodes[at];
            let (Some(record), Some(&first)) = (node.stored.clone(), children.first()) else {
                continue;
            };
            let parent = Parent { object: node.tool.object.clone(), record, link: link.clone() };
            let (user, object) = (&self.write.user, &self.nodes[first].tool.object);
            let found =
                read::matching(self.connection, user, object, Some(&parent), Filter::ALWAYS);
            pair(&mut self.nodes, &children, found.await?.into());
        }
        Ok(())
    }
}

/// Gives each child the record that is most like it. Position would not do: BC adds records of
/// its own, such as extended texts and default dimensions.
fn pair(nodes: &mut [Node<'_>], children: &[usize], mut found: VecDeque<Record>) {
    // Those stored as sent choose first, so that none of theirs is taken for another's near miss.
    for &at in children {
        let same = found.iter().position(|record| nodes[at].unlike(record).next().is_none());
        nodes[at].stored = same.and_then(|index| found.remove(index));
    }
    for &at in children {
        if nodes[at].stored.is_none() {
            let nearest = (0..found.len()).min_by_key(|it| nodes[at].unlike(&found[*it]).count());
            nodes[at].stored = nearest.and_then(|index| found.remove(index));
        }
    }
}

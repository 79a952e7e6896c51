//! Records that BC gives only by their key or through their parents.

use std::collections::HashSet;
use std::sync::Arc;

use async_stream::try_stream;
use countersign_odata::filter::{Comparison, Operand};
use countersign_odata::{EntitySet, Filter, Record};
use countersign_policy::{Address, Link, Parent, Scan, Under};
use countersign_table::{Kind, Value};
use futures::{StreamExt, TryStreamExt, stream};

use super::query::Expansion;
use super::sieve::Sieve;
use super::{Batch, Batches, batches, class, traps, whole};
use crate::connection::{Call, Class, Connection};
use crate::{Cause, path, task};

const PARENTS_AT_ONCE: usize = 5;
const PARENTS_PER_FILTER: usize = 100;
/// Dimensions and attachments name their parent by this, and have no key without it.
const SHARED_LINK: &str = "parentId";

/// The line whose id the filter names, with only its key filled.
pub fn pinned(scan: &Scan) -> Option<Record> {
    let object = &scan.object;
    let (Address::Api { .. }, &[key]) = (&object.address, &object.set.key[..]) else { return None };
    let id = scan.filter.conjuncts().iter().find_map(|condition| match condition {
        Filter::Compare(Operand::Field(at), Comparison::Eq, Operand::Literal(id)) if *at == key => {
            Some(id).filter(|id| id.kind() == Some(Kind::Guid))
        }
        _ => None,
    })?;
    let holds_it = |set: &Arc<EntitySet>| {
        let mut navigations = set.navigations.iter();
        navigations.any(|it| it.collection && !it.links.is_empty() && it.target == object.set.name)
    };
    let is_line = object.set.position(SHARED_LINK).is_none()
        && (object.set.position("documentId").is_some()
            || object.metadata.sets.values().any(holds_it));
    is_line.then(|| {
        let mut values = vec![Value::Null; object.fields().len()];
        values[key] = id.clone();
        Record { values, ..Record::default() }
    })
}

pub async fn by_key(
    connection: Arc<Connection>,
    scan: Arc<Scan>,
    key: Record,
    class: Class,
) -> Result<Batch, Cause> {
    let call = Call { class, ..Call::get(path::record(&scan.object, None, &key)) };
    let json = match connection.text(&scan.user, &call).await {
        Err(error) if error.is_absence() => return Ok(Batch::default()),
        json => json?,
    };
    let sieve = match &scan.under {
        Some(Under::Each { link, .. }) => Sieve::new(&linked(&scan, link), scan.filter.clone()),
        _ => Sieve::new(&scan, scan.filter.clone()),
    };
    let mut records = vec![sieve.shape().record(&json)?];
    sieve.sift(&mut records)?;
    if let (Some(Under::Each { parents, link }), [line]) = (&scan.under, &records[..]) {
        let filter = Filter::all([link.parent_of(&line.values), parents.filter.clone()]);
        if whole(connection, Scan { filter, ..(**parents).clone() }, class).await?.is_empty() {
            records.clear();
        }
    }
    Ok(records.into())
}

/// The rows of `scan` under every record that `parents` selects.
pub fn under_each(
    connection: Arc<Connection>,
    scan: &Scan,
    parents: &Scan,
    link: &Link,
    class: Class,
) -> Batches {
    let is_api = matches!(scan.object.address, Address::Api { .. });
    let children = linked(scan, link);
    if !is_api && parents.filter == Filter::ALWAYS && parents.under.is_none() {
        return batches(connection, Arc::new(children), None, class);
    }
    let parents = Arc::new(parents.clone());
    let is_listed = !matches!(parents.under, Some(Under::Each { .. }));
    let mut headers = match link.navigation.as_ref().filter(|_| is_listed) {
        Some(navigation) => {
            let expansion = Expansion::new(navigation, Sieve::new(&children, scan.filter.clone()));
            traps::list(connection.clone(), parents.clone(), None, Some(expansion), class)
        }
        None => batches(connection.clone(), parents.clone(), None, class),
    };
    let class = class::of_further(class);
    let family = Arc::new(Family { connection, children, parents, link: link.clone(), class });
    Box::pin(try_stream! {
        let mut seen = HashSet::new();
        while let Some(Batch { mut records, expanded, .. }) = headers.try_next().await? {
            if !family.links_by_key() {
                // Parents that agree on the link fields have the same children.
                records.retain(|parent| seen.insert(family.parent_values(parent)));
            }
            if expanded {
                yield records.into_iter().flat_map(|it| family.own(it)).collect::<Vec<_>>().into();
                continue;
            }
            // An API page takes one parent at a time.
            let groups = records.chunks(if is_api { 1 } else { PARENTS_PER_FILTER });
            let groups: Vec<Vec<Record>> = groups.map(Vec::from).collect();
            let family = family.clone();
            let mut reading = stream::iter(groups)
                .map(move |group| task::start(family.clone().children_of(group)))
                .buffered(PARENTS_AT_ONCE);
            while let Some(children) = reading.try_next().await? {
                yield children.into();
            }
        }
    })
}

/// `scan` on its own, and with the fields that say whose child each row is.
fn linked(scan: &Scan, link: &Link) -> Scan {
    let columns = scan.columns.iter().copied().chain(link.fields.iter().map(|(_, own)| *own));
    Scan { columns: columns.collect(), under: None, ..scan.clone() }
}

struct Family {
    connection: Arc<Connection>,
    children: Scan,
    parents: Arc<Scan>,
    link: Link,
    class: Class,
}

impl Family {
    fn links_by_key(&self) -> bool {
        let key = &self.parents.object.set.key;
        key.iter().all(|at| self.link.fields.iter().any(|(from, _)| from == at))
    }

    fn parent_values(&self, parent: &Record) -> Vec<Value> {
        self.link.fields.iter().map(|(from, _)| parent.values[*from].clone()).collect()
    }

    /// The expanded records that do belong to `parent`.
    fn own(&self, parent: Record) -> impl Iterator<Item = Record> + use<> {
        let belongs = self.link.children_of(&parent.values);
        parent.expanded.into_iter().filter(move |child| belongs.matches(&child.values))
    }

    async fn children_of(self: Arc<Self>, parents: Vec<Record>) -> Result<Vec<Record>, Cause> {
        // BC takes `or` only within a field, which selects more than these parents' children.
        let each_field = self.link.fields.iter().map(|&(from, own)| {
            let mut seen = HashSet::new();
            let values = parents.iter().map(|it| &it.values[from]).filter(|it| seen.insert(*it));
            Filter::any(values.map(|value| Filter::equals(own, value.clone())))
        });
        let filter = Filter::all(each_field.chain([self.children.filter.clone()]));
        let wanted: HashSet<_> = parents.iter().map(|it| self.parent_values(it)).collect();
        let under = <[Record; 1]>::try_from(parents).ok().map(|[record]| {
            let (object, link) = (self.parents.object.clone(), self.link.clone());
            Under::Record(Parent { object, record, link })
        });
        let scan = Scan { filter, under, ..self.children.clone() };
        let mut children = whole(self.connection.clone(), scan, self.class).await?;
        children.retain(|child| {
            let values = self.link.fields.iter().map(|(_, own)| child.values[*own].clone());
            wanted.contains(&values.collect::<Vec<_>>())
        });
        Ok(children)
    }
}

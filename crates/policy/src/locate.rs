//! From a key to exactly one record within the tool's bounds.

use countersign_journal::{Key, Layer, Values};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Record};
use countersign_table::{Kind, Value};

use crate::catalogue::Parentage;
use crate::{Facts, Gate, Parent, Scan, Stop, Tool};

/// A record, and its header if it is a line.
pub(crate) struct Located {
    pub record: Record,
    pub parent: Option<Parent>,
}

/// Matches `value`, or what BC stores for it in a code field, which is upper case.
pub(crate) fn equals_code(position: usize, value: Value) -> Filter {
    let upper =
        value.as_text().map(|text| Value::from(text.to_uppercase())).filter(|it| *it != value);
    Filter::any([value].into_iter().chain(upper).map(|value| Filter::equals(position, value)))
}

impl Gate<'_> {
    pub(crate) fn locate(
        &self,
        tool: &Tool,
        key: &Key,
        parent: Option<&Key>,
        facts: &Facts,
    ) -> Result<Located, Stop> {
        let parent = self.named_parent(tool, parent, facts)?;
        let filter = key_filter(tool, key, tool.form.scope())?;
        self.find(tool, filter, parent, facts)?.ok_or_else(|| absent(tool, key))
    }

    /// The parent that the call names, or that the tool is pinned to.
    pub(crate) fn named_parent(
        &self,
        tool: &Tool,
        key: Option<&Key>,
        facts: &Facts,
    ) -> Result<Option<Parent>, Stop> {
        let Some(parentage) = &tool.parent else {
            return match key {
                Some(_) => {
                    Err(Stop::Invalid(format!("{} has no parent: leave `parent` out.", tool.name)))
                }
                None => Ok(None),
            };
        };
        let header = &parentage.tool;
        let open = |key: &Key, scope| {
            let pinned = self.named_parent(header, None, facts)?;
            let found = self.find(header, key_filter(header, key, scope)?, pinned, facts)?;
            Ok(as_parent(parentage, found.ok_or_else(|| absent(header, key))?.record))
        };
        let named = key.map(|key| open(key, header.form.scope())).transpose();
        let Some(pin) = &tool.settings.default_parent else { return named };
        let pinned: Parent = open(&Key::Text(pin.clone()), Scope::all(&header.form.fields))?;
        let identity = |parent: &Parent| parent.object.key_text(&parent.record.values);
        if named?.is_some_and(|named| identity(&named) != identity(&pinned)) {
            let label = header.label(&pinned.record.values);
            let reason = format!("{} works only under {} {label}.", tool.name, header.name);
            return Err(Stop::denied(Layer::RowFilter, reason));
        }
        Ok(Some(pinned))
    }

    /// The one record that `filter` selects. One outside the bounds looks absent.
    pub(crate) fn find(
        &self,
        tool: &Tool,
        filter: Filter,
        parent: Option<Parent>,
        facts: &Facts,
    ) -> Result<Option<Located>, Stop> {
        if let Some(parentage) = tool.parent.as_ref().filter(|it| it.shared && parent.is_none()) {
            let header = &parentage.tool.name;
            return Err(Stop::Invalid(format!("Give `parent`: the key of the {header} record.")));
        }
        let records =
            facts.records(Scan::whole(self.user, &tool.object, filter, parent.as_ref()))?;
        let mut within = records.iter().filter(|record| tool.row_filter.matches(&record.values));
        let Some(record) = within.next().cloned() else { return Ok(None) };
        if within.next().is_some() {
            let key = key_names(tool);
            return Err(Stop::Invalid(format!("Several {} records match. Give {key}.", tool.name)));
        }
        let (Some(parentage), None) = (&tool.parent, &parent) else {
            return Ok(Some(Located { record, parent }));
        };
        let header = &parentage.tool;
        if !parentage.required && !header.is_bounded() {
            return Ok(Some(Located { record, parent }));
        }
        let pinned = self.named_parent(header, None, facts)?;
        let found = self.find(header, parentage.link.parent_of(&record.values), pinned, facts)?;
        Ok(found.map(|found| Located { record, parent: Some(as_parent(parentage, found.record)) }))
    }
}

fn as_parent(parentage: &Parentage, record: Record) -> Parent {
    Parent { object: parentage.tool.object.clone(), record, link: parentage.link.clone() }
}

fn absent(tool: &Tool, key: &Key) -> Stop {
    Stop::Absent(format!("No such record: {} has none with the key `{key}`.", tool.name))
}

fn key_names(tool: &Tool) -> String {
    let names: Vec<&str> =
        tool.object.set.key.iter().map(|at| &*tool.form.fields[*at].name).collect();
    format!("the key as an object of {}", names.join(", "))
}

fn key_filter(tool: &Tool, key: &Key, scope: Scope<'_>) -> Result<Filter, Stop> {
    let text = match key {
        Key::Fields(fields) if !fields.is_empty() => return fields_filter(fields, scope),
        Key::Text(text) if !text.is_empty() => text,
        _ => return Err(Stop::Invalid("The key is empty.".to_owned())),
    };
    let fields = scope.fields;
    let only_key = match tool.object.set.key[..] {
        [only] => Some(only),
        _ => None,
    };
    let by_id =
        only_key.filter(|at| fields[*at].kind == Kind::Guid && fields[*at].parse(text).is_ok());
    let by_number =
        tool.object.number_field().filter(|at| scope.iter().any(|(shown, _)| shown == *at));
    let position = by_id.or(by_number).or(only_key).ok_or_else(|| {
        Stop::Invalid(format!("{} has a compound key. Give {}.", tool.name, key_names(tool)))
    })?;
    Ok(equals_code(position, fields[position].parse(text).map_err(Stop::Invalid)?))
}

pub(crate) fn fields_filter(values: &Values, scope: Scope<'_>) -> Result<Filter, Stop> {
    let condition = |(name, text): (&String, &String)| {
        let position = scope.position(name)?;
        let field = &scope.fields[position];
        let value = field.parse(text).map_err(Stop::Invalid)?;
        Ok(if field.choices.is_some() {
            Filter::equals(position, value)
        } else {
            equals_code(position, value)
        })
    };
    values.iter().map(condition).collect::<Result<Vec<_>, Stop>>().map(Filter::all)
}

//! From a key to exactly one record within the tool's bounds.

use countersign_books::Role;
use countersign_journal::{Key, Layer, Values};
use countersign_odata::filter::Scope;
use countersign_odata::{Filter, Record};
use countersign_table::{Kind, Value, Worded, words};

use crate::{BoundTool, Facts, Gate, Parent, Scan, Stop};

const OTHER_TEMPLATE: &str = " Business Central lists only the first journal template's batches. For \
    one of another, give the journals tool the `row_filter` \"templateDisplayName eq 'NAME'\".";

/// A record, and its header if it is a line.
pub(crate) struct Located {
    pub record: Record,
    pub parent: Option<Parent>,
}

/// What BC stores for `value` in a code field: text is trimmed and in upper case.
pub(crate) fn as_code(value: &Value) -> Value {
    value.as_text().map_or_else(|| value.clone(), |text| text.trim().to_uppercase().into())
}

/// Matches `value` as it is, or as a code.
pub(crate) fn equals_code(position: usize, value: Value) -> Filter {
    let code = Some(as_code(&value)).filter(|code| *code != value);
    Filter::any([value].into_iter().chain(code).map(|value| Filter::equals(position, value)))
}

impl Gate<'_> {
    pub(crate) fn locate(
        &self,
        tool: &BoundTool,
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
        tool: &BoundTool,
        key: Option<&Key>,
        facts: &Facts,
    ) -> Result<Option<Parent>, Stop> {
        let name = &tool.name;
        let parentage = match (&tool.parent, key) {
            (Some(parentage), _) => parentage,
            (None, None) => return Ok(None),
            (None, Some(_)) => {
                return Err(Stop::Invalid(format!("{name} has no parent: leave `parent` out.")));
            }
        };
        let header = &parentage.tool;
        let named = key.map(|key| self.locate(header, key, None, facts)).transpose()?;
        let named = named.map(|found| found.record);
        let Some(pinned) = self.pinned_parent(tool, header, facts)? else {
            return Ok(named.map(|record| parentage.at(record)));
        };
        let key_of = |record: &Record| header.object.key_text(&record.values);
        if named.is_some_and(|named| key_of(&named) != key_of(&pinned)) {
            // Its name would give away a hidden link field.
            let reason = Worded {
                for_model: format!(
                    "{name} works only under its default parent: leave `parent` out."
                ),
                for_people: format!("{} works only under its default parent.", words(name)),
            };
            return Err(Stop::denied(Layer::RowFilter, reason));
        }
        Ok(Some(parentage.at(pinned)))
    }

    /// The key is the administrator's and may be a hidden field's value, so no error quotes it.
    fn pinned_parent(
        &self,
        tool: &BoundTool,
        header: &BoundTool,
        facts: &Facts,
    ) -> Result<Option<Record>, Stop> {
        let Some(key) = &tool.settings.default_parent else { return Ok(None) };
        let filter = key_filter(header, &Key::Text(key.clone()), Scope::all(&header.form.fields));
        let above = self.named_parent(header, None, facts)?;
        match filter.and_then(|filter| self.find(header, filter, above, facts)) {
            Ok(Some(found)) => Ok(Some(found.record)),
            Ok(None) | Err(Stop::Invalid(_)) => Err(Stop::Unavailable(format!(
                "{} cannot be used: its `default_parent` is no {} record that it may reach. An \
                 administrator must correct it.{}",
                tool.name,
                header.name,
                template_field(header).map_or("", |_| OTHER_TEMPLATE)
            ))),
            Err(stop) => Err(stop),
        }
    }

    /// The one record that `filter` selects. One outside the bounds looks absent.
    fn find(
        &self,
        tool: &BoundTool,
        filter: Filter,
        parent: Option<Parent>,
        facts: &Facts,
    ) -> Result<Option<Located>, Stop> {
        let unnamed = tool.parent.as_ref().filter(|_| parent.is_none());
        if let Some(parentage) = unnamed.filter(|it| it.shared) {
            let header = &parentage.tool.name;
            return Err(Stop::Invalid(format!("Give `parent`: the key of the {header} record.")));
        }
        let sought = Filter::all(template_of(tool).into_iter().chain([filter.clone()]));
        let scan = Scan::whole(self.user, &tool.object, sought, parent.as_ref());
        // To BC, `*` in a key is a wildcard.
        let is_meant =
            |it: &&Record| filter.matches(&it.values) && tool.row_filter.matches(&it.values);
        let mut meant = facts.records(scan)?.iter().filter(is_meant);
        let Some(record) = meant.next().cloned() else { return Ok(None) };
        if meant.next().is_some() {
            let key = key_names(tool);
            return Err(Stop::Invalid(format!("Several {} records match. Give {key}.", tool.name)));
        }
        let Some(parentage) = unnamed.filter(|it| it.must_be_found()) else {
            return Ok(Some(Located { record, parent }));
        };
        let header = &parentage.tool;
        let above = self.named_parent(header, None, facts)?;
        let found = self.find(header, parentage.link.parent_of(&record.values), above, facts)?;
        Ok(found.map(|found| Located { record, parent: Some(parentage.at(found.record)) }))
    }
}

fn template_field(tool: &BoundTool) -> Option<usize> {
    tool.object.api_field(Role::JournalTemplate).filter(|_| tool.object.is_standard())
}

/// The row filter's condition on the journal template, without which BC looks only in the first.
fn template_of(tool: &BoundTool) -> Option<Filter> {
    let field = template_field(tool)?;
    tool.row_filter.conjuncts().iter().find(|it| it.fields() == [field]).cloned()
}

fn absent(tool: &BoundTool, key: &Key) -> Stop {
    Stop::Absent(format!("No such record: {} has none with the key `{key}`.", tool.name))
}

fn key_names(tool: &BoundTool) -> String {
    let names: Vec<&str> =
        tool.object.set.key.iter().map(|at| &*tool.form.fields[*at].name).collect();
    format!("the key as an object of {}", names.join(", "))
}

fn key_filter(tool: &BoundTool, key: &Key, scope: Scope<'_>) -> Result<Filter, Stop> {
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

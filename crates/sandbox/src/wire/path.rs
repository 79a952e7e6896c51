//! What a URL's path names.

use countersign_odata::filter::syntax::{self, Syntax};

use super::message::decode;
use super::{Call, filter};
use crate::business::views::{self, linking, matching};
use crate::data::{Books, Company, Row, Values};
use crate::fault::{Fault, Outcome};
use crate::nesting::split;
use crate::schema::{Action, Procedure, Set};

pub enum Target {
    List(List),
    Count(List),
    Record(Row),
    Stream(Row),
    Action(Row, &'static Action),
    Procedure(&'static Procedure),
    /// A navigation to one record, when there is none.
    Nothing,
}

impl Target {
    pub fn set(&self) -> Option<&'static Set> {
        match self {
            Self::List(list) | Self::Count(list) => Some(list.set),
            Self::Record(row) | Self::Stream(row) | Self::Action(row, _) => Some(row.set),
            Self::Procedure(_) | Self::Nothing => None,
        }
    }
}

pub struct List {
    pub set: &'static Set,
    /// What the path fixes: the values that link the rows to their parent.
    pub within: Values,
    /// The rows themselves, where they come from more than one company.
    pub rows: Option<Vec<Row>>,
}

/// Gives the target, and the position of the company that it is in.
pub fn resolve(books: &Books, call: &Call<'_>) -> Outcome<(usize, Target)> {
    let decoded: Vec<_> = call.path.split('/').map(decode).collect();
    let mut segments = decoded.iter().map(|segment| Segment::new(segment));
    let mut first = segments.next().unwrap_or(Segment::new(""));
    let (route, companies) = (call.route, call.route.companies);
    let row_of = |company| views::list(company, companies, &views::Ask::default());

    let at = if first.name == companies.name {
        let Some(key) = first.key else {
            let rows = Some(books.companies.iter().flat_map(row_of).collect());
            let list = Target::List(List { set: companies, within: Vec::new(), rows });
            return Ok((
                0,
                segments.try_fold(list, |it, next| step(&books.companies[0], call, it, next))?,
            ));
        };
        let key = parse_key(companies, key)?;
        let found = books
            .companies
            .iter()
            .enumerate()
            .find_map(|(at, company)| Some((at, matching(company, companies, &key).pop()?)));
        let (at, row) = found.ok_or_else(|| no_company(first.text))?;
        match segments.next() {
            Some(next) => first = next,
            None => return Ok((at, Target::Record(row))),
        }
        Some(at)
    } else {
        call.request.option("company").map(|name| named_company(books, &name)).transpose()?
    };

    let inside = || at.ok_or_else(|| Fault::no_company("The default company cannot be found."));
    if let Some(procedure) = route.procedures().find(|it| it.name == first.text) {
        return Ok((inside()?, Target::Procedure(procedure)));
    }
    let set = call.all_sets().find(|set| set.name == first.name).ok_or_else(|| first.unknown())?;
    let at = if route.global_sets().any(|global| global == set) { 0 } else { inside()? };
    let company = &books.companies[at];
    let target = first.pick(company, List { set, within: Vec::new(), rows: None })?;
    Ok((at, segments.try_fold(target, |target, next| step(company, call, target, next))?))
}

fn no_company(name: &str) -> Fault {
    Fault::no_company(format!("The company \"{name}\" does not exist."))
}

fn named_company(books: &Books, name: &str) -> Outcome<usize> {
    let bare = name.strip_prefix('\'').and_then(|it| it.strip_suffix('\'')).unwrap_or(name);
    let is_it = |it: Row| it.text("name") == bare || bare.parse() == Ok(it.id);
    books.companies.iter().map(Company::profile).position(is_it).ok_or_else(|| no_company(name))
}

fn step(
    company: &Company,
    call: &Call<'_>,
    target: Target,
    segment: Segment<'_>,
) -> Outcome<Target> {
    match target {
        Target::List(list) if segment.text == "$count" => Ok(Target::Count(list)),
        Target::Stream(row) if segment.text == "$value" => Ok(Target::Stream(row)),
        Target::Record(row) if row.set.stream() == Some(segment.text) => Ok(Target::Stream(row)),
        Target::Record(row) if let Some(link) = row.set.link(segment.name) => {
            let list = List { set: link.target, within: linking(&row, link), rows: None };
            if link.many || segment.key.is_some() {
                return segment.pick(company, list);
            }
            Ok(matching(company, list.set, &list.within)
                .pop()
                .map_or(Target::Nothing, Target::Record))
        }
        Target::Record(row) => {
            let name = segment
                .text
                .strip_prefix(call.route.namespace())
                .and_then(|it| it.strip_prefix('.'));
            let action = row.set.actions.iter().find(|action| Some(action.name) == name);
            action.map(|action| Target::Action(row, action)).ok_or_else(|| segment.unknown())
        }
        _ => Err(segment.unknown()),
    }
}

/// `name` or `name(key)`.
#[derive(Clone, Copy)]
struct Segment<'a> {
    text: &'a str,
    name: &'a str,
    key: Option<&'a str>,
}

impl<'a> Segment<'a> {
    fn new(text: &'a str) -> Self {
        match text.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
            Some((name, key)) => Self { text, name, key: Some(key) },
            None => Self { text, name: text, key: None },
        }
    }

    fn unknown(self) -> Fault {
        Fault::no_resource(format!("Resource not found for the segment '{}'.", self.name))
    }

    /// The list, or the record in it that has this segment's key.
    fn pick(self, company: &Company, list: List) -> Outcome<Target> {
        let Some(key) = self.key else { return Ok(Target::List(list)) };
        let wanted = [parse_key(list.set, key)?, list.within].concat();
        matching(company, list.set, &wanted).pop().map(Target::Record).ok_or_else(|| {
            Fault::no_record(format!(
                "The {} does not exist. Identification fields and values: {key}",
                list.set.type_name
            ))
        })
    }
}

fn parse_key(set: &Set, text: &str) -> Outcome<Values> {
    let malformed =
        || Fault::bad_request(format!("The key ({text}) is not a key of {}.", set.name));
    let parts = split(text, ',');
    if parts.len() != set.key.len() {
        return Err(malformed());
    }
    let value = |name: &&'static str| {
        let named = parts.iter().find_map(|it| it.trim().strip_prefix(name)?.strip_prefix('='));
        let literal = named.or(Some(text).filter(|_| parts.len() == 1)).map(syntax::parse);
        match (literal, set.position(name)) {
            (Some(Ok(Syntax::Literal(value))), Some(at)) => {
                Ok((*name, filter::typed(set, at, &value)?))
            }
            _ => Err(malformed()),
        }
    };
    set.key.iter().map(value).collect()
}

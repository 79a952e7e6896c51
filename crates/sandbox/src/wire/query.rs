//! Query options. Those that Business Central does not know are ignored, as it ignores them.

use countersign_odata::Order;

use super::{Call, filter};
use crate::Quirk;
use crate::data::Period;
use crate::fault::{Fault, Outcome};
use crate::native::Native;
use crate::nesting::split;
use crate::schema::{Link, Set};

const DEEPEST_EXPAND: usize = 4;

pub struct Query {
    pub filter: Native,
    pub period: Period,
    pub order: Order,
    /// The positions of the fields to show, each with its JSON name and colon.
    pub select: Vec<(usize, String)>,
    pub shows_stream: bool,
    pub expand: Vec<(&'static Link, Query)>,
    pub top: Option<usize>,
    pub skip: usize,
    pub count: bool,
}

impl Query {
    pub fn of(call: &Call<'_>, set: &'static Set) -> Outcome<Self> {
        let pairs: Vec<_> = call.request.url.query_pairs().collect();
        let options: Vec<_> = pairs.iter().map(|(name, value)| (&**name, &**value)).collect();
        Self::parse(call, set, &options, 0)
    }

    fn parse(
        call: &Call<'_>,
        set: &'static Set,
        options: &[(&str, &str)],
        depth: usize,
    ) -> Outcome<Self> {
        let option = |name: &str| {
            let mut values = options.iter().filter(|it| it.0 == name).map(|it| it.1.trim());
            match (values.next(), values.next()) {
                (value, None) => Ok(value.filter(|value| !value.is_empty())),
                _ => Err(Fault::bad_request(format!("'{name}' was specified more than once."))),
            }
        };
        let number = |name| {
            let invalid = |_| Fault::bad_request(format!("'{name}' takes a non-negative integer."));
            option(name)?.map(|text| text.parse::<usize>().map_err(invalid)).transpose()
        };
        let allows_in = call.request.option("$schemaversion").is_some_and(|it| it == "2.1");
        let mut filter = match option("$filter")? {
            Some(text) if call.has(Quirk::IgnoredFilters) => filter::parse_parent(set, text)?,
            Some(text) => filter::parse(set, text, allows_in)?,
            None => Native::default(),
        };
        if call.has(Quirk::AnalyticsDates) {
            filter::impose_start_date(set, &mut filter);
        }
        let (select, shows_stream) = selection(set, option("$select")?.unwrap_or("*"))?;
        let expanded = option("$expand")?.map(|text| split(text, ',')).unwrap_or_default();
        Ok(Self {
            period: filter::take_period(set, &mut filter)?,
            filter,
            order: option("$orderby")?
                .map(|text| order(set, text))
                .transpose()?
                .unwrap_or_default(),
            select,
            shows_stream,
            expand: expanded
                .iter()
                .map(|it| expansion(call, set, it.trim(), depth))
                .collect::<Outcome<_>>()?,
            top: number("$top")?,
            skip: number("$skip")?.unwrap_or_default(),
            count: option("$count")? == Some("true"),
        })
    }
}

pub fn unknown_property(set: &Set, name: &str) -> Fault {
    let namespace = if set.name.starts_with(char::is_uppercase) { "NAV" } else { "Microsoft.NAV" };
    Fault::bad_request(format!(
        "Could not find a property named '{name}' on type '{namespace}.{}'.",
        set.type_name
    ))
}

pub fn position(set: &Set, name: &str) -> Outcome<usize> {
    set.served(name).ok_or_else(|| unknown_property(set, name))
}

fn selection(set: &Set, text: &str) -> Outcome<(Vec<(usize, String)>, bool)> {
    let names: Vec<&str> = text.split(',').map(str::trim).collect();
    let is_other = |name| name == "*" || set.link(name).is_some() || set.stream() == Some(name);
    names.iter().filter(|it| !is_other(**it)).try_for_each(|it| position(set, it).map(drop))?;
    let wanted = |name| names.contains(&"*") || names.contains(&name);
    let specs = set.layout().specs[..set.layout().served].iter().enumerate();
    let select =
        specs.filter(|(_, it)| wanted(it.name)).map(|(at, it)| (at, format!("\"{}\":", it.name)));
    Ok((select.collect(), set.stream().is_some_and(wanted)))
}

fn order(set: &Set, text: &str) -> Outcome<Order> {
    if !set.sortable {
        return Err(Fault::not_supported(format!("{} cannot be sorted.", set.name)));
    }
    let term = |term: &str| match term.split_whitespace().collect::<Vec<_>>()[..] {
        [name] | [name, "asc"] => Ok((position(set, name)?, false)),
        [name, "desc"] => Ok((position(set, name)?, true)),
        _ => Err(Fault::bad_request(format!("Syntax error in '{text}'."))),
    };
    text.split(',').map(term).collect::<Outcome<_>>().map(Order)
}

fn expansion(
    call: &Call<'_>,
    set: &Set,
    text: &str,
    depth: usize,
) -> Outcome<(&'static Link, Query)> {
    if depth == DEEPEST_EXPAND {
        return Err(Fault::bad_request(format!("$expand can be {DEEPEST_EXPAND} levels deep.")));
    }
    let (name, inner) =
        text.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((text, ""));
    let link = set.link(name).ok_or_else(|| unknown_property(set, name))?;
    let options: Vec<_> =
        split(inner, ';').iter().filter_map(|it| it.trim().split_once('=')).collect();
    Ok((link, Query::parse(call, link.target, &options, depth + 1)?))
}

//! Decides what each column holds. A column takes a type only if every cell has one reading.

mod days;

use countersign_table::{Column, Kind, Table, Value};
use jiff::civil::Time;
use jiff::tz::Offset;

use super::date::{self, Moment};
use super::layout::Body;
use super::number::{self, Amount, is_digits};
use super::sheet::{Row, Shape, is_placeholder, shape};
use super::{Choice, DateOrder, DecimalMark, ReadOptions, Reading, bank, excerpt};

#[rustfmt::skip]
const CODE_NAMES: &[&str] = &[
    "account", "account_no", "account_number", "konto", "kontonummer", "iban", "card_number",
    "reference", "phone", "zip", "zip_code", "postcode", "post_code", "postal_code", "ean", "gtin",
];
const DATE_NAMES: &[&str] = &["date", "datum", "dato", "fecha", "buchungstag", "valuta"];
/// No spreadsheet holds a longer number, so one that long is an account or a reference.
const MOST_DIGITS: usize = 15;

/// The choices are yet to be given their table, and the start of their layout.
pub(super) fn table(
    body: Body,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> (Table, Vec<Choice>) {
    let Body { names, mut rows, balances, .. } = body;
    let mut contents: Vec<Content> = names
        .iter()
        .enumerate()
        .map(|(index, name)| Cells { name, index, rows: &rows }.content())
        .collect();
    let of_columns = contents.iter().filter_map(|content| match content {
        Content::Dates(Fit::Only(order)) => Some(*order),
        _ => None,
    });
    let of_balances = balances.iter().flat_map(Row::values).filter_map(|cell| {
        let mut orders = DateOrder::BOTH.into_iter().filter(|it| it.read(cell, "").is_some());
        orders.next().filter(|_| orders.next().is_none())
    });
    let order = shown(of_columns.chain(of_balances));
    let mark = shown(contents.iter().filter_map(|content| match content {
        Content::Numbers(Fit::Only(mark)) => Some(*mark),
        _ => None,
    }));

    days::doubt_years(&mut contents, &rows, options.date_order);

    let (mut columns, mut choices) = (Vec::new(), Vec::new());
    for (index, (name, content)) in names.into_iter().zip(contents).enumerate() {
        let cells = Cells { name: &name, index, rows: &rows };
        let typed = match content {
            Content::Codes => None,
            Content::Words => {
                notes.extend(cells.why_text());
                cells.booleans()
            }
            Content::Dates(fit) => cells
                .settle(fit, options.date_order, order, &mut choices, notes)
                .and_then(|order| cells.dates(order, notes)),
            Content::Numbers(fit) => cells
                .settle(fit, options.decimal_mark, mark, &mut choices, notes)
                .and_then(|mark| cells.numbers(mark, notes)),
        };
        let kind = typed.as_ref().map_or(Kind::Text, |(kind, _)| *kind);
        let cells = rows.iter_mut().map(|row| &mut row.cells[index]);
        match typed {
            Some((_, values)) => cells.zip(values).for_each(|(cell, value)| *cell = value),
            None => cells
                .filter(|cell| !matches!(cell, Value::Null | Value::Text(_)))
                .for_each(|cell| *cell = cell.to_string().into()),
        }
        columns.push(Column { name, kind });
    }
    (
        Table { columns, rows: rows.into_iter().map(|row| row.cells).collect(), truncated: false },
        choices,
    )
}

/// The convention of the columns that leave no doubt, if they agree.
fn shown<C: Convention>(mut conventions: impl Iterator<Item = C>) -> Option<C> {
    let first = conventions.next()?;
    conventions.all(|other| other == first).then_some(first)
}

enum Content {
    Codes,
    Words,
    Dates(Fit<DateOrder>),
    Numbers(Fit<DecimalMark>),
}

/// Which of two conventions read a whole column.
enum Fit<C> {
    Only(C),
    /// Both, with the same result.
    Either,
    /// Both, with results that first differ in this row.
    Ambiguous(usize),
    /// Only one, but the figure in this row looks as if it were written by the other.
    Mixed(usize),
    /// Only one, and a third, with results that first differ in this row.
    Rivalled {
        place: usize,
        both: [C; 2],
        usual: Option<usize>,
    },
}

/// One of two ways to write a kind of figure.
trait Convention: Copy + PartialEq {
    type Figure: PartialEq;
    const BOTH: [Self; 2];

    fn as_option(self) -> ReadOptions;
    fn read(self, cell: &Value, column: &str) -> Option<Self::Figure>;
    fn show(figure: Self::Figure) -> String;
}

impl Convention for DecimalMark {
    type Figure = Amount;
    const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    fn as_option(self) -> ReadOptions {
        ReadOptions { decimal_mark: Some(self), ..ReadOptions::default() }
    }

    fn read(self, cell: &Value, _: &str) -> Option<Amount> {
        number::of_cell(cell, self)
    }

    fn show(amount: Amount) -> String {
        amount.value.to_string()
    }
}

impl Convention for DateOrder {
    type Figure = Moment;
    const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];

    fn as_option(self) -> ReadOptions {
        ReadOptions { date_order: Some(self), ..ReadOptions::default() }
    }

    fn read(self, cell: &Value, column: &str) -> Option<Moment> {
        let compact = || is_named_date(column).then(|| date::compact(&cell.to_string()))?;
        match cell {
            Value::Date(date) => Some(Moment::local(*date)),
            Value::Timestamp(time) => Some(Moment::local(Offset::UTC.to_datetime(*time))),
            Value::Text(text) => date::parse(text, self).or_else(compact),
            _ => compact(),
        }
    }

    fn show(moment: Moment) -> String {
        moment.at.strftime("%-d %B %Y").to_string()
    }
}

fn is_named_date(column: &str) -> bool {
    DATE_NAMES.iter().any(|word| column.contains(word))
}

type Typed = (Kind, Vec<Value>);

struct Cells<'a> {
    name: &'a str,
    index: usize,
    rows: &'a [Row],
}

impl Cells<'_> {
    fn all(&self) -> impl Iterator<Item = &Value> {
        self.rows.iter().map(|row| &row.cells[self.index])
    }

    /// With their places in `rows`.
    fn filled(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.all().enumerate().filter(|(_, cell)| !cell.is_blank() && !is_placeholder(cell))
    }

    fn quote(&self, place: usize) -> String {
        let row = &self.rows[place];
        format!("`{}` in row {}", excerpt(&row.cells[self.index].to_string(), 40), row.line)
    }

    fn content(&self) -> Content {
        let is_code = |text: &str| match text.strip_prefix('+') {
            Some(phone) => is_digits(phone) && phone.len() >= 10,
            None => {
                is_digits(text)
                    && (text.len() > MOST_DIGITS || (text.len() > 1 && text.starts_with('0')))
            }
        };
        // The more a name suggests a code, the shorter the digit strings that are taken for one.
        let least_digits = match CODE_NAMES.iter().find(|word| self.name.contains(**word)) {
            Some(_) if CODE_NAMES.contains(&self.name) => 1,
            Some(_) => 8,
            None => 12,
        };
        let is_long = |digits: String| is_digits(&digits) && digits.len() >= least_digits;
        if self.filled().next().is_none()
            || self.all().filter_map(Value::as_text).any(is_code)
            || self.filled().all(|(_, cell)| is_long(cell.to_string()))
        {
            return Content::Codes;
        }
        let figures = self
            .fit()
            .map(Content::Dates)
            .or_else(|| self.fit().map(|it| Content::Numbers(self.doubting(it))));
        figures.unwrap_or(Content::Words)
    }

    fn fit<C: Convention>(&self) -> Option<Fit<C>> {
        let (mut viable, mut difference) = (C::BOTH.map(Some), None);
        for (place, cell) in self.filled() {
            let [a, b] = viable.map(|convention| convention?.read(cell, self.name));
            viable = [viable[0].filter(|_| a.is_some()), viable[1].filter(|_| b.is_some())];
            viable[0].or(viable[1])?;
            difference = difference.or((a != b).then_some(place));
        }
        Some(match viable {
            [Some(only), None] | [None, Some(only)] => Fit::Only(only),
            _ => difference.map_or(Fit::Either, Fit::Ambiguous),
        })
    }

    /// Among amounts such as `50.32`, `1.000` is likelier a thousand than one to three places.
    fn doubting(&self, fit: Fit<DecimalMark>) -> Fit<DecimalMark> {
        let Fit::Only(mark) = fit else { return fit };
        let amounts = || {
            self.filled()
                .filter(|it| it.1.as_text().is_some())
                .filter_map(|(place, cell)| Some((place, cell, mark.read(cell, self.name)?.value)))
        };
        let mut three_places = amounts().filter(|it| it.2.scale() > 2).peekable();
        let Some(&(place, _, first)) = three_places.peek() else { return fit };
        let is_suspect = bank::is_amount(self.name) || first.mantissa() % 10 == 0;
        let has_two_readings =
            |cell| DecimalMark::BOTH.iter().all(|it| it.read(cell, self.name).is_some());
        let is_mixed = is_suspect
            && three_places.all(|it| has_two_readings(it.1))
            && amounts().any(|it| it.2.scale() == 2);
        if is_mixed { Fit::Mixed(place) } else { fit }
    }

    fn settle<C: Convention>(
        &self,
        fit: Fit<C>,
        chosen: Option<C>,
        shown: Option<C>,
        choices: &mut Vec<Choice>,
        notes: &mut Vec<String>,
    ) -> Option<C> {
        let (both, usual) = match fit {
            Fit::Rivalled { both, usual, .. } => (both, usual),
            _ => (C::BOTH, None),
        };
        let chosen = chosen.filter(|it| both.contains(it));
        let (place, shown) = match fit {
            Fit::Only(convention) => return Some(convention),
            Fit::Either => return Some(C::BOTH[0]),
            Fit::Ambiguous(place) => (place, shown.filter(|_| chosen.is_none())),
            Fit::Mixed(place) | Fit::Rivalled { place, .. } => (place, None),
        };
        let (name, quote, cell) = (self.name, self.quote(place), self.rows[place].get(self.index));
        let meaning = |convention: C| convention.read(cell, name).map(C::show).unwrap_or_default();
        if let Some(convention) = shown {
            notes.push(format!(
                "Column `{name}` is read like the rest of the table, so {quote} is {}.",
                meaning(convention)
            ));
            return shown;
        }
        notes.push(match (chosen, usual) {
            (Some(convention), _) => format!(
                "Column `{name}` is read as was chosen, so {quote} is {}.",
                meaning(convention)
            ),
            (None, Some(usual)) => format!(
                "Column `{name}` is read as is usual, so {quote} is {}.",
                meaning(both[usual])
            ),
            (None, None) => format!(
                "Column `{name}` cannot be used until a person chooses: {quote} may be {}.",
                both.map(meaning).join(" or "),
            ),
        });
        let readings = both.map(|it| Reading { meaning: meaning(it), options: it.as_option() });
        match choices.iter_mut().find(|it| it.readings[1].options == readings[1].options) {
            Some(alike) => alike.columns.push(name.into()),
            None => choices.push(Choice {
                table: String::new(),
                columns: vec![name.into()],
                // What is remembered is a place among the readings, so other readings need another layout.
                layout: if both == C::BOTH { "" } else { ";year" }.into(),
                written: excerpt(&cell.to_string(), 40),
                chosen: both.iter().position(|it| Some(*it) == chosen),
                usual,
                readings,
            }),
        }
        chosen.or(usual.map(|at| both[at]))
    }

    fn figures<C: Convention>(
        &self,
        convention: C,
        notes: &mut Vec<String>,
    ) -> Vec<Option<C::Figure>> {
        if let Some(place) = self.all().position(is_placeholder) {
            let (name, quote) = (self.name, self.quote(place));
            notes.push(format!("Column `{name}`: cells like {quote} are read as empty."));
        }
        // In a mixed column, the choice is only of the cells that have two readings.
        let by_any = |cell| C::BOTH.iter().find_map(|it| it.read(cell, self.name));
        self.all().map(|cell| convention.read(cell, self.name).or_else(|| by_any(cell))).collect()
    }

    fn numbers(&self, mark: DecimalMark, notes: &mut Vec<String>) -> Option<Typed> {
        let (name, amounts) = (self.name, self.figures(mark, notes));
        let mut units = amounts.iter().flatten().filter_map(|amount| amount.unit);
        let unit = units.next();
        if let Some(unit) = unit {
            if let Some(other) = units.find(|other| *other != unit) {
                notes
                    .push(format!("Column `{name}` is left as text: it mixes {unit} and {other}."));
                return None;
            }
            notes.push(match unit {
                number::MISREAD_POUND => format!(
                    "Column `{name}` is in {unit}, which is likely £ in a code page that was guessed \
                     wrongly. Other letters may be wrong too: save the file as UTF-8 to be sure."
                ),
                _ => format!("Column `{name}` is in {unit}."),
            });
        }
        let whole = |amount: &Amount| {
            i64::try_from(amount.value).ok().filter(|_| amount.value.scale() == 0)
        };
        let are_whole = unit.is_none() && amounts.iter().flatten().all(|it| whole(it).is_some());
        if are_whole && name.split('_').any(|word| DATE_NAMES.contains(&word)) {
            notes.push(format!(
                "Column `{name}` holds numbers. If they are Excel's day numbers, \
                 format them as dates and save the file again."
            ));
        }
        let value = |amount: Option<Amount>| match amount {
            None => Value::Null,
            Some(amount) => {
                whole(&amount).filter(|_| are_whole).map_or(amount.value.into(), Value::Integer)
            }
        };
        let kind = if are_whole { Kind::Integer } else { Kind::Decimal };
        Some((kind, amounts.into_iter().map(value).collect()))
    }

    fn dates(&self, order: DateOrder, notes: &mut Vec<String>) -> Option<Typed> {
        let moments = self.figures(order, notes);
        notes.extend(self.swapped_by_excel());
        if moments.iter().flatten().all(|moment| moment.at.time() == Time::midnight()) {
            let day =
                |moment: &Option<Moment>| moment.map_or(Value::Null, |it| it.at.date().into());
            return Some((Kind::Date, moments.iter().map(day).collect()));
        }
        let changes_day = |it: &Moment| {
            it.instant.is_some_and(|own| Offset::UTC.to_datetime(own).date() != it.at.date())
        };
        // The day of a booking matters more than its instant.
        let is_as_written = moments.iter().flatten().any(changes_day);
        if is_as_written {
            notes.push(format!(
                "Column `{}` keeps its times as written, since in UTC some fall on another day.",
                self.name
            ));
        } else if moments.iter().flatten().any(|moment| moment.instant.is_none()) {
            notes.push(format!("Column `{}` names no time zone, and is read as UTC.", self.name));
        }
        let instant = |moment: &Option<Moment>| match moment {
            None => Some(Value::Null),
            Some(Moment { instant: Some(instant), .. }) if !is_as_written => {
                Some((*instant).into())
            }
            Some(moment) => Offset::UTC.to_timestamp(moment.at).ok().map(Value::Timestamp),
        };
        Some((Kind::Timestamp, moments.iter().map(instant).collect::<Option<_>>()?))
    }

    fn booleans(&self) -> Option<Typed> {
        let value = |cell: &Value| match cell {
            Value::Null | Value::Boolean(_) => Some(cell.clone()),
            other => other.as_text()?.to_ascii_lowercase().parse().ok().map(Value::Boolean),
        };
        Some((Kind::Boolean, self.all().map(value).collect::<Option<_>>()?))
    }

    /// Names the cell that keeps a column of mostly figures from being typed.
    fn why_text(&self) -> Option<String> {
        let (numbers, dates) = (self.obstacle::<DecimalMark>(), self.obstacle::<DateOrder>());
        let (figure, place) = match (numbers, dates) {
            (_, Some(place)) => ("date", place),
            (Some(place), None) => ("number", place),
            (None, None) => return None,
        };
        let (name, quote) = (self.name, self.quote(place));
        let is_figure = shape(self.rows[place].get(self.index)) != Shape::Words;
        let fault =
            if is_figure { "is not written like the rest" } else { &format!("is not a {figure}") };
        Some(format!("Column `{name}` is left as text: {quote} {fault}."))
    }

    /// The first cell that the better convention cannot read, if it reads half of them or more.
    fn obstacle<C: Convention>(&self) -> Option<usize> {
        let unread = |convention: C| {
            let mut places =
                self.filled().filter(|(_, it)| convention.read(it, self.name).is_none());
            let first = places.next().map(|(place, _)| place);
            (places.count() + 1, first)
        };
        // Spares a column of plain words the full passes.
        self.filled().take(100).find(|(_, cell)| shape(cell).is_figure())?;
        let (count, first) = C::BOTH.map(unread).into_iter().min()?;
        first.filter(|_| count * 2 <= self.filled().count())
    }
}

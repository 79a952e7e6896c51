//! Dates that read well, and may yet be the wrong ones.

use countersign_table::Value;
use jiff::SignedDuration;

use super::{Cells, Content, Convention, Fit};
use crate::read::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
use crate::read::sheet::Row;

/// Nearly every `14/03/27` is a date from either end. Records lie close together in time, so the
/// year may be first only where that spreads them no wider.
pub(super) fn doubt_years(contents: &mut [Content], rows: &[Row], chosen: Option<DateOrder>) {
    let is_day_first = |at: &usize| matches!(contents[*at], Content::Dates(Fit::Only(DayFirst)));
    let columns = (0..contents.len()).filter(is_day_first);
    let columns = Vec::from_iter(columns.map(|index| Cells { name: "", index, rows }));
    let spread = |order| columns.iter().map(|it| it.span(order)).sum::<Option<SignedDuration>>();
    let Some(by_year) = spread(YearFirst) else { return };
    let Some(by_day) = spread(DayFirst) else { return };
    // One day alone shows nothing, but those who write it with dots put the day first.
    let has_dots =
        |it: &Cells<'_>| it.filled().all(|it| it.1.as_text().is_some_and(|it| it.contains('.')));
    let is_settled = by_year > by_day || by_year == by_day && columns.iter().all(has_dots);
    if is_settled && chosen != Some(YearFirst) {
        return;
    }
    for cells in columns {
        let differs = |cell| DayFirst.read(cell, "") != YearFirst.read(cell, "");
        if let Some((place, _)) = cells.filled().find(|(_, cell)| differs(cell)) {
            let usual = (by_year >= by_day).then_some(0);
            let fit = Fit::Rivalled { place, both: [DayFirst, YearFirst], usual };
            contents[cells.index] = Content::Dates(fit);
        }
    }
}

impl Cells<'_> {
    /// From the earliest date to the latest, if the order reads them all.
    fn span(&self, order: DateOrder) -> Option<SignedDuration> {
        let days = self.filled().map(|(_, cell)| Some(order.read(cell, self.name)?.at.date()));
        let days = days.collect::<Option<Vec<_>>>()?;
        Some(days.iter().max()?.duration_since(*days.iter().min()?))
    }

    /// Excel makes dates of the texts that fit its own order, and leaves the others as they are.
    pub(super) fn swapped_by_excel(&self) -> Option<String> {
        let made = || {
            let made =
                self.filled().filter(|it| matches!(it.1, Value::Date(_) | Value::Timestamp(_)));
            made.filter_map(|(place, cell)| Some((place, DayFirst.read(cell, "")?.at)))
        };
        let (place, _) = made().find(|(_, at)| at.day() != at.month())?;
        made().all(|(_, at)| at.day() <= 12).then_some(())?;
        let has_one_order =
            |cell| DayFirst.read(cell, "").is_some() != MonthFirst.read(cell, "").is_some();
        let (left, _) = self.filled().find(|(_, cell)| has_one_order(cell))?;
        Some(format!(
            "Warning: column `{}` mixes Excel's dates with text such as {}. Excel may have swapped \
             the day and the month of its own, such as {}. Upload the file that the workbook was made from.",
            self.name,
            self.quote(left),
            self.quote(place)
        ))
    }
}

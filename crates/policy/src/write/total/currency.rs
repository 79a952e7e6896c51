//! From a document's currency to the company's.

use countersign_books::Role;
use countersign_books::references::{COMPANY_INFORMATION, EXCHANGE_RATES, PARTIES, Reference};
use countersign_odata::Filter;
use countersign_table::Value;
use jiff::civil::Date;
use rust_decimal::Decimal;

use super::Figure;
use crate::locate::{as_code, equals_code};
use crate::write::Case;
use crate::write::journal::{Currency, Line};
use crate::{BoundTool, Object, Scan, Stop};

impl Case<'_> {
    /// Local currency for one unit of the document's, on the day of the proposal, and the code of
    /// the document's if that is foreign.
    pub(super) fn exchange_rate(
        &self,
        tool: &BoundTool,
        header: &[Value],
    ) -> Result<(Figure, Option<String>), Stop> {
        let unchanged = (Figure::of(Some(Decimal::ONE)), None);
        let code = as_code(&self.currency(&tool.object, header)?);
        let foreign = match code.as_text() {
            None => return Ok((Figure::of(None), None)),
            Some("") => return Ok(unchanged),
            Some(foreign) => foreign.to_owned(),
        };
        let local = self.local_currency(&tool.object)?;
        if code == local {
            return Ok(unchanged);
        }
        let rate = self.rate(&tool.object, code, &local, self.proposal.date(&tool.zone))?;
        Ok((Figure::of(rate), Some(foreign)))
    }

    /// The same for a line of the journals that `tool` reaches.
    pub(super) fn rate_of_line(&self, tool: &BoundTool, line: Line<'_>) -> Result<Figure, Stop> {
        Ok(Figure::of(match self.currency_of_line(line)? {
            Currency::Local => Some(Decimal::ONE),
            Currency::Unknown => None,
            Currency::Foreign(code) => {
                let local = self.local_currency(&tool.object)?;
                self.rate(&tool.object, code.into(), &local, self.proposal.date(&tool.zone))?
            }
        }))
    }

    /// The document's, local or not, if that can be told.
    pub(in crate::write) fn currency_code(
        &self,
        object: &Object,
        header: &[Value],
    ) -> Result<Option<String>, Stop> {
        let code = match as_code(&self.currency(object, header)?) {
            code if code.as_text() == Some("") => self.local_currency(object)?,
            code => code,
        };
        Ok(Some(code).filter(|it| !it.is_blank()).map(|it| it.to_string()))
    }

    /// Blank for local currency, and `Null` where it cannot be told.
    fn currency(&self, object: &Object, header: &[Value]) -> Result<Value, Stop> {
        let Some(code) = object.find(Role::CurrencyCode) else { return Ok("".into()) };
        match (&header[code], object.api_value(header, Role::CurrencyId)) {
            (_, Value::Guid(id)) if id.is_nil() => Ok("".into()),
            (Value::Null, Value::Null) => self.party_currency(object, header),
            (code, _) => Ok(code.clone()),
        }
    }

    fn party_currency(&self, object: &Object, header: &[Value]) -> Result<Value, Stop> {
        let is_named = |party: &Reference| {
            [party.by_number, party.by_id].iter().any(|name| !object.get(header, name).is_blank())
        };
        match PARTIES.into_iter().find(is_named) {
            Some(party) => self.referenced(object, header, party, Role::CurrencyCode),
            None => Ok(Value::Null),
        }
    }

    /// Its code, where that can be read.
    pub(in crate::write) fn local_currency_in_words(
        &self,
        beside: &Object,
    ) -> Result<String, Stop> {
        let code = Some(self.local_currency(beside)?).filter(|code| !code.is_blank());
        Ok(code.map_or_else(|| "local currency".to_owned(), |code| code.to_string()))
    }

    fn local_currency(&self, object: &Object) -> Result<Value, Stop> {
        let Some(company) = object.sibling(COMPANY_INFORMATION) else { return Ok(Value::Null) };
        let scan = Scan::whole(self.gate.user, &company, Filter::ALWAYS, None);
        let record = self.facts.records_if_readable(scan)?.first();
        Ok(record
            .map_or(Value::Null, |it| as_code(company.api_value(&it.values, Role::CurrencyCode))))
    }

    /// `None` also where the latest rate is given against a third currency.
    fn rate(
        &self,
        object: &Object,
        code: Value,
        local: &Value,
        day: Date,
    ) -> Result<Option<Decimal>, Stop> {
        let Some(rates) = object.sibling(EXCHANGE_RATES) else { return Ok(None) };
        let Some(position) = rates.api_field(Role::CurrencyCode) else { return Ok(None) };
        let scan = Scan::whole(self.gate.user, &rates, equals_code(position, code), None);
        let records = self.facts.records_if_readable(scan)?;
        let begun = records.iter().filter_map(|it| {
            match rates.api_value(&it.values, Role::RateStartingDate) {
                Value::Date(date) if *date <= day => Some((*date, &it.values)),
                _ => None,
            }
        });
        let Some((_, rate)) = begun.max_by_key(|(date, _)| *date) else { return Ok(None) };
        let against = rates.api_value(rate, Role::RateRelationalCurrency);
        if !against.is_blank() && against != local {
            return Ok(None);
        }
        let amount = |role| rates.api_value(rate, role).as_decimal();
        let amounts = amount(Role::RateRelationalAmount).zip(amount(Role::RateAmount));
        Ok(amounts.and_then(|(local, foreign)| local.checked_div(foreign)))
    }
}

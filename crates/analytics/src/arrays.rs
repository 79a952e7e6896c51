//! The types of values inside a query, and their way in and out of Arrow's arrays.

use std::sync::Arc;

use compact_str::CompactString;
use datafusion::arrow::array::{
    ArrayRef, AsArray, BooleanArray, Date32Array, Decimal256Array, Int64Array,
    IntervalMonthDayNanoArray, StringArray, TimestampMicrosecondArray,
};
use datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal256Type, Int64Type, IntervalMonthDayNano,
    IntervalMonthDayNanoType, IntervalUnit, TimeUnit, TimestampMicrosecondType,
};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use crate::QueryError;
use crate::error::Result;
use crate::number::{DIGITS, Number, PLACES};

pub(crate) type Text = CompactString;
pub(crate) type Interval = IntervalMonthDayNano;

pub(crate) trait Scalar: Sized + 'static {
    const TYPE: DataType;

    /// `array` must be of [`Self::TYPE`].
    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>>;

    fn array(values: Vec<Option<Self>>) -> ArrayRef;

    fn text_bytes(&self) -> usize {
        0
    }
}

/// The name that messages use for a type.
pub(crate) fn type_name(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::Boolean => "boolean",
        DataType::Date32 => "date",
        DataType::Timestamp(..) => "timestamp",
        DataType::Interval(_) => "interval",
        DataType::Null => "null",
        other if other.is_integer() => "integer",
        other if other.is_numeric() => "numeric",
        other if other.is_string() => "text",
        _ => "another type",
    }
}

impl Scalar for bool {
    const TYPE: DataType = DataType::Boolean;

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        Ok(array.as_boolean().iter().collect())
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        Arc::new(BooleanArray::from_iter(values))
    }
}

impl Scalar for i64 {
    const TYPE: DataType = DataType::Int64;

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        Ok(array.as_primitive::<Int64Type>().iter().collect())
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        Arc::new(Int64Array::from_iter(values))
    }
}

impl Scalar for Number {
    const TYPE: DataType = DataType::Decimal256(DIGITS, PLACES.cast_signed());

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        Ok(array.as_primitive::<Decimal256Type>().iter().map(|units| units.map(Self)).collect())
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        let units = values.into_iter().map(|number| Some(number?.0));
        Arc::new(Decimal256Array::from_iter(units).with_data_type(Self::TYPE))
    }
}

/// A join copies a value for each row of a batch before any limit can see it.
pub(crate) const MOST_TEXT_BYTES: usize = 10_000;

/// Refuses a text of this length, best before it is made.
pub(crate) fn check_text_length(bytes: usize) -> Result<()> {
    if bytes > MOST_TEXT_BYTES {
        let message = format!("The query makes a text of more than {MOST_TEXT_BYTES} bytes.");
        return Err(QueryError::Limit(message));
    }
    Ok(())
}

impl Scalar for Text {
    const TYPE: DataType = DataType::Utf8;

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        Ok(array.as_string::<i32>().iter().map(|text| text.map(Self::from)).collect())
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        Arc::new(StringArray::from_iter(values))
    }

    fn text_bytes(&self) -> usize {
        self.len()
    }
}

const EPOCH: Date = Date::constant(1970, 1, 1);

pub(crate) fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}

pub(crate) fn date_of(days: i32) -> Result<Date> {
    EPOCH.checked_add(SignedDuration::from_hours(i64::from(days) * 24)).map_err(bad_date)
}

pub(crate) fn bad_date(error: jiff::Error) -> QueryError {
    QueryError::Invalid(format!("There is no such date: {error}."))
}

impl Scalar for Date {
    const TYPE: DataType = DataType::Date32;

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        array.as_primitive::<Date32Type>().iter().map(|it| it.map(date_of).transpose()).collect()
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        // Years end at 9999, far inside 32 bits of days.
        let days = values.into_iter().map(|date| Some(days_between(EPOCH, date?) as i32));
        Arc::new(Date32Array::from_iter(days))
    }
}

/// Always in UTC. Nanoseconds would not reach the year 9999.
impl Scalar for Timestamp {
    const TYPE: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        let counts = array.as_primitive::<TimestampMicrosecondType>().iter();
        counts.map(|it| it.map(Self::from_microsecond).transpose().map_err(bad_date)).collect()
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        let counts = values.into_iter().map(|time| time.map(Self::as_microsecond));
        Arc::new(TimestampMicrosecondArray::from_iter(counts))
    }
}

impl Scalar for Interval {
    const TYPE: DataType = DataType::Interval(IntervalUnit::MonthDayNano);

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        Ok(array.as_primitive::<IntervalMonthDayNanoType>().iter().collect())
    }

    fn array(values: Vec<Option<Self>>) -> ArrayRef {
        Arc::new(IntervalMonthDayNanoArray::from_iter(values))
    }
}

//! The types of values inside a query, and their way in and out of Arrow's arrays.

use std::sync::Arc;

use compact_str::CompactString;
use datafusion::arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, AsArray, BooleanArray, NullBufferBuilder, PrimitiveArray,
    StringArray,
};
use datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal256Type, Int64Type, IntervalMonthDayNano,
    IntervalMonthDayNanoType, IntervalUnit, TimeUnit, TimestampMicrosecondType,
};
use datafusion::arrow::error::ArrowError;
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
    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>>;

    fn read(array: &ArrayRef) -> Result<Vec<Option<Self>>> {
        (0..array.len()).map(Self::reader(array)).collect()
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef;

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

/// What their rows take, without the rest of any buffer that they are cut from.
pub(crate) fn bytes_of(arrays: &[ArrayRef]) -> Result<usize, ArrowError> {
    arrays.iter().map(|array| array.to_data().get_slice_memory_size()).sum()
}

fn primitives<T: ArrowPrimitiveType, S>(
    array: &ArrayRef,
    convert: impl Fn(T::Native) -> Result<S>,
) -> impl Fn(usize) -> Result<Option<S>> {
    let array = array.as_primitive::<T>();
    move |row| array.is_valid(row).then(|| convert(array.value(row))).transpose()
}

/// Few values are NULL, so only those are noted on the way.
fn of_primitives<T: ArrowPrimitiveType>(
    values: impl IntoIterator<Item = Option<T::Native>>,
    data_type: DataType,
) -> ArrayRef {
    let mut missing = Vec::new();
    let natives = Vec::from_iter(values.into_iter().enumerate().map(|(row, value)| {
        value.unwrap_or_else(|| {
            missing.push(row);
            Default::default()
        })
    }));
    let mut nulls = NullBufferBuilder::new_with_len(natives.len());
    missing.into_iter().for_each(|row| nulls.set_bit(row, false));
    Arc::new(PrimitiveArray::<T>::new(natives.into(), nulls.finish()).with_data_type(data_type))
}

impl Scalar for bool {
    const TYPE: DataType = DataType::Boolean;

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        let array = array.as_boolean();
        move |row| Ok(array.is_valid(row).then(|| array.value(row)))
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        Arc::new(BooleanArray::from(Vec::from_iter(values)))
    }
}

impl Scalar for i64 {
    const TYPE: DataType = DataType::Int64;

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        primitives::<Int64Type, _>(array, Ok)
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        of_primitives::<Int64Type>(values, Self::TYPE)
    }
}

impl Scalar for Number {
    const TYPE: DataType = DataType::Decimal256(DIGITS, PLACES.cast_signed());

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        primitives::<Decimal256Type, _>(array, |units| Ok(Self(units)))
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        let units = values.into_iter().map(|number| Some(number?.0));
        of_primitives::<Decimal256Type>(units, Self::TYPE)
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

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        let array = array.as_string::<i32>();
        move |row| Ok(array.is_valid(row).then(|| array.value(row).into()))
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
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

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        primitives::<Date32Type, _>(array, date_of)
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        // Years end at 9999, far inside 32 bits of days.
        let days = values.into_iter().map(|date| Some(days_between(EPOCH, date?) as i32));
        of_primitives::<Date32Type>(days, Self::TYPE)
    }
}

/// Always in UTC. Nanoseconds would not reach the year 9999.
impl Scalar for Timestamp {
    const TYPE: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        primitives::<TimestampMicrosecondType, _>(array, |it| {
            Self::from_microsecond(it).map_err(bad_date)
        })
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        let counts = values.into_iter().map(|time| time.map(Self::as_microsecond));
        of_primitives::<TimestampMicrosecondType>(counts, Self::TYPE)
    }
}

impl Scalar for Interval {
    const TYPE: DataType = DataType::Interval(IntervalUnit::MonthDayNano);

    fn reader(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<Self>> {
        primitives::<IntervalMonthDayNanoType, _>(array, Ok)
    }

    fn array(values: impl IntoIterator<Item = Option<Self>>) -> ArrayRef {
        of_primitives::<IntervalMonthDayNanoType>(values, Self::TYPE)
    }
}

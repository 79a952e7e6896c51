//! Turns typed Rust closures into SQL functions, and picks among those of one name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use datafusion::arrow::array::{Array, ArrayRef, AsArray, Date32Array, StringArray, UInt32Array};
use datafusion::arrow::buffer::Buffer;
use datafusion::arrow::compute::{cast, take};
use datafusion::arrow::datatypes::{DataType, Date32Type};
use datafusion::common::{DataFusionError, ScalarValue};
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, TypeSignature,
    Volatility,
};

use crate::arrays::{Scalar, Text, check_text_length, type_name};
use crate::budget::{Budget, Claim};
use crate::error::{Carry, Result, invalid};

/// To claim each text alone would take longer than to make it.
const MOST_UNCLAIMED: usize = 64 << 10;

/// What a closure takes for one row.
pub(super) trait Arguments: Sized {
    /// The types that it wants for a call with `count` arguments.
    fn types(count: usize) -> Vec<DataType>;

    /// It gives `None` for a row whose result is NULL without a call.
    fn reader(arrays: &[ArrayRef]) -> impl Fn(usize) -> Result<Option<Self>>;
}

/// A constant comes as one value, which stands for every row.
fn argument<T: Scalar>(array: &ArrayRef) -> impl Fn(usize) -> Result<Option<T>> {
    let (read, last) = (T::reader(array), array.len().saturating_sub(1));
    move |row| read(row.min(last))
}

impl Arguments for () {
    fn types(_: usize) -> Vec<DataType> {
        Vec::new()
    }

    fn reader(_: &[ArrayRef]) -> impl Fn(usize) -> Result<Option<Self>> {
        |_| Ok(Some(()))
    }
}

macro_rules! tuple_arguments {
    ($($name:ident $at:tt),+) => {
        impl<$($name: Scalar),+> Arguments for ($($name,)+) {
            fn types(_: usize) -> Vec<DataType> {
                vec![$($name::TYPE),+]
            }

            fn reader(arrays: &[ArrayRef]) -> impl Fn(usize) -> Result<Option<Self>> {
                let columns = ($(argument::<$name>(&arrays[$at]),)+);
                move |row| {
                    Ok(Some(($(match columns.$at(row)? {
                        Some(value) => value,
                        None => return Ok(None),
                    },)+)))
                }
            }
        }
    };
}
tuple_arguments!(A 0);
tuple_arguments!(A 0, B 1);
tuple_arguments!(A 0, B 1, C 2);
tuple_arguments!(A 0, B 1, C 2, D 3);

/// Any number of texts, NULL or not.
impl Arguments for Vec<Option<Text>> {
    fn types(count: usize) -> Vec<DataType> {
        vec![Text::TYPE; count.max(1)]
    }

    fn reader(arrays: &[ArrayRef]) -> impl Fn(usize) -> Result<Option<Self>> {
        let columns = Vec::from_iter(arrays.iter().map(argument::<Text>));
        move |row| columns.iter().map(|read| read(row)).collect::<Result<_>>().map(Some)
    }
}

/// Takes the arguments, their number of rows, and the claim that new text is counted in.
type Kernel = dyn Fn(&[ArrayRef], usize, &Claim) -> Result<ArrayRef> + Send + Sync;

struct Overload {
    takes: fn(usize) -> Vec<DataType>,
    gives: DataType,
    kernel: Box<Kernel>,
}

#[derive(Default)]
pub(super) struct Overloads(BTreeMap<&'static str, Vec<Overload>>);

impl Overloads {
    /// Where two fit a call equally well, the one that was added first is taken.
    pub fn add<A: Arguments, R: Scalar>(
        &mut self,
        name: &'static str,
        apply: impl Fn(A) -> Result<R> + Send + Sync + 'static,
    ) {
        self.add_partial(name, move |row| apply(row).map(Some));
    }

    /// For a function that may give NULL for arguments that are not.
    pub fn add_partial<A: Arguments, R: Scalar>(
        &mut self,
        name: &'static str,
        apply: impl Fn(A) -> Result<Option<R>> + Send + Sync + 'static,
    ) {
        let kernel = move |arrays: &[ArrayRef], count, claim: &Claim| {
            let (read, mut unclaimed) = (A::reader(arrays), 0);
            let mut result = |row| {
                let value = read(row)?.map_or(Ok(None), &apply)?;
                let bytes = value.as_ref().map_or(0, R::text_bytes);
                check_text_length(bytes)?;
                unclaimed += bytes;
                if bytes > 0 && unclaimed > MOST_UNCLAIMED {
                    claim.grow(std::mem::take(&mut unclaimed))?;
                }
                Ok(value)
            };
            // The rows after a failure are left NULL, so that the loop keeps its known length.
            let mut failure = None;
            let results = R::array((0..count).map(|row| match failure {
                None => result(row).map_err(|error| failure = Some(error)).unwrap_or_default(),
                Some(_) => None,
            }));
            failure.map_or_else(|| claim.grow(unclaimed), Err)?;
            Ok(results)
        };
        let overload = Overload { takes: A::types, gives: R::TYPE, kernel: Box::new(kernel) };
        self.0.entry(name).or_default().push(overload);
    }

    pub fn into_functions(
        self,
        budget: &Arc<Budget>,
    ) -> impl Iterator<Item = (&'static str, Arc<ScalarUDF>)> {
        self.0.into_iter().map(|(name, overloads)| {
            let nullary = overloads.iter().all(|overload| (overload.takes)(0).is_empty());
            let shape = if nullary { TypeSignature::Nullary } else { TypeSignature::UserDefined };
            let signature = Signature::new(shape, Volatility::Immutable);
            let function = Function { name, overloads, signature, budget: Arc::clone(budget) };
            (name, Arc::new(function.into()))
        })
    }
}

/// How far a value must be converted to pass as another type; `None` if it cannot be.
fn distance(from: &DataType, to: &DataType) -> Option<u32> {
    Some(match (type_name(from), type_name(to)) {
        (from, to) if from == to => 0,
        ("null", _) | ("integer", "numeric") | ("date", "timestamp") => 1,
        ("text", "numeric") => 2,
        ("text", "date" | "timestamp" | "interval") => 4,
        ("numeric", "integer") | (_, "text") => 8,
        _ => return None,
    })
}

struct Function {
    name: &'static str,
    overloads: Vec<Overload>,
    signature: Signature,
    budget: Arc<Budget>,
}

impl Function {
    fn choose(&self, given: &[DataType]) -> Result<&Overload> {
        let fitting = self.overloads.iter().filter_map(|overload| {
            let wanted = (overload.takes)(given.len());
            let steps = given.iter().zip(&wanted).map(|(from, to)| distance(from, to));
            (wanted.len() == given.len()).then_some((steps.sum::<Option<u32>>()?, overload))
        });
        if let Some((_, overload)) = fitting.min_by_key(|(steps, _)| *steps) {
            return Ok(overload);
        }
        let list = |types: &[DataType]| {
            format!("({})", types.iter().map(type_name).collect::<Vec<_>>().join(", "))
        };
        let valid: Vec<String> = self.overloads.iter().map(|it| list(&(it.takes)(0))).collect();
        invalid(format!("`{}` takes {}, not {}.", self.name, valid.join(" or "), list(given)))
    }
}

/// Many rows have the same date. If one is all that varies, this leaves each day once, and gives the
/// place of each row's.
fn by_day(arguments: &mut [ColumnarValue]) -> Option<UInt32Array> {
    let mut varying = arguments.iter_mut().filter(|it| matches!(it, ColumnarValue::Array(_)));
    let (Some(ColumnarValue::Array(array)), None) = (varying.next(), varying.next()) else {
        return None;
    };
    let dates = array.as_primitive_opt::<Date32Type>().filter(|it| it.null_count() == 0)?.values();
    let (first, last) = (*dates.iter().min()?, *dates.iter().max()?);
    let span = Some(last.abs_diff(first) as usize).filter(|days| *days < dates.len())?;
    let (mut places, mut days) = (vec![None; span + 1], Vec::new());
    let codes = UInt32Array::from_iter_values(dates.iter().map(|day| {
        *places[day.abs_diff(first) as usize].get_or_insert_with(|| {
            days.push(*day);
            days.len() as u32 - 1
        })
    }));
    *array = Arc::new(Date32Array::from(days));
    Some(codes)
}

/// Keeps `claim` for as long as anything refers to the text of `array`.
fn attach(claim: Claim, array: ArrayRef) -> Result<ArrayRef, DataFusionError> {
    struct Claimed {
        text: Buffer,
        _claim: Claim,
    }
    impl AsRef<[u8]> for Claimed {
        fn as_ref(&self) -> &[u8] {
            &self.text
        }
    }
    let Some(texts) = array.as_string_opt::<i32>() else { return Ok(array) };
    let (offsets, text, nulls) = texts.clone().into_parts();
    let text = Bytes::from_owner(Claimed { text, _claim: claim });
    Ok(Arc::new(StringArray::try_new(offsets, text.into(), nulls)?))
}

impl ScalarUDFImpl for Function {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    /// A call that fits nothing passes here, since DataFusion would bury the message under its
    /// own. It fails in [`Self::return_type`].
    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>, DataFusionError> {
        Ok(self.choose(given).map_or_else(|_| given.to_vec(), |it| (it.takes)(given.len())))
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType, DataFusionError> {
        Ok(self.choose(given).carry()?.gives.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue, DataFusionError> {
        self.budget.check_time().carry()?;
        let given: Vec<DataType> = call.args.iter().map(ColumnarValue::data_type).collect();
        let overload = self.choose(&given).carry()?;
        let constant = call.args.iter().all(|it| matches!(it, ColumnarValue::Scalar(_)));
        let mut arguments = call.args;
        let codes = by_day(&mut arguments);
        let count = arguments.iter().find_map(|it| match it {
            ColumnarValue::Array(array) => Some(array.len()),
            ColumnarValue::Scalar(_) => None,
        });
        let count = count.unwrap_or(1);
        let arrays = arguments.into_iter().zip((overload.takes)(given.len()));
        let arrays = arrays.map(|(value, wanted)| Ok(cast(&value.into_array(1)?, &wanted)?));
        let arrays = arrays.collect::<Result<Vec<_>, DataFusionError>>()?;
        let claim = self.budget.claim();
        let mut result = (overload.kernel)(&arrays, count, &claim).carry()?;
        if let Some(codes) = codes {
            let longest = result.as_string_opt::<i32>().and_then(|it| it.offsets().lengths().max());
            claim.grow(longest.unwrap_or_default() * codes.len()).carry()?;
            result = take(&result, &codes, None)?;
        }
        Ok(if constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?)
        } else {
            ColumnarValue::Array(attach(claim, result)?)
        })
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

identified_by_name!(Function);

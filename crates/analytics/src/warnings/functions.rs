//! The functions that make companions and read them. No query can name one.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use countersign_books::measures::counts_as_posted;
use datafusion::arrow::array::{Array, ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Result;
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, lit,
};

use super::{Raised, Warning};
use crate::Division;
use crate::arrays::{Scalar, Text};

#[derive(Debug)]
pub(super) enum Job {
    /// Gives values that belong in one total the same number.
    Classify(Division),
    /// Gives each row a number of its own, counting on from this one.
    Number(AtomicI64),
    /// Always true. Raises the warning if its argument is not NULL.
    Raise(Warning, Raised),
}

impl Job {
    /// `name` is unique in the query.
    pub fn call(self, name: String, argument: Option<Expr>) -> Expr {
        let signature = Signature::any(1, Volatility::Volatile);
        ScalarUDF::from(Hidden { name, signature, job: self })
            .call(vec![argument.unwrap_or_else(|| lit(true))])
    }
}

#[derive(Debug)]
struct Hidden {
    name: String,
    signature: Signature,
    job: Job,
}

identified_by_name!(Hidden);

impl ScalarUDFImpl for Hidden {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if matches!(self.job, Job::Raise(..)) { bool::TYPE } else { i64::TYPE })
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let values = call.args[0].to_array(call.number_rows)?;
        Ok(ColumnarValue::Array(match &self.job {
            Job::Classify(division) => classes(division, &values)?,
            Job::Number(next) => {
                let first = next.fetch_add(values.len() as i64, Relaxed);
                i64::array((first..).take(values.len()).map(Some))
            }
            Job::Raise(warning, raised) => {
                if values.null_count() < values.len() {
                    raised.add(warning);
                }
                bool::array(vec![Some(true); values.len()])
            }
        }))
    }
}

fn classes(division: &Division, values: &ArrayRef) -> Result<ArrayRef> {
    let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(text).cast_signed();
    let class = |text: &str| match division {
        Division::Posting => counts_as_posted(text).into(),
        Division::Currency => hash(&Text::from(text.trim()).to_ascii_uppercase()),
        Division::Other(_) => hash(text),
    };
    let texts = cast(values, &Text::TYPE)?;
    Ok(i64::array(texts.as_string::<i32>().iter().map(|text| text.map(class))))
}

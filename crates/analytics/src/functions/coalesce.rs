//! DataFusion's `coalesce`, taught to read `coalesce(dueDate, '9999-12-31')` as dates.

use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::common::Result;
use datafusion::functions::core::coalesce;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Coalesce(Arc<ScalarUDF>);

impl Coalesce {
    pub fn function() -> Arc<ScalarUDF> {
        Arc::new(Self(coalesce()).into())
    }
}

impl ScalarUDFImpl for Coalesce {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        let temporal = given.iter().find(|it| it.is_temporal());
        let read = given.iter().map(|it| temporal.filter(|_| it.is_string()).unwrap_or(it).clone());
        self.0.coerce_types(&read.collect::<Vec<_>>())
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        Ok(given.iter().find(|it| !it.is_null()).cloned().unwrap_or(DataType::Null))
    }

    fn short_circuits(&self) -> bool {
        true
    }

    fn simplify(
        &self,
        arguments: Vec<Expr>,
        context: &SimplifyContext,
    ) -> Result<ExprSimplifyResult> {
        self.0.simplify(arguments, context)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        self.0.invoke_with_args(call)
    }
}

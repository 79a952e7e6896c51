//! The procedures of the published codeunits.

use countersign_table::Value;

use super::master::calculate_balance;
use super::{existing, modify, payment};
use crate::data::{Company, values};
use crate::fault::Outcome;
use crate::schema::master::CUSTOMERS;

/// The credit limit less the balance, in local currency.
pub fn available_credit(company: &mut Company, arguments: &[Value]) -> Outcome<Value> {
    let mut customer = existing(company, &CUSTOMERS, &arguments[0].to_string())?;
    calculate_balance(company, &mut customer);
    Ok((customer.decimal("creditLimit") - customer.decimal("balanceLocal")).into())
}

pub fn set_credit_limit(company: &mut Company, arguments: &[Value]) -> Outcome<Value> {
    let customer = existing(company, &CUSTOMERS, &arguments[0].to_string())?;
    modify(company, &customer, values! { creditLimit: arguments[1].clone() }).map(|_| Value::Null)
}

pub fn post_cash_receipts(company: &mut Company, arguments: &[Value]) -> Outcome<Value> {
    payment::RECEIVED.post(company, &arguments[0].to_string()).map(Value::from)
}

pub fn post_vendor_payments(company: &mut Company, arguments: &[Value]) -> Outcome<Value> {
    payment::MADE.post(company, &arguments[0].to_string()).map(Value::from)
}

//! What a sign, a code or a word says of an amount's currency.

use std::collections::HashSet;
use std::ops::BitOr;

use crate::vocabulary::{CURRENCIES, is_among};

/// A set of them, since `$` or `kr` can be any of several. It is empty where none is named.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Currencies(u32);

impl Currencies {
    /// All that a text names, beside a number or not.
    pub fn named_in(text: &str) -> Self {
        let words = text.split(|it: char| !it.is_alphabetic()).filter(|it| it.len() > 1);
        let signs = text.matches(['$', '€', '£', '¥']);
        let distinct: HashSet<&str> = words.chain(signs).collect();
        distinct.into_iter().map(Self::called).fold(Self::default(), Self::bitor)
    }

    pub(crate) fn called(word: &str) -> Self {
        let each = CURRENCIES.iter().enumerate();
        Self(each.map(|(at, names)| u32::from(is_among(word, names)) << at).sum())
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether both name a currency, and cannot mean the same.
    pub fn contradicts(self, other: Self) -> bool {
        !self.is_empty() && !other.is_empty() && self.0 & other.0 == 0
    }
}

impl BitOr for Currencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

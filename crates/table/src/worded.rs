//! One statement for two readers. A model needs the ERP's exact names, and to be told what to do
//! next. A person needs neither.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::path_noun;

/// It displays as what the model is told.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Worded {
    pub for_model: String,
    pub for_people: String,
}

impl Worded {
    /// `sentence` is given the function through which to pass each name of a tool, a field or an
    /// action. Everything else in it, such as a customer's name, stays as it is for both readers.
    pub fn naming(sentence: impl Fn(fn(&str) -> String) -> String) -> Self {
        Self { for_model: sentence(str::to_owned), for_people: sentence(path_noun) }
    }

    /// For a sentence that begins with such a name, which only a person is shown with a capital.
    #[must_use]
    pub fn capitalised(self) -> Self {
        Self { for_people: crate::capitalise(&self.for_people), ..self }
    }

    /// Adds what the model should do next, which a person is spared.
    #[must_use]
    pub fn advising(mut self, advice: &str) -> Self {
        self.for_model.extend([" ", advice]);
        self
    }
}

impl From<String> for Worded {
    fn from(text: String) -> Self {
        Self { for_model: text.clone(), for_people: text }
    }
}

impl From<&str> for Worded {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Worded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.for_model)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_marked_as_a_name_is_put_in_words_and_only_the_model_is_advised() {
        let worded = Worded::naming(|name| format!("{} for iPhoneRepair.", name("salesQuotes")));
        assert_eq!(
            worded.capitalised().advising("Stop."),
            Worded {
                for_model: "salesQuotes for iPhoneRepair. Stop.".to_owned(),
                for_people: "Sales quotes for iPhoneRepair.".to_owned(),
            }
        );
    }
}

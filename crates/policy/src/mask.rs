//! Masks the values in Business Central's error texts.
//!
//! BC quotes some values and not others, in any language, so no pattern finds them all. A word
//! is therefore kept only if it is known to be harmless.

/// The words of BC's commonest messages.
const VOCABULARY: &str = "a account accounts action after against already allowed amount an and any \
    application applied are as at authorization bad balance batch be because been before being \
    between blank blocked by can cannot change changed characters client code combination company \
    consistent contains correlationid could create created credit currency current customer data \
    date dates delete deleted description dimension direct do document does due empty enter entity \
    entries entry equal error exceeded exceeds exist exists failed field fields filter following \
    for found from general group has have header id identification if in insert internal invalid \
    invoice is it item journal least ledger length less limit line lines long match missing modify \
    more must name negative not nothing number of on one only open option or order out parent \
    payment period permission permissions please positive post posted posting price property \
    purchase quantity quote range read record related request required sales select series set \
    setup should specified specify status string such table tabledata tax terms than that the \
    there this to too transaction try type unit user valid value values vendor was when which \
    with within you your zero";

const MASK: &str = "***";

/// `message` with nothing in it that the model does not know already. `known` is what the model
/// itself sent.
pub fn mask(message: &str, known: &str) -> String {
    let known: Vec<String> = words(known).map(str::to_lowercase).collect();
    let mut masked: Vec<&str> = Vec::new();
    let mut quoted = false;
    for token in message.split_whitespace() {
        let opens =
            token.trim_end_matches(|it: char| !it.is_alphanumeric()).contains(['\'', '"', '=']);
        // A value can be a common word too, as in Blocked='All' or Status=Open.
        let is_value = quoted || opens;
        quoted ^= quotation_marks(token) % 2 == 1;
        let harmless = words(token).all(|word| {
            let word = word.to_lowercase();
            known.contains(&word) || !is_value && VOCABULARY.split(' ').any(|it| it == word)
        });
        match harmless {
            true => masked.push(token),
            false if masked.last() == Some(&MASK) => {}
            false => masked.push(MASK),
        }
    }
    masked.join(" ")
}

/// The apostrophe in `doesn't` is none.
fn quotation_marks(token: &str) -> usize {
    let is_mark = |(at, _): &(usize, &str)| {
        !(token[..*at].ends_with(char::is_alphabetic)
            && token[at + 1..].starts_with(char::is_alphabetic))
    };
    token.match_indices(['\'', '"']).filter(is_mark).count()
}

/// An amount or a number stays one word, so that it cannot be pieced together from known ones.
fn words(text: &str) -> impl Iterator<Item = &str> {
    const JOINERS: [char; 4] = ['.', ',', '-', '/'];
    let words = text.split(|it: char| !it.is_alphanumeric() && !JOINERS.contains(&it));
    words.map(|word| word.trim_matches(JOINERS)).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn keeps_the_complaint_and_what_the_model_sent() {
        assert_eq!(
            mask(
                "The Item does not exist. Identification fields and values: 'X-9'",
                r#"{"item":"X-9"}"#
            ),
            "The Item does not exist. Identification fields and values: 'X-9'"
        );
    }

    #[test]
    fn an_amount_cannot_be_unmasked_by_sending_its_parts() {
        assert_eq!(mask("The limit is 25,000.00.", "00 000 10 25 50"), "The limit is ***");
    }

    #[test]
    fn an_apostrophe_does_not_end_a_later_quotation_early() {
        assert_eq!(mask("It can't be 'Not Open' in it", ""), "It *** be *** in it");
    }

    #[test]
    fn masks_values_whether_quoted_bare_or_common_words() {
        assert_eq!(
            mask(
                "Credit limit 25,000.00 of Kanarie ApS is exceeded. Status is 'Not Open' in Type=Order.",
                ""
            ),
            "Credit limit *** of *** is exceeded. Status is *** in ***"
        );
    }
}

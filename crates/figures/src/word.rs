//! Cuts a text into words, such that a number, a code, a date or a file name is one.

use crate::vocabulary::{FILE_ENDINGS, is_among};

/// It knows what stands around it.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(char::is_alphanumeric)?;
        end = start + length_of_first(&text[start..]);
        Some(Word { before: &text[..start], text: &text[start..end], after: &text[end..] })
    })
}

fn length_of_first(text: &str) -> usize {
    if text.starts_with("http://") || text.starts_with("https://") {
        return text.find(char::is_whitespace).unwrap_or(text.len());
    }
    let mut last = ' ';
    // Whether it is digits in groups so far, and how long the last group is.
    let mut group = Some(0);
    for (at, mark) in text.char_indices() {
        let rest = &text[at + mark.len_utf8()..];
        let next = rest.chars().next().unwrap_or(' ');
        let joins = match mark {
            '-' | '_' | '/' | '@' => next.is_alphanumeric(),
            // "No.4711" is two words.
            '.' => next.is_alphabetic() || last.is_ascii_digit() && next.is_ascii_digit(),
            ',' | ':' | '\'' | '’' => last.is_ascii_digit() && next.is_ascii_digit(),
            _ if is_space(mark) => matches!(group, Some(1..=3)) && leading_digits(rest) == 3,
            _ => mark.is_alphanumeric(),
        };
        if !joins {
            return at;
        }
        group = group.filter(|_| mark.is_ascii_digit() || is_space(mark));
        group = group.map(|digits| if is_space(mark) { 0 } else { digits + 1 });
        last = mark;
    }
    text.len()
}

/// One that can stand between groups of digits.
pub fn is_space(mark: char) -> bool {
    matches!(mark, ' ' | '\u{a0}' | '\u{2009}' | '\u{202f}')
}

pub fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

impl<'a> Word<'a> {
    pub fn has_digit(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_digit())
    }

    pub fn is_file_name(&self) -> bool {
        self.text.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, FILE_ENDINGS))
    }

    /// The letters or the one sign that come next, past spaces and Markdown's emphasis.
    pub fn next(&self) -> &'a str {
        first_token(self.after.trim_start_matches(is_padding))
    }

    /// The same backwards, nearest first, as far as the line goes.
    pub fn previous(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.before;
        std::iter::from_fn(move || {
            rest =
                rest.trim_end_matches(|it| is_padding(it) || matches!(it, '.' | '-' | '−' | '('));
            let letters = rest.trim_end_matches(char::is_alphabetic).len();
            let start = letters.min(rest.char_indices().next_back()?.0);
            let token;
            (rest, token) = rest.split_at(start);
            (token != "\n").then_some(token)
        })
    }
}

fn is_padding(mark: char) -> bool {
    is_space(mark) || mark == '*'
}

fn first_token(text: &str) -> &str {
    let letters = text.len() - text.trim_start_matches(char::is_alphabetic).len();
    &text[..letters.max(text.chars().next().map_or(0, char::len_utf8))]
}

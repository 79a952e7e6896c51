//! Seeded damage to good input, which reaches further into a parser than noise does.
//! Only tests use it.

#![expect(clippy::expect_used, clippy::panic, reason = "a panic is how a test fails")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "'", "''", "\"", "\\", "(", ")", "[", "]", "{", "}", "<", ">", "/>", "{{", "}}", ",", ";", ":",
    ": ", "- ", "\n", "\r\n", "\n\n", "\t", " ", "\0", "*", "&", "&a ", "*a", "|", "..", "@", "?", "%",
    "#", "-", "+", ".", "/", "=", "é", "İ", "ß", "🙂", "\u{feff}", "\u{202e}", "\\ud800", "_x0020_",
    "_xD800_", "null", "true", " and ", " or ", " not ", " in ", "0", "-1", "1e999", "1e-999", "4294967296",
    "18446744073709551615", "-9223372036854775808", "79228162514264337593543950335",
    "0.00000000000000000000000000001", "0000-00-00", "9999-12-31", "2027-02-30T25:61:61Z",
];

pub fn pick<'a, T>(random: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[random.usize(..choices.len())]
}

/// One of `seeds`, changed in up to four places.
pub fn mutant(random: &mut Rng, seeds: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = pick(random, seeds).as_ref().to_vec();
    for _ in 0..random.u8(1..=4) {
        let start = random.usize(..=bytes.len());
        let range = start..bytes.len().min(start + random.usize(..12));
        let digits = bytes[start..].iter().position(u8::is_ascii_digit).map(|at| start + at);
        let piece = pick(random, PIECES).as_bytes();
        let (range, new) = match random.u8(..16) {
            0 => (start..bytes.len(), Vec::new()),
            1 => (start..start, vec![random.u8(..)]),
            2 => (start..start, piece.repeat(*pick(random, &[3, 70, 3_000]))),
            3 => (start..start, bytes[range].repeat(*pick(random, &[1, 2, 300]))),
            4..7 => (range, Vec::new()),
            7..9 => {
                let other = pick(random, seeds).as_ref();
                let from = other.iter().skip(random.usize(..=other.len()));
                (range, from.take(random.usize(..60)).copied().collect())
            }
            9..11 => (digits.map_or(range, |at| at..at + 1), piece.to_vec()),
            11..13 => (range, piece.to_vec()),
            _ => (start..start, piece.to_vec()),
        };
        bytes.splice(range, new);
    }
    bytes
}

pub fn mutant_text(random: &mut Rng, seeds: &[impl AsRef<[u8]>]) -> String {
    String::from_utf8_lossy(&mutant(random, seeds)).into_owned()
}

/// How many times the usual number of inputs to try: `COUNTERSIGN_FUZZ`, or 1.
pub fn times() -> usize {
    std::env::var("COUNTERSIGN_FUZZ")
        .map_or(1, |it| it.parse().expect("COUNTERSIGN_FUZZ must be a number"))
}

/// The same mutants each time.
pub fn inputs<'a>(
    count: usize,
    seeds: &'a [impl AsRef<[u8]>],
) -> impl Iterator<Item = Vec<u8>> + 'a {
    let mut random = Rng::with_seed(1);
    (0..count * times()).map(move |_| mutant(&mut random, seeds))
}

/// `accepts` says whether the input parsed. Both answers must occur, or the inputs prove little.
pub fn fuzz_bytes(
    count: usize,
    seeds: &[impl AsRef<[u8]>],
    mut accepts: impl FnMut(&[u8]) -> bool,
) {
    let mut answers = [0, 0];
    for input in inputs(count, seeds) {
        let answer = catch_unwind(AssertUnwindSafe(|| accepts(&input)));
        let answer = answer.unwrap_or_else(|_| panic!("on {:?}", String::from_utf8_lossy(&input)));
        answers[usize::from(answer)] += 1;
    }
    assert!(answers[0] > 0 && answers[1] > 0, "refused and accepted: {answers:?}");
}

/// As [`fuzz_bytes`], for a parser of text.
pub fn fuzz(count: usize, seeds: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&str) -> bool) {
    fuzz_bytes(count, seeds, |bytes| accepts(&String::from_utf8_lossy(bytes)));
}

//! The words that tell what a number is, in English, German, Danish and French. A number whose
//! words are not here is still checked, as it is written.

pub const FILE_ENDINGS: &str =
    "pdf xlsx xls csv docx html md txt xml json eml png jpg jpeg svg zip";

/// What each is called.
pub const CURRENCIES: [&str; 19] = [
    "usd $ dollar dollars",
    "cad $ dollar dollars",
    "aud $ dollar dollars",
    "nzd $ dollar dollars",
    "sgd $ dollar dollars",
    "hkd $ dollar dollars",
    "mxn $",
    "brl $",
    "eur € euro euros",
    "gbp £ pound pounds",
    "dkk kr kroner",
    "nok kr kroner",
    "sek kr kronor",
    "isk kr",
    "jpy ¥",
    "cny ¥",
    "chf",
    "pln",
    "czk",
];

pub const PERCENT: &str = "% percent pct prozent procent";

/// By their powers of ten.
pub const SCALES: [(u32, &str); 3] = [
    (3, "k thousand tsd tausend teur tkr tusind mille"),
    (6, "m mn mio mill million millions millionen millioner"),
    (9, "b bn billion mrd mia milliarde milliarden milliard milliards milliarder"),
];

pub const ABOUT: &str = "~ ≈ about around roughly approximately approx circa ca some close \
    rund etwa ungefähr gerundet cirka omkring rundt environ quelque rounded";
pub const ABOVE: &str = "over above more exceeds exceeding über gut mehr mere godt plus";
pub const BELOW: &str =
    "nearly almost under below less knapp fast unter næsten knap près presque moins";

/// They can stand between a hedge and its number, as in "more than" or "près de".
pub const FILLERS: &str = "than to als end de d of";

pub const PERIODS: &str = "day days week weeks month months tag tage tagen wochen monate monaten \
    dag dage dages uger måneder jour jours semaines mois";

/// Each has 365 in its name.
pub const PRODUCTS: &str = "dynamics microsoft office";

/// What follows one of these is a record's number, even if it looks like a year.
pub const NUMBERED: &str = "# account no nr number konto compte item invoice";

/// What follows one of these as "31.12." is a date.
pub const DATED: &str = "am bis zum vom seit den per ab pr d";

pub fn is_among(word: &str, list: &str) -> bool {
    let lower = || word.chars().flat_map(char::to_lowercase);
    list.split(' ').any(|listed| listed.chars().eq(lower()))
}

//! The moment that a row's cells of time stand for, where they can mean only one.

use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, tz::Offset};

use crate::table::dialect;

/// The headings of a time's parts, the largest first. Any other comes between the date and the hour.
const PARTS: [&str; 8] = ["year", "month", "date", "day", "", "hour", "minute", "second"];

/// Sorts the columns of a time by what they count.
pub(super) fn rank(heading: &str) -> usize {
    let place = |name: &str| PARTS.iter().position(|part| *part == name);
    place(&heading.to_lowercase()).or(place("")).expect("it is listed")
}

/// Numbers that sort as the moments do. `None` for what could run round, as a time of day does, or be read in two ways.
pub(super) fn sort_key<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<f64>> {
    let mut key = Vec::new();
    for cell in cells {
        let of_day = || Some(cell.parse::<Time>().ok()?.duration_since(Time::midnight()).as_secs_f64());
        let is_first = key.is_empty();
        key.push(dialect::number(cell).or_else(|| seconds(cell)).or_else(|| of_day().filter(|_| !is_first))?);
    }
    Some(key)
}

/// Of a date with its year first, and perhaps a time and an offset.
fn seconds(cell: &str) -> Option<f64> {
    let cell = dialect::is_iso_date(cell).then(|| cell.replace('/', "-"))?;
    let without_offset = || Offset::UTC.to_timestamp(cell.parse::<DateTime>().ok()?).ok();
    Some(cell.parse::<Timestamp>().ok().or_else(without_offset)?.as_duration().as_secs_f64())
}

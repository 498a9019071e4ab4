//! Checks of a request's numbers.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A failure is shown on the page as its message.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn within<T: PartialOrd + Display>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()).into())
}

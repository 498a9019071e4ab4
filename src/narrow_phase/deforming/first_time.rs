//! Takes a pair through the stages, from the cheapest to the surest.

use super::cubic::Cubic;
use super::elements::Elements;
use super::exact;
use super::march::march;
use super::offsets::{EARLINESS, Offsets, Verdict};

/// The first time in `[0, 1]` at which the elements are within their separation, or a little before it.
///
/// It may give `None` in place of a time after `until`. No other answer depends on that.
#[inline(always)]
pub(crate) fn first_time(elements: &Elements, until: f64) -> Option<f64> {
    if elements.are_apart_along_an_axis() {
        return None;
    }
    let Some(offsets) = Offsets::new(elements) else { return exact::first_time(elements, 0.0) };
    let cubic = Cubic::new(&offsets);
    if cubic.is_clear() { None } else { solve(elements, &offsets, &cubic, until) }
}

#[inline(never)]
fn solve(elements: &Elements, offsets: &Offsets, cubic: &Cubic, until: f64) -> Option<f64> {
    let verdict = if elements.separation == 0.0 { cubic.solve(offsets) } else { Verdict::Unsure(0.0) };
    let verdict = match verdict {
        Verdict::Unsure(0.0) if elements.start_at_one_point() => Verdict::Hit(0.0),
        Verdict::Unsure(from) if from <= until => march(offsets, from),
        verdict => verdict,
    };
    let crosses_soon_after =
        |from: f64| matches!(cubic.solve(offsets), Verdict::Hit(time) if time <= from * (1.0 + 0.25 * EARLINESS));
    match verdict {
        Verdict::Hit(time) => Some(time),
        // A separation that is lost in the roundings is proved all the same by a crossing soon after.
        Verdict::Unsure(from) if elements.separation > 0.0 && crosses_soon_after(from) => Some(from),
        Verdict::Unsure(from) if from <= until => exact::first_time(elements, from),
        Verdict::Unsure(_) | Verdict::Miss => None,
    }
}

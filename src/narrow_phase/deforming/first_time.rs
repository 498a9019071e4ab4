//! Takes a pair through the stages, from the cheapest to the surest.

use super::cubic::Cubic;
use super::elements::Elements;
use super::exact;
use super::march::march;
use super::offsets::{EARLINESS, Offsets, Verdict};
use super::sieve::{are_apart_along_an_axis, stay_out_of_plane, stay_side_by_side};

/// The first time in `[0, 1]` at which the elements are within their separation, or a little before it.
#[inline(always)]
pub(crate) fn first_time(elements: &Elements) -> Option<f64> {
    let is_miss = are_apart_along_an_axis(elements) || stay_out_of_plane(elements) || stay_side_by_side(elements);
    if is_miss { None } else { solve(elements, 1.0) }
}

/// Like [`first_time`], for a caller that has made the quick tests itself.
///
/// It may give `None` in place of a time after `until`. No other answer depends on that.
#[inline(never)]
pub(crate) fn solve(elements: &Elements, until: f64) -> Option<f64> {
    let Some(offsets) = &Offsets::new(elements) else { return exact::first_time(elements, 0.0) };
    let cubic = Cubic::new(offsets);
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

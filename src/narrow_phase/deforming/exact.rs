//! The stage that always answers, in exact arithmetic.
//!
//! At a first contact after the start, the patch is just the separation from the origin. Its nearest point is a
//! corner, or is strictly inside a side that has a length, or strictly inside a patch that has an area. The point,
//! line or plane of that feature is then at the separation too, which is a root of a polynomial. That polynomial
//! isn't zero at all times, or the contact would have begun sooner. So it is enough to try the start, and each root.

use super::elements::Elements;
use super::integer::{Ring, cross, dot};
use super::lattice::{Lattice, side};
use super::polynomial::{Polynomial, STEP};
use super::roots::Roots;
use core::array::from_fn;

/// There must be no contact before `from`.
#[inline(never)]
pub(super) fn first_time(elements: &Elements, from: f64) -> Option<f64> {
    debug_assert!((0.0..=1.0).contains(&from));
    let (lattice, start) = (Lattice::new(elements), (from * STEP as f64) as i128);
    if lattice.may_touch(start, 0) {
        return Some(from);
    }
    let (may_matter, mut first) = (&|tick, span| lattice.may_touch(tick, span), STEP + 1);
    for_each_polynomial(&lattice, &mut |polynomial| {
        if !polynomial.is_zero()
            && let Some(tick) = (Roots { polynomial, wanted: start..first, may_matter }).first()
        {
            // Rounded down to an `f64`. No root from there on can change the answer.
            let spare = (i128::BITS - tick.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
            first = tick >> spare << spare;
        }
    });
    (first <= STEP).then(|| from.max(first as f64 / STEP as f64))
}

/// Gives polynomials among whose roots is any first contact.
fn for_each_polynomial(lattice: &Lattice, visit: &mut dyn FnMut(&Polynomial)) {
    let moving = |start: [i128; 3], end: [i128; 3]| from_fn(|axis| Polynomial::linear(start[axis], end[axis]));
    let [r, u, v] = from_fn(|k| moving(lattice.start[k], lattice.end[k]));
    let normal = cross(&u, &v);
    let height = dot(&r, &normal);
    let sides = lattice.kind.sides().iter().map(|&ends| {
        let (start, end) = (side(&lattice.start, ends), side(&lattice.end, ends));
        (moving(start[0], end[0]), moving(start[1], end[1]))
    });
    if lattice.separation > 0 {
        let separation = Polynomial::linear(lattice.separation, lattice.separation);
        let squared = separation.times(&separation);
        visit(&height.times(&height).minus(&squared.times(&dot(&normal, &normal))));
        for (corner, way) in sides {
            let moment = cross(&corner, &way);
            visit(&dot(&moment, &moment).minus(&squared.times(&dot(&way, &way))));
            visit(&dot(&corner, &corner).minus(&squared));
        }
    } else if !height.is_zero() {
        // With no separation the squares can go, and a feature's roots take in those of its border.
        visit(&height);
    } else {
        for (corner, way) in sides {
            let moment = cross(&corner, &way);
            moment.iter().chain(&corner).find(|polynomial| !polynomial.is_zero()).inspect(|first| visit(first));
        }
    }
}

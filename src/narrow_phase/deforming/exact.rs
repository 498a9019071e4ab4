//! The stage that always answers, in exact arithmetic.
//!
//! At a first contact after the start, the patch is just the separation from the origin. Its nearest point is a
//! corner, or is strictly inside a side that has a length, or strictly inside a patch that has an area. The point,
//! line or plane of that feature is then at the separation too, which is a root of a polynomial. That polynomial
//! isn't zero at all times, or the contact would have begun sooner. So it is enough to try the start, and each root.

use super::elements::Elements;
use super::integer::{Ring, cross, dot, product};
use super::lattice::{Lattice, side};
use super::polynomial::{Polynomial, STEP};
use super::roots::Roots;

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
    let vector = |k: usize| Polynomial::lines(lattice.start[k], lattice.end[k]);
    let normal = &cross(&vector(1), &vector(2));
    let height = &dot(&vector(0), normal);
    // With no separation the squares can go, and a feature's roots take in those of its border.
    if lattice.separation == 0 && !height.is_zero() {
        return visit(height);
    }
    let [separation] = &Polynomial::lines([lattice.separation], [lattice.separation]);
    let squared = &product(separation, separation);
    // Of a feature whose squared distance is `top / bottom`.
    let excess = |mut top: Polynomial, bottom: &Polynomial| {
        top.accumulate(squared, bottom, true);
        top
    };
    visit(&excess(product(height, height), &dot(normal, normal)));
    for &ends in lattice.kind.sides() {
        let (start, end) = (side(&lattice.start, ends), side(&lattice.end, ends));
        let (corner, way) = (&Polynomial::lines(start[0], end[0]), &Polynomial::lines(start[1], end[1]));
        let moment = &cross(corner, way);
        if lattice.separation > 0 {
            visit(&excess(dot(moment, moment), &dot(way, way)));
            visit(&excess(dot(corner, corner), &Polynomial::lines([1], [1])[0]));
        } else if let Some(coordinate) = moment.iter().chain(corner).find(|coordinate| !coordinate.is_zero()) {
            visit(coordinate);
        }
    }
}

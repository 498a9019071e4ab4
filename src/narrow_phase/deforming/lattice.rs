//! The patch in integers, and its exact distance from the origin at one time.

use super::elements::{Elements, Kind};
use super::integer::{Integer, Ring, cross, dot, product};
use super::polynomial::TICK_BITS;
use core::array::from_fn;

/// The greatest length has so many bits. The sum of 18 of them fits an `i128`.
const BITS: i32 = 121;
/// How far a point of the patch moves if each coordinate of `r`, `u` and `v` is off by 2: under `6 sqrt(3)`.
const SLIP: i128 = 11;

/// `[r, u, v]`.
pub(super) type Patch = [[i128; 3]; 3];

pub(super) struct Lattice {
    pub kind: Kind,
    pub start: Patch,
    pub end: Patch,
    /// Rounded up, and with room for any bits of the patch that didn't fit.
    pub separation: i128,
    /// No point of the patch travels farther in the step.
    travel: i128,
}

impl Lattice {
    pub fn new(elements: &Elements) -> Self {
        let (kind, pairs) = (elements.kind, elements.kind.differences());
        let differences = |scale: f64| {
            let of = |time: usize, (to, from): (usize, usize)| {
                let at = |point: usize, axis: usize| elements.tracks[point][axis][time] * scale;
                [0, 1, 2].map(|axis| exact_difference(at(to, axis), at(from, axis)))
            };
            let parts = [0, 1].map(|time| pairs.map(|pair| of(time, pair)));
            let all = parts.as_flattened().as_flattened();
            let size = all.iter().fold(elements.separation * scale, |size, [high, _]| size.max(high.abs()));
            (scale, parts, size)
        };
        // Near overflow all is quartered. That may round the least numbers, by far less than a unit.
        let (scale, parts, size) =
            Some(differences(1.0)).filter(|all| all.2 < 4e307).unwrap_or_else(|| differences(0.25));
        let (mantissa, exponent) = decode(size);
        let (unit, mut is_exact) = (exponent + (u64::BITS - mantissa.leading_zeros()) as i32 - BITS, scale == 1.0);
        let mut whole = |[high, low]: [f64; 2]| {
            let (high, low) = (in_units(high, unit), in_units(low, unit));
            is_exact &= high.1 & low.1;
            high.0 + low.0
        };
        let [start, end]: [Patch; 2] = parts.map(|patch| patch.map(|vector| vector.map(&mut whole)));
        let (separation, fits) = in_units(elements.separation * scale, unit);
        let separation = separation + i128::from(!fits) + if is_exact { 0 } else { SLIP };
        let travel = start.as_flattened().iter().zip(end.as_flattened()).map(|(start, end)| (end - start).abs()).sum();
        Self { kind, start, end, separation, travel }
    }

    /// True if the patch is within the separation at some time in `span` ticks from `tick`. It is false if at
    /// `tick` the patch is farther than that, by its travel in the span and 25 units.
    pub fn may_touch(&self, tick: i128, span: i128) -> bool {
        let between = |start: i128, end: i128| start + share(end - start, tick);
        let patch: Patch = from_fn(|k| from_fn(|axis| between(self.start[k][axis], self.end[k][axis])));
        is_within(self.kind, &patch, self.separation + share(self.travel, span) + 2 + SLIP)
    }
}

/// The start and the direction of a side of the patch.
pub(super) fn side([r, u, v]: &Patch, [from, to]: [[i8; 2]; 2]) -> [[i128; 3]; 2] {
    let mix = |a: i8, b: i8, axis: usize| i128::from(a) * u[axis] + i128::from(b) * v[axis];
    [from_fn(|axis| r[axis] + mix(from[0], from[1], axis)), from_fn(|axis| mix(to[0] - from[0], to[1] - from[1], axis))]
}

/// Whether a point of the patch is within `radius` of the origin.
fn is_within(kind: Kind, patch: &Patch, radius: i128) -> bool {
    let is_beyond = |corners: &[[i128; 3]], axis: usize| {
        corners.iter().all(|corner| corner[axis] > radius) || corners.iter().all(|corner| corner[axis] < -radius)
    };
    let squared = product(&Integer::from(radius), &radius.into());
    let is_near = |top: &Integer, bottom: &Integer| top.compare_magnitude(&product(&squared, bottom)).is_le();
    let (r, u, v) = (&wide(patch[0]), &wide(patch[1]), &wide(patch[2]));
    let normal = &cross(u, v);
    let (whole, height) = (&dot(normal, normal), &dot(r, normal));
    if !is_near(&product(height, height), whole) {
        return false;
    }
    let (a, b) = (&mut dot(&cross(v, r), normal), &dot(&cross(r, u), normal));
    let fits = |weight: &Integer| weight.sign() >= 0 && weight.compare_magnitude(whole).is_le();
    if whole.sign() > 0 && fits(a) && fits(b) {
        a.add(b);
        if kind == Kind::EdgeEdge || fits(a) {
            return true;
        }
    }
    kind.sides().iter().any(|&ends| {
        let [corner, way] = side(patch, ends);
        if (0..3).any(|axis| is_beyond(&[corner, from_fn(|axis| corner[axis] + way[axis])], axis)) {
            return false;
        }
        let (corner, way) = (&wide(corner), &wide(way));
        let (along, length) = (&dot(corner, way), &dot(way, way));
        // Past the far end, the next side's corner is the nearest.
        if along.sign() < 0 && along.compare_magnitude(length).is_lt() {
            let moment = &cross(corner, way);
            is_near(&dot(moment, moment), length)
        } else {
            dot(corner, corner).compare_magnitude(&squared).is_le()
        }
    })
}

#[inline(always)]
fn wide(vector: [i128; 3]) -> [Integer; 3] {
    let mut wide = [Integer::ZERO; 3];
    wide.iter_mut().zip(vector).for_each(|(wide, x)| wide.set(x));
    wide
}

/// The share of `length` that goes with so many ticks of the step. It is short by less than 2.
fn share(length: i128, ticks: i128) -> i128 {
    const HALF: u32 = TICK_BITS / 2;
    let halves = |x: i128| (x >> HALF, x & ((1 << HALF) - 1));
    let ((a, b), (c, d)) = (halves(length), halves(ticks));
    a * c + ((a * d + b * c) >> HALF)
}

/// `a - b` rounded, and what that left out. This is Dekker's sum.
fn exact_difference(a: f64, b: f64) -> [f64; 2] {
    let (large, small) = if a.abs() >= b.abs() { (a, -b) } else { (-b, a) };
    [large + small, small - (large + small - large)]
}

/// The magnitude as an integer and a power of two.
fn decode(x: f64) -> (u64, i32) {
    let (fraction, exponent) = (x.to_bits() & ((1 << 52) - 1), (x.to_bits() >> 52 & 0x7ff) as i32);
    (fraction | u64::from(exponent > 0) << 52, exponent.max(1) - 1075)
}

/// `x / 2^unit` rounded toward zero, and whether that is exact.
fn in_units(x: f64, unit: i32) -> (i128, bool) {
    let (mantissa, exponent) = decode(x);
    let (up, down) = ((exponent - unit).clamp(0, BITS), (unit - exponent).clamp(0, 63));
    let magnitude = i128::from(mantissa >> down) << up;
    (if x < 0.0 { -magnitude } else { magnitude }, mantissa >> down << down == mantissa)
}

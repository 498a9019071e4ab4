//! The quick tests, which prove most misses. The two lanes of a register are the two ends of the step.

use super::elements::{Elements, Kind};
use super::offsets::{ROUNDING, UNDERFLOW};
use crate::support::math::{max, unit_scale};
use crate::support::simd::baseline;
use fearless_simd::{f64x2, prelude::*};

type Vector<S> = [f64x2<S>; 3];

/// Whether one element is ahead of the other along a coordinate axis at both times, and so in between.
/// Rounding is monotone, so a difference that comes out over the separation is over it.
#[inline(always)]
pub(crate) fn are_apart_along_an_axis(elements: &Elements) -> bool {
    baseline!(simd => {
        let lead = lead(simd, elements, 0).max(lead(simd, elements, 1)).max(lead(simd, elements, 2));
        lead.simd_gt(elements.separation).any_true()
    })
}

/// By how much the first element stays ahead of the second, and by how much behind it.
#[inline(always)]
fn lead<S: Simd>(simd: S, elements: &Elements, axis: usize) -> f64x2<S> {
    let point = |k: usize| f64x2::simd_from(simd, elements.tracks[k][axis]);
    let (a, b, c, d) = (point(0), point(1), point(2), point(3));
    let (ahead, behind) = match elements.kind {
        Kind::VertexFace => (a - b.max(c).max(d), b.min(c).min(d) - a),
        Kind::EdgeEdge => (a.min(b) - c.max(d), c.min(d) - a.max(b)),
    };
    ahead.zip_low(behind).min(ahead.zip_high(behind))
}

/// Whether the origin stays off the patch's plane, by more than the separation.
#[inline(always)]
pub(crate) fn stay_out_of_plane(elements: &Elements) -> bool {
    baseline!(simd => Patch::new(simd, elements).stays_out_of_plane())
}

/// Whether the origin stays beside the patch by more than the separation, seen along the patch's mean normal.
#[inline(always)]
pub(crate) fn stay_side_by_side(elements: &Elements) -> bool {
    baseline!(simd => Patch::new(simd, elements).stays_aside(elements.kind))
}

/// Scaled by a power of two. A difference that overflows makes each `reach` infinite or NaN, which nothing passes.
struct Patch<S: Simd> {
    vectors: [Vector<S>; 3],
    /// The greatest coordinate of each.
    sizes: [f64; 3],
    separation: f64,
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    fn new(simd: S, elements: &Elements) -> Self {
        let [r, u, v] = elements.kind.differences();
        let (r, u, v) = (difference(simd, elements, r), difference(simd, elements, u), difference(simd, elements, v));
        let sizes = [size(r), size(u), size(v)];
        let scale = unit_scale(max(max(sizes[0], sizes[1]), sizes[2]));
        Self {
            vectors: [scaled(r, scale), scaled(u, scale), scaled(v, scale)],
            sizes: [sizes[0] * scale, sizes[1] * scale, sizes[2] * scale],
            separation: elements.separation * scale,
        }
    }

    /// The plane's distance is `r . n / |n|`, where `n = u x v`. Each polynomial lies between its Bernstein terms.
    #[inline(always)]
    fn stays_out_of_plane(&self) -> bool {
        let ([r, u, v], area) = (self.vectors, self.sizes[1] * self.sizes[2]);
        // The outer terms of `n`, and twice the middle one.
        let (outer, middle) = (cross(u, v), summed(cross(u, swapped(v))));
        let (ends, inner) = (dot(r, outer), (dot(r, middle) + dot(swapped(r), outer)) * (1.0 / 3.0));
        // A term is off by 12 roundings of each of six products, and a coordinate of `n` by 5 of each of two.
        let mut reach = 96.0 * ROUNDING * area * self.sizes[0] + UNDERFLOW;
        if self.separation > 0.0 {
            let squared = dot(outer, outer).max(dot(middle, middle) * 0.25);
            let length = (squared.max(swap(squared)) + UNDERFLOW).sqrt()[0] + 64.0 * ROUNDING * area;
            reach += self.separation * length;
        }
        sides_beyond([ends, inner], reach) != 0
    }

    /// If `r + a u + b v = p`, then `v x (r - p) = a n` and `(r - p) x u = b n`. So along any one direction, the
    /// weights of a point of the patch never have opposite signs. Each is a quadratic in time.
    #[inline(always)]
    fn stays_aside(&self, kind: Kind) -> bool {
        let ([r, u, v], [far, wide, long]) = (self.vectors, self.sizes);
        let direction = summed(cross(u, v));
        let (from_r, from_v) = (cross(r, direction), cross(v, direction));
        let (a, b, n) = (product(v, from_r), product(scaled(u, -1.0), from_r), product(u, from_v));
        let (n_less_a, n_less_b) = ([n[0] - a[0], n[1] - a[1]], [n[0] - b[0], n[1] - b[1]]);
        let (c, d) = match kind {
            Kind::VertexFace => ([n_less_a[0] - b[0], n_less_a[1] - b[1]], a),
            Kind::EdgeEdge => (n_less_a, n_less_b),
        };
        // A term is off by 10 roundings of each of six products. `p` adds at most `3 |p|` times the other two sizes.
        let slack = 96.0 * ROUNDING * (far * (wide + long) + wide * long) + 3.1 * self.separation * (wide + long);
        let reach = slack * size(direction) + UNDERFLOW;
        sides_beyond(a, reach) | sides_beyond(b, reach) | sides_beyond(c, reach) | sides_beyond(d, reach) == 0b11
    }
}

/// One bit if all the terms are over `reach`, and another if all are under its negative.
#[inline(always)]
fn sides_beyond<S: Simd>([outer, inner]: [f64x2<S>; 2], reach: f64) -> u64 {
    let (least, greatest) = (outer.min(inner), -outer.max(inner));
    least.zip_low(greatest).min(least.zip_high(greatest)).simd_gt(reach).to_bitmask()
}

/// The outer and the inner Bernstein terms of the dot product of two linear vectors.
#[inline(always)]
fn product<S: Simd>(a: Vector<S>, b: Vector<S>) -> [f64x2<S>; 2] {
    let mixed = dot(a, swapped(b));
    [dot(a, b), (mixed + swap(mixed)) * 0.5]
}

/// The sum of the lanes, in both.
#[inline(always)]
fn summed<S: Simd>([x, y, z]: Vector<S>) -> Vector<S> {
    [x + swap(x), y + swap(y), z + swap(z)]
}

#[inline(always)]
fn difference<S: Simd>(simd: S, elements: &Elements, (to, from): (usize, usize)) -> Vector<S> {
    let point = |k: usize, axis: usize| f64x2::simd_from(simd, elements.tracks[k][axis]);
    [point(to, 0) - point(from, 0), point(to, 1) - point(from, 1), point(to, 2) - point(from, 2)]
}

#[inline(always)]
fn size<S: Simd>([x, y, z]: Vector<S>) -> f64 {
    let [start, end] = x.abs().max(y.abs()).max(z.abs()).to_array();
    max(start, end)
}

#[inline(always)]
fn swap<S: Simd>(x: f64x2<S>) -> f64x2<S> {
    f64x2::simd_from(x.simd, [x[1], x[0]])
}

#[inline(always)]
fn swapped<S: Simd>([x, y, z]: Vector<S>) -> Vector<S> {
    [swap(x), swap(y), swap(z)]
}

#[inline(always)]
fn scaled<S: Simd>([x, y, z]: Vector<S>, by: f64) -> Vector<S> {
    [x * by, y * by, z * by]
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f64x2<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

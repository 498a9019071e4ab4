//! Sphere against spheres, eight at a time: the stepper's inner loop.
//!
//! Only correctly rounded operations are done in vectors, in one fixed order, so every instruction
//! set gives the same times.

use super::Engine;
use super::best::Best;
use super::cage::{Cage, MOST_NEIGHBOURS};
use super::calendar::{Action, Target};
use super::predict::FAR;
use super::state::Image;
use crate::continuous::EventKind;
use crate::support::math::{max, min, sqrt};
use crate::support::simd::{inlined, set_lanes};
use fearless_simd::{f64x2, f64x8, mask64x8, prelude::*};

/// As many partners as a mask has bits.
const GROUP: usize = 32;

/// The quadratics of one body against a group, as in `Passage`.
#[derive(Clone, Copy)]
pub(super) struct Quadratics {
    b: [f64; GROUP],
    c: [f64; GROUP],
    discriminant: [f64; GROUP],
    /// The lanes that hit.
    hits: u32,
    /// The lanes that need the general solver, if they may meet at all.
    distant: u32,
    touching: u32,
}

impl Quadratics {
    pub const NONE: Self =
        Self { b: [0.0; GROUP], c: [0.0; GROUP], discriminant: [0.0; GROUP], hits: 0, distant: 0, touching: 0 };

    #[inline(always)]
    fn delay(&self, lane: usize) -> f64 {
        max(self.c[lane], 0.0) / (sqrt(self.discriminant[lane].abs()) - self.b[lane])
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [f64x8<S>; 3], b: [f64x8<S>; 3]) -> f64x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The same for eight partners, in registers.
struct Eight<S: Simd> {
    b: f64x8<S>,
    c: f64x8<S>,
    discriminant: f64x8<S>,
    /// The square of the contact distance.
    reach: f64x8<S>,
}

impl<S: Simd> Eight<S> {
    #[inline(always)]
    fn new(r: [f64x8<S>; 3], columns: &[f64x8<S>; 6], own: &[f64; 8], contact: f64x8<S>) -> Self {
        let (v, reach) = ([columns[3] - own[3], columns[4] - own[4], columns[5] - own[5]], contact * contact);
        // The cross product is the closest approach times the speed.
        let miss = [r[1] * v[2] - r[2] * v[1], r[2] * v[0] - r[0] * v[2], r[0] * v[1] - r[1] * v[0]];
        Self { b: dot(r, v), c: dot(r, r) - reach, discriminant: dot(v, v) * reach - dot(miss, miss), reach }
    }

    #[inline(always)]
    fn hits(&self) -> mask64x8<S> {
        self.b.simd_lt(0.0) & (self.c.simd_le(0.0) | self.discriminant.simd_gt(0.0))
    }
}

/// Columns `k` and `k + 1` of eight rows.
#[inline(always)]
fn two_columns<S: Simd>(simd: S, rows: &[&[f64; 8]; 8], k: usize) -> (f64x8<S>, f64x8<S>) {
    let two = inlined(
        #[inline(always)]
        |a: usize| {
            f64x2::from_slice(simd, &rows[a][k..k + 2]).interleave(f64x2::from_slice(simd, &rows[a + 1][k..k + 2]))
        },
    );
    let (a, b, c, d) = (two(0), two(2), two(4), two(6));
    (a.0.combine(b.0).combine(c.0.combine(d.0)), a.1.combine(b.1).combine(c.1.combine(d.1)))
}

impl Engine {
    /// Like `consider_spheres`, for the nearest images of a caged sphere's neighbours. So many of
    /// them hit that all roots are taken, and the earliest two are found without a branch.
    #[inline(always)]
    pub(super) fn consider_neighbours<S: Simd>(&self, simd: S, body: u32, cage: &Cage, best: &mut Best) {
        let (own, sides, never) =
            (&self.world.flights[body as usize].0, &self.world.periods.sides, f64x8::simd_from(simd, f64::INFINITY));
        let (mut delays, mut first, mut second) = ([never; MOST_NEIGHBOURS / 8], never, never);
        let groups = cage.neighbours().len().div_ceil(8).max(2);
        for (ids, delays) in cage.slots.as_chunks().0.iter().zip(&mut delays).take(groups) {
            let (columns, radii) = self.gather(simd, ids, false);
            let mut r = [never; 3];
            for a in 0..3 {
                let offset = columns[a] - own[a];
                r[a] = offset
                    - offset
                        .abs()
                        .simd_gt(0.5 * sides[a])
                        .select(f64x8::simd_from(simd, sides[a]).copysign(offset), f64x8::simd_from(simd, 0.0));
            }
            let eight = Eight::new(r, &columns, own, radii + self.world.radii[body as usize]);
            *delays = eight.hits().select(eight.c.max(0.0) / (eight.discriminant.abs().sqrt() - eight.b), never);
            (first, second) = (first.min(*delays), second.min(first.max(*delays)));
        }
        let earliest = first.reduce_min();
        let limit = min(first.simd_eq(earliest).select(second, first).reduce_min(), min(best.horizon(), f64::MAX));
        let (mut lanes, mut flat) = (0, [0.0; MOST_NEIGHBOURS]);
        for (at, delays) in (0..).step_by(8).zip(delays) {
            lanes |= (delays.simd_le(limit).to_bitmask() as u32) << at;
            delays.store_slice(&mut flat[at..at + 8]);
        }
        for lane in set_lanes(lanes) {
            best.offer(flat[lane], Target::new(Action::Meet(EventKind::Impact), cage.slots[lane], [0; 3]));
        }
    }

    #[inline(always)]
    pub(super) fn consider_spheres<S: Simd, const N: usize>(
        &self,
        simd: S,
        bodies: &[u32; N],
        (partners, image): (&[u32], Image),
        found: &mut [Quadratics; N],
        best: &mut [Best; N],
    ) {
        let (world, shift) = (&self.world, self.world.shift(image));
        for group in partners.chunks(GROUP) {
            for (at, ids) in (0..GROUP).step_by(8).zip(group.chunks(8)) {
                let mut padded = [0; 8];
                (0..).zip(&mut padded).for_each(|(lane, id)| *id = ids[(ids.len() - 1).min(lane)]);
                let (columns, radii) = self.gather(simd, &padded, self.gravity_strength > 0.0);
                for (&body, found) in bodies.iter().zip(&mut *found) {
                    let own = &world.flights[body as usize].0;
                    let r =
                        [columns[0] - own[0] + shift.x, columns[1] - own[1] + shift.y, columns[2] - own[2] + shift.z];
                    let eight = Eight::new(r, &columns, own, radii + world.radii[body as usize]);
                    eight.b.store_slice(&mut found.b[at..at + 8]);
                    eight.c.store_slice(&mut found.c[at..at + 8]);
                    eight.discriminant.store_slice(&mut found.discriminant[at..at + 8]);
                    found.hits |= (eight.hits().to_bitmask() as u32) << at;
                    found.distant |= (eight.c.simd_gt(eight.reach * (FAR * FAR)).to_bitmask() as u32) << at;
                    if self.sensors > 0 {
                        found.touching |= (eight.c.simd_le(0.0).to_bitmask() as u32) << at;
                    }
                }
            }
            for k in 0..N {
                let found = &mut found[k];
                found.hits &= u32::MAX >> (GROUP - group.len());
                if self.sensors > 0 || self.filtered || found.hits & found.distant != 0 {
                    self.divert(bodies[k], group, image, found, &mut best[k]);
                }
                let mut earliest = best[k];
                for lane in set_lanes(found.hits) {
                    earliest.offer(
                        found.delay(lane % GROUP),
                        Target::new(Action::Meet(EventKind::Impact), group[lane], image),
                    );
                }
                best[k] = earliest;
                (found.hits, found.distant, found.touching) = (0, 0, 0);
            }
        }
    }

    /// The present positions and velocities of eight spheres, as columns, and their radii. The
    /// operations are those of `Flight::at`.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, ids: &[u32; 8], falling: bool) -> ([f64x8<S>; 6], f64x8<S>) {
        let (world, mut rows) = (&self.world, [&[0.0; 8]; 8]);
        rows.iter_mut().zip(ids).for_each(|(row, &id)| *row = &world.flights[id as usize].0);
        let mut radii = f64x8::simd_from(simd, self.first_radius.unwrap_or(0.0));
        if !self.equal_radii {
            radii = f64x8::from_fn(simd, |lane| world.radii[ids[lane] as usize]);
        }
        let ((x, y), (z, vx)) = (two_columns(simd, &rows, 0), two_columns(simd, &rows, 2));
        let ((vy, vz), (rounded, residue)) = (two_columns(simd, &rows, 4), two_columns(simd, &rows, 6));
        let (age, mut columns) =
            (-((rounded - self.now.rounded) + (residue - self.now.residue)), [x, y, z, vx, vy, vz]);
        for axis in 0..3 {
            if falling {
                let gained = age * world.gravity[axis];
                columns[axis] += (columns[axis + 3] + gained * 0.5) * age;
                columns[axis + 3] += gained;
            } else {
                columns[axis] += columns[axis + 3] * age;
            }
        }
        (columns, radii)
    }

    /// Takes the lanes that are not plain impacts out of `found`, and solves them one by one.
    #[inline(never)]
    fn divert(&self, body: u32, group: &[u32], image: Image, found: &mut Quadratics, best: &mut Best) {
        // A pair with a sensor may have an event without closing.
        let touching = if self.sensors > 0 { found.touching & u32::MAX >> (GROUP - group.len()) } else { 0 };
        for lane in set_lanes(found.hits | touching) {
            if self.may_meet(body, group[lane]) != Some(false) || found.distant >> lane & 1 != 0 {
                found.hits &= !(1 << lane);
                self.consider(body, group[lane], image, best);
            }
        }
    }
}

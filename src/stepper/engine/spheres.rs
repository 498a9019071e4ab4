//! Sphere against spheres, eight at a time: the stepper's inner loop.
//!
//! Only plain sums and products are done in vectors, in one fixed order, so every instruction set
//! gives the same times. Roots are taken only for the few lanes that hit.

use super::Engine;
use super::best::Best;
use super::calendar::{Action, Target};
use super::predict::FAR;
use super::state::Image;
use crate::continuous::EventKind;
use crate::support::math::{max, sqrt};
use crate::support::simd::set_lanes;
use fearless_simd::{f64x8, prelude::*};

/// As many partners as a mask has bits.
const GROUP: usize = 32;

/// The quadratics of one body against a group, as in `Passage`.
#[derive(Clone, Copy)]
struct Quadratics {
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
    #[inline(always)]
    fn delay(&self, lane: usize) -> f64 {
        max(self.c[lane], 0.0) / (sqrt(self.discriminant[lane].abs()) - self.b[lane])
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [f64x8<S>; 3], b: [f64x8<S>; 3]) -> f64x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

impl Engine {
    #[inline(always)]
    pub(super) fn consider_spheres<S: Simd, const N: usize>(
        &self,
        simd: S,
        bodies: &[u32; N],
        partners: &[u32],
        image: Image,
        best: &mut [Best; N],
    ) {
        let (world, shift, zero) = (&self.world, self.world.shift(image), f64x8::simd_from(simd, 0.0));
        let mut found = [Quadratics {
            b: [0.0; GROUP],
            c: [0.0; GROUP],
            discriminant: [0.0; GROUP],
            hits: 0,
            distant: 0,
            touching: 0,
        }; N];
        for group in partners.chunks(GROUP) {
            for (at, ids) in (0..GROUP).step_by(8).zip(group.chunks(8)) {
                let (columns, radii) = self.gather(simd, ids);
                for (&body, found) in bodies.iter().zip(&mut found) {
                    let own = &world.flights[body as usize].0;
                    let r =
                        [columns[0] - own[0] + shift.x, columns[1] - own[1] + shift.y, columns[2] - own[2] + shift.z];
                    let v = [columns[3] - own[3], columns[4] - own[4], columns[5] - own[5]];
                    let reach = radii + world.radii[body as usize];
                    let (b, distance, reach) = (dot(r, v), dot(r, r), reach * reach);
                    // The cross product is the closest approach times the speed.
                    let miss = [r[1] * v[2] - r[2] * v[1], r[2] * v[0] - r[0] * v[2], r[0] * v[1] - r[1] * v[0]];
                    let (discriminant, touching) = (dot(v, v) * reach - dot(miss, miss), distance.simd_le(reach));
                    b.store_slice(&mut found.b[at..at + 8]);
                    (distance - reach).store_slice(&mut found.c[at..at + 8]);
                    discriminant.store_slice(&mut found.discriminant[at..at + 8]);
                    found.hits |=
                        ((b.simd_lt(zero) & (touching | discriminant.simd_gt(zero))).to_bitmask() as u32) << at;
                    found.distant |= (distance.simd_gt(reach * (FAR * FAR)).to_bitmask() as u32) << at;
                    found.touching |= (touching.to_bitmask() as u32) << at;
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

    /// The present positions and velocities of up to eight spheres, as columns, and their radii.
    /// The operations are those of `Flight::at`.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, ids: &[u32]) -> ([f64x8<S>; 8], f64x8<S>) {
        let (world, last) = (&self.world, ids.len() - 1);
        let mut radii = f64x8::simd_from(simd, self.first_radius.unwrap_or(0.0));
        let mut rows = [radii; 8];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = f64x8::simd_from(simd, world.flights[ids[lane.min(last)] as usize].0);
        }
        if !self.equal_radii {
            radii = f64x8::from_fn(simd, |lane| world.radii[ids[lane.min(last)] as usize]);
        }
        for _ in 0..3 {
            let before = rows;
            for k in 0..4 {
                (rows[2 * k], rows[2 * k + 1]) = before[k].interleave(before[k + 4]);
            }
        }
        let age = -((rows[6] - self.now.rounded) + (rows[7] - self.now.residue));
        for axis in 0..3 {
            let gained = age * world.gravity[axis];
            rows[axis] += (rows[axis + 3] + gained * 0.5) * age;
            rows[axis + 3] += gained;
        }
        (rows, radii)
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

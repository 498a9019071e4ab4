//! Tracks that are *kin*: no two of them are a pair, because of a common mark or of their tags.
//!
//! A heap of kin has no pairs, but no plane can part it. So it is taken out of its piece whole.

use super::tracks::{CENTRE, HALF, SLACK, TRAVEL, Tracks};
use crate::geometry::{Scalar, Tag};
use crate::narrow_phase::slab::Interval;
use crate::support::math::{max, min, sample};
use crate::support::simd::LANES;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use smallvec::SmallVec;

/// Each track is compared with every family so far.
const MOST_FAMILIES: usize = 8;
/// Testing so many tracks against all the others costs about what one leaf does for each.
pub(super) const MOST_STRANGERS: usize = threshold(64, 2);
/// A heap is looked for around so many tracks.
const SEEDS: usize = 8;
/// It must hold one track in so many, which bounds how many are taken out in turn.
const SMALLEST_SHARE: usize = 8;
/// Its members are within so many times the distance at which they would touch its seed.
const SPREAD: f64 = 2.0;

pub(super) type Strangers = SmallVec<[u32; MOST_STRANGERS]>;

/// What some tracks have in common.
#[derive(Clone, Copy)]
struct Kin {
    marks: u32,
    tag: Tag,
}

impl Kin {
    /// `None` if two of them all may be a pair.
    #[inline(always)]
    fn joined(self, other: Self) -> Option<Self> {
        Some(Self { marks: self.marks & other.marks, tag: self.tag.merged(&other.tag) })
            .filter(|&all| !all.may_meet(all))
    }

    #[inline(always)]
    fn may_meet(self, other: Self) -> bool {
        self.marks & other.marks == 0 && self.tag.allows(&other.tag)
    }
}

/// A box at the first and at the last time of a piece: on each axis, its min and minus its max.
type Faces = [[[f64; 2]; 3]; 2];

impl<T: Scalar> Tracks<T> {
    #[inline(always)]
    fn kin(&self, at: usize, tags: &[Tag]) -> Kin {
        Kin { marks: self.marks[at], tag: tags.get(self.ids[at] as usize).copied().unwrap_or(Tag::OPEN) }
    }

    /// The tracks without which the others are a few families of kin that can't meet, if there are at most so
    /// many. With none there is no pair to find. `tags` are by id, or none.
    pub(super) fn strangers(&self, tags: &[Tag], most: usize) -> Option<Strangers> {
        // A stranger that comes early founds a family, which makes strangers of all the others.
        let from = |first: usize| self.strangers_among((first..self.len).chain(0..first), tags, most);
        from(0).or_else(|| if most > 0 { from(self.len / 2) } else { None })
    }

    fn strangers_among(&self, order: impl Iterator<Item = usize>, tags: &[Tag], most: usize) -> Option<Strangers> {
        let (mut families, mut strangers) = (SmallVec::<[Kin; MOST_FAMILIES]>::new(), Strangers::new());
        for (at, own) in order.map(|at| (at, self.kin(at, tags))) {
            let is_apart = !own.may_meet(own) && !families.iter().any(|family| family.may_meet(own));
            let mut joined = families.iter().enumerate().filter_map(|(k, family)| Some((k, family.joined(own)?)));
            if is_apart && let Some((k, family)) = joined.next() {
                families[k] = family;
            } else if is_apart && families.len() < MOST_FAMILIES {
                families.push(own);
            } else if strangers.len() < most {
                strangers.push(at as u32);
            } else {
                return None;
            }
        }
        Some(strangers)
    }

    /// Sets, for each block, the lanes of a heap, of all the rest, and of those of the rest that may be
    /// paired with its members. Says whether there is a heap.
    pub(super) fn find_heap(&self, times: [T; 2], tags: &[Tag], [heap, rest, visitors]: [&mut Vec<u16>; 3]) -> bool {
        let is_close_kin =
            |a: usize, b: usize| self.kin(a, tags).joined(self.kin(b, tags)).is_some() && self.stay_close(a, b, times);
        // In this sample a heap of the least size has eight members on average.
        let is_likely =
            |&seed: &usize| sample(self.len, 8 * SMALLEST_SHARE).filter(|&at| is_close_kin(at, seed)).count() > 3;
        sample(self.len, SEEDS).filter(is_likely).any(|seed| {
            for lanes in [&mut *heap, &mut *rest, &mut *visitors] {
                lanes.clear();
                lanes.resize(self.len.div_ceil(LANES), 0);
            }
            let (mut kin, mut bounds, mut members) = (self.kin(seed, tags), self.faces(seed, times), 0);
            for at in 0..self.len {
                let joined = kin.joined(self.kin(at, tags));
                let is_member = joined.is_some() && self.stay_close(at, seed, times);
                if is_member {
                    let own = self.faces(at, times);
                    let faces = bounds.as_flattened_mut().as_flattened_mut().iter_mut();
                    faces.zip(own.as_flattened().as_flattened()).for_each(|(all, &own)| *all = min(own, *all));
                    (kin, members) = (joined.unwrap_or(kin), members + 1);
                }
                (if is_member { &mut *heap } else { &mut *rest })[at / LANES] |= 1 << (at % LANES);
            }
            if members < self.len.div_ceil(SMALLEST_SHARE) {
                return false;
            }
            // A member is kin to all the others, so only the rest can be visitors.
            for at in (0..self.len).filter(|&at| kin.may_meet(self.kin(at, tags))) {
                visitors[at / LANES] |= u16::from(meet(&self.faces(at, times), &bounds)) << (at % LANES);
            }
            true
        })
    }

    fn stay_close(&self, a: usize, b: usize, times: [T; 2]) -> bool {
        (0..3).all(|axis| {
            let [centres, travels, halves] = [CENTRE, TRAVEL, HALF].map(|first| &self.values[first + axis]);
            let gap = |time: T| centres[a] - centres[b] + (travels[a] - travels[b]) * time;
            times.into_iter().all(|time| gap(time).widen().abs() <= SPREAD * (halves[a] + halves[b]).widen())
        })
    }

    /// With room for the rounding of a time of entry, as at a plane, and as much again for that of `meet`.
    fn faces(&self, at: usize, times: [T; 2]) -> Faces {
        let mut faces = Faces::default();
        for a in 0..3 {
            let value = |first: usize| self.values[first + a][at].widen();
            let (centre, travel, half) = (value(CENTRE), value(TRAVEL), value(HALF));
            let half = half + 2.0 * SLACK * T::ROUNDOFF * (centre.abs() + travel.abs() + half);
            for (faces, time) in faces.iter_mut().zip(times) {
                let place = centre + travel * time.widen();
                faces[a] = [place - half, -place - half];
            }
        }
        faces
    }
}

/// Whether two boxes whose faces move evenly may overlap at one same time.
fn meet(a: &Faces, b: &Faces) -> bool {
    let mut overlap = Interval::STEP;
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let [first, last] = [0, 1].map(|time| a[time][axis][side] + b[time][axis][1 - side]);
        if min(first, last) > 0.0 {
            return false;
        } else if max(first, last) > 0.0 {
            overlap = overlap.clip(first / (first - last), first > 0.0);
        }
    }
    overlap.enter <= overlap.exit + 1e-12
}

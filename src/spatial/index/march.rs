//! Casts through a section, roughly from near to far.
//!
//! A cast that wants only its first hit takes a level a stretch at a time. Its blocks are tested with
//! no branch on the outcome, and the boxes on its way wait to be visited nearest first. So few bodies are
//! read, and each is fetched ahead.

use super::sections::{Index, Section};
use crate::geometry::Scalar;
use crate::narrow_phase::slab::Interval;
use crate::spatial::probe::{Ranking, ShapeCast, load};
use crate::spatial::soa::SoaSlice;
use crate::spatial::sorted_grid::level::Level;
use crate::spatial::sorted_grid::stride::Stride;
use crate::support::math::{max, min};
use crate::support::simd::{LANES, compress, dispatch, first_lanes, offsets_of, set_lanes};
use crate::support::tally::tally;
use core::ops::ControlFlow::{self, Continue};
use fearless_simd::{prelude::*, u32x16};

/// The most cells on each axis that the first stretch crosses. A longer one tests more boxes past the hit,
/// and a shorter one is more often followed by another. Set by the `queries` benchmark.
const FIRST_STRETCH: [f64; 3] = [7.0, 1.8, 1.8];
/// So many stretches are that short. A cast that gets further takes ever longer ones.
const SHORT_STRETCHES: usize = 12;
/// How much longer the next one is: after a walk, and after a long walk, which may have cost a search of a tree.
const GROWTH: [f64; 2] = [2.0, 16.0];
/// So many times, a long stretch after an empty one is cut short at its first box, and the march starts afresh there.
/// That spares it all the boxes that lie behind a hit across a void.
const MOST_LEAPS: usize = 4;
/// So many boxes can wait. One's place among them is the low byte of its key.
const ROOM: usize = 3 * LANES;
/// On a walk they are visited once there are so many. More would delay the first visit.
const FOUND_ON_A_WALK: usize = 4;
/// Boxes are ordered by when the cast enters them, in so many ticks to its whole path.
const TICKS: f64 = (1 << 21) as f64;

/// Whoever asks for a cast.
pub(crate) struct Caster<'a> {
    /// Is told of each id some time before its visit.
    pub fetch: &'a dyn Fn(u32),
    /// Is called while what was fetched is on its way, and may do other work.
    pub meanwhile: &'a dyn Fn(),
    /// May lower the cast's `until`.
    pub visit: &'a mut dyn FnMut(u32) -> ControlFlow<()>,
}

/// The boxes that wait for their visit.
struct Queue<'a, T: Scalar> {
    boxes: SoaSlice<'a, T>,
    cast: &'a ShapeCast<T>,
    /// The same, up to the end of the stretch.
    near: &'a ShapeCast<T>,
    caster: Caster<'a>,
    ticks: [u32; ROOM],
    offsets: [u32; ROOM],
    len: usize,
    /// Whether the last walk found a box.
    has_met_any: bool,
}

impl<T: Scalar> Queue<'_, T> {
    /// Adds these lanes of a block, given their ranks. There must be room for a block.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, len: usize, (at, lanes): (usize, u32), ranks: [T; LANES]) -> usize {
        compress(simd, &ticks(simd, ranks).to_array(), lanes, &mut self.ticks[len..]);
        len + offsets_of(simd, at, lanes, &mut self.offsets[len..])
    }

    /// Adds what a search has found, and empties the queue if it then has `most`.
    #[inline(never)]
    fn push(&mut self, at: usize, lanes: u32, most: usize) -> ControlFlow<()> {
        let (block, mut ranks) = (self.boxes.block(at), [T::NIL; LANES]);
        dispatch!(simd => {
            self.near.rank(simd, block, block, &mut ranks);
            self.len = self.add(simd, self.len, (at, lanes), ranks);
        });
        self.has_met_any = true;
        if self.len >= most { self.empty() } else { Continue(()) }
    }

    /// Adds the boxes of these runs that are on the way.
    #[inline(always)]
    fn push_runs<S: Simd>(&mut self, simd: S, runs: &[[u32; 2]]) -> ControlFlow<()> {
        let (near, mut len) = (self.near.clone(), self.len);
        let sides = SoaSlice { coords: near.in_order_met(self.boxes.coords), ..self.boxes }.equalised();
        for &[start, end] in runs {
            let (mut at, end) = (start as usize, end as usize);
            loop {
                let mut ranks = [T::NIL; LANES];
                let lanes = near.rank_in_order_met(simd, sides.block(at), &mut ranks) & first_lanes(end - at);
                len = self.add(simd, len, (at, lanes), ranks);
                if len > ROOM - LANES {
                    self.len = core::mem::take(&mut len);
                    self.empty()?;
                }
                at += LANES;
                if at >= end {
                    break;
                }
            }
        }
        self.len = len;
        Continue(())
    }

    /// Visits the boxes from near to far, for as long as the cast reaches them.
    #[inline(never)]
    fn empty(&mut self) -> ControlFlow<()> {
        let (len, Caster { fetch, meanwhile, visit }) = (core::mem::take(&mut self.len), &mut self.caster);
        let keys = &mut self.ticks[..len];
        let id = |key: u32| self.boxes.ids[self.offsets[usize::from(key as u8)] as usize];
        // The two least keys. Most casts need no more, and are spared a sort.
        let [mut first, mut second] = [u32::MAX; 2];
        for (place, key) in (0..).zip(&mut *keys) {
            *key = *key << 8 | place;
            (first, second) = (first.min(*key), second.min(first.max(*key)));
        }
        let is_reached = |key: u32| f64::from(key >> 8) <= self.cast.limit().widen() * TICKS + 1.0;
        if is_reached(first) {
            [first, if second == u32::MAX { first } else { second }].into_iter().for_each(|key| fetch(id(key)));
            meanwhile();
            visit(id(first))?;
            if is_reached(second) {
                keys.sort_unstable();
                for at in (1..len).take_while(|&at| is_reached(keys[at])) {
                    fetch(id(keys[(at + 1).min(len - 1)]));
                    visit(id(keys[at]))?;
                }
            }
        }
        self.near.until.set(min(self.near.limit(), self.cast.limit()));
        Continue(())
    }
}

/// Rounded to nearest.
#[inline(always)]
fn ticks<S: Simd, T: Scalar>(simd: S, mut ranks: [T; LANES]) -> u32x16<S> {
    let width = T::Wide::<S>::LEN;
    for part in 0..LANES / width {
        let at = part * width;
        (load(simd, &ranks, at) * T::narrow(TICKS) + T::ROUNDER).store_slice(&mut ranks[at..at + width]);
    }
    T::low_bits_of(simd, &ranks) - T::ROUNDER.low_bits()
}

impl<T: Scalar> Index<T> {
    /// Visits the ids of at least the section's boxes that the cast touches by its `until`. If `in_stretches`,
    /// it stops sooner when that is lowered, and may repeat a box. Else each comes once.
    #[inline(never)]
    pub fn cast(
        &self,
        section: &Section<T>,
        cast: &ShapeCast<T>,
        in_stretches: bool,
        caster: Caster,
    ) -> ControlFlow<()> {
        let (near, ticks, offsets) = (&cast.clone(), [0; ROOM], [0; ROOM]);
        let caster = Caster { visit: &mut *caster.visit, ..caster };
        let queue = &mut Queue { boxes: self.boxes(), cast, near, caster, ticks, offsets, len: 0, has_met_any: false };
        match section.level() {
            None => self.search_nearest(section, cast, &mut |block, lanes| queue.push(block, lanes, 1)),
            Some(level) if in_stretches => dispatch!(simd => self.march(simd, (section, level), queue)),
            Some(level) => self.queue_along((section, level), Interval::STEP, queue).map_continue(drop),
        }
    }

    /// Says whether the way was long.
    #[inline(never)]
    fn queue_along(
        &self,
        level: (&Section<T>, &Level<T>),
        stretch: Interval,
        queue: &mut Queue<T>,
    ) -> ControlFlow<(), bool> {
        // A walk can take much of the stack, so no other cast may begin on top of it.
        let meanwhile = core::mem::replace(&mut queue.caster.meanwhile, &|| ());
        let (near, found) = (queue.near, &mut |block, lanes| queue.push(block, lanes, FOUND_ON_A_WALK));
        let was_long = self.query_along(level, (&near.path, near), stretch, found)?;
        queue.caster.meanwhile = meanwhile;
        queue.empty().map_continue(|()| was_long)
    }

    #[inline(always)]
    fn march<S: Simd>(
        &self,
        simd: S,
        (section, level): (&Section<T>, &Level<T>),
        queue: &mut Queue<T>,
    ) -> ControlFlow<()> {
        let (cast, view, starts) = (queue.cast, self.level_view(level), self.buckets(level));
        let mut boxes = [[0; 2]; 2 * LANES];
        let (stride, buckets) = (Stride::new(level, &cast.path), starts.len() - 1);
        let first_step = max(stride.time_to_cross(FIRST_STRETCH), 1e-6);
        let (mut from, mut step, mut leaps) = (0.0, first_step, 0);
        for taken in 0.. {
            let stretch = Interval { enter: from, exit: min(from + step, cast.limit().widen()) };
            queue.near.until.set(T::narrow_up(stretch.exit));
            from += step;
            if taken < SHORT_STRETCHES
                && let Some(runs) = stride.runs(simd, level, stretch)
            {
                let mut len = 0;
                for lane in set_lanes(runs.lanes) {
                    tally(1);
                    let first = runs.first[lane % LANES] as usize;
                    let end = first + runs.len[lane % LANES] as usize;
                    boxes[len % (2 * LANES)] = [starts[first], starts[end.min(buckets)]];
                    view.prefetch_block(starts[first] as usize);
                    len += 1;
                    if end > buckets {
                        boxes[len % (2 * LANES)] = [starts[0], starts[end - buckets]];
                        len += 1;
                    }
                }
                queue.push_runs(simd, &boxes[..len])?;
                if queue.len > 0 {
                    queue.empty()?;
                }
            } else if !core::mem::take(&mut queue.has_met_any)
                && leaps < MOST_LEAPS
                && step > first_step
                && let Some(time) = self.clear_until((section, level), queue.near, stretch)
            {
                if time < f64::INFINITY {
                    (from, step, leaps) = (min(time, stretch.exit), first_step, leaps + 1);
                    continue;
                }
                step *= GROWTH[1];
            } else {
                step *= GROWTH[usize::from(self.queue_along((section, level), stretch, queue)?)];
            }
            if from >= cast.limit().widen() {
                break;
            }
        }
        Continue(())
    }
}

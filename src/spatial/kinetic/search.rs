//! The recursion over pieces of space and time.
//!
//! Each pair comes once. Two tracks that both go to both sides of a plane are found on the side with
//! more tracks, wherever they meet, as the cuts below it part only what doesn't meet. On the other side
//! they get a common mark. In time, the pair's entry decides.

use super::cut::{Cut, LEAF, Sides};
use super::kin::MOST_STRANGERS;
use super::tracks::Tracks;
use crate::geometry::{Pair, Scalar, Tag};
use crate::support::buffer;
use crate::support::collect::retain;
use crate::support::simd::{LANES, dispatch, first_lanes};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Break, Continue};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// No path of cuts is longer, which bounds the stack and the copies that are held at once.
const DEEPEST: u32 = 96;
/// Deeper than this, time is only halved, so that lopsided cuts can't use up the depth.
const DEEPEST_RUSH: u32 = 16;
/// The search gives up past so many pairs for each track, which would take too much memory. Those
/// that tags forbid count too, as they take time.
const MOST_PAIRS: usize = threshold(64, 4);
/// It also gives up past so many blocks for each track and each cube root of their number: some four
/// times what it takes where every track crosses the whole crowd. Boxes too long to part cause that.
const MOST_BLOCKS: usize = 32;
/// Blocks are counted in lots of so many, so that their limit fits 32 bits for any scene that memory does.
const LOT: usize = threshold(16, 1);
/// Up to so many tracks that can't be cut are tested whole, as that costs about what looking for a heap does.
const SMALLEST_HEAP: usize = threshold(512, 6);
/// A piece has so few tracks that another thread is not worth its scratch space.
const SMALLEST_SHARED: usize = threshold(512, 8);

/// A search's input, output and scratch space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kinetic<T> {
    pub tracks: Tracks<T>,
    worker: Worker<T>,
}

#[derive(Clone, Debug, Default)]
struct Worker<T> {
    pairs: Vec<Pair>,
    /// Tracks that were sent to a side, and tests of two.
    tested: u64,
    /// Lots of blocks, and pairs, that the budget doesn't know of yet.
    unpaid: [usize; 2],
    spare: Vec<(Tracks<T>, Sides)>,
}

/// The lots and pairs that all workers have spent, and how many they may.
struct Budget {
    spent: [AtomicUsize; 2],
    limits: [usize; 2],
}

#[derive(Clone, Copy)]
struct Piece<'a, T> {
    times: [T; 2],
    depth: u32,
    /// The next mark to give, or 0 if they have run out.
    mark: u32,
    /// Among how many threads' shares its work is to go.
    shares: usize,
    budget: &'a Budget,
    /// By id, or none.
    tags: &'a [Tag],
}

impl<T: Scalar> Kinetic<T> {
    /// Finds at least the pairs of tracks that overlap at one same time and that `tags` allow, each once. If it
    /// gives up, which doesn't depend on the threads, it says false and has no pairs.
    #[inline(never)]
    pub fn search(&mut self, tags: &[Tag]) -> bool {
        self.clear();
        let (bytes, len, worker) = (self.bytes(), self.tracks.len, &mut self.worker);
        let lots = MOST_BLOCKS / LOT * (4 + libm::cbrt(len as f64) as usize);
        let budget =
            Budget { spent: Default::default(), limits: [lots, MOST_PAIRS].map(|each| each.saturating_mul(len)) };
        let (capacity, shares) = (worker.pairs.capacity(), Threads::for_work(16 * len).shares());
        let whole = Piece { times: [T::NIL, T::one()], depth: 0, mark: 2, shares, budget: &budget, tags };
        let is_done = worker.divide(&self.tracks, whole).is_continue() && worker.pay(&budget).is_continue();
        if !is_done {
            self.clear();
        }
        buffer::keep_headroom(&mut self.worker.pairs, capacity);
        if self.bytes() != bytes {
            self.worker.add_headroom();
        }
        is_done
    }

    pub fn clear(&mut self) {
        self.worker.pairs.clear();
        (self.worker.tested, self.worker.unpaid) = (0, [0; 2]);
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.worker.pairs
    }

    /// The work of the last search, in tests of one box.
    pub fn tested(&self) -> u64 {
        self.worker.tested
    }

    pub fn bytes(&self) -> usize {
        let spare = |(tracks, sides): &(Tracks<T>, Sides)| {
            tracks.bytes() + sides.iter().flatten().map(buffer::bytes).sum::<usize>()
        };
        let lists = buffer::bytes(&self.worker.pairs) + buffer::bytes(&self.worker.spare);
        lists + self.tracks.bytes() + self.worker.spare.iter().map(spare).sum::<usize>()
    }
}

impl<T: Scalar> Worker<T> {
    /// So that a like search allocates nothing. Each depth gets the room that the one above it has needed, which
    /// is about twice its own, and there is one depth more than any search has reached.
    fn add_headroom(&mut self) {
        if self.spare.first().is_some_and(|(deepest, _)| deepest.most > 0) {
            self.spare.insert(0, Default::default());
        }
        for depth in 1..self.spare.len() {
            let (deeper, room) = (depth - 1, self.spare[depth].0.most);
            let above = self.spare.get(depth + 1).map_or(room, |(tracks, _)| tracks.most);
            let (tracks, sides) = &mut self.spare[deeper];
            tracks.reserve(room);
            sides.iter_mut().flatten().for_each(|side| buffer::reserve(side, above.div_ceil(LANES)));
        }
    }

    fn divide(&mut self, tracks: &Tracks<T>, piece: Piece<T>) -> ControlFlow<()> {
        let may_have_heap = tracks.len > SMALLEST_HEAP && !piece.tags.is_empty();
        let strangers = tracks.strangers(piece.tags, if may_have_heap { MOST_STRANGERS } else { 0 });
        if strangers.as_ref().is_some_and(|strangers| strangers.is_empty()) {
            return Continue(());
        } else if tracks.len <= LEAF || piece.depth == DEEPEST || piece.mark == 0 {
            return self.test_pairs(tracks, tracks.len, piece);
        }
        self.spend(tracks.len.div_ceil(LANES), 0, piece.budget)?;
        self.tested += tracks.len as u64;
        let (mut part, mut sides) = self.spare.pop().unwrap_or_default();
        if let Some(strangers) = strangers {
            let outcome = self.test_strangers(tracks, &strangers, piece, &mut part, &mut sides);
            self.spare.push((part, sides));
            return outcome;
        }
        let ([first, last], deeper) = (piece.times, Piece { depth: piece.depth + 1, ..piece });
        let has_heap = |[[heap, rest], [visitors, _], _]: &mut Sides| {
            tracks.find_heap(piece.times, piece.tags, [heap, rest, visitors])
        };
        let outcome = match dispatch!(simd => tracks.cut(simd, piece.times, &mut sides)) {
            Cut::Space { axis, counts } => {
                self.both(tracks.len, deeper, &mut part, &|worker, side, mut piece, part| {
                    let is_marked = side == usize::from(counts[1] <= counts[0]);
                    let mark = if is_marked { piece.mark } else { 0 };
                    part.select(0, tracks, [&sides[axis][side], &sides[axis][1 - side]], mark);
                    piece.mark <<= u32::from(is_marked);
                    worker.divide(part, piece)
                })
            }
            // A heap would be copied into every slice of time.
            Cut::Time(_) if may_have_heap && has_heap(&mut sides) => {
                self.take_out_heap(tracks, deeper, &mut part, &sides)
            }
            // In a shorter time, no track moves by more than its slack.
            Cut::Time(planes) if (last - first).widen() > 4.0 * T::ROUNDOFF => {
                let rush = if piece.depth < DEEPEST_RUSH { tracks.edge_of_rush(piece.times, &planes) } else { None };
                let cut = rush.unwrap_or((first + last) * T::narrow(0.5));
                // Nothing is copied, so the halves can use the same scratch space.
                self.spare.push((part, sides));
                return self.both(tracks.len, deeper, &mut Tracks::default(), &|worker, half, piece, _| {
                    worker.divide(tracks, Piece { times: [[first, cut], [cut, last]][half], ..piece })
                });
            }
            _ if tracks.len > SMALLEST_HEAP && has_heap(&mut sides) => {
                self.take_out_heap(tracks, deeper, &mut part, &sides)
            }
            _ => self.test_pairs(tracks, tracks.len, piece),
        };
        self.spare.push((part, sides));
        outcome
    }

    /// For tracks of which every pair has one of these strangers.
    fn test_strangers(
        &mut self,
        tracks: &Tracks<T>,
        strangers: &[u32],
        piece: Piece<T>,
        part: &mut Tracks<T>,
        [[few, rest], ..]: &mut Sides,
    ) -> ControlFlow<()> {
        few.clear();
        few.resize(tracks.len.div_ceil(LANES), 0);
        strangers.iter().for_each(|&at| few[at as usize / LANES] |= 1 << (at as usize % LANES));
        rest.clear();
        rest.extend(few.iter().zip((0..).step_by(LANES)).map(|(few, at)| !few & first_lanes(tracks.len - at) as u16));
        part.select(0, tracks, [few, few], 0);
        part.select(strangers.len(), tracks, [rest, rest], piece.mark);
        self.test_pairs(part, strangers.len(), piece)
    }

    /// The sides are as `find_heap` left them.
    fn take_out_heap(
        &mut self,
        tracks: &Tracks<T>,
        piece: Piece<T>,
        part: &mut Tracks<T>,
        [[heap, rest], [visitors, _], _]: &Sides,
    ) -> ControlFlow<()> {
        // Two visitors are found among the rest, so they get a mark. So do the members, to spare them the tags.
        part.select(0, tracks, [visitors, visitors], piece.mark);
        let seekers = part.len;
        part.select(seekers, tracks, [heap, heap], piece.mark << 1);
        self.test_pairs(part, seekers, piece)?;
        part.select(0, tracks, [rest, rest], 0);
        self.divide(part, piece)
    }

    /// Searches the two halves of a piece of `len` tracks, and leaves their pairs in that order.
    fn both(&mut self, len: usize, piece: Piece<T>, part: &mut Tracks<T>, half: &Half<T>) -> ControlFlow<()> {
        if piece.shares == 1 || len <= SMALLEST_SHARED {
            return (0..2).try_for_each(|which| half(self, which, piece, part));
        }
        let (piece, mut other) = (Piece { shares: piece.shares.div_ceil(2), ..piece }, Self::default());
        let (mut first, mut second) = (Continue(()), Continue(()));
        Threads::for_work(usize::MAX).join(
            || first = half(self, 0, piece, part),
            || second = half(&mut other, 1, piece, &mut Tracks::default()),
        );
        first?;
        second?;
        self.pairs.append(&mut other.pairs);
        self.tested += other.tested;
        other.pay(piece.budget)
    }

    /// Tests at least the first `seekers` tracks against all later ones.
    #[inline(never)]
    fn test_pairs(&mut self, tracks: &Tracks<T>, seekers: usize, piece: Piece<T>) -> ControlFlow<()> {
        // An entry at the very end of a piece belongs to the next, if there is one.
        let [from, until] = piece.times;
        let times = [from, -(-until).step_up_if(until < T::one())];
        for at in (0..seekers).step_by(LANES) {
            let before = self.pairs.len();
            dispatch!(simd => tracks.pair_block(simd, at, times, &mut self.pairs));
            self.tested += (LANES * (tracks.len - at)) as u64;
            self.spend(tracks.len - at, self.pairs.len() - before, piece.budget)?;
            if !piece.tags.is_empty() {
                let allowed = |pair: Pair| piece.tags[pair.i as usize].allows(&piece.tags[pair.j as usize]);
                let kept = retain(&mut self.pairs[before..], allowed).len();
                self.pairs.truncate(before + kept);
            }
        }
        Continue(())
    }

    #[inline(always)]
    fn spend(&mut self, blocks: usize, pairs: usize, budget: &Budget) -> ControlFlow<()> {
        self.unpaid = [self.unpaid[0] + blocks.div_ceil(LOT), self.unpaid[1] + pairs];
        // The threads share the counters, so they are seldom touched.
        if self.unpaid[0] + self.unpaid[1] < threshold(1 << 9, 1) { Continue(()) } else { self.pay(budget) }
    }

    fn pay(&mut self, budget: &Budget) -> ControlFlow<()> {
        let unpaid = core::mem::take(&mut self.unpaid);
        let is_over =
            |k: usize| budget.spent[k].fetch_add(unpaid[k], Relaxed).saturating_add(unpaid[k]) > budget.limits[k];
        if is_over(0) | is_over(1) { Break(()) } else { Continue(()) }
    }
}

/// Searches the first or the second half of a piece, with scratch space for its tracks.
type Half<'a, T> = dyn Fn(&mut Worker<T>, usize, Piece<T>, &mut Tracks<T>) -> ControlFlow<()> + Sync + 'a;

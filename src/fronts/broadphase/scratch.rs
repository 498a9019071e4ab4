//! The buffers of an update. Nothing in them outlasts it, so a clone starts with its own.

use crate::fronts::grid::spatial_hash_grid::SpatialHashGrid;
use crate::geometry::{Pair, Scalar};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::dynamic_bvh::gather::Finds;
use crate::support::arena::NONE;
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::simd::{LANES, lanes_at};
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::ops::Range;

/// What is to become of the links.
#[derive(Default)]
pub(super) struct Edits {
    /// New links whose bodies touch, and new ones whose bodies don't.
    pub touching: Vec<[u32; 2]>,
    pub apart: Vec<[u32; 2]>,
    pub dropped: Vec<u32>,
    /// Old links that may have to gain or lose their id, and whether their bodies touch.
    pub doubtful: Vec<(u32, bool)>,
    /// What the grid has found between bodies with long lists, to be looked up together.
    pub crowded: Vec<[u32; 2]>,
}

impl Edits {
    /// How many links may be new.
    pub fn found(&self) -> usize {
        self.touching.len() + self.apart.len() + self.crowded.len()
    }

    fn clear(&mut self) {
        self.touching.clear();
        self.apart.clear();
        self.dropped.clear();
        self.doubtful.clear();
        self.crowded.clear();
    }

    fn append(&mut self, other: &mut Self) {
        self.touching.append(&mut other.touching);
        self.apart.append(&mut other.apart);
        self.dropped.append(&mut other.dropped);
        self.doubtful.append(&mut other.doubtful);
        self.crowded.append(&mut other.crowded);
    }
}

/// Ids that are written a block at a time. There is always a block of room after them.
#[derive(Debug, Default)]
pub(super) struct Ids {
    values: Vec<u32>,
    pub len: usize,
}

impl Ids {
    /// Makes room for so many more.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize) {
        if self.values.len() < self.len + more + LANES {
            buffer::resize(&mut self.values, 2 * (self.len + more) + 64 * LANES, NONE);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, id: u32) {
        self.make_room(1);
        self.values[self.len] = id;
        self.len += 1;
    }

    /// Adds a range of `ids`, which has a block of room after it.
    #[inline(always)]
    pub fn add(&mut self, (ids, range): (&[u32], Range<usize>)) {
        self.make_room(range.len());
        let out = &mut self.values[self.len..];
        out[..LANES].copy_from_slice(lanes_at(ids, range.start));
        if range.len() > LANES {
            out[..range.len()].copy_from_slice(&ids[range.clone()]);
        }
        self.len += range.len();
    }

    /// The ids, and whatever lies after them.
    #[inline(always)]
    pub fn padded(&mut self) -> &mut [u32] {
        &mut self.values
    }

    pub fn bytes(&self) -> usize {
        buffer::bytes(&self.values)
    }
}

/// The space and the output of one share of the work.
#[derive(Default)]
pub(super) struct Worker {
    pub edits: Edits,
    /// By tree.
    pub finds: [Finds; 2],
    pub found: Ids,
    pub sorted: Vec<(u32, u32)>,
    pub nodes_opened: usize,
}

/// The first worker has the output of all.
#[derive(Default)]
pub(super) struct Workers {
    pub first: Worker,
    others: Vec<Worker>,
}

impl Workers {
    /// `room` is how many links may change in a step much like the last.
    pub fn reset(&mut self, room: usize) {
        let Worker { edits, finds, found, nodes_opened, .. } = &mut self.first;
        finds.iter_mut().for_each(Finds::reserve);
        found.make_room(0);
        edits.clear();
        buffer::reserve_generously(&mut edits.touching, room);
        buffer::reserve_generously(&mut edits.apart, room);
        buffer::reserve_generously(&mut edits.dropped, room);
        buffer::reserve_generously(&mut edits.doubtful, room);
        *nodes_opened = 0;
    }

    /// Cuts `0..len` into shares. The output is in their order, so it doesn't depend on the cut.
    pub fn share(&mut self, threads: Threads, len: usize, work: &(dyn Fn(&mut Worker, Range<usize>) + Sync)) {
        let shares = threads.shares();
        if shares == 1 {
            return work(&mut self.first, 0..len);
        }
        self.others.resize_with(self.others.len().max(shares - 1), Worker::default);
        let (workers, each) = (core::iter::once(&mut self.first).chain(&mut self.others), len.div_ceil(shares));
        threads.for_each(workers.take(shares).enumerate(), |(share, worker)| {
            work(worker, len.min(share * each)..len.min((share + 1) * each));
        });
        for other in &mut self.others {
            self.first.edits.append(&mut other.edits);
            self.first.nodes_opened += core::mem::take(&mut other.nodes_opened);
        }
    }

    fn bytes(&self) -> usize {
        let bytes = |Worker { edits, finds, found, sorted, .. }: &Worker| {
            let new = buffer::bytes(&edits.touching) + buffer::bytes(&edits.apart) + buffer::bytes(&edits.crowded);
            let old = buffer::bytes(&edits.dropped) + buffer::bytes(&edits.doubtful);
            new + old + finds[0].bytes() + finds[1].bytes() + found.bytes() + buffer::bytes(sorted)
        };
        bytes(&self.first) + self.others.iter().map(bytes).sum::<usize>()
    }
}

#[derive(Default)]
pub(super) struct Scratch<T: Scalar> {
    pub workers: Workers,
    /// The slots and id of each new pair, and in the same order their links.
    pub new_pairs: Vec<([u32; 2], u32)>,
    pub new_links: Vec<u32>,
    /// For each tree of fat boxes, the leaves in which a body has shifted.
    pub leaves: [BitSet; 2],
    /// By leaf, the lanes that escaped. All zero between uses.
    pub lanes: [Vec<u16>; 2],
    pub seekers: Vec<u32>,
    pub marked_links: BitSet,
    /// The slots that go through the grid, and the boxes of the last of them, which are fast.
    pub movers: Vec<u32>,
    pub fast_boxes: Vec<MovingBox<T>>,
    pub grid: SpatialHashGrid<T>,
    pub grid_pairs: Vec<Pair>,
    /// An index in `movers`, and a slot.
    pub near: Vec<[u32; 2]>,
    /// The ids of the watched pairs that have an awake body.
    pub due_watches: Vec<u32>,
}

impl<T: Scalar> Scratch<T> {
    pub fn bytes(&self) -> usize {
        let sets: usize = self.leaves.iter().chain([&self.marked_links]).map(BitSet::bytes).sum();
        let slow = buffer::bytes(&self.new_links)
            + buffer::bytes(&self.new_pairs)
            + buffer::bytes(&self.seekers)
            + buffer::bytes(&self.due_watches)
            + self.workers.bytes();
        let fast = buffer::bytes(&self.movers)
            + buffer::bytes(&self.fast_boxes)
            + buffer::bytes(&self.grid_pairs)
            + buffer::bytes(&self.near);
        sets + slow + fast + self.grid.heap_bytes() + self.lanes.iter().map(buffer::bytes).sum::<usize>()
    }
}

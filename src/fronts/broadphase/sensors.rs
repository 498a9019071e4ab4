//! What is remembered of each pair with a sensor, and the events that nobody has read yet.

use super::keyed_event::KeyedEvent;
use crate::geometry::Scalar;
use crate::support::arena::{NONE, clone_by_field};
use crate::support::bit_set::BitSet;
use crate::support::buffer;
use crate::support::threshold::threshold;
use alloc::vec::Vec;
use nalgebra::{Point3, Vector3};

/// So many unread events are kept whole. A program that never reads them must not run out of memory.
const BACKLOG: usize = threshold(1 << 16, 1 << 10);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch<T: Scalar> {
    pub id: u32,
    /// Whether its last event was an `Enter`.
    pub inside: bool,
    /// Whether that event was a prediction that no position has borne out yet.
    pub foreseen: bool,
    /// Those of its last event.
    pub point: Point3<T>,
    pub normal: Vector3<T>,
}

pub(super) struct Sensors<K, T: Scalar> {
    /// How many bodies are sensors.
    pub bodies: usize,
    /// One for each pair with a sensor.
    pub watches: Vec<Watch<T>>,
    /// By id, the index of the pair's watch.
    places: Vec<u32>,
    /// The slots whose old pairs may have no watch.
    pub to_review: BitSet,
    pub unread: Vec<KeyedEvent<K, T>>,
    pub read: Vec<KeyedEvent<K, T>>,
    /// This update's events, numbered in the order of each pair's.
    pub fresh: Vec<(KeyedEvent<K, T>, usize)>,
}

clone_by_field!([K: Clone, T: Scalar] Sensors<K, T>: bodies, watches, places, to_review, unread; read, fresh);

impl<K, T: Scalar> Default for Sensors<K, T> {
    fn default() -> Self {
        let (watches, places, to_review, unread, read, fresh) = Default::default();
        Self { bodies: 0, watches, places, to_review, unread, read, fresh }
    }
}

impl<K: Copy + Ord, T: Scalar> Sensors<K, T> {
    /// Takes note of whether a slot's body was a sensor, and is one.
    #[inline]
    pub fn count(&mut self, slot: u32, was: bool, is: bool) {
        self.bodies = self.bodies + usize::from(is) - usize::from(was);
        if is && !was {
            self.to_review.insert(slot);
        }
    }

    #[inline]
    pub fn place(&self, id: u32) -> Option<usize> {
        self.places.get(id as usize).filter(|&&at| at != NONE).map(|&at| at as usize)
    }

    /// The pair's watch, which is new and outside if it had none.
    pub fn watch(&mut self, id: u32) -> &mut Watch<T> {
        let at = self.place(id).unwrap_or_else(|| {
            buffer::set_padded(&mut self.places, id as usize, self.watches.len() as u32, NONE);
            self.watches.push(Watch {
                id,
                inside: false,
                foreseen: false,
                point: Point3::origin(),
                normal: Vector3::x(),
            });
            self.watches.len() - 1
        });
        &mut self.watches[at]
    }

    pub fn forget(&mut self, id: u32) -> Option<Watch<T>> {
        let at = self.place(id)?;
        let watch = self.watches.swap_remove(at);
        if let Some(moved) = self.watches.get(at) {
            self.places[moved.id as usize] = at as u32;
        }
        self.places[id as usize] = NONE;
        Some(watch)
    }

    /// Adds this update's events to the unread ones, and keeps room for an update much like it.
    pub fn publish(&mut self, ids: usize) {
        let (old, new) = (self.unread.len(), self.unread.len() + self.fresh.len());
        if new > BACKLOG && (old.max(1) - 1).leading_zeros() > (new - 1).leading_zeros() {
            self.cancel_visits();
        }
        self.fresh.sort_unstable_by_key(|(event, number)| (event.time.to_bits(), event.keys, *number));
        self.unread.extend(self.fresh.drain(..).map(|(event, _)| event));
        let room = self.watches.len() + self.bodies.min(ids);
        buffer::reserve_generously(&mut self.watches, room);
        buffer::reserve_generously(&mut self.fresh, room);
        buffer::reserve_generously(&mut self.unread, room);
        buffer::reserve_generously(&mut self.read, room);
        buffer::reserve(&mut self.places, ids);
    }

    /// Drops each pair's unread events two at a time, oldest first, which keeps them alternating.
    #[cold]
    fn cancel_visits(&mut self) {
        let mut order: Vec<_> = self.unread.iter().enumerate().map(|(at, event)| (event.keys, at)).collect();
        order.sort_unstable();
        let odd = order.chunk_by(|a, b| a.0 == b.0).filter(|events| events.len() % 2 == 1);
        let mut kept: Vec<_> = odd.map(|events| events[events.len() - 1].1).collect();
        kept.sort_unstable();
        kept.iter().enumerate().for_each(|(to, &from)| self.unread[to] = self.unread[from]);
        self.unread.truncate(kept.len());
    }

    pub fn bytes(&self) -> usize {
        let events = buffer::bytes(&self.unread) + buffer::bytes(&self.read) + buffer::bytes(&self.fresh);
        events + buffer::bytes(&self.watches) + buffer::bytes(&self.places) + self.to_review.bytes()
    }
}

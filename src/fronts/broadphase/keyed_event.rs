//! An event between two keys.

use super::pairs::PairId;
use crate::geometry::Scalar;
use crate::narrow_phase::event::{Event, EventKind, Triangles};
use nalgebra::{Point3, Vector3};

/// An [`Event`](crate::Event) between two bodies of a [`BroadPhase`](crate::BroadPhase).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyedEvent<K, T: Scalar> {
    /// From the start of the step.
    pub time: f64,
    /// The smaller first.
    pub keys: (K, K),
    /// The id of their pair.
    pub id: PairId,
    /// Where they touch.
    pub point: Point3<T>,
    /// A unit vector from the first body to the second.
    pub normal: Vector3<T>,
    /// An impact, or the entering or leaving of a sensor.
    pub kind: EventKind,
    /// As [`Event::conservative`](crate::Event::conservative).
    pub conservative: bool,
    /// As [`Event::stopped_early`](crate::Event::stopped_early).
    pub stopped_early: bool,
    pub(crate) triangles: Triangles,
}

impl<K, T: Scalar> KeyedEvent<K, T> {
    #[inline]
    pub(super) fn new(keys: (K, K), id: PairId, event: Event<T>) -> Self {
        let Event { time, point, normal, kind, conservative, stopped_early, triangles, .. } = event;
        Self { time, keys, id, point, normal, kind, conservative, stopped_early, triangles }
    }

    /// As [`Event::triangles`](crate::Event::triangles), in the order of the keys. A leave that wasn't
    /// foreseen names none.
    pub fn triangles(&self) -> [Option<usize>; 2] {
        self.triangles.indices()
    }
}

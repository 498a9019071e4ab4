//! What a query found.

use super::Real;
use super::values::swgf_vec3;
use crate::boundary::memory::{Grows, grows};
use crate::boundary::types::{Flag, SWG_NONE, index_or_none};
use sweptgrid::{NearestHit, RayHit, ShapeHit};

/// The answer to a ray, a shape cast or a search for the nearest body. What doesn't apply is zero, or `SWG_NONE`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swgf_hit {
    /// The bytes that the library filled.
    pub size: u32,
    /// Whether there is a hit at all.
    pub found: Flag,
    /// Whether the cast shape spins, so that the time may be early by the tolerance.
    pub conservative: Flag,
    /// As in an event.
    pub stopped_early: Flag,
    /// The body's index or key.
    pub id: u64,
    /// Of a ray or a cast. It is zero if that starts in contact.
    pub time: Real,
    /// To the nearest body. It is zero from inside.
    pub distance: Real,
    /// How far a cast that starts in contact would have to move along the normal to only touch.
    pub depth: Real,
    /// Where they touch, or the body's nearest point.
    pub point: swgf_vec3,
    /// A unit vector out of the body that a ray or a cast hit. For a ray from inside it is against the direction.
    pub normal: swgf_vec3,
    /// The triangle of a mesh or a height field that was hit.
    pub triangle: u32,
    /// The cast shape's own triangle that touches.
    pub mover_triangle: u32,
    /// Zero.
    pub reserved: Real,
}

grows!(swgf_hit, reserved);

/// How the library names a body: by index, by key, or not at all.
pub(super) trait Id: Copy {
    fn wide(self) -> u64;
}

impl Id for usize {
    #[inline(always)]
    fn wide(self) -> u64 {
        self as u64
    }
}

impl Id for u64 {
    #[inline(always)]
    fn wide(self) -> u64 {
        self
    }
}

impl Id for () {
    fn wide(self) -> u64 {
        0
    }
}

impl swgf_hit {
    pub(super) fn miss() -> Self {
        Self { size: Self::SIZE, triangle: SWG_NONE, mover_triangle: SWG_NONE, ..Self::default() }
    }

    pub(super) fn on(id: impl Id) -> Self {
        Self { found: 1, id: id.wide(), ..Self::miss() }
    }

    pub(super) fn of_ray(hit: RayHit<Real, impl Id>) -> Self {
        let (point, normal, triangle) = (hit.point.into(), hit.normal.into(), index_or_none(hit.triangle()));
        Self { time: hit.time, point, normal, triangle, ..Self::on(hit.index) }
    }

    pub(super) fn of_nearest(hit: NearestHit<Real, impl Id>) -> Self {
        let (point, triangle) = (hit.point.into(), index_or_none(hit.triangle()));
        Self { distance: hit.distance, point, triangle, ..Self::on(hit.index) }
    }

    pub(super) fn of_cast(hit: ShapeHit<Real, impl Id>) -> Self {
        Self {
            conservative: hit.conservative.into(),
            stopped_early: hit.stopped_early.into(),
            time: hit.time,
            depth: hit.depth,
            point: hit.point.into(),
            normal: hit.normal.into(),
            triangle: index_or_none(hit.triangle()),
            mover_triangle: index_or_none(hit.mover_triangle()),
            ..Self::on(hit.index)
        }
    }
}

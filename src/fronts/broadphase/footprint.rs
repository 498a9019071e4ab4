//! What the rest of the broadphase needs to know of a body, whatever its type.

use super::corners::{Corners, lanes, padded};
use crate::geometry::{Aabb, Bounded, RigidBody, RoughBounds, Scalar, Shape, aabb_of};
use crate::narrow_phase::moving_box::MovingBox;
use crate::narrow_phase::moving_plane::MovingPlane;
use crate::spatial::scene::frame::Frame;
use crate::spatial::soa::fours;
use crate::support::math::max;
use crate::support::simd::{baseline, inlined};
use fearless_simd::prelude::*;

/// A body is fast if the box that it sweeps has over this many times its own volume. Its fat box
/// would then meet so many others that following its path is cheaper.
const MOST_SWEPT_VOLUME: f64 = 4.0;
/// In judging motion, no side of a box counts for less than this share of the longest.
const THINNEST: f64 = 0.125;

/// The room that a body takes up during a step.
#[derive(Clone, Copy, Debug)]
pub(super) enum Footprint<T> {
    Box {
        moving: MovingBox<T>,
        swept: Aabb<T>,
    },
    Plane(MovingPlane),
    /// The step takes it out of range, so an update will refuse it. Queries still need its box.
    Wild(Aabb<T>),
}

#[inline(always)]
fn differing_bits<T: Scalar>(a: [T; 3], b: [T; 3]) -> u64 {
    (a[0].bits() ^ b[0].bits()) | (a[1].bits() ^ b[1].bits()) | (a[2].bits() ^ b[2].bits())
}

/// Whether the body's pairs can depend on the length of a step of up to `longest_dt`.
#[inline(always)]
pub(super) fn moves<T: Scalar>(body: &impl Bounded<T>, longest_dt: T) -> bool {
    let own_motion = match body.as_rigid_body() {
        Some(rigid) => rigid.spins(),
        None => {
            // Bits are compared first, which for a type that overrides nothing is settled when it is compiled.
            let (now, later) = (body.aabb(), body.aabb_during(longest_dt));
            (differing_bits(now.min, later.min) | differing_bits(now.max, later.max)) != 0 && now != later
        }
    };
    let velocity = body.velocity();
    (velocity.x != T::NIL) | (velocity.y != T::NIL) | (velocity.z != T::NIL) | own_motion
}

/// Which coordinate is the first to differ is a coin toss, so all are compared at once.
#[inline(always)]
fn differ_in_a_corner<S: Simd, T: Scalar>(simd: S, a: &Aabb<T>, b: &Aabb<T>) -> bool {
    let ([a_front, a_back], [b_front, b_back]) = (fours(a), fours(b));
    let front = T::Four::<S>::from_slice(simd, &a_front).simd_eq(T::Four::<S>::from_slice(simd, &b_front));
    let back = T::Four::<S>::from_slice(simd, &a_back).simd_eq(T::Four::<S>::from_slice(simd, &b_back));
    (front & back).to_bitmask() != 15
}

/// Whether two bodies that don't move fill different space, or have different margins.
#[inline(always)]
pub(super) fn differ<T: Scalar>(old: &impl Bounded<T>, new: &impl Bounded<T>) -> bool {
    let placed_apart = match (old.as_rigid_body(), new.as_rigid_body()) {
        (None, None) => baseline!(simd => differ_in_a_corner(simd, &old.aabb(), &new.aabb())),
        (Some(old), Some(new)) => {
            let turned =
                || old.rotation().coords != new.rotation().coords && !matches!(new.shape(), Shape::Sphere { .. });
            old.position() != new.position() || !new.has_shape_of(old) || turned()
        }
        _ => true,
    };
    placed_apart || old.margin() != new.margin()
}

impl<T: Scalar> Footprint<T> {
    /// Of a checked body. A `rough` box holds the one that defines exact pairs, and is cheaper.
    #[inline(always)]
    pub fn of(body: &impl Bounded<T>, moves: bool, dt: T, rough: bool) -> Self {
        if let Some(plane) = MovingPlane::of(body, Some(dt)) {
            return Self::Plane(plane);
        }
        if let Some(rigid) = body.as_rigid_body().filter(|_| rough)
            && let Some([aabb, swept]) = baseline!(simd => rough_boxes(simd, rigid, dt))
        {
            return Self::Box { moving: MovingBox { aabb, velocity: rigid.velocity().into() }, swept };
        }
        let aabb = if moves { body.aabb_during(dt) } else { body.aabb() };
        match Self::boxes(aabb, body, moves, dt) {
            Some((moving, swept)) => Self::Box { moving, swept },
            None => Self::Wild(body.aabb()),
        }
    }

    /// The moving and the swept box, from the body's own during the step, unless it is wild.
    #[inline(always)]
    pub fn boxes(aabb: Aabb<T>, body: &impl Bounded<T>, moves: bool, dt: T) -> Option<(MovingBox<T>, Aabb<T>)> {
        let moving = MovingBox::with_margin(aabb, body);
        if !moves {
            return Some((moving, moving.aabb));
        }
        let [x, y, z] = moving.velocity;
        if max(max(x.abs(), y.abs()), z.abs()) * dt <= T::RANGE && (body.as_rigid_body().is_some() || aabb.is_valid()) {
            Some((moving, swept_box(&moving, dt)))
        } else {
            None
        }
    }
}

/// All that the box passes through in the step.
#[inline(always)]
pub(super) fn swept_box<T: Scalar>(moving: &MovingBox<T>, dt: T) -> Aabb<T> {
    if moving.velocity == [T::NIL; 3] { moving.aabb } else { Frame::at_rest(dt).sweep(moving).0 }
}

#[inline(always)]
fn rough_boxes<S: Simd, T: Scalar>(simd: S, body: &RigidBody<T>, dt: T) -> Option<[Aabb<T>; 2]> {
    let RoughBounds { during, swept, .. } = RoughBounds::of(simd, body, dt)?;
    Some([aabb_of::<S, T>(during), aabb_of::<S, T>(swept)])
}

/// A footprint that its fat box doesn't hold.
pub(super) struct Escape<T> {
    pub during: Corners<T>,
    pub swept: Corners<T>,
    pub velocity: [T; 4],
    /// How far its corners have just moved.
    pub last_move: Corners<T>,
}

impl<T: Scalar> Escape<T> {
    #[inline(always)]
    pub fn new(moving: &MovingBox<T>, swept: &Aabb<T>, last_move: Corners<T>) -> Self {
        // Each is stored as one vector. The loads that soon follow would have to wait for one in pieces.
        let whole = inlined(
            #[inline(always)]
            |aabb: &Aabb<T>| {
                baseline!(simd => {
                    let [low, high] = Corners::of(aabb).load(simd);
                    Corners::from_lanes(simd, [low + T::NIL, high + T::NIL])
                })
            },
        );
        Self { during: whole(&moving.aabb), swept: whole(swept), velocity: padded(moving.velocity), last_move }
    }

    #[inline(always)]
    pub fn is_fast<S: Simd>(&self, simd: S, dt: T) -> bool {
        // Half a side's travel along each axis makes under four times the volume.
        let ([low, high], [x, y, z, _]) = (self.during.load(simd), self.velocity);
        let travel = lanes(simd, &self.velocity).abs() * dt;
        (travel + travel).simd_le(high - low).to_bitmask() != 15
            && is_fast(&MovingBox { aabb: self.during.aabb(), velocity: [x, y, z] }, dt)
    }
}

/// How far the corners of a body's box have moved. A rigid body's turn doesn't count.
#[inline(always)]
pub(super) fn move_between<T: Scalar>(old: &impl Bounded<T>, new: &impl Bounded<T>) -> Corners<T> {
    let place = |body: &RigidBody<T>| Aabb::at(body.position().into());
    let (old, new) = match old.as_rigid_body().zip(new.as_rigid_body()) {
        Some((old, new)) => (place(old), place(new)),
        None => (old.aabb(), new.aabb()),
    };
    baseline!(simd => {
        let ([old_low, old_high], [low, high]) = (Corners::of(&old).load(simd), Corners::of(&new).load(simd));
        Corners::from_lanes(simd, [low - old_low, high - old_high])
    })
}

pub(super) fn is_fast<T: Scalar>(moving: &MovingBox<T>, dt: T) -> bool {
    let sides = moving.aabb.size();
    let thinnest = THINNEST * sides.max();
    let growth = |a: usize| match (moving.velocity[a] * dt).abs().widen() {
        0.0 => 1.0,
        travel => 1.0 + travel / max(sides[a], thinnest),
    };
    growth(0) * growth(1) * growth(2) > MOST_SWEPT_VOLUME
}

//! What every body has.

use crate::geometry::{Collider, Material, Pose, Surface, Tag};
use crate::support::math::Vec3;
use alloc::sync::Arc;

/// A checked body, as the stepper takes it.
pub(crate) struct BodyDefinition {
    pub collider: Collider<'static>,
    /// With its pose. The collider is then its box.
    pub mesh: Option<(Arc<Surface>, Pose)>,
    pub position: Vec3,
    pub pivot: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Infinite unless it is a dynamic sphere.
    pub mass: f64,
    pub restitution: f64,
    pub material: Material,
    pub tag: Tag,
    pub sensor: bool,
}

/// Of two bodies, the one whose role comes first is the pair's mover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// Dynamic.
    Sphere,
    /// Fixed or kinematic, and bounded.
    Obstacle,
    HalfSpace,
    #[default]
    Removed,
}

/// A few yes-or-no facts about a body, in the one byte that is left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub const SENSOR: Self = Self(1);
    /// Its `Rest` counts: it is a sphere whose flight is not plain free fall.
    pub const BOUND: Self = Self(2);
    /// Its next collision is to be resolved together with all that it touches, as they lose their speed in no time.
    pub const COLLAPSING: Self = Self(4);
    /// Its next collision is to look whether it fits tightly.
    pub const STALLING: Self = Self(8);
    /// It is or was lately in an island that is too large to solve exactly, or has struck such a sphere.
    pub const LOOSE: Self = Self(16);
    /// One of its rattles has lost enough that the next power of two of them is a collapse.
    pub const LOSING: Self = Self(32);
    /// It has no room for the hops by which it would keep clear of what turns, and is given leeway while it rattles.
    pub const TIGHT: Self = Self(64);
    pub const GUARDED: Self = Self(Self::COLLAPSING.0 | Self::STALLING.0);

    /// Whether it has any of them.
    #[inline(always)]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, flags: Self, on: bool) {
        self.0 = if on { self.0 | flags.0 } else { self.0 & !flags.0 };
    }
}

/// What only a body's own collisions read. Half a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Particle {
    /// Infinite unless it is dynamic.
    pub mass: f64,
    pub restitution: f64,
    /// From its last collision to the start of its flight.
    pub since_hit: f64,
    /// Collisions in a row after next to no flight.
    pub stalls: u32,
    /// Collisions in a row after a very short flight.
    pub rattles: u16,
    pub role: Role,
    pub flags: Flags,
}

impl Particle {
    #[inline(always)]
    pub fn is_sensor(&self) -> bool {
        self.flags.has(Flags::SENSOR)
    }

    /// Forgets the collisions that the guards have counted.
    pub fn calm(&mut self) {
        (self.stalls, self.rattles) = (0, 0);
        self.flags.set(Flags::GUARDED, false);
        self.flags.set(Flags::LOSING, false);
        self.flags.set(Flags::TIGHT, false);
    }
}

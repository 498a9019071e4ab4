//! A body's motion from one of its own events to the next.
//!
//! A position is always worked out from the start of the flight, so looking at a body rounds
//! nothing. But a long flight would make it coarse, and would leave the periodic box far behind. So
//! a flight *expires* at a time that depends on nothing but itself, and the body starts a new one
//! from where it then is.

use super::clock::Instant;
use crate::geometry::{Aabb, Edges, Periods};
use crate::narrow_phase::advancement::closing_time;
use crate::support::math::{Vec3, max, max_norm, min};
use alloc::boxed::Box;

/// A flight may cover this many radii, and half its distance from the origin. Its rounding then
/// stays near that of the position itself, and any journey takes a logarithmic number of flights.
const RADII: f64 = 64.0;
/// It lasts at least this share of the time on the clock, which is well above the clock's resolution.
pub(super) const CLOCK_SHARE: f64 = 1e-24;
/// It may leave the periodic box by this share of a period, so that a sphere that rattles on a face
/// isn't wrapped each time.
pub(super) const OVERSHOOT: f64 = 1.0 / 256.0;

/// Position, velocity and the time of both. One cache line, which predictions load whole.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Flight(pub [f64; 8]);

impl Flight {
    #[inline(always)]
    pub fn new(position: Vec3, velocity: Vec3, start: Instant) -> Self {
        Self([position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, start.rounded, start.residue])
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn velocity(&self) -> Vec3 {
        Vec3::new(self.0[3], self.0[4], self.0[5])
    }

    #[inline(always)]
    pub fn start(&self) -> Instant {
        Instant { rounded: self.0[6], residue: self.0[7] }
    }

    #[inline(always)]
    pub fn at(&self, time: Instant, gravity: &Vec3) -> Self {
        let elapsed = time.since(self.start());
        let gained = gravity * elapsed;
        Self::new(self.position() + (self.velocity() + gained * 0.5) * elapsed, self.velocity() + gained, time)
    }

    /// How long it lasts. It may give `None` instead if that is longer than `unless_over`.
    #[inline(always)]
    pub fn duration(&self, radius: f64, gravity: &Vec3, walls: &Walls, unless_over: f64) -> Option<f64> {
        let motion = [self.position(), self.velocity(), *gravity];
        let range = 0.5 * max_norm(&motion[0]) + RADII * radius + 1e-150;
        let lasts = match &walls.slanted {
            None => time_within(motion, &walls.upright, range, unless_over),
            Some(slanted) => slanted.time_within(motion, range, unless_over),
        };
        Some(max(lasts?, CLOCK_SHARE * self.start().rounded))
    }
}

/// How long a point with this position, velocity and acceleration stays between the walls, and within `range` of its
/// start on each axis. It may give `None` instead if that is longer than `unless_over`.
#[inline(always)]
fn time_within(
    [position, velocity, gravity]: [Vec3; 3],
    walls: &Aabb<f64>,
    range: f64,
    unless_over: f64,
) -> Option<f64> {
    let room = |a: usize| [min(position[a] - walls.min[a], range), min(walls.max[a] - position[a], range)];
    let is_far = |a: usize| {
        let covered = |side: f64| {
            (max(side * velocity[a], 0.0) + 0.5 * max(side * gravity[a], 0.0) * unless_over) * (1.001 * unless_over)
        };
        (covered(-1.0) < room(a)[0]) & (covered(1.0) < room(a)[1])
    };
    if is_far(0) & is_far(1) & is_far(2) {
        return None;
    }
    let leaves = |a: usize| {
        let [behind, ahead] = room(a).map(|room| max(room, 0.0));
        if gravity[a] == 0.0 {
            // At rest on a wall this is NaN, which `min` skips.
            return if velocity[a] < 0.0 { behind } else { ahead } / velocity[a].abs();
        }
        // A time of zero with room to spare is an underflow: it never gets there.
        let reaches = |room: f64, side: f64| {
            closing_time(room, side * velocity[a], side * gravity[a])
                .filter(|&time| time > 0.0 || room == 0.0)
                .unwrap_or(f64::INFINITY)
        };
        min(reaches(behind, 1.0), reaches(ahead, -1.0))
    };
    Some(min(leaves(0), min(leaves(1), min(leaves(2), f64::INFINITY))))
}

/// Where flights expire in periodic space.
#[derive(Clone, Debug)]
pub(crate) struct Walls {
    /// Empty for a slanted box.
    upright: Aabb<f64>,
    slanted: Option<Box<SlantedWalls>>,
}

#[derive(Clone, Debug)]
struct SlantedWalls {
    edges: Edges,
    heights: Aabb<f64>,
}

impl Walls {
    pub fn around(periods: &Periods) -> Self {
        let margin = periods.sides.map(|side| if side > 0.0 { OVERSHOOT * side } else { f64::INFINITY });
        let corner = periods.heights(periods.origin);
        let heights = Aabb::new(corner - margin, corner + periods.sides + margin);
        let slanted = periods.slanted().map(|edges| Box::new(SlantedWalls { edges: edges.clone(), heights }));
        Self { upright: if slanted.is_some() { Aabb::empty() } else { heights }, slanted }
    }

    #[inline(always)]
    pub fn contains(&self, region: &Aabb<f64>) -> bool {
        self.upright.contains(region) || self.slanted.as_ref().is_some_and(|slanted| slanted.contains(region))
    }
}

impl SlantedWalls {
    #[inline(never)]
    fn contains(&self, region: &Aabb<f64>) -> bool {
        self.heights.contains(&self.edges.span(region))
    }

    #[inline(never)]
    fn time_within(&self, motion: [Vec3; 3], range: f64, unless_over: f64) -> Option<f64> {
        let heights = motion.map(|vector| self.edges.normals * vector);
        // Far along a tilted open axis a height is coarser than the box, and no wrap could bring it inside.
        let rounding = self.edges.normals.abs() * motion[0].abs() * (32.0 * f64::EPSILON);
        let walls = self.heights.grown(rounding.into());
        let open = Aabb::new([f64::NEG_INFINITY; 3], [f64::INFINITY; 3]);
        let both = |unless_over| {
            [time_within(heights, &walls, f64::MAX, unless_over), time_within(motion, &open, range, unless_over)]
        };
        // One that is far off says nothing of whether it comes before the other.
        both(unless_over)
            .iter()
            .any(Option::is_some)
            .then(|| both(f64::INFINITY).into_iter().flatten().fold(f64::INFINITY, min))
    }
}

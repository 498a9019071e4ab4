//! When a pair with a mesh next touches or parts, with no end to the step and perhaps under gravity.

use super::pair::{MeshPair, Parts, Placed};
use super::triangle::for_each_through;
use crate::geometry::{Collider, Surface};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::encounter::Encounter;
use crate::narrow_phase::event::Triangles;
use crate::narrow_phase::mover::Mover;
use crate::support::math::{Vec3, length, max, min};
use core::cell::Cell;
use core::ops::ControlFlow::Continue;

/// So many triangles are followed in one go, before the caller is told to ask again.
const MOST_LEGS: usize = 64;
/// How often a ball may find that the rim which it has reached is an inner edge, and how many triangles
/// it follows from there.
const MOST_DEFERRALS: usize = 16;

/// The methods answer as those of an [`Encounter`] do. No horizon shows in the time of an entry.
pub(crate) struct MeshEncounter<'a> {
    /// In which a mesh is its box.
    outline: &'a Encounter<'a>,
    /// The target and the mover.
    movers: [Mover<'a>; 2],
    meshes: [Option<Placed<'a>>; 2],
    /// Of a mover that is a ball, at the start.
    radius: f64,
}

/// Where a mover touches its target.
pub(crate) struct Touching {
    pub distance: f64,
    /// From the origin of the mover's frame.
    pub offset: Vec3,
    /// To the mover.
    pub normal: Vec3,
    /// Of the target and of the mover.
    pub triangles: Triangles,
}

impl TimeOfImpact {
    pub fn time(&self) -> f64 {
        if let Self::At(time) | Self::ClearUntil(time) = *self { time } else { f64::INFINITY }
    }

    fn later(self, by: f64) -> Self {
        match self {
            Self::Clear => self,
            Self::At(time) => Self::At(by + time),
            Self::ClearUntil(time) => Self::ClearUntil(by + time),
        }
    }
}

/// How near the surface comes to `centre`, going from a point that is `away` from it to the nearest point of the
/// triangles through that, and so on. `reach` is as for `for_each_through`.
fn distance_downhill(surface: &Surface, centre: &Vec3, mut away: Vec3, reach: f64) -> f64 {
    for _ in 0..MOST_DEFERRALS {
        let before = away;
        for_each_through(surface, &(centre - before), reach, |_, triangle, _| {
            away = Some(triangle.offset_to(centre)).filter(|own| length(own) < length(&away)).unwrap_or(away);
        });
        if away == before {
            break;
        }
    }
    length(&away)
}

impl<'a> MeshEncounter<'a> {
    /// From `delay` on. `meshes` are the target's and the mover's, each from the origin of its frame in `outline`, and
    /// there is at least one.
    pub fn after(outline: &'a Encounter<'a>, meshes: [Option<Placed<'a>>; 2], delay: f64) -> Self {
        let Parabola { from, velocity, radius, .. } = outline.path.after(delay);
        let mover = outline.mover.map_or_else(|| Collider::ball(from, radius), |mover| mover.relative_to(&-from, 1.0));
        let target = Mover::still(outline.target.relative_to(&Vec3::zeros(), 1.0));
        Self { outline, movers: [target, Mover { velocity, ..Mover::still(mover) }], meshes, radius }
    }

    fn pair(&self) -> MeshPair<'_> {
        let mut meshes = self.meshes;
        meshes[1].iter_mut().for_each(|mesh| mesh.pose.translation += self.movers[1].collider.origin());
        MeshPair::of([&self.movers[0], &self.movers[1]], meshes).expect("one is a mesh")
    }

    /// Gives `solve` the encounter of two parts, in the frame of their pair.
    fn of_parts<R>(&self, pair: &MeshPair, parts: &Parts, solve: impl FnOnce(&mut Encounter) -> R) -> R {
        let own = pair.mover(&parts.triangle);
        let [target, mover] = if pair.swapped { [parts.other, &own] } else { [&own, parts.other] };
        let [target_shape, shape] = [target, mover].map(|part| part.collider.relative_to(&part.collider.origin(), 1.0));
        let path = Parabola {
            from: mover.collider.origin() - target.collider.origin(),
            velocity: mover.velocity - target.velocity,
            acceleration: pair.frame.vector_to_local(&self.outline.path.acceleration),
            radius: self.radius,
            growth: self.outline.path.growth,
        };
        let (mover, tolerance) = (self.outline.mover.map(|_| &shape), self.outline.tolerance);
        solve(&mut Encounter { target: &target_shape, mover, path, tolerance })
    }

    /// The earliest of what `solve` gives for the parts on the way, and their offsets.
    fn earliest(
        &self,
        horizon: f64,
        solve: &dyn Fn(&MeshPair, &Parts, &mut Encounter, f64) -> TimeOfImpact,
    ) -> (TimeOfImpact, [u32; 2]) {
        let (pair, limit, mut best) = (self.pair(), Cell::new(horizon), (TimeOfImpact::Clear, [0; 2]));
        // A parabola keeps near its chord. Only a ball accelerates, so it is the second of the pair.
        let (mut chord, pull) = (pair.clone(), pair.frame.vector_to_local(&self.outline.path.acceleration));
        let mut margin = Vec3::repeat(4.0 * self.outline.tolerance + self.outline.path.growth * horizon);
        if pull != Vec3::zeros() {
            chord.other.velocity += pull * (0.5 * horizon);
            margin += pull.abs() * (0.126 * horizon * horizon);
        }
        let _ = chord.for_each_near(&margin, &limit, &mut |near| {
            let other = Mover { velocity: pair.other.velocity, ..near.other.shifted(&Vec3::zeros()) };
            let parts = &Parts { other: &other, ..*near };
            let found = self.of_parts(&pair, parts, |encounter| solve(&pair, parts, encounter, limit.get()));
            let rank = |found: &TimeOfImpact, offsets| (found.time(), pair.triangles(offsets));
            if found.time() <= limit.get() && rank(&found, parts.offsets) < rank(&best.0, best.1) {
                best = (found, parts.offsets);
                limit.set(min(found.time() * (1.0 + 1e-9), limit.get()));
            }
            Continue(())
        });
        best
    }

    /// For a ball against a mesh, with the offset of the triangle.
    ///
    /// A ball that is sunk into one triangle reaches the rim of the next while that is the farther of
    /// the two. The next one then counts only from when the ball is as deep in it. If it `starts_clear`,
    /// those that it is already in count only from when it is a little deeper.
    pub fn entry(&self, horizon: f64, starts_clear: bool) -> (TimeOfImpact, u32) {
        let solve = |pair: &MeshPair, parts: &Parts, encounter: &mut Encounter, horizon: f64| {
            if starts_clear {
                let gap = min(encounter.gap(0.0).distance - 0.25 * encounter.tolerance, 0.0);
                encounter.path.radius = max(encounter.path.radius + gap, 0.0);
            }
            let (triangle, mut delay, mut found) = (&parts.triangle, 0.0, encounter.entry(horizon));
            for _ in 0..MOST_DEFERRALS {
                let TimeOfImpact::At(time) = found else { break };
                let path = encounter.path.after(time);
                let (centre, face) = (triangle.0[0] + path.from, triangle.normal());
                let away = triangle.offset_to(&centre);
                let (own, tolerance) = (length(&away), encounter.tolerance);
                if time > horizon || face.is_some_and(|face| own - face.dot(&away).abs() <= tolerance) {
                    break;
                }
                let least =
                    distance_downhill(pair.surface, &centre, away, max(2.0 * triangle.grain(pair.surface), tolerance));
                if least >= own - tolerance {
                    break;
                }
                (delay, encounter.path) =
                    (delay + time, Parabola { radius: max(least - 0.5 * tolerance, 0.0), ..path });
                found = encounter.entry(max(horizon - delay, 0.0) + 1e-9 * horizon);
            }
            found.later(delay)
        };
        let (found, offsets) = self.earliest(horizon, &solve);
        (found, offsets[0])
    }

    pub fn sensor_entry(&self, horizon: f64) -> TimeOfImpact {
        self.earliest(horizon, &|_, _, encounter, horizon| encounter.sensor_entry(horizon)).0
    }

    /// It goes from the last of the parts that overlap now to the last of those that overlap then.
    pub fn sensor_exit(&self, horizon: f64) -> TimeOfImpact {
        let (tolerance, mut delay) = (self.outline.tolerance, 0.0);
        for _ in 0..MOST_LEGS {
            let later = Self::after(self.outline, self.meshes, delay);
            let (pair, mut last) = (later.pair(), None::<TimeOfImpact>);
            let _ = pair.for_each_near(&Vec3::repeat(tolerance), &Cell::new(0.0), &mut |parts| {
                later.of_parts(&pair, parts, |encounter| {
                    // One that has just been left is a whole tolerance away.
                    if encounter.gap(0.0).distance <= 0.75 * tolerance {
                        let exit = encounter.sensor_exit(horizon - delay);
                        last = last.filter(|last| last.time() >= exit.time()).or(Some(exit));
                    }
                });
                Continue(())
            });
            match last {
                None => return TimeOfImpact::At(delay),
                Some(TimeOfImpact::At(time)) if delay + time >= horizon => return TimeOfImpact::Clear,
                Some(TimeOfImpact::At(time)) if delay + time > delay => delay += time,
                Some(exit) => return exit.later(delay),
            }
        }
        TimeOfImpact::ClearUntil(delay)
    }

    /// With the nearest triangle.
    pub fn nearest(&self) -> Touching {
        let (found, triangles) = self.pair().nearest(f64::INFINITY).unwrap_or_default();
        Touching {
            distance: found.distance,
            offset: found.points[1] - self.outline.path.from,
            normal: found.normal,
            triangles,
        }
    }

    /// For a ball against a mesh, with the triangle at this offset.
    pub fn touching_at(&self, offset: u32) -> Touching {
        let pair = self.pair();
        let gap = pair.with_parts([offset, 0], |parts| self.of_parts(&pair, parts, |encounter| encounter.gap(0.0)));
        let normal = pair.frame.vector_to_world(&gap.normal);
        Touching {
            distance: gap.distance,
            offset: -normal * self.outline.path.radius,
            normal,
            triangles: pair.triangles([offset, 0]),
        }
    }
}

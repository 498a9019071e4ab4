//! A kinematic capsule character, with y up. This file needs only sweptgrid: copy it.

use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{BroadPhase, Ray, RigidBody, ShapeHit, Tolerances, closest_approach};

pub type World = BroadPhase<usize, f32>;
type Hit = ShapeHit<f32, usize>;

const UP: Vector3<f32> = Vector3::new(0.0, 1.0, 0.0);
/// A contact that gets no deeper than this is no hit, so rounding can't stop a slide along a surface.
const SLOP: f32 = 1e-3;
/// The most surfaces that one move is turned or pushed by.
const TURNS: usize = 5;

/// A character's shape, and what it can do.
#[derive(Clone, Copy, Debug)]
pub struct Controller {
    pub radius: f32,
    /// From the centre to the centre of either end.
    pub half_height: f32,
    /// The gap that is kept around the capsule.
    pub offset: f32,
    pub step_height: f32,
    /// The steepest ground that it can stand on, in radians.
    pub max_slope: f32,
    /// How far it follows the ground down in one move, rather than fall.
    pub snap: f32,
}

impl Default for Controller {
    fn default() -> Self {
        Self { radius: 0.3, half_height: 0.6, offset: 0.02, step_height: 0.4, max_slope: 45f32.to_radians(), snap: 0.3 }
    }
}

/// Where a character is.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    pub centre: Point3<f32>,
    /// The height of the point that it stands on. `None` in the air, or on a slope that is too steep.
    pub ground: Option<f32>,
}

impl Controller {
    /// Moves by as much of `motion` as the world allows. Gravity and jumps are the caller's to put in it.
    /// A move climbs only one step, so cut up any that is longer than a stair's tread.
    pub fn advance(&self, world: &World, from: Stance, motion: Vector3<f32>) -> Stance {
        let start = self.escape(world, from.centre);
        let (centre, blocked) = self.slide(world, start, level(motion));
        if let Some(ground) = from.ground.filter(|_| motion.y <= 0.0) {
            // To climb a step is to make the same move from higher up, and to come down on something.
            if blocked {
                let (raised, _) = self.cast(world, start, UP * self.step_height);
                let (ahead, _) = self.slide(world, raised, level(motion));
                let gain = (ahead - centre).dot(&level(motion).normalize());
                if raised.y > start.y + SLOP
                    && gain > SLOP
                    && let Some(stance) = self.land(world, ahead, raised.y - start.y + self.snap, ground)
                {
                    return stance;
                }
            }
            if let Some(stance) = self.land(world, centre, self.snap, ground) {
                return stance;
            }
        }
        if motion.y > 0.0 {
            return Stance { centre: self.cast(world, centre, UP * motion.y).0, ground: None };
        }
        self.fall(world, centre, -motion.y)
    }

    /// The character's body, grown by `margin`.
    pub fn capsule(&self, centre: Point3<f32>, margin: f32) -> RigidBody<f32> {
        RigidBody::capsule(centre - UP * self.half_height, centre + UP * self.half_height, self.radius + margin)
    }

    /// Goes straight, as far as the first thing in the way.
    fn cast(&self, world: &World, from: Point3<f32>, motion: Vector3<f32>) -> (Point3<f32>, Option<Hit>) {
        let tolerances = Tolerances::new().with_slop(SLOP).expect("the slop is a length");
        let mover = self.capsule(from, self.offset).with_velocity(motion);
        let hit = world.query().without_sensors().with_tolerances(tolerances).cast_shape(&mover, 1.0);
        // The depth gives back what the slop let it sink.
        (from + hit.map_or(motion, |hit| motion * hit.time + hit.normal * hit.depth), hit)
    }

    /// Gets out of whatever it was put in, or has moved into it.
    fn escape(&self, world: &World, mut centre: Point3<f32>) -> Point3<f32> {
        for _ in 0..TURNS {
            let before = centre;
            world.query().without_sensors().for_each_overlap(&self.capsule(before, 0.0), |key| {
                if let Some(body) = world.get(key)
                    && let Ok(approach) = closest_approach(body, &self.capsule(centre, self.offset), 0.0)
                {
                    centre -= approach.normal() * approach.distance.min(0.0);
                }
            });
            if centre == before {
                break;
            }
        }
        centre
    }

    /// Goes up gentle slopes and along walls. Also says whether it met a wall.
    fn slide(&self, world: &World, mut centre: Point3<f32>, wanted: Vector3<f32>) -> (Point3<f32>, bool) {
        let (mut rest, mut floor, mut wall) = (wanted, UP, None);
        for _ in 0..TURNS {
            if rest.dot(&wanted) <= 0.0 {
                break;
            }
            let (reached, hit) = self.cast(world, centre, rest);
            centre = reached;
            let Some(hit) = hit else { break };
            rest *= 1.0 - hit.time;
            if self.is_gentle(hit.normal) {
                floor = hit.normal;
                rest = (rest - UP * rest.dot(&floor) / floor.y).cap_magnitude(rest.norm());
            } else {
                // Along the foot of the wall, as a slide in its own plane would climb it.
                let along = floor.cross(&hit.normal).try_normalize(1e-6).unwrap_or_default();
                rest = along * rest.dot(&along);
                let in_corner = wall.replace(hit.normal).is_some_and(|other| rest.dot(&other) < -SLOP);
                if in_corner {
                    break;
                }
            }
        }
        (centre, wall.is_some())
    }

    /// Comes straight down by at most `drop`, if that is onto a footing within a step above `ground`.
    fn land(&self, world: &World, from: Point3<f32>, drop: f32, ground: f32) -> Option<Stance> {
        let (centre, hit) = self.cast(world, from, -UP * drop);
        let (hit, highest) = (hit?, ground + self.step_height);
        let holds = hit.point.y <= highest && (self.is_gentle(hit.normal) || self.is_ledge(world, &hit, highest));
        holds.then_some(Stance { centre, ground: Some(hit.point.y) })
    }

    /// A round foot meets the rim of a step at a steep angle. What tells that from a steep slope is
    /// gentle ground just beyond it, no higher than `highest`.
    fn is_ledge(&self, world: &World, hit: &Hit, highest: f32) -> bool {
        let beyond = -level(hit.normal).normalize() * self.radius;
        let above = hit.point + UP * 2.0 * self.half_height;
        let probe = |reach: f32| {
            let ray = Ray::new(above + beyond * reach, -UP).with_max_time(2.0 * self.half_height + self.step_height);
            world.query().without_sensors().first_hit(&ray)
        };
        let tops = [0.1, 0.5, 1.0].into_iter().filter_map(probe);
        tops.take_while(|top| top.point.y <= highest).any(|top| self.is_gentle(top.normal))
    }

    /// Drops, and slips down whatever is too steep to stand on.
    fn fall(&self, world: &World, mut centre: Point3<f32>, drop: f32) -> Stance {
        let (mut rest, mut last) = (-UP * drop, None::<Hit>);
        for _ in 0..TURNS {
            let (reached, hit) = self.cast(world, centre, rest);
            centre = reached;
            let Some(hit) = hit else { break };
            rest *= 1.0 - hit.time;
            let mut support = hit.normal;
            // In a groove it can only go along the bottom, and if that is gentle it stands there.
            if let Some(last) = last.replace(hit)
                && (rest - support * rest.dot(&support)).dot(&last.normal) < 0.0
                && let Some(along) = last.normal.cross(&support).try_normalize(1e-6)
            {
                rest = along * rest.dot(&along);
                support = (UP - along * along.y).normalize();
            } else {
                rest -= support * rest.dot(&support);
            }
            if self.is_gentle(hit.normal) || self.is_gentle(support) {
                return Stance { centre, ground: Some(hit.point.y) };
            }
        }
        Stance { centre, ground: None }
    }

    fn is_gentle(&self, normal: Vector3<f32>) -> bool {
        normal.y >= self.max_slope.cos()
    }
}

fn level(v: Vector3<f32>) -> Vector3<f32> {
    Vector3::new(v.x, 0.0, v.z)
}

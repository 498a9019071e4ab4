//! Two bodies, as the narrow phase sees them.

use crate::geometry::{Collider, Image, Pose, Surface, opposite};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::encounter::Encounter;
use crate::narrow_phase::event::{EventKind, Triangles};
use crate::narrow_phase::mesh::encounter::{MeshEncounter, Touching};
use crate::narrow_phase::mesh::pair::Placed;
use crate::narrow_phase::turning::Turning;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::obstacle::{Obstacle, Placement};
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::Mode;
use crate::stepper::particles::state::Particles;
use crate::support::math::{Vec3, max, max_norm, min};

/// A sphere that is sunk in its support passes the seams of others that are level with it, up to this share
/// of its size. One that is `TIGHT` may sink so far into what turns.
const MOST_SUNK: f64 = 1e-6;

/// Two bodies and an image, in an order that doesn't depend on which of them asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// A dynamic sphere if there is one, and never a half-space. Of two alike, the lower index.
    pub mover: u32,
    pub target: u32,
    /// Of the target.
    pub image: Image,
}

/// For the shapes of a `Sight` that the particles don't have as they are. They are large, and so are not moved about.
#[derive(Default)]
pub(crate) struct Room<'a> {
    turned: [Option<Placement<'a>>; 2],
    ball: Option<Collider<'static>>,
}

/// That of an obstacle at one time.
struct Shape<'a> {
    collider: &'a Collider<'a>,
    mesh: Option<(&'a Surface, &'a Pose)>,
    offset: &'a Vec3,
}

impl<'r> Shape<'r> {
    #[inline(always)]
    fn of<'a>(particles: &'a Particles, body: u32, time: Instant, room: &'r mut Option<Placement<'a>>) -> Option<Self> {
        let Obstacle { collider, mesh, offset, .. } = particles.obstacle(body)?;
        if particles.is_as_given(body) {
            return Some(Self { collider, mesh: mesh.as_deref().map(|(surface, pose)| (&**surface, pose)), offset });
        }
        let Placement { collider, mesh, offset } = room.insert(particles.placement(body, time)?);
        Some(Self { collider, mesh: mesh.as_ref().map(|mesh| (mesh.surface, &mesh.pose)), offset })
    }
}

/// The mover as seen from the target, at one time.
pub(crate) struct Sight<'a> {
    pub encounter: Encounter<'a>,
    /// Of the target and of the mover.
    meshes: [Option<(&'a Surface, &'a Pose)>; 2],
    /// Of the target.
    pub turning: Option<Turning>,
    /// From the position of the mover's flight to the origin of its frame.
    offset: Vec3,
}

/// Where a meeting happens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// Unwrapped.
    pub point: Vec3,
    /// From the mover to the target.
    pub normal: Vec3,
    /// Of the mover and of the target.
    pub triangles: Triangles,
}

impl Sight<'_> {
    /// If either is a mesh, this takes the place of their encounter.
    #[inline(always)]
    pub fn with_meshes(&self) -> Option<MeshEncounter<'_>> {
        (self.meshes[0].is_some() || self.meshes[1].is_some())
            .then(|| MeshEncounter::after(&self.encounter, [self.mesh(0), self.mesh(1)], 0.0))
    }

    /// Of the target for 0, and of the mover for 1.
    pub fn mesh(&self, side: usize) -> Option<Placed<'_>> {
        self.meshes[side].map(|(surface, &pose)| Placed { surface, pose })
    }

    /// For a ball against a target that turns so for `window`.
    #[inline(never)]
    pub fn turning_entry(&self, turning: &Turning, window: f64, horizon: f64) -> (TimeOfImpact, u32) {
        let (Encounter { target, path, .. }, window, horizon) =
            (&self.encounter, min(window, 1e61), min(horizon, window));
        match self.mesh(0) {
            Some(mesh) => mesh.turning_entry(turning, path, window, horizon),
            None => (turning.entry(path, target, window, horizon), 0),
        }
    }

    /// Whether the mover accelerates into the target where they are nearest.
    fn is_pressed(&self) -> bool {
        let pull = self.encounter.path.acceleration;
        let normal = || self.with_meshes().map_or_else(|| self.encounter.gap(0.0).normal, |mesh| mesh.nearest().normal);
        pull != Vec3::zeros() && normal().dot(&pull) < -1e-9 * max_norm(&pull)
    }

    /// Between their surfaces.
    pub fn gap(&self) -> f64 {
        self.with_meshes().map_or_else(|| self.encounter.gap(0.0).distance, |mesh| mesh.nearest().distance)
    }
}

impl Meeting {
    #[inline(always)]
    pub fn new(particles: &Particles, body: u32, partner: u32, image: Image) -> Self {
        if (particles.role(body), body) < (particles.role(partner), partner) {
            Self { mover: body, target: partner, image }
        } else {
            Self { mover: partner, target: body, image: opposite(image) }
        }
    }

    #[inline(always)]
    pub fn at<'a, 'r>(&self, particles: &'a Particles, time: Instant, room: &'r mut Room<'a>) -> Sight<'r> {
        let (own, other) = (particles.flight_at(self.mover, time), particles.flight_at(self.target, time));
        let Room { turned: [own_room, other_room], ball } = room;
        let (mover, target) =
            (Shape::of(particles, self.mover, time, own_room), Shape::of(particles, self.target, time, other_room));
        let offsets = [&mover, &target].map(|shape| shape.as_ref().map_or_else(Vec3::zeros, |own| *own.offset));
        let radius = |body: u32| particles.radii[body as usize] * particles.swelling(time);
        let extent = max_norm(&own.position())
            + max_norm(&other.position())
            + particles.flight_radius(self.mover)
            + particles.flight_radius(self.target);
        let tolerance = 256.0 * f64::EPSILON * extent + 1e-150;
        // A sphere that is smaller than the rounding could not tell the sides of a wall apart.
        let least_radius = if target.is_some() { tolerance } else { 0.0 };
        let own_radius = mover.as_ref().map_or_else(|| radius(self.mover), |mover| mover.collider.shape.radius);
        let path = Parabola {
            from: (own.position() - other.position()) - particles.periods.shift(self.image) + (offsets[0] - offsets[1]),
            velocity: own.velocity() - other.velocity(),
            acceleration: particles.acceleration(self.mover) - particles.acceleration(self.target),
            radius: max(own_radius, least_radius),
            growth: particles.growth(self.mover) + particles.growth(self.target),
        };
        // A search of a support map is less sure of a gap than a closed form.
        let doubt = |shape: &Option<Shape>| {
            let Some(core) = shape.as_ref().map(|own| &own.collider.shape.core) else { return 0.0 };
            8.0 * core.noise() + if core.is_curved() { 1e-8 * core.magnitude() } else { 0.0 }
        };
        let turning = |obstacle: &Obstacle| Turning {
            pivot: obstacle.arm - offsets[1],
            spin: particles.first_spin(self.target).velocity,
        };
        Sight {
            meshes: [&target, &mover].map(|shape| shape.as_ref().and_then(|own| own.mesh)),
            turning: particles.obstacle(self.target).filter(|_| particles.turns(self.target)).map(turning),
            offset: offsets[0],
            encounter: Encounter {
                tolerance: tolerance + doubt(&mover) + doubt(&target),
                target: target.map_or_else(
                    || &*ball.insert(Collider::ball(Vec3::zeros(), radius(self.target))),
                    |target| target.collider,
                ),
                mover: mover.map(|mover| mover.collider).filter(|collider| !collider.is_ball()),
                path,
            },
        }
    }

    /// How long after their common start a sphere strikes the target, and the offset of the triangle if that
    /// is a mesh. The horizon only decides when to give up.
    #[inline(always)]
    pub fn impact(&self, particles: &Particles, start: Instant, horizon: f64) -> (TimeOfImpact, u32) {
        let room = &mut Room::default();
        let mut sight = self.at(particles, start, room);
        if let Some(turning) = sight.turning {
            if particles.records[self.mover as usize].flags.has(Flags::TIGHT) {
                sight.encounter.path.radius *= 1.0 - MOST_SUNK;
            }
            return sight.turning_entry(&turning, particles.limit(self.target).since(start), horizon);
        }
        let is_deep = particles.is_bound(self.mover) && self.allow_for_rounding(particles, &mut sight);
        if sight.meshes[0].is_none() {
            return (sight.encounter.entry(horizon), 0);
        }
        sight.with_meshes().expect("the target is a mesh").entry(horizon, is_deep)
    }

    /// The solver leaves contacts closing or opening by a rounding. So a sphere that it has set off counts as just clear
    /// of what it touches, and meets that again only if it really sinks in. Not so with what it falls on, or it would
    /// sink in a little deeper each time. Says whether it is deep in a mesh, whose triangles must then each see to that.
    #[inline(never)]
    fn allow_for_rounding(&self, particles: &Particles, sight: &mut Sight) -> bool {
        let ([rest, other], is_obstacle) =
            ([self.mover, self.target].map(|body| particles.rest(body)), particles.role(self.target) != Role::Sphere);
        let falls = rest.mode == Mode::Free || (!is_obstacle && other.mode == Mode::Free);
        if !(rest.solved && (is_obstacle || other.solved)) || (falls && sight.is_pressed()) {
            return false;
        }
        let sunk = if is_obstacle { min(rest.sunk, MOST_SUNK * sight.encounter.path.radius) } else { 0.0 };
        let is_deep = !is_obstacle || rest.sunk > sunk;
        let depth = if is_deep && sight.meshes[0].is_none() { max(-sight.gap(), sunk) } else { sunk };
        let radius = sight.encounter.path.radius - (depth + 0.25 * sight.encounter.tolerance);
        // Only the sum counts against another sphere, so there one radius may be negative.
        sight.encounter.path.radius = if is_obstacle { max(radius, 0.0) } else { radius };
        is_deep
    }

    /// Between their surfaces at this time.
    pub fn gap(&self, particles: &Particles, time: Instant) -> f64 {
        self.at(particles, time, &mut Room::default()).gap()
    }

    /// Where they touch now, at an event of this kind.
    pub fn contact(&self, particles: &Particles, kind: EventKind) -> Place {
        let room = &mut Room::default();
        let sight = self.at(particles, particles.now, room);
        let (offset, normal, triangles) = match sight.meshes[0].or(sight.meshes[1]) {
            Some(_) => {
                let mesh = sight.with_meshes().expect("one is a mesh");
                let struck = (kind == EventKind::Impact).then(|| self.struck_triangle(particles)).flatten();
                let Touching { offset, normal, triangles, .. } =
                    struck.map_or_else(|| mesh.nearest(), |offset| mesh.touching_at(offset));
                (offset, normal, triangles)
            }
            None => {
                let normal = sight.encounter.gap(0.0).normal;
                (sight.encounter.contact_offset(&normal), normal, Triangles::NONE)
            }
        };
        let point = particles.present(self.mover).position() + sight.offset + offset;
        Place { point, normal: -normal, triangles: triangles.reversed() }
    }

    /// In a corner the nearest triangle may be one that the sphere is leaving. The flights haven't
    /// changed since the impact was predicted, so predicting it again names the one that it strikes.
    #[inline(never)]
    fn struck_triangle(&self, particles: &Particles) -> Option<u32> {
        let start = common_start(particles, self.mover, self.target);
        let (found, offset) = self.impact(particles, start, particles.now.since(start) * (1.0 + 1e-9));
        matches!(found, TimeOfImpact::At(_)).then_some(offset)
    }

    /// From an obstacle's pivot to a point that is unwrapped as the mover's position is.
    pub fn arm_to(&self, particles: &Particles, point: &Vec3) -> Vec3 {
        let arm = particles.obstacle(self.target).map_or_else(Vec3::zeros, |obstacle| obstacle.arm);
        (point - particles.present(self.target).position()) - particles.periods.shift(self.image) - arm
    }
}

/// The time from which a pair is solved.
#[inline(always)]
pub(super) fn common_start(particles: &Particles, body: u32, partner: u32) -> Instant {
    particles.flights[body as usize].start().later(particles.flights[partner as usize].start())
}

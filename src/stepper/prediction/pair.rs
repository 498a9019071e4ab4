//! One pair of any kind, through the narrow phase.

use crate::geometry::{Collider, Image, opposite};
use crate::narrow_phase::advancement::{Parabola, TimeOfImpact};
use crate::narrow_phase::encounter::Encounter;
use crate::narrow_phase::event::{EventKind, Triangles};
use crate::narrow_phase::mesh::encounter::{MeshEncounter, Touching};
use crate::narrow_phase::mesh::pair::Placed;
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::state::{Obstacle, Particles, Role};
use crate::stepper::queue::event::{Action, Earliest, EventCode};
use crate::support::math::{Vec3, max, max_norm, min};
use alloc::borrow::Cow;

/// Later than any time that a stepper may reach.
const END_OF_TIME: f64 = 1e61;

/// Two bodies and an image, in an order that doesn't depend on which of them asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// A dynamic sphere if there is one, and never a half-space. Of two alike, the lower index.
    pub mover: u32,
    pub target: u32,
    /// Of the target.
    pub image: Image,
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

    /// The mover as seen from the target at this time.
    #[inline(always)]
    pub fn at<'a>(&self, particles: &'a Particles, time: Instant) -> Encounter<'a> {
        let (own, other) = (particles.flight_at(self.mover, time), particles.flight_at(self.target, time));
        let (mover, target) = (particles.obstacle(self.mover), particles.obstacle(self.target));
        let radii = [self.mover, self.target].map(|body| particles.radii[body as usize]);
        let offset = |obstacle: Option<&Obstacle>| obstacle.map_or_else(Vec3::zeros, |obstacle| obstacle.offset);
        let extent = max_norm(&own.position())
            + max_norm(&other.position())
            + particles.flight_radius(self.mover)
            + particles.flight_radius(self.target);
        let tolerance = 256.0 * f64::EPSILON * extent + 1e-150;
        // A sphere that is smaller than the rounding could not tell the sides of a wall apart.
        let least_radius = if target.is_some() { tolerance } else { 0.0 };
        let path = Parabola {
            from: (own.position() - other.position()) - particles.periods.shift(self.image)
                + (offset(mover) - offset(target)),
            velocity: own.velocity() - other.velocity(),
            acceleration: particles.gravity_on(self.mover) - particles.gravity_on(self.target),
            radius: max(mover.map_or(radii[0], |mover| mover.collider.shape.radius), least_radius),
        };
        // A search of a support map is less sure of a gap than a closed form.
        let doubt = |obstacle: Option<&Obstacle>| {
            let Some(core) = obstacle.map(|obstacle| &obstacle.collider.shape.core) else { return 0.0 };
            8.0 * core.noise() + if core.is_curved() { 1e-8 * core.magnitude() } else { 0.0 }
        };
        Encounter {
            target: target.map_or_else(
                || Cow::Owned(Collider::ball(Vec3::zeros(), radii[1])),
                |target| Cow::Borrowed(&target.collider),
            ),
            mover: mover.map(|mover| &mover.collider).filter(|collider| !collider.is_ball()),
            path,
            tolerance: tolerance + doubt(mover) + doubt(target),
        }
    }

    /// If either is a mesh, this takes the place of their encounter.
    #[inline(always)]
    fn with_meshes<'a>(&self, particles: &'a Particles, encounter: &'a Encounter<'a>) -> Option<MeshEncounter<'a>> {
        let mesh = |body: u32| {
            let (surface, pose) = particles.obstacle(body)?.mesh.as_deref()?;
            Some(Placed { surface, pose: *pose })
        };
        MeshEncounter::of(encounter, [mesh(self.target), mesh(self.mover)])
    }

    /// Between their surfaces now.
    pub fn gap(&self, particles: &Particles) -> f64 {
        let encounter = self.at(particles, particles.now);
        self.with_meshes(particles, &encounter)
            .map_or_else(|| encounter.gap(0.0).distance, |mesh| mesh.nearest().distance)
    }

    /// Where they touch now, at an event of this kind.
    pub fn contact(&self, particles: &Particles, kind: EventKind) -> Place {
        let encounter = self.at(particles, particles.now);
        let (offset, normal, triangles) = match self.with_meshes(particles, &encounter) {
            Some(mesh) => {
                let struck = (kind == EventKind::Impact).then(|| self.struck_triangle(particles)).flatten();
                let Touching { offset, normal, triangles, .. } =
                    struck.map_or_else(|| mesh.nearest(), |offset| mesh.touching_at(offset));
                (offset, normal, triangles)
            }
            None => {
                let normal = encounter.gap(0.0).normal;
                (encounter.contact_offset(&normal), normal, Triangles::NONE)
            }
        };
        let frame = particles.obstacle(self.mover).map_or_else(Vec3::zeros, |mover| mover.offset);
        let point = particles.present(self.mover).position() + frame + offset;
        Place { point, normal: -normal, triangles: triangles.reversed() }
    }

    /// In a corner the nearest triangle may be one that the sphere is leaving. The flights haven't
    /// changed since the impact was predicted, so predicting it again names the one that it strikes.
    fn struck_triangle(&self, particles: &Particles) -> Option<u32> {
        let start = common_start(particles, self.mover, self.target);
        let (encounter, horizon) = (self.at(particles, start), particles.now.since(start) * (1.0 + 1e-9));
        let (found, offset) = self.with_meshes(particles, &encounter)?.entry(horizon);
        matches!(found, TimeOfImpact::At(_)).then_some(offset)
    }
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

/// The time from which a pair is solved.
#[inline(always)]
pub(super) fn common_start(particles: &Particles, body: u32, partner: u32) -> Instant {
    particles.flights[body as usize].start().later(particles.flights[partner as usize].start())
}

/// Offers the body's impact with an image of the partner, or its entry if one is a sensor.
#[inline(never)]
pub(crate) fn predict_pair(particles: &Particles, body: u32, partner: u32, image: Image, earliest: &mut Earliest) {
    let Some(sensing) = particles.may_meet(body, partner) else { return };
    if sensing && particles.overlaps.contains(body, partner, image) {
        return;
    }
    let start = common_start(particles, body, partner);
    let meeting = Meeting::new(particles, body, partner, image);
    let encounter = meeting.at(particles, start);
    // Eased, so that rounding it drops nothing that is due at the very limit.
    let horizon = min(earliest.limit().since(start) * (1.0 + 1e-9), END_OF_TIME);
    let (found, kind) = match (meeting.with_meshes(particles, &encounter), sensing) {
        (None, true) => (encounter.sensor_entry(horizon), EventKind::Enter),
        (None, false) => (encounter.entry(horizon), EventKind::Impact),
        (Some(mesh), true) => (mesh.sensor_entry(horizon), EventKind::Enter),
        (Some(mesh), false) => (mesh.entry(horizon).0, EventKind::Impact),
    };
    offer(found, start, kind, (body, partner, image), earliest);
}

/// Offers the body's exits from the sensors that it overlaps. A sphere answers for its pairs with
/// obstacles.
pub(crate) fn predict_exits(particles: &Particles, body: u32, earliest: &mut Earliest) {
    for (partner, image) in particles.overlaps.of(body) {
        if particles.role(body) == Role::Sphere || particles.role(partner) != Role::Sphere {
            let (meeting, start) =
                (Meeting::new(particles, body, partner, image), common_start(particles, body, partner));
            // The horizon shows in the bits of the time, so it is one that only the flight decides.
            let horizon = particles.expiry(meeting.mover, f64::INFINITY).unwrap_or(Instant::NEVER).since(start);
            let (encounter, horizon) = (meeting.at(particles, start), min(horizon, END_OF_TIME));
            let mesh = meeting.with_meshes(particles, &encounter);
            let found = mesh.map_or_else(|| encounter.sensor_exit(horizon), |mesh| mesh.sensor_exit(horizon));
            offer(found, start, EventKind::Leave, (body, partner, image), earliest);
        }
    }
}

fn offer(
    found: TimeOfImpact,
    start: Instant,
    kind: EventKind,
    (body, partner, image): (u32, u32, Image),
    earliest: &mut Earliest,
) {
    let (delay, action) = match found {
        TimeOfImpact::Clear => return,
        TimeOfImpact::ClearUntil(delay) => (delay, Action::Retry),
        TimeOfImpact::At(delay) => (delay, Action::Meet(kind)),
    };
    debug_assert!(delay >= 0.0, "{action:?} of {body} and {partner} after {delay}");
    earliest.offer(start.after(delay), EventCode::with_partner(action, body, partner, image));
}

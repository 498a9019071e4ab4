//! What a sphere touches.

use super::solver::Motion;
use crate::geometry::{Image, opposite};
use crate::narrow_phase::point_distance::Separation;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::stepper::prediction::meeting::{Meeting, Room};
use crate::stepper::response::rules::surface_velocity;
use crate::support::math::{Vec3, length, length_and_direction, max};
use alloc::vec::Vec;

#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    /// Of two spheres, the lower index is the mover.
    pub meeting: Meeting,
    /// Its index, if the target is a mesh.
    pub triangle: Option<u32>,
    /// From the mover to the target.
    pub normal: Vec3,
    pub gap: f64,
    /// Of an obstacle at the contact. It is zero for a sphere.
    pub surface: Motion,
    /// How fast the surfaces part.
    pub parting: f64,
    /// The acceleration with which an obstacle that turns closes on a sphere in straight motion, if it does.
    pub swing: f64,
    /// The bound on that which predictions go by.
    pub sway: f64,
}

/// `None` if the gap is wider than `within`.
#[inline]
pub(super) fn of_spheres(particles: &Particles, sphere: u32, partner: u32, image: Image, within: f64) -> Option<Touch> {
    let meeting = if sphere < partner {
        Meeting { mover: sphere, target: partner, image }
    } else {
        Meeting { mover: partner, target: sphere, image: opposite(image) }
    };
    let (own, other) = (particles.present(meeting.mover), particles.present(meeting.target));
    let offset = (other.position() - own.position()) + particles.periods.shift(meeting.image);
    let radii = particles.radius(sphere) + particles.radius(partner);
    (offset.dot(&offset) <= (radii + within) * (radii + within)).then_some(())?;
    let (distance, normal) = length_and_direction(&offset);
    let (normal, swell) = (normal?, particles.growth(sphere) + particles.growth(partner));
    let parting = normal.dot(&(other.velocity() - own.velocity())) - swell;
    Some(Touch {
        meeting,
        triangle: None,
        normal,
        gap: distance - radii,
        surface: Motion::default(),
        parting,
        swing: 0.0,
        sway: 0.0,
    })
}

/// Adds one for an obstacle within this gap, or one for each such triangle of a mesh.
pub(super) fn add_of_obstacle(particles: &Particles, meeting: Meeting, within: f64, touches: &mut Vec<Touch>) {
    debug_assert!(particles.role(meeting.target) != Role::Sphere);
    let room = &mut Room::default();
    let sight = meeting.at(particles, particles.now, room);
    let (path, within) = (&sight.encounter.path, within + sight.encounter.tolerance);
    let mut add = |triangle: Option<u32>, gap: f64, outward: Vec3| {
        if gap > within || outward == Vec3::zeros() {
            return;
        }
        let centre = particles.present(meeting.mover);
        let (arm, spin) =
            (meeting.arm_to(particles, &centre.position()), particles.first_spin(meeting.target).velocity);
        let velocity = surface_velocity(particles, meeting.target, &(arm - outward * (path.radius + gap)));
        let swerve = spin.cross(&outward);
        let bend = sight.turning.map_or(0.0, |_| 2.0 * swerve.dot(&path.velocity) + spin.cross(&swerve).dot(&arm));
        let sway = sight.turning.map_or(0.0, |turning| length(&swerve) * turning.sweep(path, 0.0));
        let parting = outward.dot(&(centre.velocity() - velocity)) - path.growth;
        let surface = Motion { velocity, spin };
        touches.push(Touch {
            meeting,
            triangle,
            normal: -outward,
            gap,
            surface,
            parting,
            swing: max(-bend, 0.0),
            sway,
        });
    };
    match sight.mesh(0) {
        Some(mesh) => {
            mesh.for_each_around(&path.from, path.radius + within, |index, Separation { distance, normal }| {
                add(Some(index), distance - path.radius, normal);
            })
        }
        None => {
            let Separation { distance, normal } = sight.encounter.gap(0.0);
            add(None, distance, normal);
        }
    }
}

/// Of one sphere's touches of obstacles, drops those that lie in or behind the plane of a nearer one. They are the rims
/// of the next tiles of its floor, which would be in its way as planes, though they are not as rims.
pub(super) fn drop_hidden(touches: &mut Vec<Touch>, from: usize, radius: f64, rounding: f64) {
    let key = |touch: &Touch| (touch.meeting.target, touch.meeting.image, touch.triangle);
    touches[from..].sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(key(a).cmp(&key(b))));
    let mut kept = from;
    for at in from..touches.len() {
        let far = touches[at];
        let hides = |near: &Touch| {
            let moves_alike =
                near.meeting.target == far.meeting.target || near.surface.velocity == far.surface.velocity;
            // All that a point touches lies in each plane.
            let (cosine, is_apart) = (near.normal.dot(&far.normal), far.gap - near.gap > 4.0 * rounding);
            moves_alike && cosine * (radius + far.gap) >= radius + near.gap - rounding && (is_apart || cosine > 0.999)
        };
        if !touches[from..kept].iter().any(hides) {
            touches[kept] = far;
            kept += 1;
        }
    }
    touches.truncate(kept);
}

//! What lets an obstacle change its course without disturbing the spheres that are far from it.
//!
//! An obstacle whose velocity or spin is set gets an *envelope*: it promises to stay within a margin of where it is. A sphere
//! whose box is clear of that ignores it. Any other is a *watcher*, and only those predict again at the next change. All
//! spheres around do so when the obstacle has strayed half the margin, so a floor that vibrates within that never makes them.

use super::boxes::{cover, extent, swelling_speed};
use crate::geometry::{Aabb, Image};
use crate::narrow_phase::distance::distance_to_point;
use crate::stepper::particles::particle::Role;
use crate::stepper::particles::state::Particles;
use crate::support::math::{Vec3, length, max};
use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::ControlFlow::Break;
use nalgebra::UnitQuaternion;

#[derive(Clone, Debug)]
pub(crate) struct Envelope {
    /// Of its flight when it made the promise.
    position: Vec3,
    turn: UnitQuaternion<f64>,
    margin: f64,
    /// How much farther a sphere watches, as it may rest on the obstacle across a gap.
    band: f64,
    /// Holds all that within the band. A half-space has none.
    pub aabb: Option<Aabb<f64>>,
    /// With repeats.
    watchers: Vec<u32>,
    /// How many were left when the repeats were last taken out.
    distinct: usize,
    /// How many predictions the changes of course have cost so far, and one for each.
    work: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Envelopes(BTreeMap<u32, Envelope>);

impl Envelope {
    /// An upper bound on how far any point of the obstacle is from where it was.
    fn strayed(&self, particles: &Particles, body: u32) -> f64 {
        let turn = particles.spin_at(body, particles.now).turn;
        let moved = length(&(particles.present(body).position() - self.position));
        match particles.role(body) {
            Role::HalfSpace if particles.is_spinning_shape(body) || turn != self.turn => f64::INFINITY,
            Role::HalfSpace => moved,
            _ => moved + 2.0 * length(&(turn * self.turn.conjugate()).imag()) * particles.radii[body as usize],
        }
    }

    /// How long it surely holds.
    pub fn lasts(&self, particles: &Particles, body: u32) -> f64 {
        let speed = length(&particles.flights[body as usize].velocity()) + swelling_speed(particles, body);
        max(0.99 * self.margin - self.strayed(particles, body), 0.0) / speed
    }
}

impl Envelopes {
    #[inline(always)]
    pub fn get(&self, body: u32) -> Option<&Envelope> {
        if self.0.is_empty() { None } else { self.0.get(&body) }
    }

    pub fn remove(&mut self, body: u32) {
        self.0.remove(&body);
    }

    pub fn watchers(&self, body: u32) -> Option<&[u32]> {
        self.get(body).map(|envelope| &envelope.watchers[..])
    }

    /// If the obstacle's envelope still holds, takes its watchers, who must predict again.
    pub fn keep(&mut self, particles: &Particles, body: u32, is_edit: bool) -> Option<Vec<u32>> {
        let envelope =
            self.0.get_mut(&body).filter(|envelope| envelope.strayed(particles, body) < 0.5 * envelope.margin)?;
        envelope.work += if is_edit { envelope.watchers.len() + 1 } else { 0 };
        envelope.distinct = 0;
        Some(core::mem::take(&mut envelope.watchers))
    }

    /// Follows a `keep` that failed. The obstacle gets a new envelope if it is being steered. Its margin is at least
    /// `least`, and is changed until the watchers cost about as much as the spheres around, of which there are at most `around`.
    pub fn renew(&mut self, particles: &Particles, body: u32, is_edit: bool, [least, band]: [f64; 2], around: usize) {
        let old = self.0.remove(&body);
        let is_steered = is_edit || old.as_ref().is_some_and(|old| old.work > 0);
        if !is_steered || (particles.role(body) == Role::HalfSpace && particles.is_spinning_shape(body)) {
            return;
        }
        let factor = |old: &Envelope| {
            if old.work < around {
                2.0
            } else if old.work > 8 * around {
                0.5
            } else {
                1.0
            }
        };
        let margin = old.map_or(least, |old| (old.margin * factor(&old)).clamp(least, 64.0 * least));
        let (present, turn) = (particles.present(body), particles.spin_at(body, particles.now).turn);
        let aabb = (particles.role(body) == Role::Obstacle).then(|| {
            cover(particles, body, &present, &extent(particles, body, 0.0), [0.0, 2.0], None).grown([margin + band; 3])
        });
        let envelope = Envelope {
            position: present.position(),
            turn,
            margin,
            band,
            aabb,
            watchers: Vec::new(),
            distinct: 0,
            work: 0,
        };
        self.0.insert(body, envelope);
    }

    /// Whether bodies in this box have to predict against an image of the obstacle. If so they become its watchers.
    #[inline]
    pub fn watch(
        &mut self,
        particles: &Particles,
        bodies: &[u32],
        aabb: &Aabb<f64>,
        obstacle: u32,
        image: Image,
    ) -> bool {
        let Some(envelope) = self.0.get_mut(&obstacle) else { return true };
        let placement = particles.placement(obstacle, particles.now).expect("it is an obstacle");
        let origin = particles.present(obstacle).position() + placement.offset + particles.periods.shift(image);
        let (centre, within) =
            (aabb.centre() - origin, 0.5 * length(&aabb.size()) + 2.0 * envelope.margin + envelope.band);
        let is_near = match placement.mesh {
            _ if particles.role(bodies[0]) != Role::Sphere => true,
            Some(mesh) => {
                let around = Aabb::at(mesh.pose.point_to_local(&centre).into()).grown([within; 3]);
                mesh.surface.tree.in_box(&around, &mut |_, _| Break(())).is_break()
            }
            None => distance_to_point(&placement.collider, &centre, &Vec3::zeros()).distance <= within,
        };
        if is_near {
            envelope.watchers.extend(bodies);
            if envelope.watchers.len() > 2 * envelope.distinct + 64 {
                envelope.watchers.sort_unstable();
                envelope.watchers.dedup();
                envelope.distinct = envelope.watchers.len();
            }
        }
        is_near
    }
}

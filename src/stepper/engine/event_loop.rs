//! Taking events in order.
//!
//! The physical state changes only at events that the physical state itself decides, and at edits.
//! So where the caller's frames end changes nothing, and nor does any cache.

use super::parts::Engine;
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Pair};
use crate::narrow_phase::event::{Event, EventKind};
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::frame::View;
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::Mode;
use crate::stepper::prediction::meeting::{Meeting, Place};
use crate::stepper::queue::event::{Action, EventCode, ScheduledEvent};
use crate::stepper::response::collision::Collision;
use crate::support::math::{Vec3, length};
use crate::support::simd::prefetch;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Break, Continue};

/// From this many bodies on, their state is out of the cache and worth fetching early. Their
/// neighbours are at twice as many, and the grid's buckets at four times. Set by the `stepper` benchmark.
const PREFETCH_FROM: usize = threshold(3000, 3);

pub(crate) type Responder<'a> = &'a mut dyn FnMut(&mut Collision, &View) -> Result<()>;
type Visitor<'a> = &'a mut dyn FnMut(&Event<f64>, &View) -> ControlFlow<()>;

/// The caller's part in a run. What it is shown is unwrapped, and in the spheres' frame.
#[derive(Default)]
pub(crate) struct Hooks<'a> {
    pub respond: Option<Responder<'a>>,
    pub visit: Option<Visitor<'a>>,
}

impl Engine {
    /// Takes events up to `until`. If the visitor stops it, the time is that of the last event. On an
    /// error it is that of the event that was not taken, which no cache decides.
    pub fn run(&mut self, until: Instant, hooks: &mut Hooks) -> Result<()> {
        let budget = self.response.guards.event_budget.unwrap_or(50_000_000 + 10_000 * self.particles.len() as u64);
        // Housekeeping has a looser limit, so that a small budget still gets somewhere.
        let (mut events, mut chores, most_chores) =
            (0, 0u64, budget.saturating_mul(4).max(threshold(1 << 20, 1 << 16) as u64));
        self.set_hopping(hooks.respond.is_some());
        loop {
            if !self.particles.hops.is_empty() {
                if events >= budget {
                    return Err(Error::BudgetSpent { time: self.particles.now.rounded, budget });
                } else if self.hop(hooks)?.is_break() {
                    return Ok(());
                }
                events += 1;
                continue;
            }
            let Some((body, ScheduledEvent { time, code })) =
                self.queue.next().filter(|(_, event)| event.time <= until)
            else {
                break;
            };
            let partner = code.partner().filter(|&partner| !self.queue.is_stale(body, partner));
            let is_meeting = partner.is_some() && code.action() != Action::Retry;
            debug_assert!(
                time >= self.particles.now || !is_meeting,
                "the meeting of {body} and {partner:?} was found late"
            );

            if time > self.particles.now {
                self.particles.now = time;
            }
            if (events >= budget && is_meeting) || chores > most_chores {
                return Err(Error::BudgetSpent { time: self.particles.now.rounded, budget });
            }
            if self.particles.index_end() >= PREFETCH_FROM {
                self.prefetch_upcoming(body);
            }
            let seen = match partner {
                Some(partner) => self.meet(body, partner, code, hooks)?,
                None => {
                    chores += self.keep_house(body, code);
                    None
                }
            };
            if let Some(advice) = self.tuning.review(&self.particles, &self.neighbours) {
                self.follow(advice);
            }
            match seen {
                None => chores += 1,
                Some(Break(())) => return Ok(()),
                Some(Continue(())) => events += 1,
            }
        }
        self.particles.now = self.particles.now.later(until);
        Ok(())
    }

    /// For an event with no partner, or a stale one. Gives how many more bodies it took.
    #[inline(always)]
    fn keep_house(&mut self, body: u32, code: EventCode) -> u64 {
        match code.action() {
            Action::Restart => return self.expire(body),
            Action::Renew => {
                self.tuning.note_renewal(body, self.particles.role(body), self.neighbours.spheres.has_lists())
            }
            _ if self.queue.fall_back(body) => return 0,
            _ => {}
        }
        self.reschedule(body);
        0
    }

    #[inline(never)]
    fn expire(&mut self, body: u32) -> u64 {
        if self.particles.rest(body).deadline <= self.particles.now {
            self.contacts().settle(body);
            return self.reschedule_changed() as u64;
        }
        self.tuning.note_expiry(body);
        self.restart(body);
        // A review costs as much as a flight for each body.
        self.particles.frame.expiries += 1;
        if self.particles.frame.expiries > 2 * self.particles.index_end() as u64 + 64 && self.particles.review_frame() {
            self.rebuild();
        }
        0
    }

    /// A guided sphere that moves has to start hopping for a response, and a hop has no use without one.
    fn set_hopping(&mut self, hopping: bool) {
        let Self { particles, cluster, .. } = self;
        if core::mem::replace(&mut particles.hopping, hopping) == hopping || particles.bound_count == 0 {
            return;
        }
        particles.hops.clear();
        for sphere in (0..particles.index_end() as u32).filter(|_| hopping) {
            let (now, rest) = (particles.now, particles.rest(sphere));
            let moves =
                rest.acceleration != Vec3::zeros() || particles.flights[sphere as usize].velocity() != Vec3::zeros();
            let rides =
                || rest.loads.iter().any(|load| particles.flights[load.partner as usize].velocity() != Vec3::zeros());
            if rest.mode == Mode::Guided && (moves || rides() || particles.frame.moves()) {
                particles.change_rest(sphere, |rest| rest.deadline = now);
                cluster.changed.push(sphere);
            }
        }
        self.reschedule_changed();
    }

    /// Shows the first of the hops to the response, and gives the visitor's answer.
    #[inline(never)]
    fn hop(&mut self, hooks: &mut Hooks) -> Result<ControlFlow<()>> {
        let mut collision = self.response.prepare_hop(&self.particles, &self.particles.hops[0]);
        hooks.respond.as_mut().map_or(Ok(()), |respond| respond(&mut collision, &self.view()))?;
        self.particles.hops.pop_front();
        collision.spheres().iter().for_each(|&sphere| self.contacts().wake(sphere, None));
        if self.response.apply_hop(&mut self.particles, &mut collision) {
            collision.spheres().iter().for_each(|&sphere| self.contacts().after_hop(sphere));
        }
        self.reschedule_changed();
        Ok(self.show(&collision, hooks))
    }

    /// Starts a new flight from the present, from which all of the body's pairs are then solved.
    #[inline(never)]
    fn restart(&mut self, body: u32) {
        self.particles.restart(body);
        self.queue.invalidate(body);
        self.reschedule(body);
    }

    /// Gives the visitor's answer if it was an event that the caller sees.
    #[inline(always)]
    fn meet(&mut self, body: u32, partner: u32, code: EventCode, hooks: &mut Hooks) -> Result<Option<ControlFlow<()>>> {
        let (particles, Pair { i, j }) = (&self.particles, Pair::new(body, partner));
        let mut image = code.image();
        if self.neighbours.spheres.has_lists() && particles.role(partner) == Role::Sphere {
            image = self.listed_image(i, j);
        }
        let meeting = Meeting::new(particles, i, j, image);
        let seen = match code.action() {
            Action::Meet(EventKind::Impact) => return self.collide(&meeting, hooks),
            Action::Meet(kind) => Some(self.sense(&meeting, kind)),
            _ => None,
        };
        // No velocity has changed, so without a new flight the same event would be found again.
        self.restart(meeting.mover);
        Ok(seen.map(|event| hooks.visit.as_mut().map_or(Continue(()), |visit| visit(&event, &self.view()))))
    }

    /// `None` if it turns out to be nothing that the caller sees.
    #[inline(always)]
    fn collide(&mut self, meeting: &Meeting, hooks: &mut Hooks) -> Result<Option<ControlFlow<()>>> {
        let (bodies, has_lists) = (self.particles.index_end(), self.neighbours.spheres.has_lists());
        if has_lists && bodies >= 2 * PREFETCH_FROM {
            self.prefetch_listed(meeting.mover);
            self.prefetch_listed(meeting.target);
        }
        let flags = [meeting.mover, meeting.target].map(|body| self.particles.records[body as usize].flags);
        if (flags[0].has(Flags::GUARDED) | flags[1].has(Flags::GUARDED)) && self.collapse(meeting)? {
            return Ok(None);
        }
        let mut prepared = self.response.prepare(&self.particles, meeting);
        let Some(collision) = &mut prepared else {
            self.restart(meeting.mover);
            return Ok(None);
        };
        self.response.decide(&self.particles, meeting, collision);
        if let Some(sphere) = collision.crushed.take() {
            self.confirm_crush(sphere)?;
        }
        if let Some(respond) = hooks.respond.as_mut().filter(|_| !collision.quiet) {
            respond(collision, &self.view())?;
        }
        if flags[0].has(Flags::BOUND) | flags[1].has(Flags::BOUND) | collision.may_last() {
            self.collide_at_rest(collision);
            return Ok((!collision.quiet).then(|| self.show(collision, hooks)));
        }
        if !has_lists && bodies >= 4 * PREFETCH_FROM {
            let around = Vec3::repeat(self.tuning.scale.diameter);
            self.neighbours
                .spheres
                .grid
                .prefetch_around(&Aabb::new(collision.point - around, collision.point + around));
        }
        let flown = self.response.apply(&mut self.particles, collision).flown;
        self.note_deflected(collision, flown);
        match *collision.spheres() {
            [a, b] => self.reschedule_pair([a, b]),
            _ => self.reschedule_sphere(meeting.mover, false),
        }
        Ok((!collision.quiet).then(|| self.show(collision, hooks)))
    }

    #[inline(always)]
    fn note_deflected(&mut self, collision: &Collision, flown: [f64; 2]) {
        for (&sphere, flown) in collision.spheres().iter().zip(flown) {
            self.queue.invalidate(sphere);
            self.tuning.note_collision(flown);
            if !self.neighbours.spheres.has_lists() {
                self.tuning.forget(sphere);
            }
        }
    }

    /// For a collision that ends or may start a lasting contact.
    #[inline(never)]
    fn collide_at_rest(&mut self, collision: &mut Collision) {
        let (first, guards) = (collision.bodies[0], &self.response.guards);
        let hop_time = guards.hop_time(self.particles.size(first), length(&self.particles.gravity));
        let is_soon = self.particles.age(first) < 0.25 * hop_time;
        collision.spheres().iter().for_each(|&sphere| self.contacts().wake(sphere, None));
        let aftermath = self.response.apply(&mut self.particles, collision);
        self.note_deflected(collision, aftermath.flown);
        self.contacts().after_collision(collision.spheres(), aftermath.lasts, is_soon);
        self.cluster.changed.extend(collision.spheres());
        self.reschedule_changed();
    }

    /// A sphere can be fast between walls that don't close.
    #[cold]
    fn confirm_crush(&mut self, sphere: u32) -> Result<()> {
        if self.particles.records[sphere as usize].stalls >= self.response.guards.stall_limit
            || !self.contacts().has_room(sphere)
        {
            return Err(self.response.report_crush(&mut self.particles, sphere));
        }
        self.particles.records[sphere as usize].rattles = 0;
        Ok(())
    }

    /// Says whether the guards have done away with the collision.
    #[cold]
    fn collapse(&mut self, meeting: &Meeting) -> Result<bool> {
        let is_done = self.contacts().collapse(meeting);
        self.reschedule_changed();
        is_done.map_err(|sphere| self.response.report_crush(&mut self.particles, sphere))
    }

    #[inline(always)]
    fn view(&self) -> View<'_> {
        self.particles.frame.view(self.particles.now, &self.particles.periods)
    }

    /// Gives the visitor's answer.
    #[inline(always)]
    fn show(&self, collision: &Collision, hooks: &mut Hooks) -> ControlFlow<()> {
        let Some(visit) = &mut hooks.visit else { return Continue(()) };
        let Collision { bodies: [first, second], point, normal, triangles, .. } = *collision;
        let event = self.event([first, second], EventKind::Impact, Place { point, normal, triangles });
        let (across, [own, other]) = (collision.tangential_impulse(), collision.spins()[1]);
        let (tangential_impulse, angular_velocities) =
            if first < second { (across, [own, other]) } else { (Vec3::zeros() - across, [other, own]) };
        visit(&Event { impulse: collision.impulse(), tangential_impulse, angular_velocities, ..event }, &self.view())
    }

    #[inline(never)]
    fn sense(&mut self, meeting: &Meeting, kind: EventKind) -> Event<f64> {
        let (&Meeting { mover, target, image }, overlaps) = (meeting, &mut self.particles.overlaps);
        debug_assert_eq!(
            overlaps.contains(mover, target, image),
            kind == EventKind::Leave,
            "entries and exits alternate"
        );
        overlaps.set(mover, target, image, kind == EventKind::Enter);
        self.response.totals.sensor_events += 1;
        self.event([mover, target], kind, meeting.contact(&self.particles, kind))
    }

    #[inline]
    fn event(
        &self,
        [mover, target]: [u32; 2],
        kind: EventKind,
        Place { point, normal, triangles }: Place,
    ) -> Event<f64> {
        let (normal, triangles) = if mover < target { (normal, triangles) } else { (-normal, triangles.reversed()) };
        let pair = Pair::new(mover, target);
        Event { triangles, ..Event::new(pair, kind, self.particles.now.rounded, point, normal) }
    }

    /// Fetches in two stages, as the partner and the neighbours are only known once the event and
    /// the list have arrived.
    #[inline(always)]
    fn prefetch_upcoming(&self, first: u32) {
        let [second, third] = self.queue.runners_up(first);
        for body in [third, self.queue.event(second).code.partner().unwrap_or(second)] {
            self.particles.prefetch(body);
            self.neighbours.spheres.prefetch(body);
            self.queue.prefetch(body);
            if !self.neighbours.spheres.has_lists() {
                self.tuning.prefetch(body);
            }
        }
        if self.neighbours.spheres.has_lists() && self.particles.index_end() >= 2 * PREFETCH_FROM {
            self.prefetch_listed(second);
        }
    }

    #[inline(always)]
    fn prefetch_listed(&self, body: u32) {
        for &other in &self.neighbours.spheres.lists.of(body).slots[..16] {
            prefetch(self.particles.flights.as_ptr().wrapping_add(other as usize));
        }
    }
}

//! Taking events in order.
//!
//! The physical state changes only at events that the physical state itself decides, and at edits.
//! So where the caller's frames end changes nothing, and nor does any cache.

use super::parts::Engine;
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Pair};
use crate::narrow_phase::event::{Event, EventKind};
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::state::Role;
use crate::stepper::prediction::pair::{Meeting, Place};
use crate::stepper::queue::event::{Action, EventCode, ScheduledEvent};
use crate::stepper::response::Collision;
use crate::support::math::Vec3;
use crate::support::simd::prefetch;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Break, Continue};

/// From this many bodies on, their state is out of the cache and worth fetching early. Their
/// neighbours are at twice as many, and the grid's buckets at four times. Set by the `stepper` benchmark.
const PREFETCH_FROM: usize = threshold(3000, 3);

pub(crate) type Responder<'a> = &'a mut dyn FnMut(&mut Collision) -> Result<()>;
type Visitor<'a> = &'a mut dyn FnMut(&Event<f64>) -> ControlFlow<()>;

/// The caller's part in a run. The points that it is shown are unwrapped.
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
            (0, 0u64, budget.saturating_mul(4).max(threshold(1 << 20, 1 << 12) as u64));
        while let Some((body, ScheduledEvent { time, code })) =
            self.queue.next().filter(|(_, event)| event.time <= until)
        {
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
                    self.keep_house(body, code);
                    None
                }
            };
            if let Some(advice) = self.tuning.review(&self.particles, self.neighbours.spheres.has_lists()) {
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

    /// For an event with no partner, or a stale one.
    #[inline(always)]
    fn keep_house(&mut self, body: u32, code: EventCode) {
        match code.action() {
            Action::Restart => {
                self.tuning.note_expiry(body);
                return self.restart(body);
            }
            Action::Renew => self.tuning.note_renewal(body, self.particles.role(body)),
            _ if self.queue.fall_back(body) => return,
            _ => {}
        }
        self.reschedule(body);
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
            let lists = &self.neighbours.spheres.lists;
            let (offset, half) = (lists.of(i).centre() - lists.of(j).centre(), particles.periods.sides * 0.5);
            image = core::array::from_fn(|a| i8::from(offset[a] > half[a]) - i8::from(offset[a] < -half[a]));
        }
        let meeting = Meeting::new(particles, i, j, image);
        let seen = match code.action() {
            Action::Meet(EventKind::Impact) => match self.collide(&meeting, hooks)? {
                Some(seen) => return Ok(Some(seen)),
                None => None,
            },
            Action::Meet(kind) => Some(self.sense(&meeting, kind)),
            _ => None,
        };
        // No velocity has changed, so without a new flight the same event would be found again.
        self.restart(meeting.mover);
        Ok(seen.map(|event| hooks.visit.as_mut().map_or(Continue(()), |visit| visit(&event))))
    }

    /// `None` if there turns out to be no collision.
    #[inline(always)]
    fn collide(&mut self, meeting: &Meeting, hooks: &mut Hooks) -> Result<Option<ControlFlow<()>>> {
        let (bodies, has_lists) = (self.particles.index_end(), self.neighbours.spheres.has_lists());
        if has_lists && bodies >= 2 * PREFETCH_FROM {
            self.prefetch_listed(meeting.mover);
            self.prefetch_listed(meeting.target);
        }
        let mut prepared = self.response.prepare(&self.particles, meeting);
        let Some(collision) = &mut prepared else { return Ok(None) };
        if let Some(sphere) = collision.crushed {
            return Err(self.response.report_crush(&mut self.particles, sphere));
        }
        if let Some(respond) = &mut hooks.respond {
            respond(collision)?;
        }
        if !has_lists && bodies >= 4 * PREFETCH_FROM {
            let around = Vec3::repeat(self.tuning.scale.diameter);
            self.neighbours
                .spheres
                .grid
                .prefetch_around(&Aabb::new(collision.point - around, collision.point + around));
        }
        let flown = self.response.apply(&mut self.particles, collision);
        for (&sphere, flown) in collision.spheres().iter().zip(flown) {
            self.queue.invalidate(sphere);
            self.tuning.note_collision(flown);
            if !has_lists {
                self.tuning.forget(sphere);
            }
        }
        match *collision.spheres() {
            [a, b] => self.reschedule_pair([a, b]),
            _ => self.reschedule_sphere(meeting.mover, false),
        }
        Ok(Some(hooks.visit.as_mut().map_or(Continue(()), |visit| {
            let Collision { point, normal, triangles, .. } = *collision;
            let event = self.event(meeting, EventKind::Impact, Place { point, normal, triangles });
            visit(&Event { impulse: collision.impulse(), ..event })
        })))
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
        self.event(meeting, kind, meeting.contact(&self.particles, kind))
    }

    #[inline]
    fn event(&self, meeting: &Meeting, kind: EventKind, Place { point, normal, triangles }: Place) -> Event<f64> {
        let (normal, triangles) =
            if meeting.mover < meeting.target { (normal, triangles) } else { (-normal, triangles.reversed()) };
        let pair = Pair::new(meeting.mover, meeting.target);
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

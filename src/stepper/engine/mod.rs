//! The event loop, in `f64` and on checked input.
//!
//! Everything here happens at an event, and events depend only on earlier events and edits. So
//! where the caller's frames end changes nothing.

mod best;
mod bucket;
mod cage;
mod caging;
mod calendar;
mod candidates;
mod clock;
mod edit;
mod meeting;
mod predict;
mod reach;
mod respond;
mod sensors;
mod space;
mod spheres;
mod state;
mod table;

pub(super) use edit::Newcomer;
pub(super) use respond::Collision;

use super::options::Guards;
use super::report::Report;
use crate::continuous::{Event, EventKind};
use crate::error::{Error, Result};
use crate::geometry::{Aabb, Pair, Periods, Tag};
use crate::support::flow::{GO_ON, Step};
use crate::support::math::{Vec3, length};
use crate::support::simd::{prefetch, prefetch_all};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use caging::Caging;
use calendar::{Action, Calendar, Plan};
use candidates::Candidates;
use clock::Instant;
use meeting::Encounter;
use reach::Reach;
use space::Space;
use state::{Flight, Image, Role, World};

/// From this many bodies on, their state is out of the cache and worth fetching early.
const PREFETCH_FROM: usize = 1500;

type Responder<'a> = &'a mut dyn FnMut(&mut Collision) -> Result<()>;
type Visitor<'a> = &'a mut dyn FnMut(&Event<f64>) -> Step;

/// The caller's part in a run.
#[derive(Default)]
pub(super) struct Hooks<'a> {
    pub respond: Option<Responder<'a>>,
    pub visit: Option<Visitor<'a>>,
}

#[derive(Clone, Debug)]
pub(super) struct Engine {
    pub guards: Guards,
    pub totals: Report,
    world: World,
    now: Instant,
    calendar: Calendar,
    reach: Reach,
    caging: Caging,
    spheres: Space,
    obstacles: Space,
    half_spaces: Vec<u32>,
    /// Sensor pairs that overlap, both ways round, with the lasting image of the second.
    inside: BTreeSet<(u32, u32, Image)>,
    candidates: Candidates,
    free_bodies: Vec<u32>,
    free_solids: Vec<u32>,
    gravity_strength: f64,
    sphere_count: usize,
    /// The sphere count when `reach` was last guessed.
    guessed_for: usize,
    sensors: usize,
    /// Whether any sphere ever had a filter.
    filtered: bool,
    /// Whether all spheres ever had `first_radius`.
    equal_radii: bool,
    first_radius: Option<f64>,
}

impl Engine {
    pub fn new(gravity: Vec3, periods: Periods, guards: Guards) -> Self {
        Self {
            guards,
            totals: Report::default(),
            world: World { gravity, periods, ..World::default() },
            now: Instant::default(),
            calendar: Calendar::default(),
            caging: Caging::default(),
            reach: Reach::guess(0, |_| Default::default()),
            spheres: Space::new(1.0),
            obstacles: Space::new(1.0),
            half_spaces: Vec::new(),
            inside: BTreeSet::new(),
            candidates: Candidates::default(),
            free_bodies: Vec::new(),
            free_solids: Vec::new(),
            gravity_strength: length(&gravity),
            sphere_count: 0,
            guessed_for: 0,
            sensors: 0,
            filtered: false,
            equal_radii: true,
            first_radius: None,
        }
    }

    pub fn time(&self) -> f64 {
        self.now.rounded
    }

    pub fn periods(&self) -> &Periods {
        &self.world.periods
    }

    /// One more than the greatest index ever used.
    pub fn index_end(&self) -> usize {
        self.world.records.len()
    }

    pub fn len(&self) -> usize {
        self.index_end() - self.free_bodies.len()
    }

    pub fn contains(&self, body: usize) -> bool {
        self.world.records.get(body).is_some_and(|record| record.role != Role::Removed)
    }

    /// The present position, unwrapped, and velocity.
    pub fn flight(&self, body: usize) -> Flight {
        self.world.flight_at(body as u32, self.now)
    }

    /// The radius, mass, restitution, tag and sensor flag of a dynamic sphere.
    pub fn sphere(&self, body: usize) -> Option<(f64, f64, f64, Tag, bool)> {
        let (world, record) = (&self.world, &self.world.records[body]);
        (record.role == Role::Sphere)
            .then(|| (world.radii[body], record.mass, record.restitution, *world.tag(body as u32), record.sensor))
    }

    /// Takes events up to `until`. If the visitor stops it, or on an error, the time is that of
    /// the last event.
    pub fn run(&mut self, until: f64, hooks: &mut Hooks) -> Result<()> {
        let until = Instant::at(until);
        let budget = self.guards.event_budget.unwrap_or(50_000_000 + 10_000 * self.len() as u64);
        // Housekeeping has a looser limit, so that a small budget still gets somewhere.
        let (mut events, mut chores) = (0, 0u64);
        while let Some((body, plan)) = self.calendar.next().filter(|(_, plan)| plan.time <= until) {
            let is_meeting = matches!(plan.target.action(), Action::Meet(_));
            if (events >= budget && is_meeting) || chores > budget.saturating_mul(4).max(1 << 20) {
                return Err(Error::BudgetSpent { time: self.time(), budget });
            }
            if plan.time > self.now {
                self.now = plan.time;
            }
            if self.index_end() >= PREFETCH_FROM {
                self.prefetch_upcoming(body);
            }
            let outcome = self.take(body, &plan, hooks)?;
            self.review();
            match outcome {
                None => chores += 1,
                Some(step) if step.is_break() => return Ok(()),
                Some(_) => events += 1,
            }
        }
        if until > self.now {
            self.now = until;
        }
        Ok(())
    }

    /// Tunes the engine when enough has happened. It follows every event, wherever the caller stops.
    #[inline(always)]
    fn review(&mut self) {
        if self.reach.is_due(self.sphere_count) && self.reach.adjust() {
            self.spheres.refit_all(&self.world);
        }
        if self.caging.flights + self.caging.renewals > 2 * self.index_end() as u64 + 256 {
            self.review_cages();
        }
    }

    /// Carries out a plan. Gives the visitor's answer if it was an event that the caller sees.
    #[inline(always)]
    fn take(&mut self, body: u32, plan: &Plan, hooks: &mut Hooks) -> Result<Option<Step>> {
        let (partner, records) = (plan.target.partner(), &mut self.world.records);
        let outcome = match plan.target.action() {
            Action::Renew => {
                self.caging.renewals += u64::from(records[body as usize].role == Role::Sphere);
                records[body as usize].streak = records[body as usize].streak.saturating_add(1);
                None
            }
            Action::Meet(kind) if records[partner as usize].changed_at <= plan.made_at => {
                let image = if self.world.has_cage(partner) {
                    self.world.nearest_image(body, partner)
                } else {
                    self.world.present_image(body, partner, plan.target.image())
                };
                if kind == EventKind::Impact {
                    self.collide(body, partner, image, hooks)?
                } else {
                    self.sense(body, plan, image, hooks)
                }
            }
            Action::Meet(_) if self.calendar.fall_back(body) => return Ok(None),
            _ => None,
        };
        if outcome.is_none() {
            self.announce(body);
        }
        Ok(outcome)
    }

    #[inline(always)]
    fn collide(&mut self, body: u32, partner: u32, image: Image, hooks: &mut Hooks) -> Result<Option<Step>> {
        if self.world.is_caged() && self.index_end() >= 4 * PREFETCH_FROM {
            self.prefetch_neighbours(body);
            self.prefetch_neighbours(partner);
        }
        let mut prepared = self.prepare(body, partner, image);
        let Some(collision) = &mut prepared else { return Ok(None) };
        if let Some(stuck) = collision.crushed {
            return Err(self.report_crush(stuck));
        }
        if let Some(respond) = &mut hooks.respond {
            respond(collision)?;
        }
        if self.index_end() >= 8 * PREFETCH_FROM && !self.world.is_caged() {
            let reach = Vec3::repeat(self.reach.typical_diameter);
            self.spheres.prefetch_around(&Aabb::new(collision.point - reach, collision.point + reach));
        }
        self.apply(collision);
        Ok(Some(hooks.visit.as_mut().map_or(GO_ON, |visit| {
            let event = self.event(body, partner, EventKind::Impact, collision.point, collision.normal);
            visit(&Event { impulse: collision.impulse(), ..event })
        })))
    }

    /// After an error, a stall has to happen again before it is reported again: the caller may
    /// have freed the sphere by editing another body.
    #[cold]
    fn report_crush(&mut self, body: u32) -> Error {
        let record = &mut self.world.records[body as usize];
        record.stalls = record.stalls.min(self.guards.stall_limit / 2);
        Error::Crushed { time: self.time(), body: body as usize }
    }

    fn sense(&mut self, body: u32, plan: &Plan, image: Image, hooks: &mut Hooks) -> Option<Step> {
        let (Action::Meet(kind), partner) = (plan.target.action(), plan.target.partner()) else { return None };
        self.set_inside(body, partner, plan.target.image(), kind == EventKind::Enter).then_some(())?;
        let encounter = Encounter::new(&self.world, body, partner, image, self.now);
        let normal = encounter.gap(0.0).normal;
        let point =
            self.flight(body as usize).position() + self.world.solid(body).1 + encounter.contact_offset(&normal);
        self.totals.sensor_events += 1;
        self.announce(body);
        // Bodies of one kind both plan for their pair.
        let is_sphere = |at: u32| self.world.records[at as usize].role == Role::Sphere;
        if is_sphere(body) == is_sphere(partner) {
            self.announce(partner);
        }
        Some(hooks.visit.as_mut().map_or(GO_ON, |visit| visit(&self.event(body, partner, kind, point, -normal))))
    }

    #[inline]
    fn event(&self, body: u32, partner: u32, kind: EventKind, point: Vec3, normal: Vec3) -> Event<f64> {
        let normal = if body < partner { normal } else { -normal };
        Event::new(Pair::new(body, partner), kind, self.time(), self.world.periods.wrap(point), normal)
    }

    /// Fetches in two stages, as the partner is only known once the plan has arrived.
    #[inline(always)]
    fn prefetch_upcoming(&self, first: u32) {
        let [second, third] = self.calendar.runners_up(first);
        self.prefetch_body(third);
        self.prefetch_body(self.calendar.plan(second).target.partner());
    }

    #[inline(always)]
    fn prefetch_body(&self, body: u32) {
        prefetch(self.world.flights.as_ptr().wrapping_add(body as usize));
        prefetch(self.world.records.as_ptr().wrapping_add(body as usize));
        prefetch(self.world.radii.as_ptr().wrapping_add(body as usize));
        if self.world.is_caged() {
            prefetch_all(self.world.cages.as_ptr().wrapping_add(body as usize));
        } else {
            self.spheres.prefetch_place(body);
        }
        self.calendar.prefetch(body);
    }
}

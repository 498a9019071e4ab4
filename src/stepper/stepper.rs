//! The stepper type: creating it and running it.

use super::admit::{check, definition, in_range, largest_radius, needs_template};
use super::builder::StepperBuilder;
use super::contact::Contact;
use super::engine::event_loop::{Hooks, Responder};
use super::engine::parts::Engine;
use super::particles::clock::Instant;
use super::particles::frame::View;
use super::particles::particle::Role;
use super::particles::state::Particles;
use super::report::Report;
use super::response::collision::Collision;
use crate::error::{Fault, Result, check_count};
use crate::geometry::{RigidBody, Scalar, narrow3, widen3};
use crate::narrow_phase::event::Event;
use crate::support::flow::Flow;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow::Break;

/// Moves dynamic spheres from collision to collision, exactly, among fixed or kinematic obstacles
/// of any shape. No time is lost and no speed is capped. Spheres may be rough and may grow. Under
/// gravity they roll, pile up and sleep, and such lasting contacts have no events.
///
/// State and clock are `f64` for both scalars. Without edits, runs that reach the same time give
/// bit-identical events, however the time is cut into calls and from any clone.
///
/// ```
/// use sweptgrid::{RigidBody, Stepper};
///
/// let ball = RigidBody::sphere([0.0, 5.5, 0.0], 0.5).with_restitution(0.5);
/// let floor = RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]);
/// let mut stepper = Stepper::builder().gravity([0.0, -10.0, 0.0]).build(vec![ball, floor])?;
/// let mut bounces = Vec::new();
/// stepper.advance_with(2.25, |event| bounces.push(event.time))?;
/// assert_eq!(bounces, [1.0, 2.0]);
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Stepper<T: Scalar> {
    pub(crate) engine: Engine,
    /// The bodies that the particles don't describe in full.
    pub(crate) templates: BTreeMap<usize, RigidBody<T>>,
    pub(crate) totals: Report,
    /// The earliest time that may be asked for. It lags where a caller's own `f64` sum of the steps
    /// would, so that asking for that sum is never an error.
    pub(crate) earliest_target: f64,
}

#[derive(Clone, Copy)]
enum Until {
    After(f64),
    Time(f64),
}

impl<T: Scalar> fmt::Debug for Stepper<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper").field("len", &self.len()).field("time", &self.time()).finish_non_exhaustive()
    }
}

impl<T: Scalar> StepperBuilder<T> {
    /// A stepper at time 0.
    ///
    /// # Errors
    /// If a body or an option is bad, a half-space crosses a periodic axis, or a body cannot be
    /// stepped exactly: a dynamic one that is no sphere, or that spins about a pivot.
    pub fn build(self, bodies: Vec<RigidBody<T>>) -> Result<Stepper<T>> {
        let mut particles = self.particles(bodies.len())?;
        bodies.iter().enumerate().try_for_each(|(index, body)| check(body, index, &particles))?;
        bodies.iter().for_each(|body| _ = particles.insert(definition(body, &particles.periods)));
        let engine = Engine::new(particles, self.guards);
        let templates = bodies.into_iter().enumerate().filter(|(_, body)| needs_template(body)).collect();
        Ok(Stepper { engine, templates, totals: Report::default(), earliest_target: 0.0 })
    }

    /// Checks the settings, and gives a state with no bodies and room for so many.
    pub(crate) fn particles(&self, capacity: usize) -> Result<Particles> {
        let (periods, gravity) = (self.boundary.checked()?, widen3(self.gravity));
        self.guards.check()?;
        in_range("gravity", gravity.as_slice())
            .and(in_range("the period", periods.sides.as_slice()))
            .and(in_range("the boundary's origin", periods.origin.as_slice()))
            .and(Fault::if_negative("the growth rate", self.growth_rate))
            .and(in_range("the growth rate", &[self.growth_rate]))
            .map_err(Fault::argument)?;
        check_count(capacity)?;
        Ok(Particles::new(gravity, self.growth_rate + 0.0, periods, capacity))
    }
}

impl<T: Scalar> Stepper<T> {
    /// A stepper in open space without gravity.
    ///
    /// # Errors
    /// As for [`StepperBuilder::build`].
    pub fn new(bodies: Vec<RigidBody<T>>) -> Result<Self> {
        Self::builder().build(bodies)
    }

    /// Options: a periodic box, gravity, growth and the guards.
    pub fn builder() -> StepperBuilder<T> {
        StepperBuilder::new()
    }

    /// The time since its creation.
    pub fn time(&self) -> f64 {
        self.engine.particles.now.rounded
    }

    /// The sums since its creation, calls that ended in an error included.
    pub fn totals(&self) -> Report {
        Report { elapsed: self.time(), ..self.totals }
    }

    /// Runs for `dt`. The clock is finer than [`time`](Self::time) shows, so short steps add up
    /// however late it is.
    ///
    /// # Errors
    /// If `dt` is bad, the [event budget](StepperBuilder::event_budget) runs out, or a sphere is
    /// crushed or outgrows the limit on a body's size. Progress is kept, and the stepper stays usable.
    pub fn advance(&mut self, dt: impl Into<f64>) -> Result<Report> {
        self.run(Until::After(dt.into()), Hooks::default())
    }

    /// Runs until `time`.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance), or if that time has passed.
    pub fn advance_to(&mut self, time: impl Into<f64>) -> Result<Report> {
        self.run(Until::Time(time.into()), Hooks::default())
    }

    /// Like [`advance`](Self::advance), showing each event to `visit`. If that breaks, the
    /// stepper stops just after the event.
    ///
    /// # Errors
    /// As for `advance`.
    pub fn advance_with<R: Flow>(&mut self, dt: impl Into<f64>, visit: impl FnMut(&Event<T>) -> R) -> Result<Report> {
        self.run_with(Until::After(dt.into()), None, visit)
    }

    /// Like [`advance_to`](Self::advance_to), with a visitor.
    ///
    /// # Errors
    /// As for `advance_to`.
    pub fn advance_to_with<R: Flow>(
        &mut self,
        time: impl Into<f64>,
        visit: impl FnMut(&Event<T>) -> R,
    ) -> Result<Report> {
        self.run_with(Until::Time(time.into()), None, visit)
    }

    /// Like [`advance_with`](Self::advance_with), letting `respond` change the outcome of each
    /// impact before it is applied. A sphere that moves along a surface reaches it too, as a [hop](Contact).
    ///
    /// ```
    /// use sweptgrid::{RigidBody, Stepper};
    ///
    /// let mover = RigidBody::sphere([0.0; 3], 0.5).with_velocity([2.0, 0.0, 0.0]);
    /// let mut stepper = Stepper::<f64>::new(vec![mover, RigidBody::sphere([2.0, 0.0, 0.0], 0.5)])?;
    /// stepper.advance_with_response(1.0, |contact| contact.set_restitution(0.5), |_| {})?;
    /// assert_eq!(stepper.body(1).unwrap().velocity().x, 1.5);
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `advance`, or if the response sets a bad number. That impact is then still to come.
    pub fn advance_with_response<R: Flow>(
        &mut self,
        dt: impl Into<f64>,
        mut respond: impl FnMut(&mut Contact<T>),
        visit: impl FnMut(&Event<T>) -> R,
    ) -> Result<Report> {
        let mut respond = |collision: &mut Collision, view: &View| Contact::offer(collision, view, &mut respond);
        self.run_with(Until::After(dt.into()), Some(&mut respond), visit)
    }

    /// Like [`advance_to`](Self::advance_to), with a response and a visitor.
    ///
    /// # Errors
    /// As for `advance_to` and [`advance_with_response`](Self::advance_with_response).
    pub fn advance_to_with_response<R: Flow>(
        &mut self,
        time: impl Into<f64>,
        mut respond: impl FnMut(&mut Contact<T>),
        visit: impl FnMut(&Event<T>) -> R,
    ) -> Result<Report> {
        let mut respond = |collision: &mut Collision, view: &View| Contact::offer(collision, view, &mut respond);
        self.run_with(Until::Time(time.into()), Some(&mut respond), visit)
    }

    /// Runs to just after the next event and gives it, or for `dt` if there is none by then.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub fn next_event(&mut self, dt: impl Into<f64>) -> Result<Option<Event<T>>> {
        let mut next = None;
        self.advance_with(dt, |event| {
            next = Some(*event);
            Break(())
        })?;
        Ok(next)
    }

    /// A step normally ends at the `f64` sum, as a caller's own clock does. One that this would
    /// round by a share that matters ends between two `f64`s instead.
    fn end_of(&mut self, until: Until) -> Result<Instant> {
        const NEGLIGIBLE: f64 = 1e-11;
        let (time, target) = match until {
            Until::After(dt) => {
                Fault::if_negative("the time step dt", dt).map_err(Fault::argument)?;
                (self.time() + dt, self.earliest_target + dt)
            }
            Until::Time(time) => (time, time),
        };
        in_range("the time to reach", &[time])
            .and(Fault::unless(
                time >= self.earliest_target,
                "the time to reach",
                time,
                "no earlier than the stepper's",
            ))
            .map_err(Fault::argument)?;
        self.earliest_target = target;
        // Adding zero clears the sign of -0.
        let rounded = Instant::at(time + 0.0);
        let Until::After(dt) = until else { return Ok(rounded) };
        let exact = self.engine.particles.now.after(dt);
        Ok(if rounded.since(exact).abs() <= NEGLIGIBLE * dt { rounded } else { exact })
    }

    /// When a sphere of this radius at time 0 becomes larger than a body may be.
    fn time_to_outgrow(&self, radius: f64) -> f64 {
        let particles = &self.engine.particles;
        (largest_radius(&particles.periods) / radius - 1.0) / particles.growth_rate
    }

    /// The end of a run that is to go on until then, if growth puts a stop to it first.
    fn end_of_growth(&self, until: Instant) -> Option<Instant> {
        let particles = &self.engine.particles;
        (particles.growth_rate != 0.0 && self.time_to_outgrow(particles.radius_range[1]) < until.rounded)
            .then_some(())?;
        let largest =
            particles.with_role(Role::Sphere).map(|sphere| particles.radii[sphere as usize]).fold(0.0, f64::max);
        Some(Instant::at(self.time_to_outgrow(largest).max(0.0)).later(particles.now)).filter(|&end| end < until)
    }

    fn run_with<R: Flow>(
        &mut self,
        until: Until,
        respond: Option<Responder>,
        mut visit: impl FnMut(&Event<T>) -> R,
    ) -> Result<Report> {
        let mut visit = |event: &Event<f64>, view: &View| visit(&narrowed(event, view)).flow();
        self.run(until, Hooks { respond: respond.map(|respond| respond as _), visit: Some(&mut visit) })
    }

    fn run(&mut self, until: Until, mut hooks: Hooks) -> Result<Report> {
        let (start, until) = (self.engine.particles.now, self.end_of(until)?);
        let outgrown = self.end_of_growth(until);
        let outcome = self.engine.run(outgrown.unwrap_or(until), &mut hooks).and_then(|()| {
            let (has_room, expected) =
                (outgrown != Some(self.engine.particles.now), "before a sphere outgrows 8 periods or 1e60");
            Fault::unless(has_room, "the time to reach", until.rounded, expected).map_err(Fault::argument)
        });
        self.earliest_target = self.earliest_target.min(self.time());
        let elapsed = self.engine.particles.now.since(start);
        let mut report = Report { elapsed, ..core::mem::take(&mut self.engine.response.totals) };
        let lasting = self.engine.particles.meter.take(self.engine.particles.now);
        report.kinematic_work += lasting.kinematic;
        report.guard_energy += lasting.guard;
        self.totals = self.totals.plus(&report);
        outcome.map(|()| report)
    }
}

fn narrowed<T: Scalar>(event: &Event<f64>, view: &View) -> Event<T> {
    Event {
        time: event.time,
        pair: event.pair,
        point: view.point(&event.point.coords),
        normal: narrow3(event.normal),
        kind: event.kind,
        conservative: event.conservative,
        stopped_early: event.stopped_early,
        impulse: T::narrow(event.impulse),
        tangential_impulse: narrow3(event.tangential_impulse),
        angular_velocities: event.angular_velocities.map(narrow3),
        triangles: event.triangles,
    }
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for Stepper<T> {
    fn validate(&self) {
        self.engine.validate();
        assert!(self.templates.keys().all(|&index| self.engine.particles.contains(index)));
    }
}

//! A stepper whose every call is checked.

use super::crush::confined_chain;
use super::sensors::{Count, Ledger};
use super::{Outcome, Placed, Space};
use crate::bodies::corrupt;
use crate::checks::stored::Storable;
use crate::random::{Random, Vec3, cast, wide};
use std::fmt::Debug;
use std::ops::ControlFlow;
use sweptgrid::internals::{Validate, retune, stepper_caches};
use sweptgrid::nalgebra::convert;
use sweptgrid::{BodyKind, Contact, Error, Event, EventKind, RigidBody, Scalar, Shape, Stepper, StepperBuilder};

/// The twin takes one event a call, so it never spends this.
const TWIN_BUDGET: u64 = 1 << 18;

/// What a case is run with, and held to.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub space: Space,
    pub gravity: Vec3,
    pub growth_rate: f64,
    /// The widest gap of a lasting contact.
    pub band: f64,
    /// Whether every body is smooth and has a restitution of 1.
    pub elastic: bool,
    /// For lengths, and relative for energies.
    pub tolerance: f64,
    /// The events of one call.
    pub budget: u64,
    /// The events of the whole case, after which it is cut short.
    pub allowance: u64,
}

/// A stepper and its twin, which gets the same edits but has another budget, has its time cut
/// differently, has its caches rebuilt with other tuning and is saved and restored, and must agree in every bit.
pub struct Watched<T: Scalar> {
    stepper: Stepper<T>,
    twin: Stepper<T>,
    rules: Rules,
    /// By index. They are up to date whenever a public method returns.
    placed: Vec<Option<Placed<T>>>,
    ledger: Ledger,
    /// Until time moves on from this, a teleport's sensor events may be still to come.
    teleported_at: Option<f64>,
    /// Bodies are placed clear of each other, so only growth or a solid kinematic one can take their room.
    may_crush: bool,
    /// Whether the runs have a response. That changes lasting contacts, so the twin's do too.
    responding: bool,
    outcome: Outcome,
}

/// Sets the restitution, and then the velocities that follow from it as if they were the caller's own.
fn soften<T: Scalar>(contact: &mut Contact<T>, restitution: f64) {
    contact.set_restitution(convert(restitution));
    let [a, b] = contact.velocities();
    contact.set_velocities(a, b);
}

impl<T: Storable> Watched<T> {
    /// `guards` has every setting that the rules don't give.
    pub fn new(guards: StepperBuilder<T>, rules: Rules, bodies: Vec<RigidBody<T>>) -> Self {
        let builder =
            guards.periodic(rules.space.boundary()).gravity(cast(rules.gravity)).growth_rate(rules.growth_rate);
        let count = |kind| {
            let bounded = bodies.iter().filter(|body| !matches!(body.shape(), Shape::HalfSpace { .. }));
            bounded.filter(|body| body.kind() == kind).count()
        };
        let [spheres, fixed, kinematic] = [BodyKind::Dynamic, BodyKind::Fixed, BodyKind::Kinematic].map(count);
        let mut watched = Self {
            may_crush: bodies.iter().any(can_press) || rules.growth_rate > 0.0,
            responding: false,
            twin: builder.clone().event_budget(TWIN_BUDGET).build(bodies.clone()).unwrap(),
            stepper: builder.event_budget(rules.budget).build(bodies).unwrap(),
            rules,
            placed: Vec::new(),
            ledger: Ledger::default(),
            teleported_at: None,
            outcome: Outcome { spheres, fixed, kinematic, ..Outcome::default() },
        };
        watched.ledger = watched.survey();
        watched
    }

    pub fn stepper(&self) -> &Stepper<T> {
        &self.stepper
    }

    /// The bodies as they are now, with their indices.
    pub fn bodies(&self) -> impl Iterator<Item = (usize, &Placed<T>)> + Clone {
        self.placed.iter().enumerate().filter_map(|(index, placed)| Some((index, placed.as_ref()?)))
    }

    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Runs for `dt`, through spent budgets and taking out a sphere at each crush, with a response that
    /// sets this restitution if there is one. False if the case is cut short, and must end.
    pub fn advance(&mut self, random: &mut Random, dt: f64, restitution: Option<f64>) -> bool {
        if random.chance(0.5) {
            self.twin = self.twin.clone();
            retune(&mut self.twin, random.pick(&[0.25, 1.0, 8.0]), random.chance(0.5));
        } else if random.chance(random.sized(0.5, 0.2)) {
            self.twin = serde_json::from_str(&serde_json::to_string(&self.twin).unwrap()).unwrap();
            self.outcome.restores += 1;
        }
        self.responding = restitution.is_some() || random.chance(0.4);
        let still: Vec<_> = self.bodies().map(|(index, placed)| (index, placed.centre)).collect();
        let (end, mut energy, mut calls) = (self.stepper.time() + dt, self.energy(), 0u32);
        loop {
            let result = self.call((end - self.stepper.time()).max(0.0), restitution);
            calls += 1;
            self.outcome.cut_short =
                result.is_err() && self.outcome.collisions + self.outcome.sensor_events >= self.rules.allowance;
            // Measuring all pairs at every spent budget would cost more than the run.
            if matches!(result, Err(Error::BudgetSpent { .. })) && !calls.is_power_of_two() && !self.outcome.cut_short {
                continue;
            }
            self.check_state(result.is_ok());
            self.check_energy(energy, self.rules.elastic && restitution.is_none());
            if let Err(Error::Crushed { body, .. }) = result {
                assert!(self.may_crush, "sphere {body} is crushed, but nothing could press on it");
                let chain = confined_chain(&self.rules.space, &self.placed, body);
                // Taking out another sphere of the chain makes room for this one too.
                self.remove(random.pick(&chain.unwrap_or_else(|| panic!("sphere {body} is crushed, but has room"))));
                energy = self.energy();
            }
            if result.is_ok() || self.outcome.cut_short {
                if result.is_ok() && dt > 0.05 {
                    self.check_supports(&still);
                }
                return result.is_ok();
            }
        }
    }

    /// A sphere that has stayed where it was under gravity must touch something.
    fn check_supports(&self, before: &[(usize, Vec3)]) {
        let Rules { space, gravity, band, .. } = self.rules;
        for &(index, centre) in before.iter().filter(|_| gravity != Vec3::zeros()) {
            if let Some(sphere) = self
                .placed
                .get(index)
                .and_then(Option::as_ref)
                .filter(|placed| placed.is_dynamic() && placed.centre == centre)
            {
                let mut others = self.bodies().filter(|&(other, placed)| other != index && placed.blocks(sphere));
                assert!(
                    others.any(|(_, other)| space.least_gap(other, sphere, 2.0 * band) <= band),
                    "sphere {index} floats"
                );
            }
        }
    }

    /// One call of the stepper, which the twin then follows from event to event.
    fn call(&mut self, dt: f64, restitution: Option<f64>) -> Result<(), Error> {
        let Rules { elastic, tolerance, budget, growth_rate, .. } = self.rules;
        let (start, mut contacts, mut events) = (self.stepper.time(), Vec::new(), Vec::new());
        let respond = |contact: &mut Contact<T>| {
            let ([a, b], normal) = (contact.velocities_before().map(wide), wide(contact.normal()));
            let rounding = tolerance * (1.0 + a.norm() + b.norm());
            assert!(normal.dot(&(a - b)) >= -rounding || growth_rate > 0.0, "they part: {contact:?}");
            assert!(!elastic || contact.restitution() == T::one());
            contacts.push((contact.time(), contact.pair(), contact.point(), contact.normal()));
            if let Some(restitution) = restitution {
                soften(contact, restitution);
            }
        };
        let visit = |event: &Event<T>| events.push(*event);
        let result = match self.responding {
            true => self.stepper.advance_with_response(dt, respond, visit),
            false => self.stepper.advance_with(dt, visit),
        };

        let (now, delivered) = (self.stepper.time(), events.len() as u64);
        assert!([start].into_iter().chain(events.iter().map(|event| event.time)).chain([now]).is_sorted());
        let mut impacts = events.iter().filter(|event| event.kind == EventKind::Impact);
        for &contact in &contacts {
            let impact = impacts.next().map(|event| (event.time, event.pair, event.point, event.normal));
            assert_eq!(Some(contact), impact, "the response and the visitor saw different impacts");
        }
        let collisions = (contacts.len() + impacts.count()) as u64;
        assert!(!self.responding || collisions == contacts.len() as u64, "an impact had no response");
        self.outcome.collisions += collisions;
        self.outcome.sensor_events += delivered - collisions;
        let totals = self.stepper.totals();
        assert_eq!((totals.collisions, totals.sensor_events), (self.outcome.collisions, self.outcome.sensor_events));

        // The twin also stops once where nothing happens.
        if let Some(first) = events.first().filter(|first| first.time > start + 1e-6) {
            self.idle_twin_to(0.5 * (start + first.time));
        }
        for event in &events {
            assert_eq!(self.step_twin(event.time, restitution), Ok(Some(*event)), "the twin took another course");
            self.check_event(event);
        }
        match result {
            Ok(report) => {
                assert!(
                    (now - (start + dt)).abs() <= f64::EPSILON * now && delivered <= budget,
                    "{delivered} events of {budget}, until {now}"
                );
                assert_eq!(report.collisions + report.sensor_events, delivered);
                // The clock is finer than `time`, so only a later end brings both to the same instant.
                idle_to(&mut self.stepper, now.next_up(), self.responding);
                self.idle_twin_to(now.next_up());
                assert!(self.stepper.bodies().eq(self.twin.bodies()), "the twin ended elsewhere");
            }
            // Fewer events would mean that an ordinary scene met the limit on housekeeping.
            Err(Error::BudgetSpent { time, budget: told, .. }) => {
                assert_eq!((time, told, delivered), (now, budget, budget), "the budget was not spent exactly");
                self.outcome.budgets_spent += 1;
            }
            Err(ref error @ Error::Crushed { time, .. }) => {
                assert_eq!((time, self.step_twin(now, restitution)), (now, Err(error.clone())));
                self.outcome.crushes += 1;
            }
            Err(error) => panic!("{error}"),
        }
        result.map(drop)
    }

    fn idle_twin_to(&mut self, time: f64) {
        idle_to(&mut self.twin, time, self.responding);
    }

    /// The twin's next event, which is expected at this time.
    fn step_twin(&mut self, time: f64, restitution: Option<f64>) -> Result<Option<Event<T>>, Error> {
        let dt = time - self.twin.time() + 1.0;
        if !self.responding {
            return self.twin.next_event(dt);
        }
        let (twin, mut next) = (&mut self.twin, None);
        let stop = |event: &Event<T>| {
            next = Some(*event);
            ControlFlow::Break(())
        };
        twin.advance_with_response(
            dt,
            |contact| restitution.into_iter().for_each(|restitution| soften(contact, restitution)),
            stop,
        )
        .map(|_| next)
    }

    /// Checks an event against the twin's bodies, as it has stopped there.
    fn check_event(&mut self, event: &Event<T>) {
        let (Rules { space, tolerance, .. }, (i, j)) = (self.rules, event.pair.indices());
        let [a, b] = [i, j].map(|index| Placed::new(self.twin.body(index).expect("an event's bodies exist")));
        assert!(space.is_wrapped(wide(event.point)), "{event:?} is outside the box");
        if event.kind == EventKind::Impact {
            assert!(a.blocks(&b), "{event:?} is between bodies that pass through each other");
            let gap = space.least_gap(&a, &b, 1.0);
            let may_hop = self.responding && self.rules.gravity != Vec3::zeros();
            assert!(
                gap >= -tolerance && gap <= tolerance + if may_hop { self.rules.band } else { 0.0 },
                "{event:?} has a gap of {gap}"
            );
            let spins = [&a, &b].map(|placed| placed.body.angular_velocity());
            let is_told =
                |k: usize| (wide(event.angular_velocities[k]) - wide(spins[k])).norm() <= 1e-9 * wide(spins[k]).norm();
            assert!(
                self.rules.gravity != Vec3::zeros() || (0..2).all(is_told),
                "{event:?} has other spins than {spins:?}"
            );
            for (sphere, side) in [(&a, 1.0), (&b, -1.0)].into_iter().filter(|(body, _)| body.is_dynamic()) {
                let surface = sphere.centre + wide(event.normal) * (side * sphere.reach);
                let off = space.shortest(wide(event.point) - surface).norm();
                assert!(off <= tolerance + gap.max(0.0), "{event:?} is {off} from where its normal leaves the sphere");
            }
        } else {
            assert!(a.senses(&b), "{event:?} is not of a sensor pair");
            self.ledger.record(event);
            self.outcome.obstacle_sensor_events += u64::from(!a.is_dynamic() && !b.is_dynamic());
            // Other shapes cost too much for each image at each event, and are left to the ledger.
            let is_cheap = [&a, &b].iter().all(|body| body.is_sphere() || body.is_half_space());
            if is_cheap && self.teleported_at != Some(event.time) {
                let count = Count::measure(&space, &a, &b, tolerance);
                assert!(count.least < count.most, "no images touch at {event:?}");
            }
        }
    }

    /// Reads the bodies afresh, checks that no solid pair overlaps, and measures the sensor pairs.
    fn survey(&mut self) -> Ledger {
        let (Rules { space, tolerance, .. }, mut measured) = (self.rules, Ledger::default());
        for stepper in [&self.stepper, &self.twin] {
            stepper.validate();
        }
        let caches = stepper_caches(&self.stepper);
        self.outcome.used_verlet_lists |= caches.verlet_lists;
        self.outcome.used_hashing |= caches.hashed;
        self.outcome.used_comoving |= caches.comoving;
        (0..3).for_each(|k| self.outcome.most_resting[k] = self.outcome.most_resting[k].max(caches.resting[k]));
        self.outcome.most_indexed = self.outcome.most_indexed.max(caches.indexed_obstacles);
        self.outcome.twin_differed |= caches.verlet_lists != stepper_caches(&self.twin).verlet_lists;
        self.placed.clear();
        for (index, body) in self.stepper.indices().zip(self.stepper.bodies()) {
            assert!(space.is_wrapped(wide(body.position())), "{body:?} is outside the box");
            self.placed.resize_with(index, || None);
            self.placed.push(Some(Placed::new(body)));
        }
        for (j, b) in self.bodies() {
            for (i, a) in self.bodies().take_while(|&(i, _)| i < j).filter(|(_, a)| space.may_touch(a, b, tolerance)) {
                if a.blocks(b) {
                    let gap = space.least_gap(a, b, 0.0);
                    assert!(gap >= -tolerance, "bodies {i} and {j} overlap by {}", -gap);
                } else if a.senses(b) {
                    measured.set(i, j, Count::measure(&space, a, b, tolerance));
                }
            }
        }
        measured
    }

    fn check_state(&mut self, reached_end: bool) {
        let measured = self.survey();
        if reached_end || self.teleported_at != Some(self.stepper.time()) {
            self.ledger.reconcile(measured);
            self.outcome.most_images = self.outcome.most_images.max(self.ledger.most_images());
        }
    }

    /// The energy that the spheres did not get from obstacles or guards, and the size of its terms.
    fn energy(&self) -> [f64; 2] {
        let spheres = self.bodies().map(|(_, placed)| placed).filter(|placed| placed.is_dynamic());
        let fallen = spheres.map(|sphere| sphere.body.mass().into() * self.rules.gravity.dot(&sphere.centre)).sum();
        let totals = self.stepper.totals();
        let terms: [f64; 4] = [
            self.stepper.kinetic_energy() + self.stepper.rotational_energy(),
            fallen,
            totals.kinematic_work,
            totals.guard_energy,
        ];
        [terms[0] - terms[1] - terms[2] - terms[3], terms.iter().map(|term| term.abs()).sum()]
    }

    fn check_energy(&self, [before, size_before]: [f64; 2], elastic: bool) {
        // Gravity along a periodic axis has no potential, and nothing counts the work of growth.
        if self.rules.growth_rate == 0.0
            && (0..3).all(|a| !self.rules.space.periodic[a] || self.rules.gravity[a] == 0.0)
        {
            let [after, size] = self.energy();
            let (gained, rounding) = (after - before, self.rules.tolerance * (1.0 + size_before + size));
            assert!(gained < rounding && (!elastic || gained > -rounding), "the energy changed by {gained}");
        }
    }

    /// Makes an edit to both steppers.
    fn edit<R: PartialEq + Debug>(&mut self, call: impl Fn(&mut Stepper<T>) -> R) -> R {
        let result = call(&mut self.stepper);
        assert_eq!(result, call(&mut self.twin), "the twin took an edit differently");
        self.stepper.validate();
        result
    }

    /// Reads one body afresh after an edit.
    fn reread(&mut self, index: usize) {
        self.placed.resize_with(self.placed.len().max(index + 1), || None);
        let old = std::mem::replace(&mut self.placed[index], self.stepper.body(index).map(Placed::new));
        let is_fixed = old.iter().chain(&self.placed[index]).any(|placed| placed.body.is_fixed());
        self.outcome.fixed_edits += u64::from(is_fixed);
    }

    /// Whether the body would be clear of all that block it, but for the one that it replaces.
    pub fn fits(&self, body: &RigidBody<T>, replaced: Option<usize>) -> bool {
        let others = self.bodies().filter(|&(index, _)| Some(index) != replaced).map(|(_, placed)| placed);
        self.rules.space.fits(&Placed::new(body.clone()), others)
    }

    pub fn add(&mut self, body: &RigidBody<T>) -> usize {
        let index = self.edit(|stepper| stepper.add(body.clone())).unwrap();
        assert!(self.placed.get(index).is_none_or(Option::is_none), "index {index} was in use");
        self.reread(index);
        self.may_crush |= can_press(body);
        // The images that a body starts inside of have no event.
        let new = self.placed[index].as_ref().expect("it was added");
        for (other, old) in self.placed.iter().enumerate().filter(|&(other, _)| other != index) {
            if let Some(old) = old.as_ref().filter(|old| old.senses(new)) {
                self.ledger.set(index, other, Count::measure(&self.rules.space, old, new, self.rules.tolerance));
            }
        }
        index
    }

    pub fn remove(&mut self, index: usize) {
        let removed = self.edit(|stepper| stepper.remove(index));
        assert_eq!(removed.as_ref(), self.placed[index].as_ref().map(|placed| &placed.body));
        self.reread(index);
        self.ledger.forget(index);
    }

    pub fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        self.edit(|stepper| stepper.set_velocity(index, cast(velocity))).unwrap();
        self.reread(index);
    }

    pub fn set_angular_velocity(&mut self, index: usize, spin: Vec3) {
        // A half-space may not turn across a periodic axis, nor anything sweep too many periods.
        if self.edit(|stepper| stepper.set_angular_velocity(index, cast(spin))).is_ok() {
            self.reread(index);
        }
    }

    pub fn teleport(&mut self, index: usize, position: Vec3) -> Result<(), Error> {
        self.edit(|stepper| stepper.teleport(index, cast::<T>(position)))?;
        self.reread(index);
        self.teleported_at = Some(self.stepper.time());
        Ok(())
    }

    /// Offers a copy of the stepper this body with raw bits in one field. Whatever it takes, it must
    /// be able to run.
    pub fn try_corrupted(&self, random: &mut Random, body: &RigidBody<T>, mut dt: f64) {
        let (mut copy, wild, space) = (self.stepper.clone(), corrupt(random, body), self.rules.space);
        // Each turn round a period is housekeeping, which no small budget bounds.
        if space.periodic.contains(&true) {
            dt = dt.min(random.sized(50.0, 4.0) * space.sides.min() / wide(wild.velocity()).amax());
        }
        // So is each turn of an obstacle.
        dt = dt.min(random.sized(50.0, 4.0) / wide(wild.angular_velocity()).amax());

        if copy.add(wild).is_ok() {
            let result = copy.advance(dt);
            copy.validate();
            assert!(matches!(result, Ok(_) | Err(Error::BudgetSpent { .. } | Error::Crushed { .. })), "{result:?}");
            assert!(copy.bodies().all(|body| wide(body.position()).iter().all(|x| x.is_finite())));
        }
    }
}

/// With nothing on the way.
fn idle_to<T: Scalar>(stepper: &mut Stepper<T>, time: f64, responding: bool) {
    let visit = |event: &Event<T>| -> () { panic!("only one of the twins had {event:?}") };
    match responding {
        true => stepper.advance_to_with_response(time, |_| {}, visit).unwrap(),
        false => stepper.advance_to_with(time, visit).unwrap(),
    };
}

fn can_press<T: Scalar>(body: &RigidBody<T>) -> bool {
    body.kind() == BodyKind::Kinematic && !body.is_sensor()
}

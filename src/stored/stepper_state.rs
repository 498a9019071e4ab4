//! The state of one of a stepper's bodies.

use super::Converted;
use super::bodies::BodyForm as GivenForm;
use super::number::Exact;
use crate::geometry::{RigidBody, Scalar};
use crate::stepper::admit::{check, definition, largest_radius, needs_template};
use crate::stepper::particles::clock::Instant;
use crate::stepper::particles::flight::Flight;
use crate::stepper::particles::particle::{Flags, Role};
use crate::stepper::particles::rest::{Hop, Load, Mode, Power, Rest, Wrench};
use crate::stepper::particles::spin::Spin;
use crate::stepper::particles::state::Particles;
use crate::support::math::Vec3;
use alloc::{collections::BTreeMap, format, string::ToString, vec::Vec};
use nalgebra::{Quaternion, UnitQuaternion};
use serde::{Deserialize, Serialize};

pub(super) type Triple = [Exact; 3];
/// Their sum, of which the first is the nearest `f64`.
pub(super) type Time = [Exact; 2];

/// Well beyond what any run reaches, and squares stay finite.
const RANGE: f64 = 1e150;

pub(super) fn triple(vector: Vec3) -> Triple {
    [vector.x, vector.y, vector.z].map(Exact)
}

pub(super) fn time(instant: Instant) -> Time {
    [instant.rounded, instant.residue].map(Exact)
}

pub(super) fn checked(name: &str, Exact(value): Exact) -> Converted<f64> {
    if value.abs() <= RANGE {
        Ok(value)
    } else {
        Err(format!("{name} is {value:?}, but must be within {RANGE:e}").into())
    }
}

pub(super) fn vector(name: &str, [x, y, z]: Triple) -> Converted<Vec3> {
    Ok(Vec3::new(checked(name, x)?, checked(name, y)?, checked(name, z)?))
}

pub(super) fn instant(name: &str, [Exact(rounded), Exact(residue)]: Time) -> Converted<Instant> {
    let is_good = rounded.is_sign_positive() && rounded <= 1e200 && residue.abs() <= f64::EPSILON * rounded;
    if is_good {
        Ok(Instant { rounded, residue })
    } else {
        Err(format!("{name} is {rounded:?} and {residue:?}, which is no time").into())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mode", rename_all = "snake_case")]
enum ModeForm {
    Free,
    Guided { acceleration: Triple, angular_acceleration: Triple, power: Exact, last_hop: Time },
    Held { gravity_until: Time, slow_ticks: u32, first_slow_speed_squared: Exact },
    Asleep { power: Exact, next: u32 },
}

/// The force on a partner.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Load", deny_unknown_fields)]
struct LoadForm {
    partner: u32,
    triangle: Option<u32>,
    push: Exact,
    friction: Triple,
    torque: Triple,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Rest", deny_unknown_fields)]
struct RestForm {
    mode: ModeForm,
    solved: bool,
    sunk: Exact,
    deadline: Option<Time>,
    loads: Vec<LoadForm>,
}

/// What the guards know of its last collisions.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Past", deny_unknown_fields)]
struct PastForm {
    /// From the last to the start of the flight.
    since_hit: Exact,
    stalls: u32,
    rattles: u16,
    losing: bool,
    collapsing: bool,
    stalling: bool,
    tight: bool,
    loose: bool,
}

/// All is as at the start of its flight. An obstacle's position is where it would be had it never turned.
#[derive(Serialize, Deserialize)]
#[serde(rename = "State", deny_unknown_fields)]
pub(super) struct StateForm {
    start: Time,
    position: Triple,
    velocity: Triple,
    angular_velocity: Triple,
    /// From the rotation that it was given: x, y, z, w.
    turn: [Exact; 4],
    /// How many periods it has been wrapped back by.
    windings: Triple,
    /// Of a dynamic sphere, at time 0.
    first_radius: Option<Exact>,
    past: PastForm,
    rest: Option<RestForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "SteppedBody", deny_unknown_fields)]
pub(super) struct BodyForm {
    /// Its motion, and a plain sphere's position, don't count.
    given: GivenForm<Exact>,
    state: StateForm,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Hop", deny_unknown_fields)]
pub(super) struct HopForm {
    sphere: u32,
    partner: u32,
    triangle: Option<u32>,
    normal: Triple,
    impulse: Exact,
}

impl RestForm {
    fn of(rest: &Rest) -> Self {
        let power = Exact(rest.power.kinematic);
        let mode = match rest.mode {
            Mode::Free => ModeForm::Free,
            Mode::Guided => ModeForm::Guided {
                acceleration: triple(rest.acceleration),
                angular_acceleration: triple(rest.spin_acceleration),
                power,
                last_hop: time(rest.paid_until),
            },
            Mode::Held => ModeForm::Held {
                gravity_until: time(rest.paid_until),
                slow_ticks: rest.slow_ticks,
                first_slow_speed_squared: Exact(rest.first_slow),
            },
            Mode::Asleep => ModeForm::Asleep { power, next: rest.next_sleeper },
        };
        let load = |&Load { partner, triangle, force }: &Load| LoadForm {
            partner,
            triangle,
            push: Exact(force.push),
            friction: triple(force.friction),
            torque: triple(force.torque),
        };
        let deadline = rest.deadline.rounded.is_finite().then(|| time(rest.deadline));
        Self {
            mode,
            solved: rest.solved,
            sunk: Exact(rest.sunk),
            deadline,
            loads: rest.loads.iter().map(load).collect(),
        }
    }

    fn restore(self) -> Converted<Rest> {
        let load = |LoadForm { partner, triangle, push, friction, torque }: LoadForm| {
            let force = Wrench {
                push: checked("a push", push)?,
                friction: vector("a friction", friction)?,
                torque: vector("a torque", torque)?,
            };
            Ok(Load { partner, triangle, force })
        };
        let rest = Rest {
            solved: self.solved,
            sunk: checked("the depth", self.sunk)?.abs(),
            deadline: self.deadline.map_or(Ok(Instant::NEVER), |deadline| instant("the deadline", deadline))?,
            loads: self.loads.into_iter().map(load).collect::<Converted<_>>()?,
            ..Rest::FREE
        };
        let supplied = |power| checked("the power", power).map(|kinematic| Power { kinematic, guard: 0.0 });
        Ok(match self.mode {
            ModeForm::Free => rest,
            ModeForm::Guided { acceleration, angular_acceleration, power, last_hop } => Rest {
                mode: Mode::Guided,
                acceleration: vector("the acceleration", acceleration)?,
                spin_acceleration: vector("the angular acceleration", angular_acceleration)?,
                power: supplied(power)?,
                paid_until: instant("the last hop", last_hop)?,
                ..rest
            },
            // This may be before time 0.
            ModeForm::Held { gravity_until: [rounded, residue], slow_ticks, first_slow_speed_squared } => Rest {
                mode: Mode::Held,
                paid_until: Instant { rounded: checked("a time", rounded)?, residue: checked("a time", residue)? },
                slow_ticks: slow_ticks.min(u32::MAX / 2),
                first_slow: first_slow_speed_squared.0,
                ..rest
            },
            ModeForm::Asleep { power, next } => {
                Rest { mode: Mode::Asleep, power: supplied(power)?, next_sleeper: next, ..rest }
            }
        })
    }
}

impl BodyForm {
    pub fn of<T: Scalar>(given: &RigidBody<T>, particles: &Particles, body: u32) -> Converted<Self> {
        let (flight, spin, record) =
            (&particles.flights[body as usize], particles.first_spin(body), &particles.records[body as usize]);
        let state = StateForm {
            start: time(flight.start()),
            position: triple(flight.position()),
            velocity: triple(flight.velocity()),
            angular_velocity: triple(spin.velocity),
            turn: <[f64; 4]>::from(spin.turn.coords).map(Exact),
            windings: triple(particles.windings.of(body)),
            first_radius: (record.role == Role::Sphere).then(|| Exact(particles.radii[body as usize])),
            past: PastForm {
                since_hit: Exact(record.since_hit),
                stalls: record.stalls,
                rattles: record.rattles,
                losing: record.flags.has(Flags::LOSING),
                collapsing: record.flags.has(Flags::COLLAPSING),
                stalling: record.flags.has(Flags::STALLING),
                tight: record.flags.has(Flags::TIGHT),
                loose: record.flags.has(Flags::LOOSE),
            },
            rest: particles.is_bound(body).then(|| RestForm::of(particles.rest(body))),
        };
        Ok(Self { given: GivenForm::of(given)?, state })
    }

    /// Adds the body as it was given, at the next index. Its state is still to be restored.
    pub fn insert<T: Scalar>(
        self,
        index: usize,
        particles: &mut Particles,
        templates: &mut BTreeMap<usize, RigidBody<T>>,
    ) -> Converted<StateForm> {
        let given = self.given.restore::<T>()?;
        check(&given, index, particles).map_err(|error| error.to_string())?;
        particles.insert(definition(&given, &particles.periods));
        if needs_template(&given) {
            templates.insert(index, given);
        }
        Ok(self.state)
    }
}

impl StateForm {
    pub fn restore(self, body: u32, particles: &mut Particles) -> Converted<()> {
        let (is_sphere, turn) = (particles.role(body) == Role::Sphere, Quaternion::from(self.turn.map(|part| part.0)));
        let largest = 1.001 * largest_radius(&particles.periods) / particles.swelling(particles.now);
        let is_good_radius = self.first_radius.is_some_and(|radius| (0.0..=largest).contains(&radius.0));
        if is_good_radius != is_sphere || (!is_sphere && (self.rest.is_some() || self.first_radius.is_some())) {
            return Err(
                "a dynamic sphere must have a first radius in range, and nothing else may have one or rest".into()
            );
        } else if !(0.999..1.001).contains(&turn.norm_squared()) || !(0.0..).contains(&self.past.since_hit.0) {
            return Err("its turn must be a unit quaternion, and its last hit in the past".into());
        }
        self.first_radius.inspect(|radius| particles.set_radius(body, radius.0));
        let (position, velocity) = (vector("the position", self.position)?, vector("the velocity", self.velocity)?);
        // Only a body that is too fast for the clock gets far from the box.
        let outside = particles.periods.heights(position - particles.periods.wrap(position)).abs()
            - particles.periods.sides * 2.0;
        if outside.max() > 1e-20 * particles.now.rounded * velocity.amax() {
            return Err("it must be by the periodic box".into());
        }
        particles.flights[body as usize] = Flight::new(position, velocity, instant("the start", self.start)?);
        let spin = Spin {
            velocity: vector("the angular velocity", self.angular_velocity)?,
            turn: UnitQuaternion::new_unchecked(turn),
        };
        particles.set_first_spin(body, spin);
        particles.windings.set(body, vector("the windings", self.windings)?);
        let (record, PastForm { since_hit, stalls, rattles, losing, collapsing, stalling, tight, loose }) =
            (&mut particles.records[body as usize], self.past);
        (record.since_hit, record.stalls, record.rattles) = (since_hit.0, stalls, rattles);
        for (flag, is_set) in [
            (Flags::LOSING, losing),
            (Flags::COLLAPSING, collapsing),
            (Flags::STALLING, stalling),
            (Flags::TIGHT, tight),
            (Flags::LOOSE, loose),
        ] {
            record.flags.set(flag, is_set && is_sphere);
        }
        if let Some(restored) = self.rest.map(RestForm::restore).transpose()? {
            particles.change_rest(body, |rest| *rest = restored);
        }
        Ok(())
    }
}

impl HopForm {
    pub fn of(&Hop { sphere, partner, triangle, normal, impulse }: &Hop) -> Self {
        Self { sphere, partner, triangle, normal: triple(normal), impulse: Exact(impulse) }
    }

    pub fn restore(self, particles: &Particles) -> Converted<Hop> {
        let Self { sphere, partner, triangle, .. } = self;
        let exist = [sphere, partner].iter().all(|&index| particles.contains(index as usize));
        if !exist || particles.role(sphere) != Role::Sphere || particles.may_meet(sphere, partner) != Some(false) {
            return Err(format!("body {sphere} can't hop on body {partner}").into());
        }
        Ok(Hop {
            sphere,
            partner,
            triangle,
            normal: vector("a normal", self.normal)?,
            impulse: checked("an impulse", self.impulse)?,
        })
    }
}

//! A stepper: its settings and its physical state. Bodies are named by their indices.

use super::number::{Exact, Number};
use super::stepper_state::{BodyForm, HopForm, Time, Triple, checked, instant, time, triple, vector};
use super::{Converted, store_as};
use crate::geometry::{Boundary, Image, Scalar};
use crate::stepper::builder::StepperBuilder;
use crate::stepper::engine::parts::Engine;
use crate::stepper::particles::frame::Frame;
use crate::stepper::particles::state::Particles;
use crate::stepper::report::Report;
use crate::stepper::stepper::Stepper;
use alloc::{collections::BTreeMap, format, string::ToString, vec::Vec};
use serde::{Deserialize, Serialize};

store_as!(StepperForm: Stepper<T>, [T: Scalar]);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Settings", deny_unknown_fields)]
struct SettingsForm {
    origin: Triple,
    periods: [Option<Exact>; 3],
    /// In place of the periods, for a slanted box. Images and windings then count its reduced edges.
    #[serde(default)]
    edges: Option<[Option<Triple>; 3]>,
    gravity: Triple,
    growth_rate: Exact,
    collapse_distance: Exact,
    rest_height: Exact,
    stall_limit: u32,
    event_budget: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Totals", deny_unknown_fields)]
struct TotalsForm {
    collisions: u64,
    sensor_events: u64,
    virial: Exact,
    kinematic_work: Exact,
    guard_energy: Exact,
}

/// The spheres' flights are as seen from it.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Frame", deny_unknown_fields)]
struct FrameForm {
    start: Time,
    velocity: Triple,
    /// Along which axes it falls with gravity.
    falls: [bool; 3],
    carried: Triple,
    expiries: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Stepper", rename_all = "snake_case", deny_unknown_fields)]
enum StepperForm {
    V1 {
        settings: SettingsForm,
        time: Time,
        earliest_target: Exact,
        totals: TotalsForm,
        frame: FrameForm,
        /// What stands in for the radius of a point, and how many spheres there were when it was taken.
        default_size: (Exact, u32),
        /// Whether spheres turn with their spins.
        rough: bool,
        /// Whether the last run had a response.
        responding: bool,
        bodies: Vec<Option<BodyForm>>,
        /// The last is used next.
        free_indices: Vec<u32>,
        /// The sensor pairs that overlap, each with the image of its second body.
        overlaps: Vec<(u32, u32, Image)>,
        hops: Vec<HopForm>,
    },
}

impl SettingsForm {
    fn restore<T: Scalar>(&self, capacity: usize) -> Converted<(Particles, StepperBuilder<T>)> {
        let narrow = |triple: Triple| triple.map(|x| T::narrow(x.0));
        let boundary = match self.edges {
            None => Boundary::new(narrow(self.origin), self.periods.map(|period| period.map(Exact::value))),
            Some(_) if self.periods.iter().any(Option::is_some) => return Err("it has both periods and edges".into()),
            Some(edges) => Boundary::triclinic(narrow(self.origin), edges.map(|edge| edge.map(narrow))),
        };
        let builder = Stepper::builder()
            .periodic(boundary)
            .gravity(narrow(self.gravity))
            .growth_rate(self.growth_rate.0)
            .collapse_distance(self.collapse_distance.0)
            .rest_height(self.rest_height.0)
            .stall_limit(self.stall_limit);
        let builder = self.event_budget.into_iter().fold(builder, StepperBuilder::event_budget);
        Ok((builder.particles(capacity).map_err(|error| error.to_string())?, builder))
    }
}

impl StepperForm {
    fn of<T: Scalar>(stepper: &Stepper<T>) -> Converted<Self> {
        let (particles, guards) = (&stepper.engine.particles, stepper.engine.response.guards);
        let Report { collisions, sensor_events, virial, kinematic_work, guard_energy, .. } =
            stepper.totals.plus(&stepper.engine.response.totals);
        let (frame, is_slanted) = (&particles.frame, particles.periods.slanted().is_some());
        let body = |index: usize| {
            particles
                .contains(index)
                .then(|| BodyForm::of(&stepper.template(index as u32), particles, index as u32))
                .transpose()
        };
        Ok(Self::V1 {
            settings: SettingsForm {
                origin: triple(particles.periods.origin),
                periods: triple(particles.periods.sides).map(|side| (side.0 > 0.0 && !is_slanted).then_some(side)),
                edges: is_slanted.then(|| Boundary::<f64>::of(&particles.periods).edges().map(|edge| edge.map(triple))),
                gravity: triple(particles.world_gravity),
                growth_rate: Exact(particles.growth_rate),
                collapse_distance: Exact(guards.collapse_distance),
                rest_height: Exact(guards.rest_height),
                stall_limit: guards.stall_limit,
                event_budget: guards.event_budget,
            },
            time: time(particles.now),
            earliest_target: Exact(stepper.earliest_target),
            totals: TotalsForm {
                collisions,
                sensor_events,
                virial: Exact(virial),
                kinematic_work: Exact(kinematic_work),
                guard_energy: Exact(guard_energy),
            },
            frame: FrameForm {
                start: time(frame.start),
                velocity: triple(frame.velocity),
                falls: frame.acceleration.map(|pull| pull != 0.0).into(),
                carried: triple(frame.carried),
                expiries: frame.expiries,
            },
            default_size: (Exact(particles.default_size), particles.sized_for as u32),
            rough: particles.rough,
            responding: particles.hopping,
            bodies: (0..particles.index_end()).map(body).collect::<Converted<_>>()?,
            free_indices: particles.free_bodies.clone(),
            overlaps: particles.overlaps.all().collect(),
            hops: particles.hops.iter().map(HopForm::of).collect(),
        })
    }

    fn restore<T: Scalar>(self) -> Converted<Stepper<T>> {
        let Self::V1 {
            settings,
            time,
            earliest_target,
            totals,
            frame,
            default_size,
            rough,
            responding,
            bodies,
            free_indices,
            overlaps,
            hops,
        } = self;
        let (mut particles, builder) = settings.restore::<T>(bodies.len())?;
        let (now, mut templates, mut states) = (instant("the time", time)?, BTreeMap::new(), Vec::new());
        for (index, body) in bodies.into_iter().enumerate() {
            match body {
                Some(body) => states.push((index as u32, body.insert(index, &mut particles, &mut templates)?)),
                None => particles.pad(),
            }
        }
        let pull = if particles.periods.tilted().is_some() {
            particles.periods.periodic_part(particles.gravity)
        } else {
            particles.gravity
        };
        let acceleration = pull.zip_map(&frame.falls.into(), |pull, falls: bool| if falls { pull } else { 0.0 });
        (particles.now, particles.gravity) = (now, particles.gravity - acceleration);
        particles.frame = Frame {
            start: instant("the frame's start", frame.start)?,
            velocity: vector("the frame's velocity", frame.velocity)?,
            acceleration,
            carried: vector("the frame's way", frame.carried)?,
            expiries: frame.expiries.min(u32::MAX.into()),
        };
        (particles.default_size, particles.sized_for) =
            (checked("the default size", default_size.0)?, default_size.1 as usize);
        (particles.rough, particles.hopping, particles.free_bodies) =
            (particles.rough || rough, responding, free_indices);
        for (index, state) in states {
            state.restore(index, &mut particles).map_err(|fault| format!("body {index}: {fault}"))?;
        }
        for (body, partner, image) in overlaps {
            let exist = [body, partner].iter().all(|&index| particles.contains(index as usize));
            if !exist || particles.may_meet(body, partner) != Some(true) {
                return Err(format!("bodies {body} and {partner} are no sensor pair").into());
            }
            particles.overlaps.set(body, partner, image, true);
        }
        particles.hops = hops.into_iter().map(|hop| hop.restore(&particles)).collect::<Converted<_>>()?;
        particles.check()?;

        let TotalsForm { collisions, sensor_events, virial, kinematic_work, guard_energy } = totals;
        if collisions.max(sensor_events) > u64::MAX / 2 || !(0.0..=now.rounded).contains(&earliest_target.0) {
            return Err("the totals or the earliest target are out of range".into());
        }
        let totals = Report {
            collisions,
            sensor_events,
            virial: virial.0,
            kinematic_work: kinematic_work.0,
            guard_energy: guard_energy.0,
            ..Report::default()
        };
        let engine = Engine::resume(particles, builder.guards);
        if engine.is_late() {
            return Err("two bodies meet before the stepper's time".into());
        }
        Ok(Stepper { engine, templates, totals, earliest_target: earliest_target.0 })
    }
}

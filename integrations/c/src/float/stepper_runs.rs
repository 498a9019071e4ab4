//! Running a stepper, with the caller's visitor and response.

use super::Real;
use super::event::swgf_event;
use super::stepper::swgf_stepper;
use super::values::swgf_vec3;
use crate::boundary::handle::write;
use crate::boundary::memory::{Grows, Out, grows, read_options};
use crate::boundary::status::{Result, guard, swg_status};
use crate::boundary::types::{flow, index_or_none, swg_report};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Contact, Event};

/// A collision that is about to happen, with the standard outcome filled in. Arrays hold body `a` and then body `b`.
///
/// A response may change the last three fields. A new restitution gives the standard outcome for it, and each
/// number of a velocity or spin that was changed too then replaces that outcome's. A body that isn't dynamic keeps its own, and
/// the bodies cannot be left closing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_contact {
    /// The bytes that the library filled.
    pub size: u32,
    /// The smaller index.
    pub a: u32,
    /// The larger.
    pub b: u32,
    /// The triangle that is struck, for a mesh or a height field. Else `SWG_NONE`.
    pub triangles: [u32; 2],
    /// From the stepper's creation.
    pub time: f64,
    /// Where they touch.
    pub point: swgf_vec3,
    /// A unit vector from `a` to `b`.
    pub normal: swgf_vec3,
    /// Infinite for a body that isn't dynamic.
    pub masses: [Real; 2],
    /// What they come in with. That of an obstacle that turns is the one of its surface at the point.
    pub velocities_before: [swgf_vec3; 2],
    pub angular_velocities_before: [swgf_vec3; 2],
    /// All the momentum that `b` gets in the standard outcome.
    pub impulse: swgf_vec3,
    /// The smaller of the two bodies'.
    pub restitution: Real,
    /// What they will leave with.
    pub velocities: [swgf_vec3; 2],
    pub angular_velocities: [swgf_vec3; 2],
}

grows!(swgf_contact, angular_velocities);

/// What is told of a run. Either callback may be null, and returns false to stop the run just after that event.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_listener {
    /// `sizeof(swgf_listener)`.
    pub size: u32,
    /// Is shown each event.
    pub visit: Option<unsafe extern "C" fn(user: *mut c_void, event: *const swgf_event) -> bool>,
    /// May change each impact before it is applied. A sphere that moves along a surface comes here too, in small hops.
    pub respond: Option<unsafe extern "C" fn(user: *mut c_void, contact: *mut swgf_contact) -> bool>,
    /// Goes to both.
    pub user: *mut c_void,
}

grows!(swgf_listener, user);

impl swgf_contact {
    fn showing(contact: &Contact<Real>) -> Self {
        let (a, b) = contact.pair().indices();
        Self {
            size: Self::SIZE,
            a: a as u32,
            b: b as u32,
            triangles: contact.triangles().map(index_or_none),
            time: contact.time(),
            point: contact.point().into(),
            normal: contact.normal().into(),
            masses: contact.masses(),
            velocities_before: contact.velocities_before().map(Into::into),
            angular_velocities_before: contact.angular_velocities_before().map(Into::into),
            impulse: contact.whole_impulse().into(),
            restitution: contact.restitution(),
            velocities: contact.velocities().map(Into::into),
            angular_velocities: contact.angular_velocities().map(Into::into),
        }
    }

    /// What wasn't changed isn't set, as the stepper holds it more finely than it was shown.
    fn apply_changes(&self, shown: &Self, contact: &mut Contact<Real>) {
        if self.restitution != shown.restitution {
            contact.set_restitution(self.restitution);
        }
        if self.velocities != shown.velocities {
            let [a, b] = with_changes(contact.velocities(), shown.velocities, self.velocities);
            contact.set_velocities(a, b);
        }
        if self.angular_velocities != shown.angular_velocities {
            let [a, b] = with_changes(contact.angular_velocities(), shown.angular_velocities, self.angular_velocities);
            contact.set_angular_velocities(a, b);
        }
    }
}

/// The outcome, with each number that the answer changed.
fn with_changes(outcome: [Vector3<Real>; 2], shown: [swgf_vec3; 2], answer: [swgf_vec3; 2]) -> [Vector3<Real>; 2] {
    let choose = |outcome, shown, answer| if answer == shown { outcome } else { answer };
    [0, 1].map(|k| outcome[k].zip_zip_map(&Vector3::from(shown[k]), &Vector3::from(answer[k]), choose))
}

enum Until {
    After(f64),
    At(f64),
}

unsafe fn run(
    stepper: *mut swgf_stepper,
    until: Until,
    listener: *const swgf_listener,
    report: *mut swg_report,
    report_size: usize,
) -> Result {
    let out = (!report.is_null()).then(|| unsafe { Out::sized(report, report_size, "report") }).transpose()?;
    let silent = swgf_listener { size: 0, visit: None, respond: None, user: ptr::null_mut() };
    let swgf_listener { visit, respond, user, .. } = unsafe { read_options(listener) }?.unwrap_or(silent);
    let goes_on = Cell::new(true);
    let visit =
        |event: &Event<Real>| flow(visit.is_none_or(|visit| unsafe { visit(user, &event.into()) }) && goes_on.get());
    let respond = respond.map(|respond| {
        let goes_on = &goes_on;
        move |contact: &mut Contact<Real>| {
            let shown = swgf_contact::showing(contact);
            let mut answer = shown;
            goes_on.set(unsafe { respond(user, &mut answer) } && goes_on.get());
            answer.apply_changes(&shown, contact);
        }
    });
    let advance = |swgf_stepper(stepper): &mut swgf_stepper| {
        Ok(match (until, respond) {
            (Until::After(dt), None) => stepper.advance_with(dt, visit),
            (Until::At(time), None) => stepper.advance_to_with(time, visit),
            (Until::After(dt), Some(respond)) => stepper.advance_with_response(dt, respond, visit),
            (Until::At(time), Some(respond)) => stepper.advance_to_with_response(time, respond, visit),
        }?)
    };
    let sums = unsafe { write(stepper, advance) }?;
    out.map_or(Ok(()), |out| out.give(sums.into()))
}

/// Runs for `dt`, and reports that stretch. The listener and the report may be null. If the budget runs out or a
/// sphere is crushed, progress is kept and the stepper stays usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_advance(
    stepper: *mut swgf_stepper,
    dt: f64,
    listener: *const swgf_listener,
    report: *mut swg_report,
    report_size: usize,
) -> swg_status {
    guard(|| unsafe { run(stepper, Until::After(dt), listener, report, report_size) })
}

/// The same, until a time that hasn't passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_advance_to(
    stepper: *mut swgf_stepper,
    time: f64,
    listener: *const swgf_listener,
    report: *mut swg_report,
    report_size: usize,
) -> swg_status {
    guard(|| unsafe { run(stepper, Until::At(time), listener, report, report_size) })
}

//! The dated events of one step.

use super::Real;
use super::columns::{Columns, swgf_bodies};
use super::event::swgf_event;
use super::store::{Store, with_bodies};
use crate::boundary::handle::{Object, create, free, read, write};
use crate::boundary::memory::{Buffer, read_options};
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::{required, swg_sweep_options};
use std::ffi::c_void;
use sweptgrid::{Event, Sweep};

/// Finds when bodies first touch during a step, however fast, thin or small they are.
pub struct swgf_sweep {
    sweep: Sweep<Real>,
    bodies: Store,
    /// Those of the last run that succeeded.
    events: Vec<Event<Real>>,
}

impl Object for swgf_sweep {
    const NAME: &str = "sweep";
}

/// Your own narrow phase. It may change the event's time, point, normal and two flags, and returns false to drop it.
pub type swgf_refine = Option<unsafe extern "C" fn(user: *mut c_void, event: *mut swgf_event) -> bool>;

/// A sweep. The options may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_sweep_new(options: *const swg_sweep_options, sweep: *mut *mut swgf_sweep) -> swg_status {
    guard(|| unsafe {
        create(sweep, || {
            let options = read_options(options)?.unwrap_or_default();
            let sweep = Sweep::new().with_tolerances(options.tolerances.checked()?);
            let sweep = if options.cap == 0 { sweep } else { sweep.with_cap(options.cap) };
            Ok(swgf_sweep { sweep, bodies: Store::default(), events: Vec::new() })
        })
    })
}

/// Frees a sweep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_sweep_free(sweep: *mut swgf_sweep) -> swg_status {
    guard(|| unsafe { free(sweep) })
}

/// Finds each pair's first impact by `dt`, were every body to keep its velocity and spin, and each sensor's entries
/// and exits. Without spin a pair of shapes that starts in contact has an event at 0 if it is closing, and else none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_sweep_run(sweep: *mut swgf_sweep, bodies: *const swgf_bodies, dt: Real) -> swg_status {
    guard(|| unsafe {
        write(sweep, |sweep| {
            sweep.bodies.load(&Columns::of_bodies(bodies)?)?;
            let events = with_bodies!(&sweep.bodies, |len, body| sweep.sweep.events_with(len, body, dt));
            sweep.bodies.release_geometries();
            events?.clone_into(&mut sweep.events);
            Ok(())
        })
    })
}

/// Like `swgf_sweep_run`, but it solves only a sphere or a half-space against a shape, and only without spin. Any
/// other pair goes to `refine` with the conservative event of its bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_sweep_run_refined(
    sweep: *mut swgf_sweep,
    bodies: *const swgf_bodies,
    dt: Real,
    refine: swgf_refine,
    user: *mut c_void,
) -> swg_status {
    guard(|| unsafe {
        write(sweep, |sweep| {
            let (columns, refine) = (Columns::of_bodies(bodies)?, required(refine, "refine")?);
            let mut checked = Ok(());
            let refined = sweep.sweep.refined_events(sweep.bodies.load_whole(&columns)?, dt, |mut event| {
                let mut shown = swgf_event::from(&event);
                let is_kept = refine(user, &mut shown);
                if is_kept && checked.is_ok() {
                    checked =
                        shown.point.finite("a refined point").and(shown.normal.finite("a refined normal")).map(drop);
                }
                (event.time, event.point, event.normal) = (shown.time, shown.point.into(), shown.normal.into());
                (event.conservative, event.stopped_early) = (shown.conservative != 0, shown.stopped_early != 0);
                is_kept.then_some(event)
            });
            sweep.bodies.release_geometries();
            checked?;
            refined?.clone_into(&mut sweep.events);
            Ok(())
        })
    })
}

/// The events of the last run that succeeded, sorted by time and then by bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_sweep_events(
    sweep: *const swgf_sweep,
    events: *mut swgf_event,
    event_size: usize,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::sized(events, event_size, capacity, count)?;
        read(sweep, |sweep| buffer.fill(sweep.events.iter().map(Into::into)))
    })
}

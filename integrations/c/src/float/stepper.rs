//! The stepper: making it, and its sums.

use super::Real;
use super::collider::Collider;
use super::columns::{Columns, swgf_bodies};
use super::values::{swgf_aabb, swgf_boundary, swgf_vec3};
use crate::boundary::handle::{Object, create, free, read};
use crate::boundary::memory::{Grows, Out, grows, read_optional, read_options};
use crate::boundary::status::{Result, guard, swg_status};
use crate::boundary::types::{SWG_NONE, swg_energy, swg_pair, swg_report};
use sweptgrid::{Snapshot, Stepper, StepperBuilder};

/// Moves dynamic spheres from collision to collision, exactly, among fixed or kinematic obstacles of any shape.
pub struct swgf_stepper(pub(super) Stepper<Real>);

impl Object for swgf_stepper {
    const NAME: &str = "stepper";
}

/// Copies of a stepper's bodies at one time, for queries. In periodic space it has each image that reaches its region.
pub struct swgf_snapshot(pub(super) Snapshot<Real>);

impl Object for swgf_snapshot {
    const NAME: &str = "snapshot";
}

/// The settings of a stepper. All zeros after the size are the defaults: open space, and no gravity.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct swgf_stepper_options {
    /// `sizeof(swgf_stepper_options)`.
    pub size: u32,
    /// After this many collisions in a row with next to no flight between them, a sphere is crushed. 0 is a million.
    pub stall_limit: u32,
    /// Positions outside it are wrapped.
    pub boundary: swgf_boundary,
    /// A uniform acceleration of the dynamic spheres.
    pub gravity: swgf_vec3,
    /// At time t each dynamic sphere has its first radius times `1 + growth_rate * t`.
    pub growth_rate: f64,
    /// Against inelastic collapse: flights under this share of a radius may be cut short. 0 is 1e-6, and `DBL_MIN`
    /// leaves only flights of next to no length.
    pub collapse_distance: f64,
    /// A rebound that would not rise this share of a radius is a lasting contact. A larger one makes piles cheaper and
    /// coarser. 0 is 1e-4.
    pub rest_height: f64,
    /// How many events one call may take. 0 is 50 million, and 10,000 more for each body.
    pub event_budget: u64,
}

grows!(swgf_stepper_options, event_budget);

impl swgf_stepper_options {
    fn builder(&self) -> StepperBuilder<Real> {
        let mut builder =
            Stepper::builder().periodic(self.boundary).gravity(self.gravity).growth_rate(self.growth_rate);
        if self.stall_limit != 0 {
            builder = builder.stall_limit(self.stall_limit);
        }
        if self.collapse_distance != 0.0 {
            builder = builder.collapse_distance(self.collapse_distance);
        }
        if self.rest_height != 0.0 {
            builder = builder.rest_height(self.rest_height);
        }
        if self.event_budget != 0 {
            builder = builder.event_budget(self.event_budget);
        }
        builder
    }
}

#[inline(always)]
pub(super) unsafe fn ask(stepper: *const swgf_stepper, question: impl FnOnce(&Stepper<Real>) -> Result) -> swg_status {
    guard(|| unsafe { read(stepper, |stepper| question(&stepper.0)) })
}

/// A stepper at time 0, in which each body has the index of its row. The options may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_new(
    bodies: *const swgf_bodies,
    options: *const swgf_stepper_options,
    stepper: *mut *mut swgf_stepper,
) -> swg_status {
    guard(|| unsafe {
        create(stepper, || {
            let (columns, options) = (Columns::of_bodies(bodies)?, read_options(options)?.unwrap_or_default());
            let body = |at| {
                let mut body = Collider::default();
                columns.write(at, &mut body).and_then(|()| body.into_rigid()).map_err(|bad| bad.of_body(at as u64))
            };
            Ok(swgf_stepper(options.builder().build((0..columns.count).map(body).collect::<Result<_>>()?)?))
        })
    })
}

/// A copy that continues with the same bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_clone(source: *const swgf_stepper, clone: *mut *mut swgf_stepper) -> swg_status {
    guard(|| unsafe { create(clone, || read(source, |source| Ok(swgf_stepper(source.0.clone())))) })
}

/// Frees a stepper.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_free(stepper: *mut swgf_stepper) -> swg_status {
    guard(|| unsafe { free(stepper) })
}

/// The time since its creation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_time(stepper: *const swgf_stepper, time: *mut f64) -> swg_status {
    unsafe { ask(stepper, |stepper| Out::new(time, "time")?.give(stepper.time())) }
}

/// The sums since its creation, runs that failed included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_totals(
    stepper: *const swgf_stepper,
    totals: *mut swg_report,
    totals_size: usize,
) -> swg_status {
    unsafe { ask(stepper, |stepper| Out::sized(totals, totals_size, "totals")?.give(stepper.totals().into())) }
}

/// The energies and the momentum. It visits every body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_energy(
    stepper: *const swgf_stepper,
    energy: *mut swg_energy,
    energy_size: usize,
) -> swg_status {
    unsafe {
        ask(stepper, |stepper| {
            Out::sized(energy, energy_size, "energy")?.give(swg_energy {
                size: swg_energy::SIZE,
                kinetic: stepper.kinetic_energy(),
                rotational: stepper.rotational_energy(),
                momentum: stepper.momentum().into(),
            })
        })
    }
}

/// The two bodies that block each other and yet overlap most, and by how much. With none, both are `SWG_NONE` and the
/// depth is zero. It visits every body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_deepest_overlap(
    stepper: *const swgf_stepper,
    pair: *mut swg_pair,
    depth: *mut f64,
) -> swg_status {
    unsafe {
        ask(stepper, |stepper| {
            let (pair, depth) = (Out::new(pair, "pair")?, Out::new(depth, "depth")?);
            let deepest = stepper.deepest_overlap().map(|(pair, depth)| (pair.indices(), depth));
            let ((a, b), deepest) = deepest.unwrap_or(((SWG_NONE as usize, SWG_NONE as usize), 0.0));
            pair.set(swg_pair { a: a as u32, b: b as u32 });
            depth.give(deepest)
        })
    }
}

/// A snapshot of what a query within a region can find, at a cost that follows the bodies there. With a null region it
/// has all bodies, and in periodic space its region is the box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_snapshot_new(
    stepper: *const swgf_stepper,
    region: *const swgf_aabb,
    snapshot: *mut *mut swgf_snapshot,
) -> swg_status {
    guard(|| unsafe {
        create(snapshot, || {
            read(stepper, |stepper| match read_optional(region) {
                Some(region) => Ok(swgf_snapshot(stepper.0.snapshot_within(&region.ordered("region")?)?)),
                None => Ok(swgf_snapshot(stepper.0.snapshot()?)),
            })
        })
    })
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_snapshot_free(snapshot: *mut swgf_snapshot) -> swg_status {
    guard(|| unsafe { free(snapshot) })
}

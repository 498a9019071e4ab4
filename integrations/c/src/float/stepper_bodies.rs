//! Reading and editing a stepper's bodies.

use super::Real;
use super::body::{checked_body, swgf_body};
use super::stepper::{ask, swgf_stepper};
use super::values::{swgf_quat, swgf_vec3};
use crate::boundary::handle::write;
use crate::boundary::memory::{Buffer, Out, OutColumn, check_room, grows, read_sized};
use crate::boundary::status::{Failure, Result, guard, swg_status};
use crate::boundary::types::swg_out_column;
use sweptgrid::{Shape, Stepper};

/// Where a stepper writes its bodies: columns of your own arrays. Start from all zeros, and set those that you want.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swgf_states {
    /// `sizeof(swgf_states)`.
    pub size: u32,
    /// The rows in each column.
    pub capacity: usize,
    /// Of `swgf_vec3`.
    pub positions: swg_out_column,
    /// Of `swgf_vec3`.
    pub velocities: swg_out_column,
    /// Of `swgf_quat`. Spheres turn with their spins once there is a body with friction.
    pub rotations: swg_out_column,
    /// Of `swgf_vec3`.
    pub angular_velocities: swg_out_column,
    /// Of scalars. It is zero for a shape that has none.
    pub radii: swg_out_column,
    /// Of three `double`: where each would be had it never been wrapped into the periodic box.
    pub unwrapped_positions: swg_out_column,
}

grows!(swgf_states, unwrapped_positions);

#[inline(always)]
unsafe fn edit(stepper: *mut swgf_stepper, change: impl FnOnce(&mut Stepper<Real>) -> Result) -> swg_status {
    guard(|| unsafe { write(stepper, |stepper| change(&mut stepper.0)) })
}

/// How many bodies it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_count(stepper: *const swgf_stepper, count: *mut usize) -> swg_status {
    unsafe { ask(stepper, |stepper| Out::new(count, "count")?.give(stepper.len())) }
}

/// The indices that are in use, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_indices(
    stepper: *const swgf_stepper,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    unsafe { ask(stepper, |it| Buffer::new(indices, capacity, count)?.fill(it.indices().map(|index| index as u32))) }
}

/// The body with this index, as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_get(
    stepper: *const swgf_stepper,
    index: u32,
    body: *mut swgf_body,
    body_size: usize,
) -> swg_status {
    unsafe {
        ask(stepper, |stepper| {
            let out = Out::sized(body, body_size, "body")?;
            out.give(swgf_body::describing(
                &stepper.body(index as usize).ok_or_else(|| Failure::unknown_body(index.into()))?,
            ))
        })
    }
}

/// Writes each body as it is now to the row of its index, and leaves the rows of removed bodies alone. `*count` is how
/// many rows that takes. With too few, it writes none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_read(
    stepper: *const swgf_stepper,
    states: *const swgf_states,
    count: *mut usize,
) -> swg_status {
    unsafe {
        ask(stepper, |stepper| {
            let (states, rows) = (read_sized(states, "states")?, stepper.indices().last().map_or(0, |last| last + 1));
            Out::new(count, "count")?.set(rows);
            check_room(rows, states.capacity)?;
            let positions = OutColumn::<swgf_vec3>::new(states.positions, rows, "positions")?;
            let velocities = OutColumn::<swgf_vec3>::new(states.velocities, rows, "velocities")?;
            let rotations = OutColumn::<swgf_quat>::new(states.rotations, rows, "rotations")?;
            let spins = OutColumn::<swgf_vec3>::new(states.angular_velocities, rows, "angular_velocities")?;
            let radii = OutColumn::<Real>::new(states.radii, rows, "radii")?;
            let unwrapped = OutColumn::<[f64; 3]>::new(states.unwrapped_positions, rows, "unwrapped_positions")?;
            for (at, body) in stepper.indices().zip(stepper.bodies()) {
                positions.set(at, || body.position().into());
                velocities.set(at, || body.velocity().into());
                rotations.set(at, || body.rotation().into());
                spins.set(at, || body.angular_velocity().into());
                radii.set(at, || match *body.shape() {
                    Shape::Sphere { radius, .. } | Shape::Capsule { radius, .. } | Shape::Cylinder { radius, .. } => {
                        radius
                    }
                    _ => 0.0,
                });
                unwrapped.set(at, || stepper.unwrapped_position(at).expect("the index is in use").into());
            }
            Ok(())
        })
    }
}

/// Adds a body and gives its index, which may be that of one removed earlier.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_add(
    stepper: *mut swgf_stepper,
    body: *const swgf_body,
    index: *mut u32,
) -> swg_status {
    unsafe {
        edit(stepper, |stepper| {
            let out = Out::new(index, "index")?;
            out.give(stepper.add(checked_body(body, "body")?.into_rigid()?)? as u32)
        })
    }
}

/// Takes a body out. No other index shifts, and no sensor is told.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_remove(stepper: *mut swgf_stepper, index: u32) -> swg_status {
    unsafe {
        edit(stepper, |it| it.remove(index as usize).map(drop).ok_or_else(|| Failure::unknown_body(index.into())))
    }
}

/// Sets the velocity of a dynamic or kinematic body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_set_velocity(
    stepper: *mut swgf_stepper,
    index: u32,
    velocity: swgf_vec3,
) -> swg_status {
    unsafe { edit(stepper, |stepper| Ok(stepper.set_velocity(index as usize, velocity)?)) }
}

/// Sets the spin of a dynamic sphere, or of a kinematic body about its pivot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_set_angular_velocity(
    stepper: *mut swgf_stepper,
    index: u32,
    angular_velocity: swgf_vec3,
) -> swg_status {
    unsafe { edit(stepper, |stepper| Ok(stepper.set_angular_velocity(index as usize, angular_velocity)?)) }
}

/// Moves a body at once, through anything. The sensors that it thereby enters and leaves have their events at the
/// start of the next run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_stepper_teleport(
    stepper: *mut swgf_stepper,
    index: u32,
    position: swgf_vec3,
) -> swg_status {
    unsafe { edit(stepper, |stepper| Ok(stepper.teleport(index as usize, position)?)) }
}

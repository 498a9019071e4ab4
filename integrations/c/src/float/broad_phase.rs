//! A solver's broadphase: making it, editing it and updating it.

use super::Real;
use super::body::swgf_body;
use super::collider::Collider;
use super::columns::{Columns, swgf_bodies};
use super::event::swgf_event;
use super::values::swgf_vec3;
use super::world::{AnyWorld, Held, World, move_all, set_all, with_world};
use crate::boundary::handle::{Object, create, free, read, write};
use crate::boundary::memory::{Column, read_options, read_sized};
use crate::boundary::status::{Failure, Result, guard, swg_status};
use crate::boundary::types::*;
use std::ffi::c_void;
use sweptgrid::nalgebra::Vector3;

/// The broadphase of a rigid-body solver. It keeps bodies under your keys, and tells you which pairs began and ended.
/// A step costs in proportion to what changed.
#[derive(Clone)]
pub struct swgf_broad_phase {
    pub(super) world: AnyWorld,
    /// Sensor events that the world has given, and that no buffer has yet had room for.
    pub(super) unread: Vec<swgf_event>,
    /// Events that were found for a buffer that was too small. Any change drops them.
    pub(super) predicted: Option<Vec<swgf_event>>,
}

impl Object for swgf_broad_phase {
    const NAME: &str = "broad_phase";
}

fn configured<B: Held>(options: &swg_broad_phase_options) -> Result<World<B>> {
    let world = World::new().with_tolerances(options.tolerances.checked()?);
    let world = if options.cap == 0 { world } else { world.with_cap(options.cap) };
    match options.pairing {
        SWG_PAIRS_EXACT => Ok(world),
        SWG_PAIRS_FAT_BOXES => Ok(world.with_fat_boxes()),
        SWG_PAIRS_OWN_FAT_BOXES => Ok(world.with_own_fat_boxes()),
        other => Err(Failure::argument("pairing", other, "one of the SWG_PAIRS constants")),
    }
}

/// A whole call that changes the world.
macro_rules! edit {
    ($broad_phase:expr, |$world:ident| $call:expr) => {
        guard(|| unsafe {
            write($broad_phase, |it| {
                it.predicted = None;
                with_world!(&mut it.world, |$world| $call)
            })
        })
    };
}

/// An empty broadphase. The options may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_new(
    options: *const swg_broad_phase_options,
    broad_phase: *mut *mut swgf_broad_phase,
) -> swg_status {
    guard(|| unsafe {
        create(broad_phase, || {
            let options = read_options(options)?.unwrap_or_default();
            let world = match options.only_boxes {
                0 => AnyWorld::Mixed(configured(&options)?),
                _ => AnyWorld::Boxes(configured(&options)?),
            };
            Ok(swgf_broad_phase { world, unread: Vec::new(), predicted: None })
        })
    })
}

/// A copy that continues identically, for rollback. It shares the fixed bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_clone(
    source: *const swgf_broad_phase,
    clone: *mut *mut swgf_broad_phase,
) -> swg_status {
    guard(|| unsafe { create(clone, || read(source, |source| Ok(source.clone()))) })
}

/// Makes a broadphase such a copy of another, in the memory that it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_copy_from(
    broad_phase: *mut swgf_broad_phase,
    source: *const swgf_broad_phase,
) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |target| {
            if broad_phase.cast_const() == source {
                return Ok(());
            }
            read(source, |source| {
                match (&mut target.world, &source.world) {
                    (AnyWorld::Mixed(target), AnyWorld::Mixed(source)) => target.clone_from(source),
                    (AnyWorld::Boxes(target), AnyWorld::Boxes(source)) => target.clone_from(source),
                    (target, source) => *target = source.clone(),
                }
                target.predicted = None;
                target.unread.clone_from(&source.unread);
                Ok(())
            })
        })
    })
}

/// Frees a broadphase.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_free(broad_phase: *mut swgf_broad_phase) -> swg_status {
    guard(|| unsafe { free(broad_phase) })
}

/// Inserts or replaces a body. Queries see it at once, and pairs from the next update. Keys that count up are the
/// fastest, and any will do, such as addresses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_set(
    broad_phase: *mut swgf_broad_phase,
    key: u64,
    body: *const swgf_body,
) -> swg_status {
    edit!(broad_phase, |world| {
        let mut collider = Collider::default();
        let held = read_sized(body, "body")?.write_to(&mut collider).and_then(|()| Held::of(collider));
        Ok(world.set(key, held.map_err(|failure| failure.of_body(key))?)?)
    })
}

/// Sets many bodies, each under its `uint64_t` in `keys`. If one is bad, none is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_set_many(
    broad_phase: *mut swgf_broad_phase,
    keys: swg_column,
    bodies: *const swgf_bodies,
) -> swg_status {
    edit!(broad_phase, |world| {
        let columns = Columns::of_bodies(bodies)?;
        set_all(world, Column::new(keys, columns.count, "keys")?, &columns)
    })
}

/// Gives bodies that it holds new positions, rotations, velocities or boxes, from those columns of `moves` that
/// aren't null, and keeps the rest of each. If one is bad or unknown, none is moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_move(
    broad_phase: *mut swgf_broad_phase,
    keys: swg_column,
    moves: *const swgf_bodies,
) -> swg_status {
    edit!(broad_phase, |world| {
        let columns = Columns::of_moves(moves)?;
        move_all(world, Column::new(keys, columns.count, "keys")?, &columns)
    })
}

/// Takes a body out. Its pairs end at the next update, even if the key is set again by then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_remove(broad_phase: *mut swgf_broad_phase, key: u64) -> swg_status {
    edit!(broad_phase, |world| world.remove(key).map(drop).ok_or_else(|| Failure::unknown_body(key)))
}

/// Takes every body out. The settings and the memory are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_clear(broad_phase: *mut swgf_broad_phase) -> swg_status {
    edit!(broad_phase, |world| {
        world.clear();
        Ok(())
    })
}

/// Has the next update judge the body's pairs again, as it must when your predicate changes its mind about one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_wake(broad_phase: *mut swgf_broad_phase, key: u64) -> swg_status {
    edit!(broad_phase, |world| world.wake(key).then_some(()).ok_or_else(|| Failure::unknown_body(key)))
}

/// Makes the point at `offset` the origin, by taking it off every position. Pairs and their ids are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_shift_origin(
    broad_phase: *mut swgf_broad_phase,
    offset: swgf_vec3,
) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |broad_phase| {
            let offset = Vector3::from(offset);
            broad_phase.predicted = None;
            with_world!(&mut broad_phase.world, |world| world
                .shift_origin_with(offset, |body| body.translated(-offset)))?;
            broad_phase.unread.iter_mut().for_each(|event| event.point = (Vector3::from(event.point) - offset).into());
            Ok(())
        })
    })
}

/// Looks `dt` ahead from where the bodies were last set, and moves nothing. `allow` may be null. Else only the pairs
/// that it passes are kept, for joints and the like. It isn't asked again about two sleeping bodies until one is woken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_update(
    broad_phase: *mut swgf_broad_phase,
    dt: Real,
    allow: swg_pair_predicate,
    user: *mut c_void,
) -> swg_status {
    edit!(broad_phase, |world| match allow {
        Some(allow) => Ok(world.update_with(dt, |a, b| allow(user, a, b))?),
        None => Ok(world.update(dt)?),
    })
}

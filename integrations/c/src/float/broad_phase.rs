//! A solver's broadphase: making it, editing it and updating it.

use super::Real;
use super::body::swgf_body;
use super::collider::Collider;
use super::columns::{Columns, swgf_bodies};
use super::event::swgf_event;
use super::values::swgf_vec3;
use crate::boundary::handle::{Object, create, free, read, write};
use crate::boundary::memory::{Column, read_options, read_sized};
use crate::boundary::status::{Failure, Result, guard, swg_status};
use crate::boundary::types::*;
use std::ffi::c_void;
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{BroadPhase, check_body};

pub(super) type World = BroadPhase<u64, Real, Collider>;

/// The broadphase of a rigid-body solver. It keeps bodies under your keys, and tells you which pairs began and ended.
/// A step costs in proportion to what changed.
pub struct swgf_broad_phase {
    pub(super) world: World,
    /// Sensor events that the world has given, and that no buffer has yet had room for.
    pub(super) unread: Vec<swgf_event>,
    /// Empty between calls.
    staged: Vec<(u64, Collider)>,
}

impl Object for swgf_broad_phase {
    const NAME: &str = "broad_phase";
}

impl swgf_broad_phase {
    fn of(world: World, unread: Vec<swgf_event>) -> Self {
        Self { world, unread, staged: Vec::new() }
    }

    /// Sets every key to its body, or none if one is bad.
    unsafe fn set_all(
        &mut self,
        keys: swg_column,
        count: usize,
        body: impl Fn(&World, usize, u64) -> Result<Collider>,
    ) -> Result {
        let keys = unsafe { Column::<u64>::new(keys, count, "keys") }?;
        let checked = keys.iter().enumerate().try_for_each(|(at, key)| {
            let body = body(&self.world, at, key)?;
            check_body(&body).map_err(|error| Failure::from(error).of_body(key))?;
            self.staged.push((key, body));
            Ok(())
        });
        let mut staged = self.staged.drain(..);
        checked.and_then(|()| Ok(staged.try_for_each(|(key, body)| self.world.set(key, body))?))
    }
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
            let world = World::new().with_tolerances(options.tolerances.checked()?);
            let world = if options.cap == 0 { world } else { world.with_cap(options.cap) };
            let world = match options.pairing {
                SWG_PAIRS_EXACT => world,
                SWG_PAIRS_FAT_BOXES => world.with_fat_boxes(),
                SWG_PAIRS_OWN_FAT_BOXES => world.with_own_fat_boxes(),
                other => return Err(Failure::argument("pairing", other, "one of the SWG_PAIRS constants")),
            };
            Ok(swgf_broad_phase::of(world, Vec::new()))
        })
    })
}

/// A copy that continues identically, for rollback. It shares the fixed bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_clone(
    source: *const swgf_broad_phase,
    clone: *mut *mut swgf_broad_phase,
) -> swg_status {
    guard(|| unsafe {
        create(clone, || read(source, |source| Ok(swgf_broad_phase::of(source.world.clone(), source.unread.clone()))))
    })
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
                target.world.clone_from(&source.world);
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
    guard(|| unsafe {
        write(broad_phase, |broad_phase| {
            let body = read_sized(body, "body")?.collider().map_err(|failure| failure.of_body(key))?;
            Ok(broad_phase.world.set(key, body)?)
        })
    })
}

/// Sets many bodies, each under its `uint64_t` in `keys`. If one is bad, none is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_set_many(
    broad_phase: *mut swgf_broad_phase,
    keys: swg_column,
    bodies: *const swgf_bodies,
) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |broad_phase| {
            let columns = Columns::of_bodies(bodies)?;
            broad_phase.set_all(keys, columns.count, |_, at, key| columns.collider(at).map_err(|bad| bad.of_body(key)))
        })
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
    guard(|| unsafe {
        write(broad_phase, |broad_phase| {
            let columns = Columns::of_moves(moves)?;
            broad_phase.set_all(keys, columns.count, |world, at, key| {
                let mut body = world.get(key).ok_or_else(|| Failure::unknown_body(key))?.clone();
                columns.place(at, &mut body).map_err(|failure| failure.of_body(key))?;
                Ok(body)
            })
        })
    })
}

/// Takes a body out. Its pairs end at the next update, even if the key is set again by then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_remove(broad_phase: *mut swgf_broad_phase, key: u64) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |it| it.world.remove(key).map(drop).ok_or_else(|| Failure::unknown_body(key)))
    })
}

/// Takes every body out. The settings and the memory are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_clear(broad_phase: *mut swgf_broad_phase) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |broad_phase| {
            broad_phase.world.clear();
            Ok(())
        })
    })
}

/// Has the next update judge the body's pairs again, as it must when your predicate changes its mind about one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_wake(broad_phase: *mut swgf_broad_phase, key: u64) -> swg_status {
    guard(|| unsafe {
        write(broad_phase, |it| it.world.wake(key).then_some(()).ok_or_else(|| Failure::unknown_body(key)))
    })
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
            broad_phase.world.shift_origin_with(offset, |body| body.translated(-offset))?;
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
    guard(|| unsafe {
        write(broad_phase, |broad_phase| match allow {
            Some(allow) => Ok(broad_phase.world.update_with(dt, |a, b| allow(user, a, b))?),
            None => Ok(broad_phase.world.update(dt)?),
        })
    })
}

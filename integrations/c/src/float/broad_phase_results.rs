//! What a broadphase has to tell: its bodies, pairs and events.

use super::Real;
use super::body::swgf_body;
use super::broad_phase::swgf_broad_phase;
use super::event::swgf_event;
use super::values::{not_negative, swgf_aabb, swgf_debug_visitor};
use super::world::{held, with_world};
use crate::boundary::handle::{read, write};
use crate::boundary::memory::{Buffer, Grows, Out};
use crate::boundary::status::{guard, swg_status};
use crate::boundary::types::{flow, index_or_none, required, swg_broad_phase_stats, swg_keyed_pair};
use std::ffi::c_void;
use sweptgrid::PairId;

/// A whole call that reads the world.
macro_rules! ask {
    ($broad_phase:expr, |$world:ident| $call:expr) => {
        guard(|| unsafe { read($broad_phase, |it| with_world!(&it.world, |$world| $call)) })
    };
}

fn keyed(((a, b), id): ((u64, u64), PairId)) -> swg_keyed_pair {
    swg_keyed_pair { a, b, id: id.index() as u32, reserved: 0 }
}

fn changes(keys: &[(u64, u64)], ids: &[PairId]) -> impl Iterator<Item = swg_keyed_pair> {
    keys.iter().copied().zip(ids.iter().copied()).map(keyed)
}

/// How many bodies it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_count(broad_phase: *const swgf_broad_phase, count: *mut usize) -> swg_status {
    ask!(broad_phase, |world| Out::new(count, "count")?.give(world.len()))
}

/// The keys of all bodies, in an order that depends only on the sequence of calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_keys(
    broad_phase: *const swgf_broad_phase,
    keys: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    ask!(broad_phase, |world| Buffer::new(keys, capacity, count)?.fill(world.iter().map(|(key, _)| key)))
}

/// Whether a body has this key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_contains(
    broad_phase: *const swgf_broad_phase,
    key: u64,
    answer: *mut bool,
) -> swg_status {
    ask!(broad_phase, |world| Out::new(answer, "answer")?.give(world.contains(key)))
}

/// The body as it was last set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_get(
    broad_phase: *const swgf_broad_phase,
    key: u64,
    body: *mut swgf_body,
    body_size: usize,
) -> swg_status {
    ask!(broad_phase, |world| {
        let out = Out::sized(body, body_size, "body")?;
        out.give(swgf_body::describing(held(world, key)?))
    })
}

/// Whether the body was left out of the last update, and hasn't changed since. One at rest falls asleep by itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_is_asleep(
    broad_phase: *const swgf_broad_phase,
    key: u64,
    answer: *mut bool,
) -> swg_status {
    ask!(broad_phase, |world| {
        held(world, key)?;
        Out::new(answer, "answer")?.give(world.is_asleep(key))
    })
}

/// Whether the pairs of the last update still hold for a body that is in `aabb` at `time` into the step: for substeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_is_within_margin(
    broad_phase: *const swgf_broad_phase,
    key: u64,
    aabb: swgf_aabb,
    time: Real,
    answer: *mut bool,
) -> swg_status {
    ask!(broad_phase, |world| {
        held(world, key)?;
        let (aabb, time) = (aabb.ordered("aabb")?, not_negative(time, "time")?);
        Out::new(answer, "answer")?.give(world.is_within_margin(key, &aabb, time))
    })
}

/// The pairs that the last update began, sorted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_began(
    broad_phase: *const swgf_broad_phase,
    pairs: *mut swg_keyed_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    ask!(broad_phase, |world| Buffer::new(pairs, capacity, count)?.fill(changes(world.began(), world.began_ids())))
}

/// The pairs that the last update ended, sorted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_ended(
    broad_phase: *const swgf_broad_phase,
    pairs: *mut swg_keyed_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    ask!(broad_phase, |world| Buffer::new(pairs, capacity, count)?.fill(changes(world.ended(), world.ended_ids())))
}

/// All pairs as of the last update, in order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_pairs(
    broad_phase: *const swgf_broad_phase,
    pairs: *mut swg_keyed_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    ask!(broad_phase, |world| Buffer::new(pairs, capacity, count)?.fill(world.pairs_with_ids().map(keyed)))
}

/// The pairs of one body, in order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_pairs_of(
    broad_phase: *const swgf_broad_phase,
    key: u64,
    pairs: *mut swg_keyed_pair,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    ask!(broad_phase, |world| {
        let buffer = Buffer::new(pairs, capacity, count)?;
        held(world, key)?;
        buffer.fill(world.partners(key).map(|(other, id)| keyed(((key.min(other), key.max(other)), id))))
    })
}

/// The id of the pair of two bodies, in either order, or `SWG_NONE` if they are none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_pair_id(
    broad_phase: *const swgf_broad_phase,
    a: u64,
    b: u64,
    id: *mut u32,
) -> swg_status {
    ask!(broad_phase, |world| Out::new(id, "id")?.give(index_or_none(world.pair_id(a, b).map(PairId::index))))
}

/// What a sweep would give for the last update's pairs and step, sorted by time and keys. It leaves out pairs in which
/// nothing moves, and bodies that have changed since. These are predictions, with no memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_events(
    broad_phase: *mut swgf_broad_phase,
    events: *mut swgf_event,
    event_size: usize,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::sized(events, event_size, capacity, count)?;
        write(broad_phase, |swgf_broad_phase { world, predicted, .. }| {
            if let Some(events) = predicted {
                return buffer.fill(events.iter().copied());
            }
            let events = with_world!(world, |world| world.events()).iter().map(swgf_event::from);
            buffer.fill(events.clone()).inspect_err(|_| *predicted = Some(events.collect()))
        })
    })
}

/// The sensor events that you haven't read. For each pair, entries and leaves strictly alternate, starting with an
/// entry. They count as read only when all of them fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_sensor_events(
    broad_phase: *mut swgf_broad_phase,
    events: *mut swgf_event,
    event_size: usize,
    capacity: usize,
    count: *mut usize,
) -> swg_status {
    guard(|| unsafe {
        let buffer = Buffer::sized(events, event_size, capacity, count)?;
        write(broad_phase, |swgf_broad_phase { world, unread, .. }| {
            unread.extend(with_world!(world, |world| world.sensor_events()).iter().map(swgf_event::from));
            buffer.fill(unread.iter().copied()).map(|()| unread.clear())
        })
    })
}

/// Whether the last sensor event of two bodies, in either order and read or not, is an entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_is_inside(
    broad_phase: *const swgf_broad_phase,
    a: u64,
    b: u64,
    answer: *mut bool,
) -> swg_status {
    ask!(broad_phase, |world| Out::new(answer, "answer")?.give(world.is_inside(a, b)))
}

/// Describes the broadphase. It walks its trees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_stats(
    broad_phase: *const swgf_broad_phase,
    stats: *mut swg_broad_phase_stats,
    stats_size: usize,
) -> swg_status {
    ask!(broad_phase, |world| {
        let (out, stats) = (Out::sized(stats, stats_size, "stats")?, world.stats());
        out.give(swg_broad_phase_stats {
            size: swg_broad_phase_stats::SIZE,
            rebuilt: stats.rebuilt.into(),
            fixed_bodies: stats.fixed_bodies as u64,
            awake_bodies: stats.awake_bodies as u64,
            escaped_bodies: stats.escaped_bodies as u64,
            fast_bodies: stats.fast_bodies as u64,
            pairs: stats.pairs,
            bytes: stats.bytes as u64,
        })
    })
}

/// Visits each node of its trees, parents first, and each fat box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swgf_broad_phase_for_each_debug_box(
    broad_phase: *const swgf_broad_phase,
    visit: swgf_debug_visitor,
    user: *mut c_void,
) -> swg_status {
    ask!(broad_phase, |world| {
        let visit = required(visit, "visit")?;
        world.for_each_debug_box(|part| flow(visit(user, &part.into())));
        Ok(())
    })
}

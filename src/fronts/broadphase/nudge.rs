//! The usual case of `set`: a good body that isn't fixed, in place of one of the same kind.
//!
//! All of it is inlined, so that the body and its box stay in registers. It must give the same pairs and fat
//! boxes as the general way in `edit`, as which is taken depends on guesses that a saved world doesn't keep.

use super::broad_phase::BroadPhase;
use super::corners::{Corners, padded};
use super::fat_box::FatBox;
use super::footprint::{Escape, Footprint, differ, move_between, moves};
use super::proxies::Proxies;
use crate::geometry::{Aabb, Bounded, RigidBody, RoughBounds, Scalar, Tag, is_valid};
use crate::narrow_phase::moving_box::MovingBox;
use crate::support::simd::{baseline, prefetch, prefetch_all};
use core::fmt::Debug;
use core::hash::Hash;
use fearless_simd::Simd;

/// Bodies are mostly set in order of slot, and memory is fetched so many ahead.
const AHEAD: usize = 16;

/// Marks its branch as the rare one. `core::hint::cold_path` needs Rust 1.95.
#[cold]
fn cold_path() {}

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// If it is the usual case, does all but store the body, and gives its place. Else it does nothing.
    #[inline(always)]
    pub(super) fn nudge(&mut self, slot: u32, body: &B) -> Option<&mut B> {
        let Self { bodies, proxies, changed, moving: were_moving, dt, longest_dt, .. } = self;
        let values = bodies.values.own_mut();
        let ahead = values.as_ptr().wrapping_add(slot as usize + AHEAD);
        let old = values.get_mut(slot as usize)?.as_mut()?;
        let nudge = match (old.as_rigid_body(), body.as_rigid_body()) {
            (Some(old), Some(new)) if old.has_role_of(new) => {
                let nudge = Nudge { slot, moves: were_moving.contains(slot) };
                if !proxies.is_exact() {
                    baseline!(simd => nudge.roughly(simd, proxies, [old, new], *dt))?;
                } else if moves(new, *longest_dt) != nudge.moves {
                    return None;
                } else if let Some(radius) = new.plain_radius() {
                    // Kept apart from the other shapes, whose boxes come back from a call, through memory.
                    if !new.is_plainly_valid_sphere(radius) {
                        return None;
                    }
                    let boxes = Footprint::boxes(new.sphere_aabb(radius), new, nudge.moves, *dt)?;
                    nudge.fit(proxies, [old, new], boxes, *dt)?;
                } else {
                    nudge.exactly_out_of_line(proxies, [old, new], *dt)?;
                }
                nudge
            }
            (None, None) => {
                let moving = moves(body, *longest_dt);
                // A bad box neither fits a fat one nor escapes, so a body that is only a box needs no other check.
                let is_good = (!moving && body.margin() == T::NIL) || is_valid(body);
                let is_alike = (moves(old, *longest_dt), Tag::of(old), old.is_sensor())
                    == (moving, Tag::of(body), body.is_sensor());
                if !(is_good && is_alike && (!body.is_fixed() || Self::base_for(body) == 0)) {
                    return None;
                }
                let nudge = Nudge { slot, moves: moving };
                nudge.exactly(proxies, [old, body], *dt)?;
                nudge
            }
            _ => return None,
        };
        // These two come last. After a call or a prefetch, the compiler forgets what it knew of a body that
        // was built just before, and loads it while the stores are still on their way.
        if nudge.is_change([old, body]) {
            changed.insert_own(slot);
        }
        if size_of::<B>() > 64 {
            prefetch_all(ahead)
        } else {
            prefetch(ahead)
        }
        Some(old)
    }
}

/// Its methods take the old body and the new one, and give `None` if they have done nothing.
#[derive(Clone, Copy)]
struct Nudge {
    /// Not shared.
    slot: u32,
    /// Of both bodies.
    moves: bool,
}

impl Nudge {
    /// Whether it wakes the body.
    #[inline(always)]
    fn is_change<T: Scalar, B: Bounded<T>>(self, [old, new]: [&B; 2]) -> bool {
        self.moves || differ(old, new)
    }

    #[inline(always)]
    fn fat_box<T>(self, proxies: &Proxies<T>) -> Option<&FatBox<T>> {
        let fat = proxies.fat.own().get(self.slot as usize)?;
        prefetch(core::ptr::from_ref(fat).wrapping_add(AHEAD));
        Some(fat)
    }

    #[inline(always)]
    fn escape<T: Scalar, B: Bounded<T>>(
        self,
        proxies: &mut Proxies<T>,
        bodies: [&B; 2],
        escape: &Escape<T>,
        dt: T,
    ) -> Option<()> {
        (self.is_change(bodies) && proxies.escape(self.slot, escape, dt)).then_some(())
    }

    #[inline(always)]
    fn exactly<T: Scalar, B: Bounded<T>>(self, proxies: &mut Proxies<T>, [old, new]: [&B; 2], dt: T) -> Option<()> {
        let Footprint::Box { moving, swept } = Footprint::of(new, self.moves, dt, false) else { return None };
        self.fit(proxies, [old, new], (moving, swept), dt)
    }

    #[inline(always)]
    fn fit<T: Scalar, B: Bounded<T>>(
        self,
        proxies: &mut Proxies<T>,
        [old, new]: [&B; 2],
        (moving, swept): (MovingBox<T>, Aabb<T>),
        dt: T,
    ) -> Option<()> {
        if !self.fat_box(proxies)?.holds(&swept) {
            cold_path();
            return self.escape(proxies, [old, new], &Escape::new(&moving, &swept, move_between(old, new)), dt);
        }
        if let Some(tight) = proxies.tight.own_mut().get_mut(self.slot as usize) {
            let corners = Corners::of(&moving.aabb);
            proxies.pace.count(self.slot, tight, &corners, false);
            *tight = corners;
            if self.moves {
                proxies.velocities.own_mut()[self.slot as usize] = padded(moving.velocity);
            }
        }
        Some(())
    }

    /// The new body need not have been checked.
    #[inline(never)]
    fn exactly_out_of_line<T: Scalar>(self, proxies: &mut Proxies<T>, bodies: [&RigidBody<T>; 2], dt: T) -> Option<()> {
        if bodies[1].is_valid() { self.exactly(proxies, bodies, dt) } else { None }
    }

    /// For pairs of fat boxes. The new body need not have been checked.
    #[inline(always)]
    fn roughly<S: Simd, T: Scalar>(
        self,
        simd: S,
        proxies: &mut Proxies<T>,
        [old, new]: [&RigidBody<T>; 2],
        dt: T,
    ) -> Option<()> {
        let RoughBounds { during, swept, moves } = RoughBounds::of(simd, new, dt)?;
        if moves != self.moves {
            return None;
        } else if self.fat_box(proxies)?.holds_lanes(simd, swept) {
            return Some(());
        }
        cold_path();
        let (during, swept) = (Corners::from_lanes(simd, during), Corners::from_lanes(simd, swept));
        let (velocity, last_move) = (padded(new.velocity().into()), move_between(old, new));
        self.escape(proxies, [old, new], &Escape { during, swept, velocity, last_move }, dt)
    }
}

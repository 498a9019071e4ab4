//! Squares what each pair with a sensor is about to do with what was last said of it.

use super::broad_phase::BroadPhase;
use super::keyed_event::KeyedEvent;
use super::pairs::PairId;
use super::sensors::Watch;
use crate::geometry::{Bounded, Pair, Scalar};
use crate::narrow_phase::event::{Event, EventKind, Passage, Touch, Triangles};
use crate::narrow_phase::passage::passage;
use crate::support::arena::NONE;
use crate::support::buffer;
use core::fmt::Debug;
use core::hash::Hash;

/// Reaching the watches through an awake body's list costs as much as reading so many in a row.
const LIST_COST: usize = 16;

impl<K: Copy + Ord + Hash + Debug, T: Scalar, B: Bounded<T> + Sync> BroadPhase<K, T, B> {
    /// The entries and leaves of sensors since the last call, oldest update first and then by time.
    ///
    /// For each pair `Enter` and `Leave` strictly alternate, starting with `Enter`. Each update
    /// adds those that the bodies' velocities bring within its step, and at time 0 those that make
    /// up for anything else: a body that was made inside, teleported, removed or filtered out, or
    /// didn't go where it was heading.
    ///
    /// Each event is given once. Beyond 65,536 unread ones, an old `Enter` and `Leave` of one pair
    /// may be dropped together.
    ///
    /// ```
    /// use sweptgrid::{BroadPhase, EventKind, RigidBody};
    ///
    /// let mut world = BroadPhase::<&str, f32>::default();
    /// world.set("goal", RigidBody::cuboid([0.0; 3], [1.0; 3]).fixed().sensor())?;
    /// world.set("ball", RigidBody::sphere([0.0; 3], 0.1))?;
    /// world.update(1.0 / 60.0)?;
    /// assert!(world.is_inside("ball", "goal"));
    /// world.remove("ball");
    /// world.update(1.0 / 60.0)?;
    /// assert!(world.sensor_events().iter().map(|event| event.kind).eq([EventKind::Enter, EventKind::Leave]));
    /// # Ok::<(), sweptgrid::Error>(())
    /// ```
    pub fn sensor_events(&mut self) -> &[KeyedEvent<K, T>] {
        self.sensors.read.clear();
        core::mem::swap(&mut self.sensors.read, &mut self.sensors.unread);
        &self.sensors.read
    }

    /// Whether the last [sensor event](Self::sensor_events) of the two bodies, in either order and
    /// read or not, is an `Enter`. It is false if either has been removed.
    pub fn is_inside(&self, a: K, b: K) -> bool {
        let place = self.pair_id(a, b).and_then(|id| self.sensors.place(id.0));
        place.is_some_and(|at| self.sensors.watches[at].inside)
    }

    /// The last stage of an update.
    pub(super) fn follow_sensors(&mut self) {
        if self.sensors.bodies == 0 && self.sensors.watches.is_empty() {
            return self.sensors.to_review.clear();
        }
        // These go first, as a key that was removed and set again leaves before it enters.
        for at in 0..self.ended.ids.len() {
            if let Some(watch) = self.sensors.forget(self.ended.ids[at].0).filter(|watch| watch.inside) {
                self.left(self.ended.keys[at], &watch);
            }
        }
        let Self { sensors, links, pairs, bodies, .. } = self;
        let mut reviewed = core::mem::take(&mut sensors.to_review);
        let old = links.of_any(&reviewed).map(|link| links.all[link as usize].id).filter(|&id| id != NONE);
        for id in self.began.ids.iter().map(|id| id.0).chain(old) {
            if pairs.slots[id as usize].iter().any(|&slot| bodies.get(slot).is_sensor()) {
                sensors.watch(id);
            }
        }
        reviewed.clear();
        sensors.to_review = reviewed;

        let mut due = core::mem::take(&mut self.scratch.due_watches);
        due.clear();
        buffer::reserve(&mut due, sensors.watches.capacity());
        if LIST_COST * self.awake.len() < sensors.watches.len() {
            let ids = links.of_any(&self.awake).map(|link| links.all[link as usize].id);
            due.extend(ids.filter(|&id| sensors.place(id).is_some()));
        } else {
            let is_awake = |&id: &u32| pairs.slots[id as usize].iter().any(|&slot| self.awake.contains(slot));
            due.extend(sensors.watches.iter().map(|watch| watch.id).filter(is_awake));
        }
        due.iter().for_each(|&id| self.follow(id));
        self.scratch.due_watches = due;
        self.sensors.publish(self.pairs.slots.capacity());
    }

    fn follow(&mut self, id: u32) {
        let slots = self.pairs.slots[id as usize];
        let (keys, [a, b]) = (self.keys_of(slots), slots.map(|slot| self.bodies.get(slot)));
        let is_watched = a.is_sensor() || b.is_sensor();
        let Passage { inside, mut enter, mut leave, conservative, stopped_early, triangles } =
            if is_watched { passage(a, b, self.dt, &self.tolerances) } else { Passage::default() };
        let mut watch = *self.sensors.watch(id);
        // A prediction that was a little early is seen again, rather than taken back and made anew.
        let (early_enter, early_leave) = (watch.inside && enter.is_some(), !watch.inside && leave.is_some());
        if watch.inside == inside.is_some() {
            watch.foreseen = false;
        } else if watch.foreseen && early_enter {
            enter = None;
        } else if watch.foreseen && early_leave {
            leave = None;
        } else {
            match inside {
                Some(touch) => {
                    self.tell(keys, &mut watch, EventKind::Enter, touch, [conservative, false], triangles[0])
                }
                None => self.left(keys, &watch),
            }
            (watch.inside, watch.foreseen) = (inside.is_some(), false);
        }
        for (k, (touch, kind)) in [(enter, EventKind::Enter), (leave, EventKind::Leave)].into_iter().enumerate() {
            if let Some(touch) = touch {
                self.tell(keys, &mut watch, kind, touch, [conservative, stopped_early[k]], triangles[k]);
                watch.foreseen = true;
            }
        }
        *self.sensors.watch(id) = watch;
        if !is_watched {
            self.sensors.forget(id);
        }
    }

    fn tell(
        &mut self,
        keys: (K, K),
        watch: &mut Watch<T>,
        kind: EventKind,
        touch: Touch,
        [conservative, stopped_early]: [bool; 2],
        triangles: Triangles,
    ) {
        debug_assert_eq!(watch.inside, kind == EventKind::Leave, "events alternate");
        let event = Event::new(Pair::FILLER, kind, touch.time, touch.point, touch.normal);
        *watch = Watch { inside: kind == EventKind::Enter, point: event.point, normal: event.normal, ..*watch };
        let event = KeyedEvent::new(keys, PairId(watch.id), Event { conservative, stopped_early, triangles, ..event });
        self.sensors.fresh.push((event, self.sensors.fresh.len()));
    }

    /// A leave that has happened already, nobody knows where. It has the place of the entry.
    fn left(&mut self, keys: (K, K), &Watch { id, point, normal, .. }: &Watch<T>) {
        let event = KeyedEvent {
            time: 0.0,
            keys,
            id: PairId(id),
            point,
            normal,
            kind: EventKind::Leave,
            conservative: true,
            stopped_early: false,
            triangles: Triangles::NONE,
        };
        self.sensors.fresh.push((event, self.sensors.fresh.len()));
    }
}

//! All the events of a step.

use crate::error::{Fault, Result};
use crate::geometry::{Bounded, Pair, Scalar};
use crate::narrow_phase::event::{Event, EventKind};
use crate::narrow_phase::impact::pair_events;
use crate::narrow_phase::spheres::{Batch, Sphere};
use crate::spatial::scene::populate::Scene;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::collect::{DEFAULT_CAP, Sink, collect};
use crate::support::math::Vec3;
use crate::support::partition::partition;
use crate::support::simd::{LANES, first_lanes, set_lanes};
use crate::support::threads::Threads;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow::{self, Continue};

/// Finds when bodies first touch during a step, however fast, thin or small they are.
///
/// A sphere against any shape, and any shape against a half-space, are solved exactly while no
/// non-sphere spins. Every other pair gets a [conservative](Event::conservative) event.
///
/// - An exact impact needs approach: a pair that starts in contact has an event at 0 if it is
///   closing, and none otherwise. An exact graze is no impact.
/// - A conservative impact doesn't: where the bounds overlap at 0 there is an event at 0.
/// - Sensors ignore approach. They have an event on entering, unless the pair starts inside, and
///   on leaving.
///
/// ```
/// use sweptgrid::{RigidBody, Sweep};
///
/// let bodies = [
///     RigidBody::sphere([0.0, 0.0, 0.0], 0.5).with_velocity([1e6, 0.0, 0.0]),
///     RigidBody::cuboid([1000.5, 0.0, 0.0], [0.0, 1.0, 1.0]).fixed(),
/// ];
/// let mut sweep = Sweep::<f64>::default();
/// let events = sweep.events(&bodies, 1.0)?;
/// assert_eq!((events[0].time, events[0].normal.x), (0.001, 1.0));
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct Sweep<T: Scalar> {
    scene: Scene<T>,
    events: Vec<Event<T>>,
    cap: usize,
}

impl<T: Scalar> Default for Sweep<T> {
    fn default() -> Self {
        Self { scene: Scene::default(), events: Vec::new(), cap: DEFAULT_CAP }
    }
}

impl<T: Scalar> fmt::Debug for Sweep<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sweep").field("cap", &self.cap).finish_non_exhaustive()
    }
}

impl<T: Scalar> Sweep<T> {
    /// A sweep with the default cap, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many events one call may hold. The default is 2^25.
    #[must_use]
    pub fn with_cap(mut self, cap: usize) -> Self {
        self.cap = cap;
        self
    }

    /// Each pair's first impact in `[0, dt]`, were every body to keep its velocity, and each
    /// sensor's entries and exits, sorted by `(time, i, j)`.
    ///
    /// # Errors
    /// If a body or `dt` is bad, or there are more events than the cap.
    pub fn events<B: Bounded<T> + Sync>(&mut self, bodies: &[B], dt: T) -> Result<&[Event<T>]> {
        self.events_with(bodies.len(), |at| &bodies[at], dt)
    }

    /// Like [`events`](Self::events), with a closure as in
    /// [`populate_with`](crate::SpatialHashGrid::populate_with).
    ///
    /// # Errors
    /// If a body or `dt` is bad, or there are more events than the cap.
    pub fn events_with<B: Bounded<T>>(
        &mut self,
        len: usize,
        body: impl Fn(usize) -> B + Sync,
        dt: T,
    ) -> Result<&[Event<T>]> {
        self.find(len, &body, dt)?;
        Ok(self.sorted())
    }

    /// Like [`events`](Self::events), passing each conservative event to your narrow phase. That
    /// returns `None` to reject it, or the event with any of its time, point, normal and
    /// `conservative` flag changed.
    ///
    /// # Errors
    /// As for `events`, or if `refine` gives a time outside `[0, dt]`.
    pub fn refined_events<B: Bounded<T> + Sync>(
        &mut self,
        bodies: &[B],
        dt: T,
        mut refine: impl FnMut(Event<T>) -> Option<Event<T>>,
    ) -> Result<&[Event<T>]> {
        self.find(bodies.len(), &|at| &bodies[at], dt)?;
        self.events.retain_mut(|event| {
            let refined = if event.conservative { refine(*event) } else { Some(*event) };
            refined
                .inspect(|refined| {
                    *event = Event { time: refined.time + 0.0, pair: event.pair, kind: event.kind, ..*refined }
                })
                .is_some()
        });
        let in_step =
            |time: f64| Fault::unless((0.0..=dt.widen()).contains(&time), "a refined time", time, "from 0 to dt");
        self.events.iter().try_for_each(|event| in_step(event.time)).map_err(Fault::argument)?;
        Ok(self.sorted())
    }

    fn find<B: Bounded<T>>(&mut self, len: usize, body: &(impl Fn(usize) -> B + Sync), dt: T) -> Result<()> {
        self.scene.populate(len, body, Some(dt), CellSize::Automatic)?;
        let scene = &self.scene;
        collect(scene.threads(), scene.tasks(), self.cap, &mut self.events, &|task, sink| {
            scene.run(task, &mut 0, &mut |pairs| solve(pairs, body, dt, sink))
        })
    }

    #[inline(never)]
    fn sorted(&mut self) -> &[Event<T>] {
        // Often half of them are at time 0, and each kind sorts faster by a key of one word.
        let (threads, at_start) =
            (Threads::for_work(4 * self.events.len()), partition(&mut self.events, &|event| event.time == 0.0));
        let (at_start, later) = self.events.split_at_mut(at_start);
        let rank = |event: &Event<T>| event.pair.packed() << 2 | event.kind as u64;
        threads.sort_by_key(at_start, rank);
        threads.sort_by_key(later, |event| event.time.to_bits());
        later
            .chunk_by_mut(|a, b| a.time == b.time)
            .filter(|ties| ties.len() > 1)
            .for_each(|ties| Threads::for_work(4 * ties.len()).sort_by_key(ties, rank));
        &self.events
    }
}

fn solve<T: Scalar, B: Bounded<T>>(
    pairs: &[Pair],
    body: &impl Fn(usize) -> B,
    dt: T,
    sink: Sink<Event<T>>,
) -> ControlFlow<()> {
    let mut batch = Batch::new();
    let mut events = [Event::new(Pair::FILLER, EventKind::Impact, 0.0, Vec3::zeros(), Vec3::x()); 2 * LANES];
    let fetch = |from: usize| {
        for at in pairs.iter().skip(from).take(LANES).flat_map(|pair| [pair.i, pair.j]) {
            body(at as usize).as_rigid_body().inspect(|rigid| rigid.prefetch());
        }
    };
    fetch(0);
    for (next, pairs) in (LANES..).step_by(LANES).zip(pairs.chunks(LANES)) {
        fetch(next);
        let mut spheres = 0;
        for (lane, pair) in pairs.iter().enumerate() {
            if let (Some(a), Some(b)) = (Sphere::solid(&body(pair.i as usize)), Sphere::solid(&body(pair.j as usize))) {
                batch.set(lane % LANES, &a, &b);
                spheres |= 1 << lane;
            }
        }
        let (misses, mut len) = (batch.misses(dt.widen()) & spheres, 0);
        for pair in set_lanes(!misses & first_lanes(pairs.len())).map(|lane| pairs[lane]) {
            pair_events(&body(pair.i as usize), &body(pair.j as usize), pair, dt, &mut |event| {
                events[len] = event;
                len += 1;
            });
        }
        sink(&mut events[..len])?;
    }
    Continue(())
}

#[cfg(feature = "internals")]
impl<T: Scalar> Validate for Sweep<T> {
    fn validate(&self) {
        self.scene.validate();
        assert!(self.events.len() <= self.cap);
    }
}

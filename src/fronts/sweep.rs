//! All the events of a step.

use crate::error::{Fault, Result};
use crate::geometry::{Bounded, Ghosts, Pair, Scalar};
use crate::narrow_phase::event::{Event, EventKind};
use crate::narrow_phase::impact::{Rules, pair_events};
use crate::narrow_phase::spheres::{Batch, Sphere};
use crate::narrow_phase::tolerances::Tolerances;
use crate::spatial::scene::contents::Scene;
use crate::spatial::sorted_grid::plan::CellSize;
use crate::support::bucket_sort::BucketSort;
use crate::support::collect::{DEFAULT_CAP, Sink, collect};
use crate::support::math::{Vec3, sample};
use crate::support::simd::{LANES, first_lanes, set_lanes};
use crate::support::threads::Threads;
use crate::support::threshold::threshold;
#[cfg(feature = "internals")]
use crate::support::validate::Validate;
use alloc::vec::Vec;
use core::fmt;
use core::hint::select_unpredictable;
use core::ops::ControlFlow::{self, Continue};

/// A pair that isn't two spheres costs about what so many bodies do in the grid.
const COST_OF_SHAPES: usize = 16;
/// So many of those are one job.
const PAIRS_PER_JOB: usize = threshold(256, 4);
/// More pairs than this for each body aren't worth their memory, and are solved as they are found.
const MOST_PAIRS_PER_BODY: usize = 64;

/// Finds when bodies first touch during a step, however fast, thin or small they are.
///
/// Rigid bodies of any shape are solved exactly while neither spins, and to within a
/// [tolerance](Tolerances) otherwise. Any other type gets the [conservative](Event::conservative) event of its box.
///
/// - An exact impact needs approach: a pair that starts in contact has an event at 0 if it is
///   closing, and none otherwise. An exact graze is no impact.
/// - With spin, a pair that starts in contact has its event when it first gets deeper by the tolerance.
/// - Boxes need no approach: where they overlap at 0 there is an event at 0.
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
    /// Kept only for sharing out costly pairs.
    pairs: Vec<Pair>,
    events: Vec<Event<T>>,
    sorter: BucketSort<Event<T>>,
    cap: usize,
    tolerances: Tolerances,
}

impl<T: Scalar> Default for Sweep<T> {
    fn default() -> Self {
        let mut scene = Scene::default();
        scene.pairs_only = true;
        Self {
            scene,
            pairs: Vec::new(),
            events: Vec::new(),
            sorter: BucketSort::default(),
            cap: DEFAULT_CAP,
            tolerances: Tolerances::new(),
        }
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

    /// Sets the slop and the tolerance of its events.
    #[must_use]
    pub fn with_tolerances(mut self, tolerances: Tolerances) -> Self {
        self.tolerances = tolerances;
        self
    }

    /// From now on it gives only the events of pairs that this process reports, and refuses another number of bodies
    /// than there are ids. Each event has the bits that it would have with the bodies in order of id.
    pub fn set_ghosts(&mut self, ghosts: Option<Ghosts>) {
        self.scene.next_ghosts = ghosts;
    }

    /// Each pair's first impact in `[0, dt]`, were every body to keep its velocity and spin, and each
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
        self.find(len, &body, &Rules::new(dt, self.tolerances))?;
        Ok(self.sorted(dt))
    }

    /// Like [`events`](Self::events), for your own narrow phase. Only a sphere or a half-space against
    /// a rigid body is solved here, and only without spin. Any other pair goes to `refine` with the
    /// [conservative](Event::conservative) event of its bounds, even if those overlap at 0 and are parting.
    /// That returns `None` to reject it, or the event with any of its time, point, normal and flags changed.
    ///
    /// # Errors
    /// As for `events`, or if `refine` gives a time outside `[0, dt]`.
    pub fn refined_events<B: Bounded<T> + Sync>(
        &mut self,
        bodies: &[B],
        dt: T,
        mut refine: impl FnMut(Event<T>) -> Option<Event<T>>,
    ) -> Result<&[Event<T>]> {
        self.find(
            bodies.len(),
            &|at| &bodies[at],
            &Rules { leaves_the_rest: true, ..Rules::new(dt, self.tolerances) },
        )?;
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
        Ok(self.sorted(dt))
    }

    fn find<B: Bounded<T>>(&mut self, len: usize, body: &(impl Fn(usize) -> B + Sync), rules: &Rules<T>) -> Result<()> {
        self.scene.populate(len, body, Some(rules.dt), CellSize::Automatic)?;
        self.solve_all(len, body, rules)?;
        if self.scene.ghosts.is_some() {
            for event in self.events.iter_mut().filter(|event| event.pair.i > event.pair.j) {
                (event.pair, event.normal) = (Pair::new(event.pair.i, event.pair.j), -event.normal);
                event.triangles = event.triangles.reversed();
            }
        }
        Ok(())
    }

    /// With ghosts, each pair is left with its lower id first.
    fn solve_all<B: Bounded<T>>(
        &mut self,
        len: usize,
        body: &(impl Fn(usize) -> B + Sync),
        rules: &Rules<T>,
    ) -> Result<()> {
        let Self { scene, pairs, events, cap, .. } = self;
        // Shapes pay for threads in a scene that is too small for the grid to share out evenly.
        let is_shape = |at: usize| Sphere::of(&body(at)).is_none();
        let find_pairs = |task, sink: Sink<Pair>| {
            let Some(ids) = scene.ghosts.as_ref().map(Ghosts::ids) else { return scene.run(task, &mut 0, sink) };
            // Rounding depends on which body is first, and only the ids are the same in every process.
            scene.run(task, &mut 0, &mut |pairs| {
                for pair in pairs.iter_mut().filter(|pair| ids[pair.i as usize] > ids[pair.j as usize]) {
                    *pair = Pair { i: pair.j, j: pair.i };
                }
                sink(pairs)
            })
        };
        if Threads::for_work(4 * COST_OF_SHAPES * len).is_shared()
            && sample(len, 32).filter(|&at| is_shape(at)).count() > 4
            && collect(scene.threads(), scene.tasks(), MOST_PAIRS_PER_BODY.saturating_mul(len), pairs, &find_pairs)
                .is_ok()
        {
            let (threads, jobs) =
                (Threads::for_work(COST_OF_SHAPES * pairs.len()), pairs.len().div_ceil(PAIRS_PER_JOB));
            return collect(threads, jobs, *cap, events, &|job, sink| {
                solve(&pairs[job * PAIRS_PER_JOB..pairs.len().min((job + 1) * PAIRS_PER_JOB)], body, rules, sink)
            });
        }
        collect(scene.threads(), scene.tasks(), *cap, events, &|task, sink| {
            find_pairs(task, &mut |pairs| solve(pairs, body, rules, sink))
        })
    }

    #[inline(never)]
    fn sorted(&mut self, dt: T) -> &[Event<T>] {
        // Often half of them are at time 0, where the first body's index spreads them.
        let (per_body, dt) = (0.25 / self.scene.len as f64, dt.widen());
        let share = |event: &Event<T>| {
            select_unpredictable(event.time == 0.0, f64::from(event.pair.i) * per_body, 0.25 + 0.75 * (event.time / dt))
        };
        self.sorter.sort(&mut self.events, share, |event| {
            (event.time.to_bits(), event.pair.packed() << 2 | event.kind as u64)
        });
        &self.events
    }
}

fn solve<T: Scalar, B: Bounded<T>>(
    pairs: &[Pair],
    body: &impl Fn(usize) -> B,
    rules: &Rules<T>,
    sink: Sink<Event<T>>,
) -> ControlFlow<()> {
    let (mut batch, rules) = (Batch::new(), &Rules { is_sifted: !rules.leaves_the_rest, ..*rules });
    let mut events = [Event::new(Pair::FILLER, EventKind::Impact, 0.0, Vec3::zeros(), Vec3::x()); 2 * LANES];
    let fetch = |from: usize| {
        for at in pairs.iter().skip(from).take(LANES).flat_map(|pair| [pair.i, pair.j]) {
            body(at as usize).as_rigid_body().inspect(|rigid| rigid.prefetch());
        }
    };
    fetch(0);
    for (next, pairs) in (LANES..).step_by(LANES).zip(pairs.chunks(LANES)) {
        fetch(next);
        // Nothing branches on these tests until all are made, so the processor overlaps them.
        let (mut spheres, mut apart) = (0, 0);
        for (lane, pair) in pairs.iter().enumerate() {
            let (a, b) = (body(pair.i as usize), body(pair.j as usize));
            if let (Some(a), Some(b)) = (Sphere::solid(&a), Sphere::solid(&b)) {
                batch.set(lane % LANES, &a, &b);
                spheres |= 1 << lane;
            } else if let (Some(a), Some(b), true) = (a.as_rigid_body(), b.as_rigid_body(), rules.is_sifted) {
                apart |= u32::from(rules.keep_apart(a, b)) << lane;
            }
        }
        let (misses, mut len) = (batch.misses(rules.dt.widen()) & spheres | apart, 0);
        for pair in set_lanes(!misses & first_lanes(pairs.len())).map(|lane| pairs[lane]) {
            pair_events(&body(pair.i as usize), &body(pair.j as usize), pair, rules, &mut |event| {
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

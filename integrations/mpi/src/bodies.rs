//! Pairs and dated events of rigid bodies, in open space.

use crate::error::Result;
use crate::ranks::Ranks;
use crate::shard::Shard;
use crate::space::{Space, Span, rounding};
use serde::{Serialize, de::DeserializeOwned};
use std::array::from_fn;
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{Boundary, Bounded, EventKind, Ghosts, Pair, Scalar, Shape, SpatialHashGrid, Sweep};

/// A body is wide if its path is this many times as long as the typical one's.
const WIDE: f64 = 4.0;
/// How many of a rank's bodies a typical value is taken from.
const SAMPLES: usize = 256;

/// Two bodies, the one with the lower id first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct GlobalPair {
    /// Their global ids.
    pub ids: [u64; 2],
    /// Their indices in [`Shard::all`].
    pub indices: [usize; 2],
}

/// An [`Event`](sweptgrid::Event), with its bodies in order of id.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GlobalEvent<T: Scalar> {
    /// From the start of the step.
    pub time: f64,
    /// The two bodies.
    pub pair: GlobalPair,
    /// Where they touch.
    pub point: Point3<T>,
    /// From the first body to the second.
    pub normal: Vector3<T>,
    /// An impact, or a sensor's entry or exit.
    pub kind: EventKind,
    /// Whether it is that of the bodies' boxes.
    pub conservative: bool,
    /// Whether the solver gave up before it was within its tolerance.
    pub stopped_early: bool,
    /// For each body that is a mesh, the triangle that is touched.
    pub triangles: [Option<usize>; 2],
}

/// Finds the pairs and events of a [`Shard`] of rigid bodies, or of any other [`Bounded`] type.
#[derive(Clone, Debug, Default)]
pub struct Bodies<T: Scalar> {
    grid: SpatialHashGrid<T>,
    sweep: Sweep<T>,
    pairs: Vec<GlobalPair>,
    events: Vec<GlobalEvent<T>>,
}

impl GlobalPair {
    fn new(pair: Pair, ids: &[u64]) -> Self {
        let (i, j) = pair.indices();
        let indices = if ids[i] < ids[j] { [i, j] } else { [j, i] };
        Self { ids: indices.map(|index| ids[index]), indices }
    }
}

impl<T: Scalar> Bodies<T> {
    /// Finds events with this sweep's tolerances and cap.
    #[must_use]
    pub fn with_sweep(self, sweep: Sweep<T>) -> Self {
        Self { sweep, ..self }
    }

    /// This rank's share of the pairs of [`populate_swept`](SpatialHashGrid::populate_swept). Collective.
    ///
    /// # Errors
    /// If `dt` or a body is bad, `dt` differs between ranks, or a body has no serial form.
    pub fn pairs<B>(&mut self, shard: &mut Shard<B>, dt: T) -> Result<&[GlobalPair]>
    where
        B: Bounded<T> + Sync + Serialize + DeserializeOwned,
    {
        self.grid.set_ghosts(Some(distribute(shard, dt)?));
        shard.agree(self.grid.populate_swept(shard.all(), dt))?;
        self.pairs.clear();
        self.pairs.extend(self.grid.query_pairs().into_iter().map(|pair| GlobalPair::new(pair, shard.ids())));
        Ok(&self.pairs)
    }

    /// This rank's share of [`Sweep::events`], sorted by time and ids. Collective.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs), or if a rank has more events than the cap.
    pub fn events<B>(&mut self, shard: &mut Shard<B>, dt: T) -> Result<&[GlobalEvent<T>]>
    where
        B: Bounded<T> + Sync + Serialize + DeserializeOwned,
    {
        self.sweep.set_ghosts(Some(distribute(shard, dt)?));
        let events = shard.agree(self.sweep.events(shard.all(), dt))?;
        self.events.clear();
        self.events.extend(events.iter().map(|event| {
            let (pair, [first, second]) = (GlobalPair::new(event.pair, shard.ids()), event.triangles());
            let is_turned = pair.indices[0] > pair.indices[1];
            GlobalEvent {
                time: event.time,
                pair,
                point: event.point,
                normal: if is_turned { -event.normal } else { event.normal },
                kind: event.kind,
                conservative: event.conservative,
                stopped_early: event.stopped_early,
                triangles: if is_turned { [second, first] } else { [first, second] },
            }
        }));
        self.events.sort_by_key(|event| (event.time.to_bits(), event.pair.ids, event.kind));
        Ok(&self.events)
    }
}

fn distribute<T: Scalar, B>(shard: &mut Shard<B>, dt: T) -> Result<Ghosts>
where
    B: Bounded<T> + Sync + Serialize + DeserializeOwned,
{
    shard.settle();
    shard.ranks.agree_on("dt", dt)?;
    shard.agree(SpatialHashGrid::default().populate_swept(&shard.all()[..0], dt))?;
    let centre = |body: &B| {
        let aabb = body.aabb();
        from_fn(|a| 0.5 * aabb.min()[a].into() + 0.5 * aabb.max()[a].into())
    };
    let ghosts = shard.migrate(centre).and_then(|()| {
        // Bodies that fly together are no more likely to meet for it.
        let drift = typical(&shard.ranks, shard.owned(), |body| body.velocity().map(Into::into).into());
        let spans: Vec<_> = shard.owned().iter().map(|body| swept_span(body, dt, drift)).collect();
        let [size] = typical(&shard.ranks, &spans, |span| [span.longest_side()]);
        let spans: Vec<_> =
            spans.into_iter().map(|span| (span, span.longest_side() > WIDE * size.min(1e300))).collect();
        shard.borrow_ghosts(&Space::new(&Boundary::<T>::open()), &spans)
    });
    // A bad body may not survive the journey. Its owner can say what is wrong with it.
    ghosts.or_else(|error| shard.agree(SpatialHashGrid::default().populate_swept(shard.owned(), dt)).and(Err(error)))
}

/// Collective. The median of the ranks' medians, which is the same on all.
fn typical<E, const N: usize>(ranks: &Ranks, elements: &[E], value: impl Fn(&E) -> [f64; N]) -> [f64; N] {
    let medians = |values: Vec<[f64; N]>| {
        from_fn(|k| {
            let mut finite: Vec<_> = values.iter().map(|value| value[k]).filter(|x| x.is_finite()).collect();
            finite.sort_unstable_by(f64::total_cmp);
            finite.get(finite.len().saturating_sub(1) / 2).copied().unwrap_or(f64::NAN)
        })
    };
    let own = medians(elements.iter().step_by(elements.len() / SAMPLES + 1).map(value).collect());
    medians(ranks.gather(own)).map(|median| if median.is_finite() { median } else { 0.0 })
}

/// All that the body covers in a step, as seen by one who moves at `drift`.
fn swept_span<T: Scalar>(body: &impl Bounded<T>, dt: T, drift: [f64; 3]) -> Span {
    if body.as_rigid_body().is_some_and(|body| matches!(body.shape(), Shape::HalfSpace { .. })) {
        return Span::EVERYTHING;
    }
    let (aabb, margin, mut span) = (body.aabb_during(dt), body.margin().into(), Span::EVERYTHING);
    for (a, drift) in drift.into_iter().enumerate() {
        let [low, high]: [f64; 2] = [aabb.min()[a].into(), aabb.max()[a].into()];
        let travel = (body.velocity()[a].into() - drift) * dt.into();
        let room = margin + rounding::<T>() * (low.abs() + high.abs() + margin + travel.abs()) + f64::MIN_POSITIVE;
        if room.is_finite() {
            (span.low[a], span.high[a]) = (low + travel.min(0.0) - room, high + travel.max(0.0) + room);
        }
    }
    span
}

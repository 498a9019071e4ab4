//! Sensor events: that they alternate, and that they agree with where the bodies are.

use super::crossing::TIMING;
use super::model::Model;
use super::subjects::Subject;
use super::{Keys, World};
use crate::checks::stored::Storable;
use crate::distance::length;
use crate::encounter::Verdict;
use crate::random::{Random, wide};
use crate::solid::{overlap_at, tolerance};
use std::collections::BTreeSet;
use sweptgrid::{EventKind, KeyedEvent};

/// About so many pairs of an update are put to the slow oracle.
const SAMPLE: f64 = 24.0;

#[derive(Default)]
pub struct Visits {
    /// The pairs whose last event was an `Enter`: now, and after the last update's events at time 0.
    inside: BTreeSet<Keys>,
    inside_at_start: BTreeSet<Keys>,
    /// The pairs whose last event may be a prediction that nothing has borne out.
    foreseen: BTreeSet<Keys>,
}

impl Visits {
    /// `events` are all those of the last update.
    pub fn judge_order<T: Storable, B: Subject<T>>(
        &mut self,
        world: &World<T, B>,
        events: &[KeyedEvent<u16, T>],
        dt: T,
    ) {
        assert!(events.is_sorted_by_key(|event| event.time), "{events:?}");
        let (at_start, later) = events.split_at(events.partition_point(|event| event.time == 0.0));
        at_start.iter().for_each(|event| self.note(event));
        self.inside_at_start.clone_from(&self.inside);
        later.iter().for_each(|event| self.note(event));
        for event in events {
            let ended = world.ended().binary_search(&event.keys).ok().map(|at| world.ended_ids()[at]);
            let with_its_pair = ended == Some(event.id) && event.kind == EventKind::Leave && event.time == 0.0;
            assert!(with_its_pair || world.pair_id(event.keys.0, event.keys.1) == Some(event.id), "{event:?}");
            assert!((0.0..=dt.into()).contains(&event.time), "{event:?} in a step of {dt}");
        }
        let said: BTreeSet<_> = world.pairs().filter(|&(a, b)| world.is_inside(b, a)).collect();
        assert_eq!(said, self.inside, "`is_inside` and the events");
    }

    fn note<T: Storable>(&mut self, event: &KeyedEvent<u16, T>) {
        let alternates = match event.kind {
            EventKind::Enter => self.inside.insert(event.keys),
            EventKind::Leave => self.inside.remove(&event.keys),
            _ => false,
        };
        assert!(alternates && event.keys.0 < event.keys.1, "{event:?} is out of turn");
    }

    /// After `judge_order`.
    pub fn judge_places<T: Storable, B: Subject<T>>(
        &mut self,
        random: &mut Random,
        model: &Model<T, B>,
        exact: &BTreeSet<Keys>,
        events: &[KeyedEvent<u16, T>],
        dt: T,
    ) {
        let has_sensor = |&(a, b): &Keys| model.bodies[&a].is_sensor() || model.bodies[&b].is_sensor();
        let watched: BTreeSet<_> = exact.iter().copied().filter(has_sensor).collect();
        assert_eq!(self.inside.difference(&watched).next(), None, "is inside what it cannot meet");
        self.foreseen.retain(|pair| watched.contains(pair));
        let mut clear_at_start = BTreeSet::new();
        for pair in watched.iter().filter(|_| random.chance(SAMPLE / watched.len() as f64)) {
            let (a, b) = (&model.bodies[&pair.0], &model.bodies[&pair.1]);
            let leeway = TIMING * length(wide(a.velocity()) - wide(b.velocity())) * dt.into() + tolerance([a, b], dt);
            let overlap = |time: f64| match overlap_at([a, b], time, dt, leeway) {
                Verdict::Unsure => None,
                verdict => Some(verdict == Verdict::Hits),
            };
            if let Some(overlap) = overlap(0.0) {
                if overlap == self.inside_at_start.contains(pair) {
                    self.foreseen.remove(pair);
                } else {
                    assert!(self.foreseen.contains(pair), "{pair:?} overlap at the start: {overlap}, {a:?} {b:?}");
                }
                clear_at_start.insert(*pair);
            }
            let at_end = overlap(dt.into());
            assert_ne!(at_end, Some(!self.inside.contains(pair)), "{pair:?} at the end of {dt}: {a:?} {b:?}");
        }
        let predicted = events.iter().filter(|event| event.time > 0.0 || !clear_at_start.contains(&event.keys));
        self.foreseen.extend(predicted.map(|event| event.keys).filter(|pair| watched.contains(pair)));
    }
}

//! Worlds that get the same script, and something else besides that must not show.

use super::World;
use super::edit::Edit;
use super::model::Model;
use super::snapshot::{assert_same, assert_same_pairs};
use super::subjects::Subject;
use crate::checks::stored::Storable;
use crate::random::{Random, cast};
use std::mem::take;
use sweptgrid::internals::Validate;
use sweptgrid::nalgebra::convert;
use sweptgrid::{Error, KeyedEvent};

/// Below the least backlog that any build keeps whole.
const MOST_UNREAD: usize = 1000;
const NO_CAP: usize = 1 << 25;

type Events<T> = Vec<KeyedEvent<u16, T>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It is saved and restored at any moment, and now and then after a refused update.
    Restored,
    /// It is cloned at any moment. One copy goes on, and the other is edited at random.
    Cloned,
    /// It is asked for updates that it must refuse.
    Refused,
    /// It never gets fat boxes.
    Exact,
    /// Its lengths are times a power of two.
    Scaled,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Restored, Self::Cloned, Self::Refused, Self::Exact, Self::Scaled];
}

pub struct Twin<T: Storable, B> {
    kind: Kind,
    world: World<T, B>,
    factor: T,
    /// The sensor events that it has yet to give.
    owed: Events<T>,
    /// The other copy of a cloned world, and its bodies.
    stray: Option<(World<T, B>, Vec<B>)>,
}

fn set_cap<T: Storable, B: Subject<T>>(world: &mut World<T, B>, cap: usize) {
    *world = take(world).with_cap(cap);
}

impl<T: Storable, B: Subject<T>> Twin<T, B> {
    /// Only a tame script can be scaled without leaving the scalar's range.
    pub fn new(random: &mut Random, kind: Kind, tame: bool) -> Option<Self> {
        let factor = convert(if kind == Kind::Scaled { 2f64.powi(random.pick(&[-20, -7, 10, 20])) } else { 1.0 });
        (tame || kind != Kind::Scaled).then(|| Self {
            kind,
            world: World::default(),
            factor,
            owed: vec![],
            stray: None,
        })
    }

    pub fn apply(&mut self, edit: &Edit<T, B>, accepted: bool) {
        if !matches!((edit, self.kind), (Edit::Fatten, Kind::Exact)) {
            assert_eq!(edit.apply_scaled(&mut self.world, self.factor), accepted, "{:?}: {edit:?}", self.kind);
        }
        if let (Edit::ShiftOrigin(offset), true) = (edit, accepted) {
            self.owed.iter_mut().for_each(|event| event.point -= offset);
        }
    }

    /// Does what sets it apart, or doesn't.
    pub fn interrupt(&mut self, random: &mut Random, model: &Model<T, B>, world: &World<T, B>) {
        match self.kind {
            Kind::Restored if random.chance(0.2) => {
                if random.chance(0.3) {
                    self.refuse(random, model);
                }
                self.restore();
            }
            Kind::Cloned if random.chance(0.3) => self.fork(random),
            Kind::Refused if random.chance(0.3) => self.refuse(random, model),
            _ => return,
        }
        self.world.validate();
        assert_same(&self.world, world, (self.kind, "at once"));
    }

    fn restore(&mut self) {
        let text = serde_json::to_string(&self.world).unwrap();
        match serde_json::from_str(&text) {
            Ok(restored) => self.world = restored,
            // JSON writes an infinite number as null, and a point of contact may overflow.
            Err(error) => {
                let points = text.split("\"point\":[").skip(1).filter_map(|rest| rest.split(']').next());
                return assert!(points.into_iter().any(|point| point.contains("null")), "{error}: {text}");
            }
        }
        assert!(serde_json::to_string(&self.world).unwrap() == text, "it is saved otherwise the second time");
    }

    fn fork(&mut self, random: &mut Random) {
        let onto = self.stray.take().map(|(stray, bodies)| {
            assert!(stray.iter().map(|(_, body)| body).eq(&bodies), "an edit has reached the other copy");
            stray.validate();
            stray
        });
        let Some(mut stray) = B::clone_world(&self.world, onto.filter(|_| random.chance(0.7))) else { return };
        if random.chance(0.7) {
            std::mem::swap(&mut stray, &mut self.world);
        }
        let keys: Vec<_> = stray.iter().map(|(key, _)| key).collect();
        for &key in keys.iter().take(random.pick(&[0, 4, 40])) {
            let moved = stray.get(random.pick(&keys)).map(|body| body.shifted(cast(random.direction())));
            match moved.filter(|_| random.chance(0.7)) {
                Some(body) => Edit::Set(key + random.pick(&[0, 1000]), body),
                None => Edit::Remove(key),
            }
            .apply(&mut stray);
        }
        // A body that is out of range has the update refused, which is as good an edit.
        _ = stray.update(convert(0.3));
        let bodies = stray.iter().map(|(_, body)| body.copy()).collect();
        self.stray = Some((stray, bodies));
    }

    fn refuse(&mut self, random: &mut Random, model: &Model<T, B>) {
        let (dt, asks) = (random.pick(&[0.0, 0.016, 0.3, 4.0, 100.0, 1e37, -1.0, f64::NAN]), model.has_joints());
        let step = convert(dt);
        if dt.is_nan() || dt < 0.0 {
            assert!(matches!(model.update(&mut self.world, step, asks), Err(Error::InvalidArgument { .. })));
        } else if model.out_of_range(step).is_some() {
            assert!(matches!(model.update(&mut self.world, step, asks), Err(Error::InvalidBody { .. })));
        } else if let Some(fewer) = model.exact_pairs(step).len().checked_sub(1) {
            set_cap(&mut self.world, random.pick(&[0, fewer]));
            assert!(matches!(model.update(&mut self.world, step, asks), Err(Error::CapExceeded { .. })), "{dt}");
            set_cap(&mut self.world, NO_CAP);
        }
    }

    /// Takes the step that `world` has just taken, in which it gave these sensor events.
    pub fn follow(
        &mut self,
        random: &mut Random,
        model: &Model<T, B>,
        world: &mut World<T, B>,
        events: &[KeyedEvent<u16, T>],
        (dt, asks): (T, bool),
    ) {
        if self.owed.len() + events.len() > MOST_UNREAD {
            self.read();
        }
        let pairs = world.pairs().count();
        if self.kind == Kind::Refused && pairs > 0 && random.chance(0.3) {
            set_cap(&mut self.world, pairs - 1);
            assert!(model.update(&mut self.world, dt, asks).is_err(), "{pairs} pairs are over the cap");
            set_cap(&mut self.world, pairs);
        }
        model.update(&mut self.world, dt, asks).unwrap();
        set_cap(&mut self.world, NO_CAP);
        self.world.validate();
        self.owed.extend(events);
        match self.kind {
            Kind::Scaled => assert_same_pairs(&self.world, world, (self.kind, self.factor)),
            Kind::Exact => assert!(world.pairs().all(|(a, b)| self.world.is_inside(a, b) == world.is_inside(a, b))),
            _ => assert_same(&self.world, world, self.kind),
        }
        self.interrupt(random, model, world);
        if random.chance(0.3) {
            self.read();
            self.assert_same_events(|twin| twin.events().to_vec(), world.events().to_vec());
        }
    }

    fn read(&mut self) {
        let owed = take(&mut self.owed);
        self.assert_same_events(|twin| twin.sensor_events().to_vec(), owed);
    }

    fn assert_same_events(&mut self, of: fn(&mut World<T, B>) -> Events<T>, expected: Events<T>) {
        let mut found = of(&mut self.world);
        if self.kind == Kind::Exact {
            found.iter_mut().zip(&expected).for_each(|(found, expected)| found.id = expected.id);
        }
        let differs = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at));
        if let Some(at) = differs.filter(|_| self.kind != Kind::Scaled) {
            panic!("{:?}: {:?} for {:?}", self.kind, found.get(at), expected.get(at));
        }
    }
}

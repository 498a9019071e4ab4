//! Playing a recording through each broadphase.

use super::forms::{Form, Input};
use super::recording::{Change, REMOVE, Recording, SET, SET_FIXED};
use crate::timing::{flag, time};
use rapier3d::prelude as rapier;
use rustc_hash::FxHashSet;
use std::hint::black_box;
use sweptgrid::{BroadPhase, SpatialHashGrid};

/// Smaller key first.
type Pairs = FxHashSet<(u32, u32)>;

pub trait Player<F> {
    /// Forgets all bodies, and gives up its memory.
    fn rewind(&mut self);
    /// Converts the changes to its own types. Not timed.
    fn load(&mut self, changes: &[Change<F>]);
    /// Takes the changes, updates, and reads what began and ended.
    fn step(&mut self) -> u32;
    /// Applies what the last step reported.
    fn report(&self, pairs: &mut Pairs);
    fn is_exact(&self) -> bool {
        false
    }
}

pub struct Ours<F: Form> {
    fat: bool,
    /// Whether it makes a query in each step, so that no tree lapses.
    asks: bool,
    world: BroadPhase<u32, f32, F::Body>,
    set: Vec<(u32, F::Body)>,
    removed: Vec<u32>,
}

impl<F: Form> Ours<F> {
    pub fn new(fat: bool) -> Self {
        Self { fat, asks: flag("query").is_some(), world: BroadPhase::new(), set: Vec::new(), removed: Vec::new() }
    }
}

impl<F: Form> Player<F> for Ours<F> {
    fn rewind(&mut self) {
        self.world = if self.fat { BroadPhase::new().with_fat_boxes() } else { BroadPhase::new() };
    }

    fn load(&mut self, changes: &[Change<F>]) {
        self.set.clear();
        self.removed.clear();
        for &Change { kind, key, form } in changes {
            match kind {
                REMOVE => self.removed.push(key),
                _ => self.set.push((key, form.ours(kind == SET_FIXED))),
            }
        }
    }

    fn step(&mut self) -> u32 {
        self.removed.iter().for_each(|&key| _ = self.world.remove(key));
        self.set.iter().for_each(|(key, body)| self.world.set(*key, body.clone()).expect("the body is valid"));
        if self.asks {
            black_box(self.world.cast_ray([0.0; 3], [0.0, 1.0, 0.0], 1.0));
        }
        self.world.update(F::DT).expect("the step is valid");
        self.world.began().iter().chain(self.world.ended()).fold(0, |sum, (a, b)| sum ^ a ^ b)
    }

    fn report(&self, pairs: &mut Pairs) {
        assert!(self.world.ended().iter().all(|pair| pairs.remove(pair)), "a pair ended that had not begun");
        assert!(self.world.began().iter().all(|&pair| pairs.insert(pair)), "a pair began twice");
    }

    fn is_exact(&self) -> bool {
        !self.fat
    }
}

pub struct Rapier {
    adaptive: bool,
    /// Holds every collider of the recording throughout, at the index that is its key. The
    /// broadphase knows only those that it is told of.
    world: rapier::PhysicsWorld,
    boxes: Vec<(rapier::ColliderHandle, rapier::Aabb)>,
    modified: Vec<rapier::ColliderHandle>,
    removed: Vec<rapier::ColliderHandle>,
    events: Vec<rapier::BroadPhasePairEvent>,
}

impl Rapier {
    pub fn new<F: Form>(recording: &Recording<F>, adaptive: bool) -> Self {
        let (mut world, mut by_key) = (rapier::PhysicsWorld::new(), Vec::new());
        for change in recording.steps.iter().flatten().filter(|change| change.kind != REMOVE) {
            by_key.resize(by_key.len().max(change.key as usize + 1), None);
            by_key[change.key as usize] = Some(change);
        }
        for (key, change) in by_key.into_iter().enumerate() {
            let Change { kind, form, .. } = change.copied().unwrap_or(bytemuck::Zeroable::zeroed());
            let apart = rapier::Vector::new((key % 1000) as f32, (key / 1000) as f32, 0.0) * 2000.0;
            let parent = (kind == SET).then(|| world.insert_body(rapier::RigidBodyBuilder::dynamic()));
            world.insert_collider(rapier::ColliderBuilder::new(form.shape()).translation(apart), parent);
        }
        // Only a pipeline can clear the flags of a new collider, and while it has them every
        // change takes it out of the tree and puts it back.
        world.detect_collisions(&(), &());
        Self { adaptive, world, boxes: Vec::new(), modified: Vec::new(), removed: Vec::new(), events: Vec::new() }
    }
}

fn key_of(handle: rapier::ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

fn began_and_keys(event: &rapier::BroadPhasePairEvent) -> (bool, u32, u32) {
    let (rapier::BroadPhasePairEvent::AddPair(pair) | rapier::BroadPhasePairEvent::DeletePair(pair)) = event;
    (matches!(event, rapier::BroadPhasePairEvent::AddPair(_)), key_of(pair.collider1), key_of(pair.collider2))
}

impl<F: Form> Player<F> for Rapier {
    fn rewind(&mut self) {
        self.world.broad_phase = rapier::BroadPhaseBvh::new();
        self.world.broad_phase.adaptive_change_detection_margin = self.adaptive;
    }

    fn load(&mut self, changes: &[Change<F>]) {
        self.boxes.clear();
        self.modified.clear();
        self.removed.clear();
        self.events.clear();
        for &Change { kind, key, form } in changes {
            let handle = rapier::ColliderHandle::from_raw_parts(key, 0);
            match form.theirs() {
                _ if kind == REMOVE => self.removed.push(handle),
                Input::Box(aabb) => self.boxes.push((handle, aabb)),
                Input::Pose(pose) => {
                    self.world.colliders[handle].set_position(pose);
                    self.modified.push(handle);
                }
            }
        }
    }

    fn step(&mut self) -> u32 {
        let rapier::PhysicsWorld { broad_phase, integration_parameters: parameters, colliders, bodies, .. } =
            &mut self.world;
        self.boxes.iter().for_each(|&(handle, aabb)| broad_phase.set_aabb(parameters, handle, aabb));
        broad_phase.update(parameters, colliders, bodies, &self.modified, &self.removed, &mut self.events);
        self.events.iter().map(began_and_keys).fold(0, |sum, (_, a, b)| sum ^ a ^ b)
    }

    fn report(&self, pairs: &mut Pairs) {
        for (began, a, b) in self.events.iter().map(began_and_keys) {
            _ = if began { pairs.insert((a.min(b), a.max(b))) } else { pairs.remove(&(a.min(b), a.max(b))) };
        }
        // It has no events for the pairs of a removed collider.
        if !self.removed.is_empty() {
            let removed: FxHashSet<_> = self.removed.iter().copied().map(key_of).collect();
            pairs.retain(|(a, b)| !removed.contains(a) && !removed.contains(b));
        }
    }
}

/// Plays it once, and lowers each of `least` to the seconds that its step took.
pub fn play<F: Form>(recording: &Recording<F>, player: &mut dyn Player<F>, least: &mut [f64]) {
    player.rewind();
    for (changes, least) in recording.steps.iter().zip(least) {
        player.load(changes);
        *least = least.min(time(|| player.step()));
    }
}

/// How many pairs each player holds after each step. Panics if, on one of a few steps, they lack any
/// of the grid's, or an exact player has more.
pub fn audit<F: Form>(recording: &Recording<F>, players: &mut [&mut dyn Player<F>]) -> Vec<Vec<f64>> {
    let mut held = vec![(Pairs::default(), Vec::new()); players.len()];
    players.iter_mut().for_each(|player| player.rewind());
    recording.for_each_state(|step, state| {
        let expected = (step % 50 == 0 || step + 1 == recording.steps.len()).then(|| {
            let (keys, bodies): (Vec<_>, Vec<_>) =
                state.values().map(|&Change { kind, key, form }| (key, form.ours(kind == SET_FIXED))).unzip();
            let (mut grid, mut pairs) = (SpatialHashGrid::default(), Pairs::default());
            grid.populate(&bodies).expect("the bodies are valid");
            grid.for_each_pair(|i, j| _ = pairs.insert((keys[i].min(keys[j]), keys[i].max(keys[j]))));
            pairs
        });
        for (number, (player, (pairs, counts))) in players.iter_mut().zip(&mut held).enumerate() {
            player.load(&recording.steps[step]);
            player.step();
            player.report(pairs);
            counts.push(pairs.len() as f64);
            if let Some(expected) = &expected {
                assert_eq!(expected.difference(pairs).next(), None, "player {number} lacks a pair at step {step}");
                assert!(!player.is_exact() || pairs.len() == expected.len(), "a pair too many at step {step}");
            }
        }
    });
    held.into_iter().map(|(_, counts)| counts).collect()
}

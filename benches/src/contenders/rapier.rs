//! rapier's broadphase.

use super::{Contender, parry_box, sorted};
use rapier3d::prelude as rapier;
use rustc_hash::FxHashSet;
use sweptgrid::Aabb;
use sweptgrid_testkit::brute::Pairs;

/// Reports changes to the pairs of fattened boxes, so its pairs are a superset.
pub struct Rapier {
    /// The colliders that are not fixed, with their index and box.
    movers: Vec<(rapier::ColliderHandle, usize, rapier::Aabb)>,
    bodies: rapier::RigidBodySet,
    colliders: rapier::ColliderSet,
    phase: rapier::BroadPhaseBvh,
    events: Vec<rapier::BroadPhasePairEvent>,
    pairs: FxHashSet<(u32, u32)>,
}

impl Rapier {
    pub fn new(boxes: &[Aabb<f32>], is_fixed: impl Fn(usize) -> bool) -> Self {
        let (mut bodies, mut colliders, mut phase) =
            (rapier::RigidBodySet::new(), rapier::ColliderSet::new(), rapier::BroadPhaseBvh::new());
        phase.adaptive_change_detection_margin = true;
        let mut movers = Vec::new();
        for (index, aabb) in boxes.iter().map(parry_box).enumerate() {
            let body =
                if is_fixed(index) { rapier::RigidBodyBuilder::fixed() } else { rapier::RigidBodyBuilder::dynamic() };
            let parent = bodies.insert(body);
            let handle = colliders.insert_with_parent(rapier::ColliderBuilder::ball(0.5), parent, &mut bodies);
            phase.set_aabb(&rapier::IntegrationParameters::default(), handle, aabb);
            if !is_fixed(index) {
                movers.push((handle, index, aabb));
            }
        }
        let mut peer = Self { movers, bodies, colliders, phase, events: Vec::new(), pairs: FxHashSet::default() };
        peer.frame();
        peer
    }

    fn apply_events(&mut self) {
        let key = |pair: rapier::ColliderPair| {
            let [a, b] = [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0);
            (a.min(b), a.max(b))
        };
        for event in self.events.drain(..) {
            match event {
                rapier::BroadPhasePairEvent::AddPair(pair) => self.pairs.insert(key(pair)),
                rapier::BroadPhasePairEvent::DeletePair(pair) => self.pairs.remove(&key(pair)),
            };
        }
    }
}

impl Contender for Rapier {
    fn name(&self) -> &'static str {
        "rapier"
    }

    fn load(&mut self, boxes: &[Aabb<f32>]) {
        self.apply_events();
        self.movers.iter_mut().for_each(|(_, index, aabb)| *aabb = parry_box(&boxes[*index]));
    }

    fn frame(&mut self) {
        let parameters = rapier::IntegrationParameters::default();
        self.movers.iter().for_each(|&(handle, _, aabb)| self.phase.set_aabb(&parameters, handle, aabb));
        self.phase.update(&parameters, &self.colliders, &self.bodies, &[], &[], &mut self.events);
    }

    fn pairs(&mut self) -> Pairs {
        self.apply_events();
        sorted(self.pairs.iter().copied())
    }
}

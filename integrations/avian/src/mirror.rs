//! Avian's colliders, kept in a sweptgrid broadphase.
//!
//! After a step's offers, each pair of two bodies has a contact or is marked as refused. Avian's
//! narrow phase drops a contact when the enlarged boxes part or the layers no longer match, which
//! is exactly when the pair ends here. [`crate::edits`] covers the other ways to lose one.

use crate::edits::Edits;
use avian3d::collider_tree::{ColliderTreeProxy, ColliderTreeProxyKey, ColliderTrees, MovedProxies};
use avian3d::collision::collider::EnlargedAabb;
use avian3d::math::Scalar;
use avian3d::prelude::{ColliderMarker, CollisionLayers};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use sweptgrid::{Aabb, Bounded, BroadPhase, Filter, PairId};

/// A collider's enlarged box. It stays the same while the collider is inside it.
struct Collider {
    aabb: Aabb<Scalar>,
    layers: CollisionLayers,
    /// The body, unless that is the collider's own entity. Where no collider has an owner and the
    /// layers are all alike, the search skips the filters.
    owner: Option<u32>,
    fixed: bool,
}

impl Collider {
    fn new(proxy: &ColliderTreeProxy, key: ColliderTreeProxyKey, ends: [[Scalar; 3]; 2]) -> Self {
        // An endless collider, such as a half-space, reaches as far as a box can.
        let [min, max] = ends.map(|end| end.map(|x| x.clamp(Scalar::MIN, Scalar::MAX)));
        // Avian pairs no two colliders that both lack a body.
        let body = proxy.body.unwrap_or(Entity::PLACEHOLDER);
        Self {
            aabb: Aabb::new(min, max),
            layers: proxy.layers,
            owner: (body != proxy.collider).then(|| body.index_u32()),
            fixed: key.is_static() && !proxy.is_sensor(),
        }
    }
}

impl Bounded<Scalar> for Collider {
    fn aabb(&self) -> Aabb<Scalar> {
        self.aabb
    }

    fn filter(&self) -> Filter {
        let filter = Filter::new(self.layers.memberships.0.into(), self.layers.filters.0.into());
        self.owner.map_or(filter, |owner| filter.part_of(owner))
    }

    fn is_fixed(&self) -> bool {
        self.fixed
    }
}

type AnyCollider = (With<ColliderMarker>, Allow<Disabled>);

/// What Avian knows of its colliders.
#[derive(SystemParam)]
pub(crate) struct Colliders<'w, 's> {
    trees: Res<'w, ColliderTrees>,
    boxes: Query<'w, 's, (&'static ColliderTreeProxyKey, &'static EnlargedAabb), AnyCollider>,
}

impl Colliders<'_, '_> {
    fn find(&self, entity: Entity) -> Option<(&ColliderTreeProxy, ColliderTreeProxyKey, &EnlargedAabb)> {
        let (&key, bounds) = self.boxes.get(entity).ok()?;
        Some((self.trees.get_proxy(key).filter(|proxy| proxy.collider == entity)?, key, bounds))
    }

    fn proxy(&self, entity: Entity) -> Option<&ColliderTreeProxy> {
        Some(self.find(entity)?.0)
    }

    fn read(&self, entity: Entity) -> Option<Collider> {
        let (proxy, key, bounds) = self.find(entity)?;
        Some(Collider::new(proxy, key, [bounds.get().min.to_array(), bounds.get().max.to_array()]))
    }

    /// The trees are quicker to read than the components, but their boxes are always `f32`. Those
    /// rounded from `f64` can overlap while the narrow phase's don't.
    fn read_moved(&self, proxy: &ColliderTreeProxy, key: ColliderTreeProxyKey) -> Option<Collider> {
        if size_of::<Scalar>() > size_of::<f32>() {
            return self.read(proxy.collider);
        }
        let bounds = self.trees.tree_for_type(key.tree_type()).get_proxy_aabb(key.id())?;
        Some(Collider::new(proxy, key, [bounds.min, bounds.max].map(|end| end.to_array().map(Scalar::from))))
    }
}

#[derive(Resource)]
pub(crate) struct Mirror {
    world: BroadPhase<Entity, Scalar, Collider>,
    refusals: Refusals,
    /// The refused pairs of the colliders that moved in this step. Avian would ask about them again.
    retries: Vec<((Entity, Entity), PairId)>,
}

impl Default for Mirror {
    fn default() -> Self {
        Self { world: BroadPhase::new().with_own_fat_boxes(), refusals: Refusals::default(), retries: Vec::new() }
    }
}

/// The pairs that a hook or joint keeps from having a contact.
#[derive(Default)]
struct Refusals {
    /// By pair id. Whatever an ended pair left here is overwritten when the id is next offered.
    pairs: Vec<bool>,
    /// Holds both colliders of each refused pair, so that the others' partners are never walked.
    colliders: EntityHashSet,
}

impl Refusals {
    fn set(&mut self, (a, b): (Entity, Entity), id: PairId, refused: bool) {
        if refused {
            self.pairs.resize(self.pairs.len().max(id.index() + 1), false);
            self.colliders.extend([a, b]);
        }
        if let Some(pair) = self.pairs.get_mut(id.index()) {
            *pair = refused;
        }
    }

    fn has(&self, id: PairId) -> bool {
        self.pairs.get(id.index()) == Some(&true)
    }
}

impl Mirror {
    pub fn follow(&mut self, colliders: &Colliders, moved: &MovedProxies, edits: &mut Edits) {
        if std::mem::take(&mut edits.everything) {
            self.world.clear();
            self.refusals.colliders.clear();
            let proxies = colliders.trees.iter_trees().flat_map(|tree| tree.proxies.iter());
            proxies.for_each(|(_, proxy)| self.put(proxy.collider, colliders.read(proxy.collider)));
        }
        edits.colliders.sort_unstable();
        edits.colliders.dedup();
        for entity in edits.colliders.drain(..) {
            // All its pairs then begin again, and so are offered.
            self.world.remove(entity);
            self.refusals.colliders.remove(&entity);
            self.put(entity, colliders.read(entity));
        }
        let moved = || moved.proxies().iter().filter_map(|&key| Some((colliders.trees.get_proxy(key)?, key)));
        moved().for_each(|(proxy, key)| self.put(proxy.collider, colliders.read_moved(proxy, key)));
        if let Err(error) = self.world.update(0.0) {
            error!("{error}");
        }

        if !self.refusals.colliders.is_empty() {
            for (&pair, &id) in self.world.began().iter().zip(self.world.began_ids()) {
                self.refusals.set(pair, id, false);
            }
            for entity in moved().map(|(proxy, _)| proxy.collider) {
                if self.refusals.colliders.remove(&entity) {
                    for (other, id) in self.world.partners(entity) {
                        if self.refusals.has(id) {
                            // Else it would be asked about twice if both colliders moved.
                            self.refusals.set((entity, other), id, false);
                            self.retries.push(((entity.min(other), entity.max(other)), id));
                        }
                    }
                }
            }
        }
    }

    fn put(&mut self, entity: Entity, collider: Option<Collider>) {
        match collider.map(|collider| self.world.set(entity, collider)) {
            Some(Ok(())) => return,
            Some(Err(error)) => error!("{error}"),
            None => {}
        }
        self.world.remove(entity);
    }

    /// Offers the pairs that began, and the retries. `accept` says whether a pair has its contact.
    pub fn offer_pairs(
        &mut self,
        colliders: &Colliders,
        mut accept: impl FnMut(&ColliderTreeProxy, &ColliderTreeProxy) -> bool,
    ) {
        let began = self.world.began().iter().copied().zip(self.world.began_ids().iter().copied());
        for (pair, id) in began.chain(self.retries.drain(..)) {
            let accepted = colliders
                .proxy(pair.0)
                .zip(colliders.proxy(pair.1))
                .is_some_and(|(a, b)| a.body == b.body || accept(a, b));
            self.refusals.set(pair, id, !accepted);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Mirror;
    use crate::WithSweptGrid;
    use avian3d::prelude::*;
    use bevy::ecs::entity_disabling::Disabled;
    use bevy::prelude::*;

    /// One that stayed would get no contacts, so no other test would notice the leak.
    #[test]
    fn colliders_that_go_are_forgotten() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, PhysicsPlugins::default().with_sweptgrid())).finish();
        let world = app.world_mut();
        let [a, b, c, d] = [(); 4].map(|()| world.spawn(Collider::sphere(1.0)).id());
        world.run_schedule(PhysicsSchedule);
        assert_eq!(world.resource::<Mirror>().world.len(), 4);
        world.despawn(a);
        world.entity_mut(b).remove::<Collider>();
        world.entity_mut(c).insert(ColliderDisabled);
        world.entity_mut(d).insert(Disabled);
        world.run_schedule(PhysicsSchedule);
        assert!(world.resource::<Mirror>().world.is_empty());
    }
}

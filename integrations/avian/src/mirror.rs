//! Avian's colliders, kept in a sweptgrid broadphase.

use avian3d::collider_tree::{ColliderTreeProxy, ColliderTreeType, ColliderTrees, MovedProxies, ProxyId};
use bevy::prelude::*;
use sweptgrid::{Aabb, Bounded, BroadPhase, Filter};

const TREES: [ColliderTreeType; 4] =
    [ColliderTreeType::Dynamic, ColliderTreeType::Kinematic, ColliderTreeType::Static, ColliderTreeType::Standalone];

/// A collider's enlarged box. It stays the same while the collider is inside it, and then the
/// collider sleeps in the broadphase, whether or not it does in Avian.
struct Collider {
    aabb: Aabb<f32>,
    filter: Filter,
    fixed: bool,
    tree: ColliderTreeType,
    id: ProxyId,
}

impl Bounded<f32> for Collider {
    fn aabb(&self) -> Aabb<f32> {
        self.aabb
    }

    fn filter(&self) -> Filter {
        self.filter
    }

    fn is_fixed(&self) -> bool {
        self.fixed
    }
}

impl Collider {
    fn proxy<'a>(&self, entity: Entity, trees: &'a ColliderTrees) -> Option<&'a ColliderTreeProxy> {
        trees.tree_for_type(self.tree).get_proxy(self.id).filter(|proxy| proxy.collider == entity)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Mirror {
    world: BroadPhase<Entity, f32, Collider>,
    /// Pairs that were put off, to be offered again.
    waiting: Vec<(Entity, Entity)>,
}

impl Mirror {
    pub fn follow(&mut self, trees: &ColliderTrees) {
        let mut present = 0;
        for kind in TREES {
            let tree = trees.tree_for_type(kind);
            for (index, proxy) in tree.proxies.iter() {
                let id = ProxyId::new(index as u32);
                let Some(bounds) = tree.get_proxy_aabb(id) else { continue };
                let collider = Collider {
                    // An endless collider, such as a half-space, reaches as far as a box can.
                    aabb: Aabb::new(
                        bounds.min.to_array().map(|x| x.clamp(f32::MIN, f32::MAX)),
                        bounds.max.to_array().map(|x| x.clamp(f32::MIN, f32::MAX)),
                    ),
                    filter: Filter::new(proxy.layers.memberships.0.into(), proxy.layers.filters.0.into()),
                    fixed: kind == ColliderTreeType::Static && !proxy.is_sensor(),
                    tree: kind,
                    id,
                };
                match self.world.set(proxy.collider, collider) {
                    Ok(()) => present += 1,
                    Err(error) => {
                        error!("{error}");
                        self.world.remove(proxy.collider);
                    }
                }
            }
        }
        if self.world.len() > present {
            let gone: Vec<_> = self
                .world
                .iter()
                .filter(|(entity, collider)| collider.proxy(*entity, trees).is_none())
                .map(|(entity, _)| entity)
                .collect();
            gone.into_iter().for_each(|entity| _ = self.world.remove(entity));
        }
        if let Err(error) = self.world.update(0.0) {
            error!("{error}");
        }
    }

    /// Offers the pairs that began, and those of the colliders that Avian has moved or inserted
    /// anew, which may have lost their contacts. `settle` says false to be asked again next step.
    pub fn offer_pairs(
        &mut self,
        trees: &ColliderTrees,
        moved: &MovedProxies,
        mut settle: impl FnMut(&ColliderTreeProxy, &ColliderTreeProxy) -> bool,
    ) {
        let (world, pairs) = (&self.world, &mut self.waiting);
        pairs.retain(|&(a, b)| world.pair_id(a, b).is_some());
        pairs.extend(world.began());
        for entity in moved.proxies().iter().filter_map(|&key| Some(trees.get_proxy(key)?.collider)) {
            pairs.extend(world.partners(entity).map(|(other, _)| (entity.min(other), entity.max(other))));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let proxy = |entity| world.get(entity)?.proxy(entity, trees);
        pairs.retain(|&(a, b)| proxy(a).zip(proxy(b)).is_some_and(|(a, b)| !settle(a, b)));
    }
}

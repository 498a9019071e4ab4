//! Random edits to a crowded world, checked at every step against brute force on the colliders'
//! components, and against Avian's own broadphase. `SEEDS=500 cargo test random` tries more worlds.

use avian3d::collider_tree::{ColliderTreeProxyKey, ColliderTrees};
use avian3d::collision::collider::EnlargedAabb;
use avian3d::dynamics::solver::joint_graph::JointGraph;
use avian3d::math::{Scalar, Vector};
use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use sweptgrid_avian::WithSweptGrid;

const STEPS: usize = 150;
const BODIES: usize = 40;

fn hook_allows(a: Entity, b: Entity) -> bool {
    (a.index_u32() + b.index_u32()).is_multiple_of(2)
}

#[derive(SystemParam)]
struct Hook;

impl CollisionHooks for Hook {
    fn filter_pairs(&self, a: Entity, b: Entity, _: &mut Commands) -> bool {
        hook_allows(a, b)
    }
}

#[derive(Resource, Default)]
struct Game {
    state: u64,
    /// How many of the kinds of edit are made.
    kinds: usize,
    bodies: Vec<Entity>,
    /// Colliders that are children of a body.
    parts: Vec<Entity>,
    joints: Vec<Entity>,
    log: Vec<String>,
    pairs_checked: usize,
}

impl Game {
    fn below(&mut self, end: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % end
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| (self.below(2001) as f32 / 1000.0 - 1.0) * reach))
    }

    fn kind(&mut self) -> RigidBody {
        [RigidBody::Dynamic, RigidBody::Dynamic, RigidBody::Kinematic, RigidBody::Static][self.below(4)]
    }

    fn shape(&mut self) -> Collider {
        Collider::sphere(0.3 + 0.1 * self.below(5) as Scalar)
    }

    fn spawn(&mut self, world: &mut World) -> Entity {
        let pose = Transform::from_translation(self.point(2.5));
        world.spawn((self.kind(), self.shape(), pose, LinearDamping(8.0), AngularDamping(8.0))).id()
    }

    fn edit(&mut self, world: &mut World) {
        self.parts.retain(|&part| world.get_entity(part).is_ok());
        let (slot, other, part) = (self.below(BODIES), self.below(BODIES), self.below(self.parts.len().max(1)));
        let (body, other, part) = (self.bodies[slot], self.bodies[other], self.parts.get(part).copied());
        let collider = part.filter(|_| self.below(3) == 0).unwrap_or(body);
        let (choice, has_body) = (self.below(self.kinds), world.entity(body).contains::<RigidBody>());
        self.log.push(format!("edit {choice}: body {body}, other {other}, collider {collider}, part {part:?}"));
        let target = world.entity(collider);
        let (shaped, enabled) =
            (target.contains::<Collider>(), !target.contains::<ColliderDisabled>() && !target.contains::<Disabled>());
        match choice {
            // Avian gives a proxy to a former collider that is enabled again.
            4 | 7 if !shaped => {}
            // Avian leaves a disabled body's colliders in the tree of its old type.
            1..=3 if world.entity(body).contains::<Disabled>() => {}
            0 => {
                world.despawn(body);
                self.bodies[slot] = self.spawn(world);
            }
            1 if has_body => _ = world.entity_mut(body).remove::<RigidBody>(),
            1 | 2 => _ = world.entity_mut(body).insert(self.kind()),
            3 => _ = world.entity_mut(body).remove::<RigidBody>().insert(self.kind()),
            4 => self.toggle(world, collider, ColliderDisabled),
            5 => self.toggle(world, body, RigidBodyDisabled),
            6 => self.toggle(world, collider, Sensor),
            7 => self.toggle(world, collider, Disabled),
            8 => {
                let layers = CollisionLayers::from_bits(1 + self.below(3) as u32, self.below(4) as u32);
                world.entity_mut(collider).insert(layers);
            }
            9 => {
                let hooks = [ActiveCollisionHooks::FILTER_PAIRS, ActiveCollisionHooks::empty()][self.below(2)];
                world.entity_mut(collider).insert(hooks);
            }
            10 => world.get_mut::<Transform>(body).unwrap().translation = self.point(2.5),
            11 => {
                let velocity = Vector::from_array(self.point(6.0).to_array().map(Scalar::from));
                world.entity_mut(body).insert(LinearVelocity(velocity));
            }
            12 if enabled && self.below(4) == 0 => _ = world.entity_mut(collider).remove::<Collider>(),
            12 => _ = world.entity_mut(collider).insert(self.shape()),
            13 => {
                let part = (self.shape(), Transform::from_translation(self.point(0.5)), ChildOf(body));
                self.parts.push(world.spawn(part).id());
            }
            14 => match part {
                Some(part) if self.below(3) == 0 => _ = world.despawn(part),
                Some(part) => _ = world.entity_mut(part).insert(ChildOf(body)),
                None => {}
            },
            15 | 16 => {
                let near = world.resource::<ContactGraph>().contact_edges_with(body).find_map(|e| e.body1.zip(e.body2));
                if let Some((a, b)) = near.filter(|(a, b)| a != b) {
                    let joint = (DistanceJoint::new(a, b).with_limits(0.0, 50.0), JointCollisionDisabled);
                    self.joints.push(world.spawn(joint).id());
                }
            }
            _ if self.joints.is_empty() => {}
            _ => {
                let at = self.below(self.joints.len());
                match self.below(4) {
                    3 => self.toggle(world, self.joints[at], JointCollisionDisabled),
                    0 => self.toggle(world, self.joints[at], JointDisabled),
                    1 => _ = world.entity_mut(self.joints.swap_remove(at)).remove::<DistanceJoint>(),
                    _ => _ = world.despawn(self.joints.swap_remove(at)),
                }
            }
        }
        world.flush();
    }

    /// Takes the marker off, puts it on, or puts it on and takes it off between two steps.
    fn toggle<C: Component>(&mut self, world: &mut World, entity: Entity, marker: C) {
        let mut entity = world.entity_mut(entity);
        if !entity.contains::<C>() {
            entity.insert(marker);
            if self.below(2) != 0 {
                return;
            }
        }
        entity.remove::<C>();
    }
}

fn edit(world: &mut World) {
    world.resource_scope(|world, mut game: Mut<Game>| (0..game.below(3)).for_each(|_| game.edit(world)));
}

type Collidable<'a> = (
    Entity,
    &'a EnlargedAabb,
    &'a CollisionLayers,
    Option<&'a ColliderOf>,
    Option<&'a ActiveCollisionHooks>,
    Has<Sensor>,
);

/// The contacts from before the broadphase.
#[derive(Resource, Default)]
struct Before(ContactGraph);

fn brute_force(
    colliders: Query<Collidable, (With<Collider>, Without<ColliderDisabled>)>,
    (bodies, keys): (Query<&RigidBody, bevy::ecs::query::Allow<Disabled>>, Query<&ColliderTreeProxyKey>),
    (contacts, before, joints, trees): (Res<ContactGraph>, Res<Before>, Res<JointGraph>, Res<ColliderTrees>),
    mut game: ResMut<Game>,
) {
    let all: Vec<_> = colliders.iter().collect();
    for (at, a) in all.iter().enumerate() {
        let proxy = trees.get_proxy(*keys.get(a.0).unwrap());
        assert_eq!(proxy.map(|proxy| proxy.collider), Some(a.0));
        for b in &all[..at] {
            let owners = [a, b].map(|c| c.3.map(|of| of.body));
            let fixed = owners.iter().all(|o| o.is_some_and(|o| bodies.get(o).is_ok_and(RigidBody::is_static)));
            let jointed = owners[0]
                .zip(owners[1])
                .is_some_and(|(a, b)| joints.joints_between(a, b).any(|j| j.collision_disabled));
            let hooked = [a, b].iter().any(|c| c.4.is_some_and(|hooks| !hooks.is_empty()));
            let wanted = a.1.intersects(b.1)
                && a.2.interacts_with(*b.2)
                && owners[0] != owners[1]
                && (!fixed || a.5 || b.5)
                && !jointed
                && (!hooked || hook_allows(a.0, b.0));
            // Avian, not the broadphase, decides when an old contact goes.
            let expected = wanted || before.0.contains(a.0, b.0);
            assert_eq!(contacts.contains(a.0, b.0), expected, "{a:?} and {b:?}");
            game.pairs_checked += usize::from(wanted);
        }
    }
    assert_eq!(trees.iter_trees().map(|tree| tree.proxies.len()).sum::<usize>(), all.len(), "a proxy is stale");
}

/// A system that runs Avian's own broadphase, which must find nothing left to add.
fn second_opinion() -> impl FnMut(&mut World) {
    let mut lender = App::new();
    lender.add_plugins(BvhBroadPhasePlugin::<Hook>::default());
    let mut theirs = lender.world_mut().resource_mut::<Schedules>().remove(PhysicsSchedule).unwrap();
    move |world| {
        let contacts = world.resource::<ContactGraph>().active_pairs().len();
        theirs.run(world);
        let added = &world.resource::<ContactGraph>().active_pairs()[contacts..];
        let bounds = |collider| world.get::<EnlargedAabb>(collider).unwrap();
        // With `f64` it also pairs boxes that meet only once rounded, and drops them in the same step.
        let missed = added.iter().find(|pair| bounds(pair.collider1).intersects(bounds(pair.collider2)));
        assert!(missed.is_none(), "Avian adds {missed:?}");
    }
}

struct Played(App);

impl Drop for Played {
    fn drop(&mut self) {
        if let Some(game) = self.0.world().get_resource::<Game>().filter(|_| std::thread::panicking()) {
            println!("{}", game.log.join("\n"));
        }
    }
}

fn play(seed: u64, islands: bool) {
    let mut physics = PhysicsPlugins::default().with_collision_hooks::<Hook>().with_sweptgrid();
    if !islands {
        physics = physics.disable::<IslandPlugin>().disable::<IslandSleepingPlugin>();
    }
    let Played(app) = &mut Played(crate::app(physics));
    let remember = |contacts: Res<ContactGraph>, mut before: ResMut<Before>| before.0.clone_from(&contacts);
    let check = (brute_force, second_opinion()).chain();
    app.insert_resource(Gravity::ZERO).init_resource::<Before>().add_systems(
        PhysicsSchedule,
        (
            remember.in_set(BroadPhaseSystems::First),
            check.after(BroadPhaseSystems::CollectCollisions).before(BroadPhaseSystems::Last),
            // Where a program's observers of collision events make their edits.
            edit.in_set(PhysicsStepSystems::Finalize).ambiguous_with_all(),
        ),
    );
    app.finish();
    // Avian 0.7's islands panic, on its own broadphase too, if a touching collider is reparented or jointed.
    let kinds = if islands { 14 } else { 18 };
    let mut game = Game { state: seed, kinds, log: vec![format!("seed {seed}")], ..default() };
    game.bodies = (0..BODIES).map(|_| game.spawn(app.world_mut())).collect();
    app.insert_resource(game);
    for step in 0..STEPS {
        app.world_mut().resource_mut::<Game>().log.push(format!("step {step}"));
        app.update();
        edit(app.world_mut());
    }
    assert!(app.world().resource::<Game>().pairs_checked > STEPS);
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(8, |seeds| seeds.parse().expect("SEEDS is a number"))
}

#[test]
fn random_edits_lose_no_contact() {
    seeds().for_each(|seed| play(seed, false));
}

#[test]
fn random_edits_lose_no_contact_among_islands() {
    seeds().for_each(|seed| play(seed, true));
}

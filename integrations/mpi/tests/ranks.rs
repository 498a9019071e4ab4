//! Runs under `mpirun`. Every rank draws the same scene, and all together must find just what one process does.

use fastrand::Rng;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator as World;
use mpi::traits::{Communicator, CommunicatorCollectives};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use sweptgrid::nalgebra::{Point3, UnitQuaternion, Vector3, convert};
use sweptgrid::{Boundary, ConvexHull, Filter, Ghosts, HeightField, NeighbourLists, PairRules, PointGrid, RigidBody};
use sweptgrid::{Scalar, SpatialHashGrid, Sweep};
use sweptgrid_mpi::{Bodies, Particle, Particles, Shard};

fn reduced(world: &World, values: &[usize], operation: SystemOperation) -> Vec<usize> {
    let mut all = values.to_vec();
    world.all_reduce_into(values, &mut all[..], operation);
    all
}

fn total(world: &World, value: usize) -> usize {
    reduced(world, &[value], SystemOperation::sum())[0]
}

/// Each that is expected was found on just one rank, to the last bit, and nothing else was.
#[track_caller]
fn assert_shared_out<E: Debug>(
    world: &World,
    found: impl IntoIterator<Item = E>,
    expected: impl IntoIterator<Item = E>,
) -> usize {
    let mut expected: Vec<_> = expected.into_iter().map(|element| format!("{element:?}")).collect();
    expected.sort_unstable();
    let mut counts = vec![0; expected.len()];
    for element in found.into_iter().map(|element| format!("{element:?}")) {
        counts[expected.binary_search(&element).unwrap_or_else(|_| panic!("{element} is not expected"))] += 1;
    }
    for (element, count) in expected.iter().zip(reduced(world, &counts, SystemOperation::sum())) {
        assert_eq!(count, 1, "{element}");
    }
    expected.len()
}

fn vector<T: Scalar>(random: &mut Rng, most: f64) -> Vector3<T> {
    Vector3::from_fn(|_, _| convert((2.0 * random.f64() - 1.0) * most))
}

/// Ids rise with the index, and use all 64 bits.
fn id_of(index: usize) -> u64 {
    (index as u64) << 50 | index as u64
}

/// The bodies start on any rank, or all on the last.
fn dealt<B: Clone>(world: &World, bodies: &[B], random: &mut Rng) -> Shard<B> {
    let (mut shard, first) = (Shard::new(world), if random.bool() { 0 } else { world.size() - 1 });
    for (index, body) in bodies.iter().enumerate() {
        if random.i32(first..world.size()) == world.rank() {
            shard.insert(id_of(index), body.clone());
        }
    }
    shard
}

#[track_caller]
fn assert_balanced<B>(world: &World, shard: &Shard<B>, count: usize) {
    assert_eq!(total(world, shard.owned().len()), count);
    assert!(shard.owned().len() as f64 <= 1.05 * count as f64 / f64::from(world.size()) + 2.0);
}

fn body<T: Scalar>(random: &mut Rng, room: f64) -> RigidBody<T> {
    let (place, size) = (vector::<T>(random, room), if random.usize(..50) == 0 { 6.0 } else { 0.5 });
    let body = match random.usize(..8) {
        0 => RigidBody::cuboid(place, vector::<T>(random, size).abs()),
        1 => RigidBody::capsule(place, place + vector::<T>(random, 2.0 * size), convert(0.2)),
        2 => RigidBody::convex(place, &ConvexHull::new(&[0; 9].map(|_| vector::<T>(random, size))).unwrap()),
        _ => RigidBody::sphere(place, convert(size)),
    };
    let speed = if random.usize(..30) == 0 { 300.0 } else { 4.0 };
    let moving = |body: RigidBody<T>, random: &mut Rng| body.with_velocity(vector::<T>(random, speed));
    match random.usize(..12) {
        0 => body.fixed(),
        1 => moving(body, random).sensor(),
        2 => moving(body, random).with_margin(convert(0.3)).with_filter(Filter::new(2, 1)),
        3 => moving(body, random).with_angular_velocity(vector::<T>(random, 5.0)),
        4 => moving(body, random).with_rotation(UnitQuaternion::from_scaled_axis(vector::<T>(random, 2.0))),
        _ => moving(body, random),
    }
}

fn pairs_and_events<T: Scalar + Serialize + for<'a> Deserialize<'a>>(world: &World) {
    let mut events = 0;
    for (seed, (count, room)) in
        [(0, 1.0), (2, 0.3), (40, 0.0), (300, 5.0), (1500, 12.0), (1500, 20.0)].into_iter().enumerate()
    {
        let random = &mut Rng::with_seed(seed as u64);
        let mut bodies: Vec<RigidBody<T>> = (0..count).map(|_| body(random, room)).collect();
        if count > 100 {
            let heights: Vec<T> = (0..400).map(|_| convert(random.f64())).collect();
            let field = HeightField::new(&heights, 20, [convert(1.5); 2]).unwrap();
            bodies[7] = RigidBody::height_field([convert(-14.0), T::zero(), convert(-14.0)], &field).fixed();
            bodies[count - 9] = RigidBody::half_space(Vector3::y() * convert::<_, T>(-0.9 * room), Vector3::y());
        }
        let (mut shard, mut search) = (dealt(world, &bodies, random), Bodies::default());
        for dt in [0.1, 0.0, 0.25].map(convert::<_, T>) {
            let ids = |(i, j): (usize, usize)| [id_of(i), id_of(j)];
            let mut grid = SpatialHashGrid::default();
            grid.populate_swept(&bodies, dt).unwrap();
            let found = search.pairs(&mut shard, dt).unwrap();
            assert!(found.iter().all(|pair| pair.indices.map(|index| shard.ids()[index]) == pair.ids));
            assert_shared_out(
                world,
                found.iter().map(|pair| pair.ids),
                grid.query_pairs().iter().map(|pair| ids(pair.indices())),
            );

            let found = search.events(&mut shard, dt).unwrap();
            assert!(found.is_sorted_by_key(|event| (event.time, event.pair.ids)));
            events += assert_shared_out(
                world,
                found.iter().map(|e| (e.time, e.pair.ids, e.point, e.normal, e.kind, e.stopped_early, e.triangles)),
                Sweep::default().events(&bodies, dt).unwrap().iter().map(|e| {
                    (e.time, ids(e.pair.indices()), e.point, e.normal, e.kind, e.stopped_early, e.triangles())
                }),
            );
            assert_balanced(world, &shard, count);
            for body in bodies.iter_mut().chain(shard.owned_mut()) {
                body.set_position(body.position() + body.velocity() * dt);
            }
        }
    }
    assert!(events > 3000, "{events}");
}

fn a_floor_a_bullet_and_a_shared_velocity_draw_in_few_ghosts(world: &World) {
    let random = &mut Rng::with_seed(1);
    let ball = |random: &mut Rng| {
        RigidBody::sphere(vector(random, 40.0), 0.5).with_velocity(vector(random, 1.0).add_scalar(900.0))
    };
    let mut bodies: Vec<RigidBody<f64>> = (0..16_000).map(|_| ball(random)).collect();
    bodies[0] = RigidBody::half_space([0.0; 3], [0.0, 1.0, 0.0]);
    bodies[1] = RigidBody::cuboid([0.0; 3], [50.0; 3]).fixed();
    bodies[2] = RigidBody::sphere([-40.0; 3], 0.1).with_velocity([1e6; 3]);
    let mut shard = dealt(world, &bodies, random);
    Bodies::default().pairs(&mut shard, 0.1).unwrap();
    assert!(4 * (shard.all().len() - shard.owned().len()) < shard.owned().len(), "{shard:?}");
}

fn a_stray_and_a_flat_box_draw_in_few_ghosts(world: &World) {
    let random = &mut Rng::with_seed(3);
    let mut bed: Vec<[f64; 3]> =
        (0..16_000).map(|_| vector::<f64>(random, 60.0).component_mul(&Vector3::new(1.0, 0.01, 1.0)).into()).collect();
    bed[0][1] = 1e4;
    let flat = Boundary::triclinic([0.0; 3], [Some([600.0, 0.0, 480.0]), None, Some([480.0, 0.0, 360.0])]);
    for boundary in [Boundary::open(), flat] {
        let mut shard = dealt(world, &bed, random);
        Particles::new(NeighbourLists::new(1.0, 0.0).unwrap(), boundary).rebuild(&mut shard).unwrap();
        assert!(4 * (shard.all().len() - shard.owned().len()) < shard.owned().len(), "{shard:?}");
    }
}

fn growth_and_a_change_of_the_box_use_up_skin(world: &World) {
    let grains = [2.0, 1006.0].map(|x| Grain { position: [x, 5.0, 5.0], radius: 0.0, tally: [0] });
    let mut shard = dealt(world, &grains, &mut Rng::with_seed(4));
    let mut particles = Particles::new(NeighbourLists::new(1.0, 0.3).unwrap().every_image(), [10.0; 3]);
    particles.rebuild(&mut shard).unwrap();
    for (radius, side, is_stale) in [(0.1, 10.0, false), (0.2, 10.0, true), (0.0, 10.0001, false), (0.0, 10.035, true)]
    {
        shard.owned_mut().iter_mut().for_each(|grain| grain.radius = radius);
        particles.set_boundary([side, 10.0, 10.0]);
        assert_eq!(particles.needs_rebuild(&shard), is_stale, "{radius} in {side}");
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Grain<T> {
    position: [T; 3],
    radius: T,
    tally: [u64; 1],
}

impl<T: Scalar> Particle<T> for Grain<T> {
    fn position(&self) -> Point3<T> {
        self.position.into()
    }

    fn radius(&self) -> T {
        self.radius
    }
}

fn entries<T: Scalar>(lists: &NeighbourLists<T>, ids: &[u64]) -> Vec<impl Debug + use<T>> {
    let rows = lists.offsets().windows(2).zip(ids);
    let entry = |id: u64, at: usize| {
        (id, ids[lists.indices()[at] as usize], lists.shifts().get(at).copied(), lists.distances()[at])
    };
    rows.flat_map(|(row, &id)| (row[0]..row[1]).map(move |at| entry(id, at))).collect()
}

fn neighbour_lists<T: Scalar + Serialize + for<'a> Deserialize<'a>>(world: &World) {
    let (a, b, c) = ([14.0, 1.0, -2.0], [6.0, 13.0, 0.0], [30.0, -4.0, 15.0]);
    let boxes = [
        [None; 3],
        [Some([14.0, 0.0, 0.0]), Some([0.0, 14.0, 0.0]), Some([0.0, 0.0, 14.0])],
        [Some(a), Some(b), Some(c)],
        [Some(a), None, Some(c)],
        [None, Some([0.4, 0.5, 0.3]), None],
        [Some(a), Some(b), Some([14e3, 1e3, -1987.0])],
    ];
    for (seed, edges) in boxes.into_iter().cycle().take(24).enumerate() {
        let (random, kind) = (&mut Rng::with_seed(seed as u64), seed / 6);
        let boundary =
            Boundary::<T>::triclinic(vector::<T>(random, 3.0), edges.map(|edge| edge.map(|edge| edge.map(convert))));
        let grain = |random: &mut Rng| Grain {
            position: vector::<T>(random, if edges.contains(&None) { 8.0 } else { 20.0 }).into(),
            radius: convert(if seed % 5 > 1 {
                0.0
            } else if random.usize(..200) == 0 {
                4.0
            } else {
                0.2
            }),
            tally: [0],
        };
        let mut grains: Vec<_> = (0..if seed == 13 { 3 } else { 700 }).map(|_| grain(random)).collect();
        let lists = NeighbourLists::<T>::new(convert(1.2), convert(0.3)).unwrap().with_distances();
        let lists = if kind % 2 == 0 { lists.half() } else { lists };
        let mut lists = if kind < 2 { lists.every_image() } else { lists };
        let (mut shard, mut particles) = (dealt(world, &grains, random), Particles::new(lists.clone(), boundary));
        let (ids, is_bonded): (Vec<_>, _) =
            ((0..grains.len()).map(id_of).collect(), |a: u64, b: u64| seed % 4 == 1 && (a ^ b) & 3 == 0);
        for _ in 0..2 {
            assert!(particles.needs_rebuild(&shard));
            particles.rebuild_excluding(&mut shard, is_bonded).unwrap();
            assert!(!particles.needs_rebuild(&shard));
            assert_balanced(world, &shard, grains.len());

            let mut grid = PointGrid::periodic(T::one(), boundary).unwrap();
            grid.set_ghosts(Some(Ghosts::new(ids.len(), &ids).unwrap()));
            grid.rebuild(&grains.iter().map(|grain| grain.position).collect::<Vec<_>>()).unwrap();
            let (radii, by_index): (Vec<_>, _) =
                (grains.iter().map(|grain| grain.radius).collect(), |i, j| is_bonded(id_of(i), id_of(j)));
            lists.rebuild_with(&grid, PairRules::new().with_radii(&radii).excluding(&by_index)).unwrap();
            let count =
                assert_shared_out(world, entries(particles.lists().unwrap(), shard.ids()), entries(&lists, &ids));
            assert!(count > 200 || grains.len() < 10, "{count} entries at seed {seed}");

            // Each entry is counted at its far end, on whichever rank that is owned.
            shard.all_mut().iter_mut().for_each(|grain| grain.tally = [0]);
            particles.lists().unwrap().indices().iter().for_each(|&j| shard.all_mut()[j as usize].tally[0] += 1);
            shard.add_to_owners(|grain| &mut grain.tally);
            shard.update_ghosts(|grain| &mut grain.tally);
            let mut tallies = vec![0; grains.len()];
            lists.indices().iter().for_each(|&j| tallies[j as usize] += 1);
            assert!(
                shard.all().iter().zip(shard.ids()).all(|(grain, id)| grain.tally == [tallies[(id >> 50) as usize]])
            );

            for grain in grains.iter_mut().chain(shard.owned_mut()) {
                grain.position[0] += grain.position[1].abs() * convert::<_, T>(0.5) + T::one();
            }
        }
    }
}

fn a_fault_on_one_rank_is_an_error_on_all(world: &World) {
    let (random, is_last) = (&mut Rng::with_seed(2), world.rank() == world.size() - 1);
    let bodies: Vec<RigidBody<f64>> = (0..200).map(|_| body(random, 5.0)).collect();
    let (mut shard, mut search) = (dealt(world, &bodies, random), Bodies::default());
    let expected = total(world, search.pairs(&mut shard, 0.1).unwrap().len());
    let sphere = RigidBody::sphere([-5.0; 3], 20.0);
    for (id, bad, message) in [
        (5, sphere.clone().with_position([f64::NAN, 0.0, 0.0]), "position is NaN"),
        (5, sphere.clone().with_velocity([0.0, f64::INFINITY, 0.0]), "velocity is inf"),
        (5, RigidBody::sphere([-5.0; 3], -1.0), "radius is -1"),
        (id_of(3), sphere.clone(), "the same id"),
    ] {
        is_last.then(|| shard.insert(id, bad.clone()));
        for error in [search.pairs(&mut shard, 0.1).unwrap_err(), search.events(&mut shard, 0.1).unwrap_err()] {
            assert!(error.id == Some(id) && error.message.contains(message), "{error}");
        }
        assert_eq!(total(world, shard.owned().len()), 201);
        let culprit =
            (0..shard.owned().len()).find(|&index| format!("{:?}", shard.owned()[index]) == format!("{bad:?}"));
        assert_eq!(total(world, usize::from(culprit.is_some_and(|index| shard.remove(index)))), 1);
        assert_eq!(total(world, search.pairs(&mut shard, 0.1).unwrap().len()), expected);
    }
    assert!(search.pairs(&mut shard, if is_last { -1.0 } else { 0.1 }).unwrap_err().message.contains("dt"));
    let mut capped = Bodies::default().with_sweep(Sweep::default().with_cap(if is_last { 0 } else { 1 << 20 }));
    assert_eq!(capped.events(&mut shard, 1.0).unwrap_err().rank, world.size() as usize - 1);

    let points: Vec<[f64; 3]> = (0..200).map(|_| vector(random, 5.0).into()).collect();
    let (mut shard, lists) = (dealt(world, &points, random), NeighbourLists::new(1.0, 0.0).unwrap());
    let mut particles = Particles::new(lists.clone(), [10.0; 3]);
    particles.rebuild(&mut shard).unwrap();
    is_last.then(|| shard.insert(5, [0.0, f64::NAN, 0.0]));
    assert!(particles.needs_rebuild(&shard));
    assert!(particles.rebuild(&mut shard).unwrap_err().id == Some(5) && particles.lists().is_none());
    shard.update_ghosts(|point| point);
    particles.set_boundary([if is_last { 0.0 } else { 10.0 }; 3]);
    assert!(particles.rebuild(&mut shard).unwrap_err().id.is_none());
    let error = Particles::new(if is_last { lists.half() } else { lists }, [10.0; 3]).rebuild(&mut shard).unwrap_err();
    assert!(world.size() == 1 || error.message.contains("settings must be the same"), "{error}");
    assert_eq!(total(world, shard.owned().len()), 201);
}

fn main() {
    // A rank that unwound would wait for the others, and they for it.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        std::process::abort()
    }));
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    macro_rules! run {
        ($($test:expr),*) => {$(
            $test(&world);
            (world.rank() == 0).then(|| println!("test {} on {} ranks ... ok", stringify!($test), world.size()));
        )*};
    }
    run!(
        pairs_and_events::<f32>,
        pairs_and_events::<f64>,
        a_floor_a_bullet_and_a_shared_velocity_draw_in_few_ghosts,
        a_stray_and_a_flat_box_draw_in_few_ghosts,
        growth_and_a_change_of_the_box_use_up_skin,
        neighbour_lists::<f32>,
        neighbour_lists::<f64>,
        a_fault_on_one_rank_is_an_error_on_all
    );
}

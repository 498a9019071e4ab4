//! One hash over pairs, events, queries and a stepper run, two over a broadphase, one over meshes and one over
//! slanted boxes. The playground includes this file too, to run it as wasm.

use sweptgrid::deforming::MeshSweep;
use sweptgrid::internals::stepper_caches;
use sweptgrid::{
    Boundary, BroadPhase, ConvexHull, NeighbourLists, Pair, PointGrid, Ray, RigidBody, SpatialHashGrid, Stepper, Sweep,
    TriangleMesh,
};

/// They change with the order or the last bits of the output, which a release may do. That of fat pairs also changes
/// with how much room a fat box has.
pub const GOLDEN: Hashes = Hashes {
    fronts: 2_772_314_561_922_882_913,
    exact_pairs: 10_251_214_527_069_231_293,
    fat_pairs: 9_844_793_110_944_459_760,
    meshes: 12_295_510_358_509_440_038,
    slanted: 7_254_098_981_632_343_390,
};

#[derive(Debug, PartialEq)]
pub struct Hashes {
    fronts: u64,
    exact_pairs: u64,
    fat_pairs: u64,
    meshes: u64,
    slanted: u64,
}

pub fn hashes() -> Hashes {
    Hashes {
        fronts: fingerprint(),
        exact_pairs: broadphase_fingerprint(BroadPhase::new()),
        fat_pairs: broadphase_fingerprint(BroadPhase::new().with_fat_boxes()),
        meshes: mesh_fingerprint(),
        slanted: slanted_fingerprint(),
    }
}

fn mixed(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Numbers from 0 to 1.
fn generator() -> impl FnMut() -> f32 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f32 / (1 << 24) as f32
    }
}

fn packed(pair: Pair) -> u64 {
    (pair.indices().0 as u64) << 32 | pair.indices().1 as u64
}

fn fingerprint() -> u64 {
    let mut unit = generator();
    let hull = ConvexHull::new(&[[0; 3]; 40].map(|point| point.map(|_| unit()))).unwrap();
    let body = |k: usize| {
        let (centre, velocity) = (
            [0; 3].map(|_| 70.0 * unit()),
            [0; 3].map(|_| (unit() - 0.5) * if k.is_multiple_of(97) { 90.0 } else { 0.4 }),
        );
        if k.is_multiple_of(50) {
            RigidBody::cuboid(centre, [9.0 * unit(), 0.1, 0.2])
        } else if k.is_multiple_of(61) {
            RigidBody::convex(centre, &hull).with_angular_velocity([1.0, 2.0, 3.0])
        } else if k.is_multiple_of(67) {
            RigidBody::cylinder(centre, centre.map(|x| x + unit()), 0.5)
        } else {
            RigidBody::sphere(centre, 0.4)
        }
        .with_velocity(velocity)
    };
    let bodies: Vec<_> = (0..45_000).map(body).collect();
    let mut hash = 0u64;
    let mut mix = |word: u64| hash = mixed(hash, word);

    let mut grid = SpatialHashGrid::default();
    grid.populate_swept(&bodies, 1.0).unwrap();
    grid.query_pairs().iter().for_each(|pair| mix(packed(*pair)));
    // These go in slabs, and then through the kinetic search.
    for (count, half, speed) in [(100, 5.0, 0.0), (500, 3.0, 0.0), (3000, 0.2, 200.0)] {
        let body =
            |body: &RigidBody<f32>| RigidBody::sphere(body.position(), half).with_velocity(body.velocity() * speed);
        let mut few = SpatialHashGrid::default();
        few.populate_swept(&Vec::from_iter(bodies[..count].iter().map(body)), 1.0).unwrap();
        few.query_pairs().iter().for_each(|pair| mix(packed(*pair)));
    }
    for event in Sweep::default().events(&bodies, 1.0).unwrap() {
        mix(event.time.to_bits() ^ packed(event.pair) ^ u64::from(event.normal.x.to_bits()));
    }
    for pair in bodies[..400].chunks(2) {
        let (origin, query) = (pair[0].position(), grid.query(&bodies).matching(|index| index >= 400));
        let hit = query.first_hit(&Ray::new(origin, pair[1].position() - origin));
        mix(hit.map_or(0, |hit| (hit.index as u64) << 32 | u64::from(hit.time.to_bits())));
        mix(query.nearest(origin, f32::INFINITY).unwrap().index as u64);
    }
    let mut points = PointGrid::periodic(1.0, [70.0; 3]).unwrap();
    points.rebuild(&bodies.iter().map(|body| body.position().cast::<f64>()).collect::<Vec<_>>()).unwrap();
    points.for_each_pair_within(1.0, |i, j, offset| mix(((i as u64) << 20 | j as u64) ^ offset.x.to_bits()));
    // The first fluid is stepped with boxes, and the second is dense enough for Verlet lists.
    for radius in [0.4, 0.49] {
        let sphere = |(k, body): (usize, &RigidBody<f32>)| {
            RigidBody::sphere([k % 10, k / 10 % 10, k / 100].map(|step| step as f32), radius)
                .with_velocity(body.velocity())
        };
        let mut stepper = Stepper::builder()
            .periodic([10.0; 3])
            .build(bodies[..1000].iter().enumerate().map(sphere).collect())
            .unwrap();
        stepper.advance_with(1.0, |event| mix(event.time.to_bits() ^ packed(event.pair))).unwrap();
        assert_eq!(stepper_caches(&stepper).verlet_lists, radius > 0.45);
    }
    // Rough spheres fall on a paddle and pile up.
    let grain = |(k, body): (usize, &RigidBody<f32>)| {
        RigidBody::sphere([k % 4, 2 + k / 16, k / 4 % 4].map(|step| step as f32), 0.45)
            .with_velocity(body.velocity().map(|speed| speed.clamp(-1.0, 1.0)))
            .with_restitution(0.3)
            .with_friction(0.4)
            .with_rolling_resistance(0.05)
    };
    let paddle = RigidBody::cuboid([2.0, 1.0, 2.0], [0.5, 0.1, 0.5]).kinematic().with_angular_velocity([0.0, 1.0, 0.2]);
    let scenery = [paddle, RigidBody::half_space([0.0, -1.0, 0.0], [0.0, 1.0, 0.0])];
    let builder =
        Stepper::builder().periodic(Boundary::new([0.0; 3], [Some(4.0), None, Some(4.0)])).gravity([0.0, -10.0, 0.0]);
    let mut stepper = builder.build(bodies[..80].iter().enumerate().map(grain).chain(scenery).collect()).unwrap();
    stepper.advance_with(2.0, |event| mix(event.time.to_bits() ^ packed(event.pair))).unwrap();
    assert!(stepper_caches(&stepper).resting[1] > 40);
    hash
}

fn broadphase_fingerprint(mut world: BroadPhase<u32, f32>) -> u64 {
    let mut unit = generator();
    let body = |k: usize| {
        let (centre, speed) = ([0; 3].map(|_| 20.0 * unit()), if k.is_multiple_of(37) { 9.0 } else { 0.2 });
        let body = match k % 10 {
            0 => RigidBody::cuboid(centre, [unit(), 0.1, 0.4]),
            1 => RigidBody::capsule(centre, centre.map(|x| x + unit()), 0.2),
            _ => RigidBody::sphere(centre, 0.4),
        };
        let body = body.with_velocity([0; 3].map(|_| (unit() - 0.5) * speed));
        match k % 13 {
            0 => body.sensor(),
            1 | 2 => body.fixed(),
            3..7 => body.with_angular_velocity([0; 3].map(|_| unit() - 0.5)),
            _ => body,
        }
    };
    let mut bodies: Vec<_> = (0..3000).map(body).collect();
    bodies.push(RigidBody::half_space([0.0; 3], [0.1, 1.0, 0.0]));
    let mut hash = 0u64;
    let mut mix = |word: u64| hash = mixed(hash, word);
    for step in 0..4 {
        world.remove(step);
        (0..).zip(&bodies).for_each(|(key, body)| world.set(key, body.clone()).unwrap());
        world.update(1.0).unwrap();
        let keys = |(a, b): (u32, u32)| u64::from(a) << 16 | u64::from(b);
        world.pairs_with_ids().for_each(|(pair, id)| mix(keys(pair) << 32 | id.index() as u64));
        world.began().iter().chain(world.ended()).for_each(|&pair| mix(keys(pair)));
        assert!(!world.events().is_empty());
        for event in [world.sensor_events().to_vec(), world.events().to_vec()].concat() {
            mix(event.time.to_bits() ^ keys(event.keys) ^ event.kind as u64);
            mix(u64::from(event.point.y.to_bits()) << 32 | u64::from(event.normal.x.to_bits()));
        }
        bodies.iter_mut().for_each(|body| body.set_position(body.position() + body.velocity()));
    }
    hash
}

fn mesh_fingerprint() -> u64 {
    let mut unit = generator();
    let start: Vec<_> = (0..3600).map(|k| [(k % 60) as f32, unit(), (k / 60) as f32]).collect();
    let cells = (0..3540).filter(|k| k % 60 < 59);
    let faces: Vec<_> = cells.flat_map(|k| [[k, k + 60, k + 1], [k + 1, k + 60, k + 61]]).collect();
    let mut bodies = vec![RigidBody::mesh([0.0; 3], &TriangleMesh::new(&start, &faces).unwrap()).fixed()];
    for k in 0..300 {
        let (centre, velocity) = ([59.0 * unit(), 3.0 * unit(), 59.0 * unit()], [0; 3].map(|_| 4.0 * unit() - 2.5));
        let body = RigidBody::cuboid(centre, [0.4; 3]).with_angular_velocity([0.0, 0.0, (k % 2) as f32]);
        bodies.push(body.with_velocity(velocity));
    }
    let mut hash = 0u64;
    let mut mix = |word: u64| hash = mixed(hash, word);
    for event in Sweep::default().events(&bodies, 1.0).unwrap() {
        mix(event.time.to_bits() ^ u64::from(event.normal.x.to_bits()) ^ event.triangles()[0].unwrap_or(0) as u64);
    }
    for body in &bodies[1..] {
        let hit = Ray::new(body.position(), body.velocity()).hit(&bodies[0]);
        mix(hit.and_then(|hit| Some((hit.triangle()? as u64) << 32 | u64::from(hit.time.to_bits()))).unwrap_or(0));
        bodies[0].for_each_triangle_near(body, 1.0, |index| mix(index as u64)).unwrap();
    }
    let end: Vec<_> = start.iter().map(|vertex| vertex.map(|x| x + 2.0 * unit())).collect();
    MeshSweep::new().impacts(&start, &end, &faces).unwrap().iter().for_each(|impact| mix(impact.time().to_bits()));
    hash
}

fn slanted_fingerprint() -> u64 {
    let mut unit = generator();
    let edges = [[30.0, 1.0, -2.0], [41.0, 30.0, 3.0], [5.0, -7.0, 30.0]];
    let mut points = PointGrid::periodic(1.5, Boundary::triclinic([0.0; 3], edges.map(Some))).unwrap();
    points.rebuild(&Vec::from_iter((0..45_000).map(|_| [0; 3].map(|_| 70.0 * unit())))).unwrap();
    let mut hash = 0u64;
    let mut mix = |word: u64| hash = mixed(hash, word);
    let lists = NeighbourLists::new(1.0, 0.25).unwrap();
    for mut lists in [lists.clone().half(), lists.every_image().with_distances()] {
        lists.rebuild(&points).unwrap();
        lists.offsets().iter().for_each(|&offset| mix(offset as u64));
        lists.indices().iter().for_each(|&index| mix(index.into()));
        lists.shifts().as_flattened().iter().for_each(|&count| mix(count as u64));
        lists.distances().iter().for_each(|distance| mix(distance.to_bits().into()));
    }
    let edges = [[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]].map(|edge| edge.map(|x: f32| 0.75 * x));
    let sphere = |k: usize| {
        let centre = [0, 1, 2].map(|a| (0..3).map(|e| edges[e][a] * (k >> (3 * e) & 7) as f32).sum::<f32>());
        RigidBody::sphere(centre, 0.49).with_velocity([0; 3].map(|_| unit() - 0.5))
    };
    let boundary = Boundary::triclinic([0.0; 3], edges.map(|edge| Some(edge.map(|x| 8.0 * x))));
    let mut stepper = Stepper::builder().periodic(boundary).build((0..512).map(sphere).collect()).unwrap();
    stepper.advance_with(2.0, |event| mix(event.time.to_bits() ^ packed(event.pair))).unwrap();
    assert!(stepper_caches(&stepper).verlet_lists);
    hash
}

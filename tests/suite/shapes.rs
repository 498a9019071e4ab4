//! Hulls, cylinders and support maps, and the queries that take a shape.

use approx::assert_abs_diff_eq;
use std::panic::{RefUnwindSafe, UnwindSafe};
use sweptgrid::nalgebra::{Point3, UnitQuaternion, Vector3};
use sweptgrid::{Aabb, ConvexHull, EventKind, Ray, RigidBody, SpatialHashGrid, Stepper, SupportMap, time_of_impact};
use sweptgrid_testkit::random::{Random, Vec3};

fn lattice(sides: [u8; 3]) -> Vec<[f64; 3]> {
    let [x, y, z] = sides.map(|side| (0..side).map(f64::from).collect::<Vec<_>>());
    x.iter().flat_map(|&x| y.iter().flat_map(|&y| z.iter().map(move |&z| [x, y, z])).collect::<Vec<_>>()).collect()
}

fn grid_of(bodies: &[RigidBody<f64>]) -> SpatialHashGrid<f64> {
    let mut grid = SpatialHashGrid::default();
    grid.populate(bodies).unwrap();
    grid
}

#[test]
fn a_hull_keeps_only_the_corners_of_any_cloud() {
    let random = &mut Random::new(1);
    for (sides, corners) in [([5, 4, 6], 8), ([5, 1, 6], 4), ([1, 7, 1], 2), ([1, 1, 1], 1)] {
        for shear in [0.0, 1.0, 3.0] {
            let mut cloud: Vec<_> = lattice(sides).repeat(3);
            cloud
                .iter_mut()
                .for_each(|point| *point = [point[0] + shear * point[1], point[1] + shear * point[2], point[2]]);
            random.shuffle(&mut cloud);
            let hull = ConvexHull::new(&cloud).unwrap();
            assert_eq!(hull.vertices().len(), corners, "{sides:?} {shear}");
            let all = cloud.iter().map(|&point| Aabb::new(point, point)).reduce(|a, b| a.union(&b));
            assert_eq!(Some(RigidBody::convex([0.0; 3], &hull).aabb()), all);
        }
    }
}

#[test]
fn a_large_hull_finds_its_lowest_vertex() {
    let random = &mut Random::new(2);
    let cloud: Vec<_> = (0..20_000).map(|k| random.direction() * if k % 2 == 0 { 1.0 } else { 0.9 }).collect();
    let hull = ConvexHull::new(&cloud).unwrap();
    assert!(hull.vertices().iter().map(|vertex| &vertex.coords).eq(cloud.iter().step_by(2)));
    for _ in 0..100 {
        let rock = RigidBody::convex([0.0, 3.0, 0.0], &hull).with_rotation(random.rotation::<f64>());
        let lowest = rock.world_points().map(|point| point.y).fold(f64::MAX, f64::min);
        let (floor, rock) = (RigidBody::cuboid([0.0, -1.0, 0.0], [9.0, 1.0, 9.0]), rock.with_velocity(-Vec3::y()));
        assert_abs_diff_eq!(time_of_impact(&floor, &rock, 9.0).unwrap().unwrap().time, lowest, epsilon = 1e-13);
    }
}

#[test]
fn a_bad_cloud_or_support_function_is_named() {
    let hull = |points: &[[f32; 3]]| ConvexHull::new(points).unwrap_err().to_string();
    assert_eq!(hull(&[]), "the number of a hull's points is 0.0, but must be at least 1");
    assert!(hull(&[[0.0; 3], [1.0, f32::NAN, 0.0]]).starts_with("a coordinate of a hull's point is NaN"));
    let map = |support: fn(Vec3) -> Vec3| SupportMap::new(support).unwrap_err().to_string();
    assert!(map(|direction| direction / 0.0).starts_with("a coordinate of a support point is"));
    assert!(map(|direction| -direction).contains("short of the farthest"));
    let barrel = RigidBody::cylinder([0.0; 3], [1.0; 3], -1.0);
    assert!(SpatialHashGrid::<f64>::default().populate(&[barrel]).unwrap_err().to_string().contains("radius is -1"));
}

#[test]
fn a_body_keeps_its_auto_traits() {
    fn shared<B: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + PartialEq>(body: B) -> bool {
        body.clone() == body
    }
    assert!(shared(RigidBody::custom([0.0; 3], &SupportMap::new(|direction: Vec3| direction).unwrap())));
}

#[test]
fn a_cast_that_starts_in_contact_has_the_real_normal_and_depth() {
    let bodies = [RigidBody::cuboid([0.0, -1.0, 0.0], [9.0, 1.0, 9.0])];
    let grid = grid_of(&bodies);
    for sunk in [0.0, 0.125] {
        let (from, way) = ([0.0, 0.5 - sunk, 0.0], [1.0, -0.01, 0.0]);
        let ray = Ray::new(from, way).with_radius(0.5);
        let hit = grid.query(&bodies).first_hit(&ray).unwrap();
        assert_eq!((hit.time, hit.normal, hit.point), (0.0, Vec3::y(), Point3::origin()));
        assert_eq!(ray.hit(&bodies[0]).map(|hit| hit.normal), Some(Vec3::y()));
        for mover in [RigidBody::sphere(from, 0.5), RigidBody::cuboid(from, [0.5; 3])] {
            let hit = grid.query(&bodies).cast_shape(&mover.clone().with_velocity(way), f64::INFINITY).unwrap();
            assert_abs_diff_eq!(&[hit.time, hit.depth, hit.normal.y][..], &[0.0, sunk, 1.0][..], epsilon = 1e-13);
            assert_eq!(grid.query(&bodies).cast_shape(&mover.with_velocity([1.0, 0.0, 0.0]), 9.0), None);
        }
    }
}

#[test]
fn a_cast_spins_and_ends_where_it_is_told_to() {
    let bodies = [RigidBody::sphere([0.0, 1.5, 0.0], 0.25), RigidBody::cuboid([9.0, 0.0, 0.0], [1.0; 3])];
    let (grid, bat) = (grid_of(&bodies), RigidBody::capsule([0.0; 3], [2.0, 0.0, 0.0], 0.5).with_pivot([0.0; 3]));
    let swing = bat.clone().with_angular_velocity([0.0, 0.0, 2.0]);
    let hit = grid.query(&bodies).cast_shape(&swing, f64::INFINITY).unwrap();
    assert_abs_diff_eq!(hit.time, std::f64::consts::FRAC_PI_6, epsilon = 1e-5);
    assert!(hit.index == 0 && hit.conservative && hit.normal.x > 0.8);
    assert_eq!(grid.query(&bodies).cast_shape(&swing, 0.5), None);
    assert_eq!(
        grid.query(&bodies).cast_shape(&bat.clone().with_angular_velocity([0.0, 2.0, 0.0]), f64::INFINITY),
        None
    );
    let thrust = bat.with_velocity([1.0, 0.0, 0.0]);
    assert_eq!(grid.query(&bodies).cast_shape(&thrust, 5.5).map(|hit| (hit.index, hit.time)), Some((1, 5.5)));
    assert_eq!(grid.query(&bodies).cast_shape(&thrust, f64::NAN), None);
    assert_eq!(grid.query(&bodies).cast_shape(&thrust.with_position([f64::NAN; 3]), 9.0), None);
}

#[test]
fn overlaps_and_regions_go_by_the_shapes() {
    let bodies: Vec<_> = lattice([9, 9, 9]).into_iter().map(|at| RigidBody::sphere(at, 0.25)).collect();
    let grid = grid_of(&bodies);
    type Visit<'a> = &'a mut dyn FnMut(usize);
    let count = |visit_all: &dyn Fn(Visit)| {
        let mut count = 0;
        visit_all(&mut |_| count += 1);
        count
    };
    let diagonal = RigidBody::cylinder([0.0; 3], [8.0; 3], 0.1);
    assert_eq!(count(&|visit| grid.query(&bodies).for_each_overlap(&diagonal, visit)), 9);
    let slope = RigidBody::half_space([2.0, 0.0, 0.0], [1.0; 3]);
    assert_eq!(count(&|visit| grid.query(&bodies).for_each_overlap(&slope, visit)), 10);
    // A pyramid of sight along z, whose layers hold 1, 9, 25 and 49 centres.
    let sides = [[1.0, 0.0, -1.0], [-1.0, 0.0, -1.0], [0.0, 1.0, -1.0], [0.0, -1.0, -1.0]];
    let mut planes = sides.map(|normal| ([4.0, 4.0, 0.0], normal)).to_vec();
    planes.push(([0.0, 0.0, 3.0], [0.0, 0.0, 1.0]));
    assert_eq!(count(&|visit| grid.query(&bodies).for_each_in_convex_region(&planes, visit)), 84);
    planes[0].1 = [0.0; 3];
    assert_eq!(count(&|visit| grid.query(&bodies).for_each_in_convex_region(&planes, visit)), 0);
}

#[test]
fn spheres_bounce_off_the_new_shapes() {
    let hull = ConvexHull::new(&lattice([3, 3, 3])).unwrap();
    let ball = SupportMap::new(|direction: Vec3| direction).unwrap();
    let obstacles =
        [
            RigidBody::convex([4.0, -1.0, -1.0], &hull),
            RigidBody::cylinder([5.0, -1.0, 0.0], [5.0, 1.0, 0.0], 1.0),
            RigidBody::cylinder([5.0, -1.0, 0.0], [5.0, 1.0, 0.0], 1.0)
                .with_rotation(UnitQuaternion::from_euler_angles(0.0, 0.0, std::f64::consts::FRAC_PI_2)),
            RigidBody::custom([5.0, 0.0, 0.0], &ball),
        ];
    for obstacle in obstacles {
        let sphere = RigidBody::sphere([0.0; 3], 0.5).with_velocity([1.0, 0.0, 0.0]);
        let mut stepper = Stepper::builder().build(vec![sphere, obstacle.clone().fixed()]).unwrap();
        stepper.advance(7.0).unwrap();
        assert_abs_diff_eq!(stepper.body(0).unwrap().position(), Point3::origin(), epsilon = 1e-5);
        assert_eq!(stepper.body(1).unwrap().shape(), obstacle.shape());
    }
}

#[test]
fn a_sphere_crosses_a_custom_sensor_once_in_f32() {
    let radii = Vector3::new(1.0f32, 0.7, 1.3);
    let egg =
        SupportMap::new(move |d: Vector3<f32>| d.component_mul(&radii).normalize().component_mul(&radii)).unwrap();
    for k in 0..20u8 {
        let sphere = RigidBody::sphere([-4.0, 0.03 * f32::from(k), 0.1], 0.1).with_velocity([1.0, 0.0, 0.0]);
        let mut stepper =
            Stepper::builder().build(vec![sphere, RigidBody::custom([0.0; 3], &egg).fixed().sensor()]).unwrap();
        let mut kinds = Vec::new();
        stepper.advance_with(8.0, |event| kinds.push(event.kind)).unwrap();
        assert_eq!(kinds, [EventKind::Enter, EventKind::Leave]);
    }
}

#[test]
fn a_periodic_stepper_refuses_a_hull_that_is_many_periods_from_its_position() {
    let far = RigidBody::convex([0.0; 3], &ConvexHull::new(&[[1000.0, 0.0, 0.0], [1001.0, 1.0, 1.0]]).unwrap());
    let error = Stepper::<f64>::builder().periodic([10.0; 3]).build(vec![far.fixed()]).unwrap_err().to_string();
    assert!(error.contains("8 periods"), "{error}");
}

#[test]
fn a_cast_onto_tiles_names_the_earliest_whatever_the_order() {
    let random = &mut Random::new(4);
    for _ in 0..200 {
        let turn = random.rotation::<f64>();
        let tile = |at: [f64; 3]| RigidBody::cuboid(turn * Vec3::from(at), [0.5; 3]).with_rotation(turn);
        let tiles: Vec<_> = lattice([3, 1, 3]).into_iter().map(tile).collect();
        let block = tile([random.range(0.5, 1.5), 3.0, random.range(0.5, 1.5)]).with_velocity(turn * -Vec3::y());
        let times = tiles
            .iter()
            .enumerate()
            .filter_map(|(k, tile)| Some((time_of_impact(tile, &block, 9.0).unwrap()?.time, k)));
        let hit = grid_of(&tiles).query(&tiles).cast_shape(&block, 9.0).map(|hit| (hit.time, hit.index));
        assert_eq!(hit, times.min_by(|a, b| a.0.total_cmp(&b.0)));
    }
}

#[test]
fn a_point_is_cast_at_a_plain_box_of_any_size() {
    for half in [1.0, 1e30] {
        let (boxes, mut grid) = ([Aabb::new([-1.0, -half, -half], [half; 3])], SpatialHashGrid::default());
        grid.populate(&boxes).unwrap();
        let point = RigidBody::sphere([-5.0, 0.1, 0.2], 0.0).with_velocity([1.0, 0.0, 0.0]);
        assert_eq!(grid.query(&boxes).cast_shape(&point, f64::INFINITY).map(|hit| hit.time), Some(4.0));
    }
}

#[test]
fn a_coin_keeps_its_axis_when_it_is_moved_far() {
    let coin = RigidBody::cylinder([0.0f32; 3], [4e-4, 0.0, 0.0], 1.0);
    assert!(coin.translated([1e4; 3]).translated([-1e4; 3]).aabb().max().x < 2e-3);
}

#[test]
fn a_body_in_f32_takes_128_bytes() {
    assert_eq!(size_of::<RigidBody<f32>>(), 128);
}

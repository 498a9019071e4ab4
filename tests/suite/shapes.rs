//! Hulls, cylinders and support maps, and the queries that take a shape.

use approx::assert_abs_diff_eq;
use std::panic::{RefUnwindSafe, UnwindSafe};
use sweptgrid::nalgebra::{Point3, UnitQuaternion};
use sweptgrid::{Aabb, ConvexHull, Ray, RigidBody, SpatialHashGrid, Stepper, SupportMap, time_of_impact};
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
    let count = |visit_all: &dyn Fn(&mut dyn FnMut(usize))| {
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

//! Queries: the cases that break other libraries.

use sweptgrid::{Aabb, Crowd, NeighbourLists, PointGrid, Ray, RigidBody, SpatialHashGrid, TriangleMesh, spatial_key};
use sweptgrid_testkit::checks::queries::gather;
use sweptgrid_testkit::random::Vec3;

fn points(positions: &[[f64; 3]]) -> PointGrid<f64> {
    let mut grid = PointGrid::new(1.0).unwrap();
    grid.rebuild(positions).unwrap();
    grid
}

#[test]
fn negative_coordinates_fall_in_the_right_cells() {
    let grid = points(&[-1.3, -0.3, 0.2].map(|x| [x, 0.0, 0.0]));
    assert_eq!(gather(|visit| grid.for_each_in_radius([0.2, 0.0, 0.0], 0.6, |hit| visit(hit.index))), [1, 2]);
}

#[test]
fn a_radius_is_inclusive_and_may_be_huge_or_nonsense() {
    let grid = points(&[[3.0, 4.0, 0.0], [1e200, 0.0, 0.0]]);
    let radii = [5.0, 5f64.next_down(), 1e30, 1e199, 1e200, f64::INFINITY, -1.0, f64::NAN];
    assert_eq!(radii.map(|radius| grid.count_in_radius([0.0; 3], radius)), [1, 0, 1, 1, 2, 2, 0, 0]);
    assert_eq!(grid.count_in_radius([f64::NAN; 3], f64::INFINITY), 0);
}

#[test]
fn nearest_with_everything_refused_is_none() {
    let cloud: Vec<_> = (0..1000).map(|k| [f64::from(k % 10), f64::from(k / 10 % 10), f64::from(k / 100)]).collect();
    assert_eq!(points(&cloud).nearest([0.0; 3], f64::INFINITY, |_| false), None);
    assert_eq!(
        points(&cloud).nearest([-1e9, 0.0, 0.0], f64::INFINITY, |hit| hit.index % 10 == 9).map(|hit| hit.index),
        Some(9)
    );
    assert_eq!(points(&[]).nearest([0.0; 3], 1.0, |_| true), None);
}

#[test]
fn rays_that_are_endless_parallel_far_away_or_inside() {
    let bodies: Vec<_> =
        (0..1000).map(|k| RigidBody::sphere([k % 10, k / 10 % 10, k / 100].map(|x| 2.0 * x as f32), 0.5)).collect();
    let mut grid = SpatialHashGrid::default();
    grid.populate(&bodies).unwrap();
    let cast = |origin: [f32; 3], direction: [f32; 3]| {
        grid.cast_ray(&bodies, origin, direction, f32::INFINITY).map(|hit| (hit.index, hit.time))
    };
    assert_eq!(cast([1.0, 1.0, -5.0], [0.0, 0.0, 1.0]), None);
    assert_eq!(cast([2.0, 0.0, -5.0], [0.0, 0.0, 2.0]), Some((1, 2.25)));
    assert_eq!(cast([1e12, 2.0, 0.0], [-1.0, 0.0, 0.0]), Some((19, 1e12)));
    assert_eq!(cast([2.1, 0.0, 0.0], [1.0, 0.0, 0.0]), Some((1, 0.0)));
    assert_eq!([cast([0.0; 3], [0.0; 3]), cast([f32::NAN; 3], [1.0; 3])], [None; 2]);
    let row = Ray::new([-5.0, 0.9, 0.0], [1.0, 0.0, 0.0]).with_radius(0.5);
    assert_eq!(gather(|visit| grid.query(&bodies).for_each_hit(&row, |hit| visit(hit.index))), Vec::from_iter(0..10));
}

#[test]
fn a_ray_hits_boxes_of_any_size() {
    let boxes = [Aabb::new([f32::MIN; 3], [f32::MAX, 1.0, f32::MAX]), Aabb::new([-1.0, 2.0, -1.0], [1.0, 3.0, 1.0])];
    let mut grid = SpatialHashGrid::default();
    grid.populate(&boxes).unwrap();
    let time = |x: f32, radius| {
        grid.query(&boxes).first_hit(&Ray::new([x, 9.0, 0.0], [0.0, -1.0, 0.0]).with_radius(radius)).map(|hit| hit.time)
    };
    assert_eq!([time(0.0, 0.0), time(5.0, 0.0), time(0.0, 0.5), time(5.0, 0.5)], [6.0, 8.0, 5.5, 7.5].map(Some));
    let nearest = grid.query(&boxes).nearest([50.0, 4.0, 0.0], 100.0).unwrap();
    assert_eq!((nearest.index, nearest.distance), (0, 3.0));
}

#[test]
#[should_panic(expected = "populated with 0 bodies")]
fn a_ray_needs_the_slice_that_was_populated() {
    SpatialHashGrid::<f64>::default().cast_ray(&[RigidBody::sphere([0.0; 3], 1.0)], [0.0; 3], [1.0; 3], 1.0);
}

#[test]
fn the_skin_runs_out_with_motion_or_a_changing_box() {
    let (mut grid, mut lists) =
        (PointGrid::<f64>::periodic(1.0, [10.0; 3]).unwrap(), NeighbourLists::new(1.0, 0.4).unwrap());
    grid.rebuild(&[[0.1, 0.0, 0.0], [29.0, 0.0, 0.0]]).unwrap();
    lists.rebuild(&grid).unwrap();
    assert_eq!((lists.of(0), lists.of(1), lists.of(2)), (&[1][..], &[0][..], &[][..]));
    let stale = |x: f64, side: f64| lists.needs_rebuild(&[[x, 0.0, 0.0], [9.0, 0.0, 0.0]], [side; 3]);
    assert_eq!(
        [stale(-0.09, 10.0), stale(-0.11, 10.0), stale(0.1, 9.99), stale(0.1, 9.5), stale(f64::NAN, 10.0)],
        [false, true, false, true, true]
    );
    assert!(lists.with_cap(1).rebuild(&grid).is_err());
}

#[test]
fn a_crowd_gives_each_cells_count_and_centroid() {
    let mut crowd = Crowd::default();
    crowd.rebuild(&points(&[[-0.25, 0.0, 0.0], [0.5, 0.5, 0.5], [-0.75, 0.5, 0.0]])).unwrap();
    let cell = crowd.cells().find(|cell| cell.coordinates == [-1, 0, 0]).unwrap();
    assert_eq!((crowd.cells().len(), cell.count, cell.centroid), (2, 2, [-0.5, 0.25, 0.0].into()));
}

#[test]
fn spatial_keys_interleave_the_axes() {
    let key = |cell: [u8; 3]| spatial_key(cell.map(f32::from), 1.0) - spatial_key([0.0f32; 3], 1.0);
    assert_eq!([[1, 0, 0], [0, 1, 0], [0, 0, 1], [2, 0, 0], [7, 7, 7]].map(key), [1, 2, 4, 8, 511]);
}

#[test]
fn an_answer_passed_back_as_the_limit_is_found_again() {
    let (bodies, mut grid) = ([RigidBody::cuboid([6.0f32, 0.0, 0.0], [1.0; 3])], SpatialHashGrid::default());
    grid.populate(&bodies).unwrap();
    let cast = |max_time| grid.cast_ray(&bodies, [0.0; 3], [3.0, 0.0, 0.0], max_time);
    let hit = cast(f32::INFINITY).unwrap();
    assert_eq!((hit.time, cast(hit.time), cast(hit.time.next_down())), (5.0 / 3.0, Some(hit), None));
    let nearest = |max_radius| grid.query(&bodies).nearest([4.0, 2.0, 0.0], max_radius);
    let found = nearest(f32::INFINITY).unwrap();
    assert_eq!(
        (found.distance, nearest(found.distance), nearest(found.distance.next_down())),
        (2f32.sqrt(), Some(found), None)
    );
}

#[test]
fn a_ray_in_a_triangles_plane_hits_the_edge_that_it_comes_to_first() {
    for (b, c, origin, direction, time) in [
        ([5.0, 1.0, 0.0], [2.0, 4.0, 0.0], [-4.0, -1.0, 0.0], [5.0, 2.0, 0.0], 0.875),
        ([4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 5.0, 0.0], [1.0, -4.0, 0.0], 1.0 / 3.0),
        ([4.0, 0.0, 4.0], [0.0, 4.0, 12.0], [0.0, 5.0, 15.0], [1.0, -4.0, -11.0], 1.0 / 3.0),
    ] {
        let (bodies, mut grid) = ([RigidBody::triangle([0.0; 3], b, c)], SpatialHashGrid::default());
        grid.populate(&bodies).unwrap();
        let hit = grid.cast_ray(&bodies, origin, direction, f64::INFINITY).unwrap();
        assert!((hit.time - time).abs() < 1e-15 && hit.normal.dot(&Vec3::from(direction)) < 0.0, "{hit:?}");
    }
}

#[test]
fn a_ray_tells_what_it_was_given() {
    let ray = Ray::new([1.0, 2.0, 3.0], [0.0, 2.0, 0.0]);
    assert_eq!((ray.origin(), ray.direction()), ([1.0, 2.0, 3.0].into(), [0.0, 2.0, 0.0].into()));
    assert_eq!((ray.max_time(), ray.radius()), (f32::INFINITY, 0.0));
    assert_eq!((ray.with_max_time(4.0).max_time(), ray.with_radius(0.5).radius()), (4.0, 0.5));
}

#[test]
fn a_ray_in_the_plane_of_a_turned_flat_cuboid_hits_its_rim() {
    let turn = sweptgrid::nalgebra::UnitQuaternion::from_euler_angles(std::f64::consts::FRAC_PI_2, 0.0, 0.0);
    let (bodies, mut grid) =
        ([RigidBody::cuboid([0.0; 3], [1.0, 1.0, 0.0]).with_rotation(turn)], SpatialHashGrid::default());
    grid.populate(&bodies).unwrap();
    let hit = grid.cast_ray(&bodies, [0.25, 0.0, -5.0], [0.0, 0.0, 2.0], f64::INFINITY).unwrap();
    assert!((hit.time - 2.0).abs() < 1e-14 && hit.normal.z < -0.999, "{hit:?}");
}

/// The ray passes a rounding under the lowest corner, and rises into the box far beyond the triangle.
#[test]
fn a_graze_outside_the_box_is_not_moved_to_where_the_ray_enters_it() {
    let ray = Ray::new([-1.0, -1.5e-15, 0.0], [1.0, 1e-15, 0.0]);
    let grazed = [[0.0, 0.0, 0.0], [1.0, 1.0, 7.0], [0.0, 1.0, 7.0]];
    let time = ray.hit(&RigidBody::<f64>::triangle(grazed[0], grazed[1], grazed[2])).map(|hit| hit.time);
    assert!(time.is_none_or(|time| (time - 1.0).abs() < 1e-12), "{time:?}");

    let corners = [grazed, [[0.9, 0.0, -1.0], [0.9, 0.0, 1.0], [0.9, 1.0, 0.0]]].concat();
    let mesh = RigidBody::mesh([0.0; 3], &TriangleMesh::new(&corners, &[[0, 1, 2], [3, 4, 5]]).unwrap());
    let hit = ray.hit(&mesh).unwrap();
    assert!((hit.time - [1.0, 1.9][hit.triangle().unwrap()]).abs() < 1e-12, "{hit:?}");
}

/// Each enters the box just where it meets the second triangle.
#[test]
fn a_graze_gives_way_to_the_triangle_where_the_ray_enters_the_box() {
    for radius in [0.0, 0.25] {
        let ray = Ray::new([-1.0, -radius - 1.5e-15, 0.0], [1.0, 1e-15, 0.0]).with_radius(radius);
        let entry = -(ray.origin().y + radius) / 1e-15;
        let grazed = [[0.0, 0.0, 0.0], [1.0, 1.0, 7.0], [0.0, 1.0, 7.0]];
        let corners = [grazed, [[0.0, -1.0], [0.0, 1.0], [1.0, 0.0]].map(|[y, z]| [entry - 1.0, y, z])].concat();
        let mesh = RigidBody::<f64>::mesh([0.0; 3], &TriangleMesh::new(&corners, &[[0, 1, 2], [3, 4, 5]]).unwrap());
        let hit = ray.hit(&mesh).unwrap();
        let normal = if radius == 0.0 { -Vec3::x() } else { -Vec3::y() };
        assert!(hit.triangle() == Some(1) && (hit.time - entry).abs() < 1e-6, "{hit:?}");
        assert!((hit.normal - normal).norm() < 1e-6, "{hit:?}");
    }
}

/// The ball passes a few roundings over the top, and is level with it only when it is past the far edge.
#[test]
fn a_graze_of_a_plain_box_is_not_moved_past_it() {
    let aabb = Aabb::<f64>::new([0.0, -1000.0, -1.0], [1.0, 0.0, 1.0]);
    let hit = Ray::new([-2.0, 1.0 + 1e-14, 0.0], [1.0, -2.56e-15, 0.0]).with_radius(1.0).hit(&aabb);
    assert!(hit.is_none_or(|hit| hit.point.x < 1.0 + 1e-9 && hit.time < 3.0 + 1e-6), "{hit:?}");
}

/// At the corner the ray is under a rounding short of the box along z, which it takes long to make up.
#[test]
fn a_ray_that_ends_at_its_graze_of_a_corner_finds_it_again() {
    for ulps in [10.55, 10.7, 10.9] {
        let (corner, ulp) = ([1.0, 0.0, 0.3], f64::EPSILON / 4.0);
        let bodies = [RigidBody::triangle(corner, [2.0, 1.0, 1.0], [2.0, 0.5, 1.0])];
        let ray = Ray::new([0.0, 0.0, 0.3 - 11.0 * ulp], [1.0, 0.0, ulps * ulp]);
        let mut grid = SpatialHashGrid::<f64>::default();
        grid.populate(&bodies).unwrap();
        let hit = grid.query(&bodies).first_hit(&ray).unwrap();
        assert!((hit.time - 1.0).abs() < 1e-12, "{hit:?}");
        assert_eq!(grid.query(&bodies).first_hit(&ray.with_max_time(hit.time)), Some(hit));
    }
}

#[test]
fn a_ray_that_ends_at_a_time_that_underflowed_finds_its_hit_again() {
    let boxes = [Aabb::new([0.0; 3], [1.0; 3]), Aabb::new([-3.0; 3], [-2.0; 3])];
    let (ray, mut grid) = (Ray::new([-1e-200, 0.5, 0.5], [1e200, 0.0, 0.0]), SpatialHashGrid::<f64>::default());
    grid.populate(&boxes).unwrap();
    for ray in [ray, ray.with_max_time(0.0)] {
        assert_eq!(grid.query(&boxes).first_hit(&ray).map(|hit| (hit.index, hit.time)), Some((0, 0.0)));
    }
}

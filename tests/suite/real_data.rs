//! Public data sets with published counts. Set `SWEPTGRID_DATA`, and run with `--ignored`.

use crate::xyz;
use sweptgrid::{Boundary, NeighbourLists, PointGrid, RigidBody, SpatialHashGrid, Stepper};
use sweptgrid_testkit::data;
use sweptgrid_testkit::fluid::thermal_velocities;

fn grid(name: &str) -> SpatialHashGrid<f32> {
    let mut grid = SpatialHashGrid::default();
    grid.populate(&data::boxes(name)).unwrap();
    grid
}

fn packing() -> (Vec<RigidBody<f64>>, Boundary<f64>) {
    let frame = xyz::read(&std::fs::read(data::path("packing.xyz")).unwrap()).unwrap();
    (
        frame.particles.iter().map(|particle| RigidBody::sphere(particle.position, particle.radius.unwrap())).collect(),
        frame.boundary,
    )
}

fn pairs_within(bodies: impl Iterator<Item = RigidBody<f64>>, boundary: Boundary<f64>, cutoff: f64) -> usize {
    let (mut points, mut count) = (PointGrid::periodic(1.5, boundary).unwrap(), 0);
    points.rebuild(&bodies.map(|body| body.position()).collect::<Vec<_>>()).unwrap();
    points.for_each_pair_within(cutoff, |_, _, _| count += 1);
    count
}

/// The lengths of the full lists, on which vesin and ASE agree.
#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn structures_have_their_published_lists() {
    for (name, counts) in
        [("carbon", [48, 390]), ("rotated_box", [48, 66]), ("diamond", [224, 1264]), ("water", [184, 688])]
    {
        let frame = xyz::read(&std::fs::read(data::path(&format!("cells/{name}.xyz"))).unwrap()).unwrap();
        let mut points = PointGrid::periodic(3.0, frame.boundary).unwrap();
        points.rebuild(&frame.particles.iter().map(|particle| particle.position).collect::<Vec<_>>()).unwrap();
        for (cutoff, count) in [3.0, 6.0].into_iter().zip(counts) {
            let (mut lists, mut visited) = (NeighbourLists::new(cutoff, 0.0).unwrap().every_image(), 0);
            lists.rebuild(&points).unwrap();
            points.for_each_image_pair_within(cutoff, |_, _, _| visited += 2).unwrap();
            assert_eq!([lists.indices().len(), visited], [count; 2], "{name} within {cutoff}");
        }
    }
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn cloth_meshes() {
    for (name, count) in [
        ("cloth-ball-edges.boxes", 5_901_866),
        ("cloth-ball-faces.boxes", 4_539_382),
        ("cloth-funnel-faces.boxes", 153_821),
    ] {
        assert_eq!(grid(name).query_pairs().len(), count);
    }
    let mut pairs = Vec::new();
    grid("cloth-ball-vertices.boxes")
        .query_pairs_between(&grid("cloth-ball-faces.boxes"), &mut pairs, usize::MAX)
        .unwrap();
    assert_eq!(pairs.len(), 1_932_231);
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn the_packings_neighbours() {
    let ((bodies, periodic), mut grid) = (packing(), SpatialHashGrid::default());
    grid.populate(&bodies).unwrap();
    assert_eq!(grid.query_pairs().len(), 49_553);
    let counts = [Boundary::open(), periodic]
        .map(|boundary| [1.1, 1.5].map(|cutoff| pairs_within(bodies.iter().cloned(), boundary, cutoff)));
    assert_eq!(counts, [[42_244, 68_755], [45_623, 74_863]]);
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn the_jammed_packing_runs_without_drift_or_overlap() {
    let (bodies, boundary) = packing();
    let diameter = bodies[0].aabb().max().x - bodies[0].aabb().min().x;
    let moving = bodies
        .into_iter()
        .zip(thermal_velocities(&[1.0; 10_000], 1))
        .map(|(body, velocity)| body.with_velocity(velocity));
    let mut stepper = Stepper::builder().periodic(boundary).event_budget(1_000_000).build(moving.collect()).unwrap();
    let energy = stepper.kinetic_energy();
    assert!(stepper.advance(1.0).is_err() && stepper.totals().collisions == 1_000_000);
    assert!((stepper.kinetic_energy() / energy - 1.0).abs() < 1e-9);
    assert_eq!(pairs_within(stepper.bodies(), boundary, diameter - 1e-9), 0);
}

//! Prints what the impacts of deforming meshes cost. `queries`, `cloth-ball`, `hard` or `sheets` chooses a table.

use std::hint::black_box;
use sweptgrid::deforming::{ElementPair, MeshSweep};
use sweptgrid::nalgebra::Rotation3;
use sweptgrid::{Aabb, SpatialHashGrid};
use sweptgrid_benches::timing::{pool, race, time, wanted};
use sweptgrid_testkit::cloth::Cloth;
use sweptgrid_testkit::data;
use sweptgrid_testkit::elements::Query;
use sweptgrid_testkit::random::{Random, Vec3};

fn main() {
    if data::folder().is_none() {
        println!("Skipped the published queries and cloth-ball: SWEPTGRID_DATA isn't set.\n");
    } else {
        wanted("queries").then(published);
        wanted("cloth-ball").then(cloth_ball);
    }
    wanted("hard").then(hard);
    wanted("sheets").then(sheets);
}

/// The median, the mean and the greatest of the queries' times, in microseconds. Each is the least of three rounds.
fn microseconds(queries: &[Query], repeats: u32) -> String {
    let mut times = vec![f64::MAX; queries.len()];
    for _ in 0..3 {
        for (least, query) in times.iter_mut().zip(queries) {
            let seconds = time(|| (0..repeats).for_each(|_| drop(black_box(black_box(query).ask()))));
            *least = least.min(seconds * 1e6 / f64::from(repeats));
        }
    }
    times.sort_by(f64::total_cmp);
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    format!("{:.3} | {mean:.2} | {:.0}", times[times.len() / 2], times[times.len() - 1])
}

fn published() {
    println!("| file | queries | missed or late | false hits | most early | median, us | mean | longest |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, kind) in data::QUERY_FILES {
        let (cases, mut wrong, mut false_hits, mut early) = (data::queries(name, kind), 0, 0, None);
        for case in &cases {
            let found = case.query.ask().expect("the query is valid");
            let lead = found.zip(case.time).map(|(found, time)| time - found);
            wrong += usize::from(case.hits && found.is_none() || lead.is_some_and(|lead| lead < 0.0));
            false_hits += usize::from(!case.hits && found.is_some());
            early = lead.into_iter().chain(early).reduce(f64::max);
        }
        let early = early.map_or(String::new(), |early| format!("{early:.0e}"));
        let times = microseconds(&cases.iter().map(|case| case.query).collect::<Vec<_>>(), 64);
        println!("| {name} | {} | {wrong} | {false_hits} | {early} | {times} |", cases.len());
    }
    println!();
}

fn hard() {
    let queries: Vec<_> = (0..300_000).map(|seed| Query::draw(&mut Random::new(seed))).collect();
    println!("| drawn to be degenerate | median, us | mean | longest |\n|---|--:|--:|--:|");
    println!("| {} | {} |\n", queries.len(), microseconds(&queries, 1));
}

fn cloth_ball() {
    let cloth = data::cloth("cloth-ball");
    let Cloth { start, end, faces } = &cloth;
    // The file's numbers are all `f32`, in which the grid is fastest.
    let swept = |corners: &[usize]| {
        let points = corners.iter().flat_map(|&at| [start[at], end[at]]).map(|point| point.map(|x| x as f32));
        points.map(|point| Aabb::new(point, point)).reduce(|a, b| a.union(&b)).expect("there is a corner")
    };
    let boxes: [Vec<_>; 3] = [
        (0..start.len()).map(|vertex| swept(&[vertex])).collect(),
        faces.iter().map(|face| swept(&face.map(|corner| corner as usize))).collect(),
        cloth.edges().iter().map(|edge| swept(edge)).collect(),
    ];
    println!(
        "| threads | vertex-face | edge-edge | candidates, ms | `impacts` | ratio | `earliest` | separation 1e-3 |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for threads in [1, 2] {
        let (mut grids, mut between, mut pairs) = ([0; 3].map(|_| SpatialHashGrid::default()), Vec::new(), Vec::new());
        let mut candidates = || {
            grids.iter_mut().zip(&boxes).for_each(|(grid, boxes)| grid.populate(boxes).expect("the boxes are valid"));
            grids[0].query_pairs_between(&grids[1], &mut between, usize::MAX).expect("there is no cap");
            grids[2].query_pairs_into(&mut pairs);
        };
        let (mut sweep, mut other) = (MeshSweep::new(), MeshSweep::new());
        let mut thick = MeshSweep::new().with_separation(1e-3).expect("the separation is valid");
        let mut all = || drop(sweep.impacts(start, end, faces));
        let mut earliest = || drop(other.earliest(start, end, faces));
        let mut apart = || drop(thick.impacts(start, end, faces));
        let [grid, all, earliest, apart] = pool(threads)
            .install(|| race(4, [&mut candidates, &mut all, &mut earliest, &mut apart]))
            .map(|time| time * 1e3);
        let impacts = sweep.impacts(start, end, faces).expect("the mesh is valid");
        let edges = impacts.iter().filter(|impact| matches!(impact.elements(), ElementPair::EdgeEdge { .. })).count();
        let (vertices, ratio) = (impacts.len() - edges, all / grid);
        println!(
            "| {threads} | {vertices} | {edges} | {grid:.0} | {all:.0} | {ratio:.1} | {earliest:.0} | {apart:.0} |"
        );
    }
    println!();
}

fn sheets() {
    let sheet = |cloth: Cloth, side, [from, to]: [Vec3; 2]| {
        cloth.with_sheet(side, |x, y| [from, to].map(|at| at + Vec3::new(x, y, 0.0)))
    };
    let over_a_floor = |side, way| sheet(sheet(Cloth::default(), side, [Vec3::zeros(); 2]), side, way);
    let far = Vec3::new(1e6, 2e6, 3e6);
    let scenes: [(&str, &dyn Fn(u32) -> Cloth); 8] = [
        ("one falls through the other", &Cloth::two_sheets),
        ("in units of 1e-300", &|side| Cloth::two_sheets(side).mapped(|point, _| point * 1e-300)),
        ("in units of 1e300", &|side| Cloth::two_sheets(side).mapped(|point, _| point * 1e300)),
        ("1e12 from the origin", &|side| Cloth::two_sheets(side).mapped(|point, _| point.add_scalar(1e12))),
        ("both travel 4e6", &|side| Cloth::two_sheets(side).mapped(|point, time| point + far * time)),
        ("one travels 8e6, through the other", &|side| {
            over_a_floor(side, [far, -far].map(|at| at + Vec3::new(0.3, 0.1, 0.0)))
        }),
        ("both turn by a radian", &|side| {
            Cloth::two_sheets(side).mapped(|point, time| Rotation3::new(far.normalize() * time) * point)
        }),
        ("each vertex hits a vertex", &|side| over_a_floor(side, [Vec3::z(), Vec3::z() * -2.0])),
    ];
    println!("| two sheets | impacts at 10,000 faces | ms | impacts at 100,000 faces | ms |\n|---|--:|--:|--:|--:|");
    for (name, scene) in scenes {
        let [small, large] = [50, 158].map(|side| {
            let (Cloth { start, end, faces }, mut sweep, mut count) = (scene(side), MeshSweep::new(), 0);
            let mut run = || count = sweep.impacts(&start, &end, &faces).expect("the mesh is valid").len();
            let [seconds] = pool(1).install(|| race(2, [&mut run]));
            format!("{count} | {:.1}", seconds * 1e3)
        });
        println!("| {name} | {small} | {large} |");
    }
}

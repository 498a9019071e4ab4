//! Deforming meshes.

use std::cell::RefCell;
use sweptgrid::deforming::{ElementPair, MeshSweep, edge_edge, edge_edge_within, vertex_face, vertex_face_within};
use sweptgrid::nalgebra::{Point3, Vector3};
use sweptgrid::{Error, Result};
use sweptgrid_testkit::checks::deforming::{self, Outcome, all_pairs, judge};
use sweptgrid_testkit::checks::for_seeds;
use sweptgrid_testkit::cloth::Cloth;
use sweptgrid_testkit::contacts::Contacts;
use sweptgrid_testkit::data;
use sweptgrid_testkit::elements::{Kind, Query};
use sweptgrid_testkit::random::Vec3;

const FACE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];

fn at_face([from, to]: [[f64; 3]; 2], [a, b, c]: [[f64; 3]; 3], separation: f64) -> Query {
    Query { kind: Kind::VertexFace, start: [from, a, b, c], end: [to, a, b, c], separation }
}

/// The second edge stands still, from the origin to 4 along x.
fn at_edge([a, b]: [[f64; 3]; 2], travel: [f64; 3], separation: f64) -> Query {
    let moved = |point: [f64; 3]| (Vec3::from(point) + Vec3::from(travel)).into();
    let [c, d, _] = FACE;
    Query { kind: Kind::EdgeEdge, start: [a, b, c, d], end: [moved(a), moved(b), c, d], separation }
}

#[track_caller]
fn assert_time(found: Result<Option<f64>>, expected: Option<f64>) {
    let found = found.unwrap();
    let is_right = |(found, expected): (f64, f64)| (expected * (1.0 - 1e-9)..=expected).contains(&found);
    assert!(found.zip(expected).map_or(found == expected, is_right), "{found:?} for {expected:?}");
}

fn impacts(mut sweep: MeshSweep, cloth: &Cloth) -> Vec<(f64, ElementPair)> {
    let impacts = sweep.impacts(&cloth.start, &cloth.end, &cloth.faces).unwrap();
    impacts.iter().map(|impact| (impact.time(), impact.elements())).collect()
}

fn elements(impacts: &[(f64, ElementPair)]) -> Vec<ElementPair> {
    let mut elements: Vec<_> = impacts.iter().map(|impact| impact.1).collect();
    elements.sort();
    elements
}

/// These also hold the oracle to answers that are known.
#[test]
fn known_times_in_any_unit() {
    let (hair, line) = (2f64.powi(-70), [FACE[0], FACE[1], [2.0, 0.0, 0.0]]);
    let cases = [
        // Through the face, a side and a corner, at both ends of the step, and a hair off.
        (at_face([[1.0, 1.0, 1.0], [1.0, 1.0, -3.0]], FACE, 0.0), Some(0.25)),
        (at_face([[2.0, 2.0, 1.0], [2.0, 2.0, -3.0]], FACE, 0.0), Some(0.25)),
        (at_face([[3.0, 1.0, 1.0], [7.0, -3.0, -3.0]], FACE, 0.0), Some(0.25)),
        (at_face([[1.0, 1.0, 0.0], [1.0, 1.0, 3.0]], FACE, 0.0), Some(0.0)),
        (at_face([[1.0, 1.0, 1.0], [1.0, 1.0, 0.0]], FACE, 0.0), Some(1.0)),
        (at_face([[1.0, -1.0, 1.0], [1.0, 1.0, -1.0]], [FACE[0], [4.0, hair, 0.0], FACE[2]], 0.0), None),
        // In its plane, and at a face that is a segment or a point.
        (at_face([[-1.0, 1.0, 0.0], [7.0, 1.0, 0.0]], FACE, 0.0), Some(0.125)),
        (at_face([[5.0, 0.0, 0.0], [0.0, 5.0, 0.0]], FACE, 0.0), None),
        (at_face([[7.0, 0.0, 0.0], [3.0, 0.0, 0.0]], line, 0.0), Some(0.75)),
        (at_face([[6.0, 1.0, 1.0], [3.0, -1.0, -1.0]], line, 0.0), None),
        (at_face([[1.0, 1.0, 1.0], [-1.0, -1.0, -1.0]], [FACE[0]; 3], 0.0), Some(0.5)),
        // The separation is Euclidean, and a graze counts.
        (at_face([[1.0, 1.0, 2.0], [1.0, 1.0, -2.0]], FACE, 1.0), Some(0.25)),
        (at_face([[-6.0, -8.0, 0.0], [0.0, 0.0, 0.0]], FACE, 5.0), Some(0.5)),
        (at_face([[-1.0, 1.0, 1.0], [7.0, 1.0, 1.0]], FACE, 1.0), Some(0.125)),
        (at_face([[-3.0, -4.0, 1.0], [-3.0, -4.0, -3.0]], FACE, 5.0), Some(0.25)),
        (at_face([[-3.0, -4.0, 1.0], [-3.0, -4.0, -3.0]], FACE, 5f64.next_down()), None),
        // Crossed, parallel and on one line.
        (at_edge([[1.0, -1.0, 1.0], [1.0, 1.0, 1.0]], [0.0, 0.0, -4.0], 0.0), Some(0.25)),
        (at_edge([[1.0, 0.0, 1.0], [9.0, 0.0, 1.0]], [0.0, 0.0, -4.0], 0.0), Some(0.25)),
        (at_edge([[1.0, 0.0, 2.0], [9.0, 0.0, 2.0]], [0.0, 0.0, -4.0], 1.0), Some(0.25)),
        (at_edge([[6.0, 0.0, 1.0], [9.0, 0.0, 1.0]], [-4.0, 0.0, -4.0], 0.0), None),
        (at_edge([[6.0, 0.0, 0.0], [9.0, 0.0, 0.0]], [-16.0, 0.0, 0.0], 0.0), Some(0.125)),
    ];
    for (query, expected) in cases {
        let (contacts, time) = (Contacts::new(&query, &query.separation.into()), expected.unwrap_or(1.0).into());
        assert_eq!((contacts.before(&time), contacts.at(&time)), (false, expected.is_some()), "{query:?}");
        for unit in [1.0, 2f64.powi(-997), 2f64.powi(1020)] {
            let mut scaled = Query { separation: query.separation * unit, ..query };
            scaled.coordinates().for_each(|x| *x *= unit);
            assert_time(scaled.ask(), expected);
        }
    }
}

/// The exact stage has too few bits for the slope of this plane, so to it the four points are in none.
#[test]
fn a_plane_may_be_tilted_by_very_little() {
    for slope in (100..140).map(|bits| 0.3 * 2f64.powi(-bits)) {
        let on_plane = |[x, y, _]: [f64; 3]| [x, y, slope * x];
        let track = [[-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]].map(on_plane);
        assert_time(at_face(track, FACE.map(on_plane), 0.0).ask(), Some(0.5));
    }
}

#[test]
fn differences_may_overflow() {
    let face = FACE.map(|corner| corner.map(|x| (x - 2.0) / 2.0 * f64::MAX)).map(|[x, y, _]| [x, y, 0.0]);
    let falling = |x: f64| at_face([[x, 0.0, f64::MAX], [x, 0.0, f64::MIN]], face, 0.0).ask();
    assert_time(falling(-1.0), Some(0.5));
    assert_time(falling(1e300), None);
}

#[test]
fn both_scalars_and_nalgebras_types_go_in() {
    let start = [[1.0f32, -1.0, 1.0], [1.0, 1.0, 1.0], [0.0; 3], [4.0, 0.0, 0.0]];
    let end = [[1.0f32, -1.0, -3.0], [1.0, 1.0, -3.0], start[2], start[3]];
    assert_time(edge_edge(start, end), Some(0.25));
    assert_time(edge_edge_within(start.map(Point3::from), end.map(Point3::from), 0.5f32), Some(0.125));
    let Query { start, end, .. } = at_face([[1.0, 1.0, 1.0], [1.0, 1.0, -3.0]], FACE, 0.0);
    assert_time(vertex_face(start, end), Some(0.25));
    assert_time(vertex_face_within(start.map(Vector3::from), end.map(Vector3::from), 0.5), Some(0.125));
    let [start, end] = [start, end].map(|points| points.map(|point| Point3::from(point).cast::<f32>()));
    let earliest = MeshSweep::new().earliest(&start, &end, &[[1, 2, 3]]);
    assert_time(earliest.map(|impact| impact.map(|impact| impact.time())), Some(0.25));
}

#[test]
fn drawn_pairs_agree_with_exact_arithmetic() {
    let outcomes = RefCell::new(Vec::new());
    for_seeds(1500, |random| outcomes.borrow_mut().push(judge(&Query::draw(random))));
    let outcomes = outcomes.into_inner();
    let share = |outcome| outcomes.iter().filter(|&&other| other == outcome).count() as f64 / outcomes.len() as f64;
    assert!([Outcome::Miss, Outcome::AtTheStart, Outcome::Hit].into_iter().all(|outcome| share(outcome) > 0.1));
    assert!(share(Outcome::NearMiss) < 0.01);
}

#[test]
fn numbers_of_any_bits_agree_with_exact_arithmetic() {
    for_seeds(20, deforming::wild_pair);
}

#[test]
fn drawn_meshes_agree_with_all_their_pairs() {
    for_seeds(100, deforming::mesh);
}

#[test]
fn a_large_mesh_is_the_same_on_any_threads_and_anywhere() {
    let cloth = Cloth::two_sheets(20);
    let expected = all_pairs(&cloth, 0.0);
    assert!(expected.len() > 2000);
    for threads in [1, 3] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            assert_eq!(impacts(MeshSweep::new(), &cloth), expected);
            let earliest = MeshSweep::new().earliest(&cloth.start, &cloth.end, &cloth.faces).unwrap().unwrap();
            assert_eq!((earliest.time(), earliest.elements()), expected[0]);
        });
    }
    for (unit, offset, travel) in [(1e-300, 0.0, 0.0), (1e300, 0.0, 0.0), (1.0, 1e8, 0.0), (1.0, 0.0, 1e8)] {
        let moved = cloth.clone().mapped(|point, time| point.add_scalar(offset + travel * time) * unit);
        assert_eq!(elements(&impacts(MeshSweep::new(), &moved)), elements(&expected));
    }
}

#[test]
fn a_sheet_from_far_away_hits_what_one_from_nearby_does() {
    let scene = |reach: f64| {
        let floor = Cloth::default().with_sheet(15, |x, y| [Vec3::new(x, y, 0.0); 2]);
        floor.with_sheet(12, |x, y| [reach, -reach].map(|way| Vec3::new(x + 0.25, y + 0.125, 0.0).add_scalar(way)))
    };
    let near = elements(&all_pairs(&scene(0.5), 0.0));
    assert!(near.len() > 1000);
    assert_eq!(elements(&impacts(MeshSweep::new(), &scene(1e9))), near);
}

#[test]
fn a_seam_touches_itself_unless_it_is_welded() {
    let start = [FACE[0], FACE[1], FACE[2], [4.0, -0.0, 0.0], FACE[2], [4.0, 4.0, 0.0], [3.0, 3.0, 1.0]].to_vec();
    let mut cloth = Cloth { end: start.clone(), start, faces: vec![[0, 1, 2], [3, 5, 4]] };
    cloth.end[6][2] = -1.0;
    let (particle, seam) =
        (ElementPair::VertexFace { vertex: 6, face: 1 }, ElementPair::VertexFace { vertex: 3, face: 0 });
    let found = impacts(MeshSweep::new(), &cloth);
    assert!(found.contains(&(0.0, seam)) && found.last().unwrap().1 == particle);
    assert_eq!(elements(&impacts(MeshSweep::new().with_welding(), &cloth)), [particle]);

    // Vertices that part are two.
    cloth.end[3][2] = 1.0;
    assert!(impacts(MeshSweep::new().with_welding(), &cloth).contains(&(0.0, seam)));
}

#[test]
fn an_edge_comes_once_whatever_its_faces() {
    // Three faces hinge on the edge 0-1, and a strand that is given as a face falls across it.
    let hinge = [FACE[0], FACE[1], [2.0, 1.0, -9.0], [2.0, -1.0, -9.0], [2.0, 0.0, -9.0]];
    let [start, end] = [1.0, -1.0].map(|z| [&hinge[..], &[[2.0, -3.0, z], [2.0, 3.0, z]]].concat());
    let cloth = Cloth { start, end, faces: vec![[0, 1, 2], [1, 0, 3], [0, 1, 4], [6, 5, 5], [0, 1, 2]] };
    assert_eq!(elements(&impacts(MeshSweep::new(), &cloth)), [ElementPair::EdgeEdge { first: [0, 1], second: [5, 6] }]);
    assert_eq!(impacts(MeshSweep::new(), &Cloth::default()), []);
    assert_eq!(impacts(MeshSweep::new(), &Cloth { faces: Vec::new(), ..cloth }), []);
}

#[test]
fn bad_input_is_named() {
    let good = Cloth::two_sheets(2);
    let mut sweep = MeshSweep::new();
    let mut message = |spoil: fn(&mut Cloth)| {
        let mut cloth = good.clone();
        spoil(&mut cloth);
        let error = sweep.earliest(&cloth.start, &cloth.end, &cloth.faces).unwrap_err().to_string();
        assert_eq!(sweep.impacts(&cloth.start, &cloth.end, &cloth.faces).unwrap_err().to_string(), error);
        error
    };
    assert_eq!(
        message(|cloth| cloth.faces[5][1] = 18),
        "face 5: a vertex index is 18.0, but must be less than the number of vertices"
    );
    assert_eq!(message(|cloth| cloth.end[2][1] = f64::NAN), "face 2: a vertex's coordinate is NaN, but must be finite");
    assert_eq!(
        message(|cloth| [&mut cloth.start, &mut cloth.end].into_iter().for_each(|all| all.push([f64::INFINITY; 3]))),
        "body 18: a coordinate of a vertex in no face is inf, but must be finite"
    );
    assert_eq!(
        message(|cloth| cloth.end.truncate(17)),
        "the number of vertices at the end is 17.0, but must be the same as at the start"
    );
    assert_eq!(impacts(sweep, &good), all_pairs(&good, 0.0));

    let query = at_face([[9.0; 3]; 2], FACE, 0.0);
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for (kind, at) in (0..24).flat_map(|at| [(Kind::VertexFace, at), (Kind::EdgeEdge, at)]) {
            let mut query = Query { kind, ..query };
            *query.coordinates().nth(at).unwrap() = bad;
            assert!(matches!(query.ask(), Err(Error::InvalidArgument { .. })));
        }
    }
    for separation in [-1e-9, f64::NAN, f64::INFINITY] {
        assert!(Query { separation, ..query }.ask().is_err() && MeshSweep::new().with_separation(separation).is_err());
    }
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn published_queries_have_no_miss_no_late_time_and_no_false_hit() {
    for ((name, kind), hits) in data::QUERY_FILES.into_iter().zip([248, 187, 27, 107, 4650]) {
        let cases = data::queries(name, kind);
        assert_eq!(cases.iter().filter(|case| case.hits).count(), hits);
        for (at, case) in cases.iter().enumerate() {
            assert_eq!(case.query.ask().unwrap().is_some(), case.hits, "{name} {at}");
            if case.time.is_some() {
                assert_time(case.query.ask(), case.time);
            }
            // This holds the oracle to the published answers too.
            if at % 8 == 0 {
                assert_ne!(judge(&case.query), Outcome::NearMiss);
            }
        }
    }
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn cloth_ball_has_its_published_impacts() {
    let found = impacts(MeshSweep::new(), &data::cloth("cloth-ball"));
    let vertices = found.iter().filter(|impact| matches!(impact.1, ElementPair::VertexFace { .. })).count();
    assert_eq!((vertices, found.len() - vertices), (19_032, 94_822));
}

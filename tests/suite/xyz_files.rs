//! The XYZ reader, on files as the specification allows them and as programs and people write them.

use crate::xyz::{self, Frame};
use approx::assert_relative_eq;
use sweptgrid::Boundary;

const PLAIN: &str = "2\nLattice=\"9 0 0 0 8 0 0 0 7\" Properties=species:S:1:pos:R:3:radius:R:1 pbc=\"T F T\"\nA 1 2 3 0.5\nB 4 5 6.5 0.25\n";

#[test]
fn ways_of_saving_read_alike() {
    let expected = xyz::read(PLAIN.as_bytes()).unwrap();
    assert_eq!((expected.particles[1].position, expected.particles[1].radius), ([4.0, 5.0, 6.5], Some(0.25)));
    assert_eq!(expected.boundary.periods(), [Some(9.0), None, Some(7.0)]);
    let reordered = "2\nproperties=Radius:R:1:id:I:1:pos:R:3:species:S:1 PBC='T F T' lattice = \"9 0 0 0 8 0 0 0 7\"\n5e-1 1 1 2 3 A\n0.25 2 4 5 0.65D1 B # last";
    let variants = [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(' ', "\t"),
        format!("\u{feff}{PLAIN}\n\n \n"),
        PLAIN.repeat(2),
        reordered.into(),
    ];
    for text in variants {
        assert_eq!(xyz::read(text.as_bytes()).as_ref(), Ok(&expected), "{text}");
    }
    let utf16: Vec<_> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(xyz::read(&utf16).as_ref(), Ok(&expected));
    let big_endian: Vec<_> = utf16.chunks(2).flat_map(|two| [two[1], two[0]]).collect();
    assert_eq!(xyz::read(&big_endian), Ok(expected));
    assert_eq!(xyz::read(b"1\n\nAr 1 2 3").unwrap().particles[0].radius, None);
}

#[test]
fn a_broken_file_gets_its_line_and_the_cause() {
    let faults = [
        ("2\n", "two\n", "line 1: expected the number"),
        ("2\n", "3\n", "line 5: the file ends after 2 of 3"),
        ("2\n", "1\n", "line 4: there are more particles"),
        ("9 0 0", "0 4 0", "line 2: Lattice has edges that are parallel"),
        ("9 0 0", "0 0 0", "line 2: Lattice has no length on edge 1"),
        ("9 0 0", "9 0", "line 2: Lattice has 8 numbers"),
        ("\"9 0 0 0 8 0 0 0 7\"", "9 0 0 0 8 0 0 0 7", "line 2: Lattice has 1 numbers"),
        ("7\"", "7", "line 2: Lattice opens a quote"),
        ("pbc", "pbc=F pbc", "line 2: pbc is given twice"),
        ("T F T", "T F", "line 2: pbc has 2 flags"),
        ("pbc", "Origin=\"1 2\" pbc", "line 2: Origin has 2 numbers"),
        ("pbc", "sweptgrid_trajectory=2 pbc", "line 2: sweptgrid_trajectory is \"2\""),
        ("radius:R:1", "velo:R:1", "line 2: Properties gives velo 1 columns"),
        ("radius:R:1", "radius:R", "line 2: Properties has \"radius:R\""),
        ("radius:R:1", "Z:I:1", "line 3: Z is \"0.5\""),
        ("0.25\n", "0.25\nVEC2 0 1 0\n", "line 5: found VEC2"),
        ("0.25\n", "0.25\nVEC1 0 1\n", "line 5: VEC1 has 2 numbers"),
        ("2\n", "99999999999999\n", "line 5: the file ends after 2 of"),
        ("pos:R:3", "place:R:3", "line 2: Properties has no pos"),
        ("6.5", "6,5", "line 4: the position is \"6,5\""),
        ("6.5", "nan", "line 4: the position is \"nan\""),
        (" 0.5", "", "line 3: expected 5 columns, found 4"),
        ("0.25", "-0.25", "line 4: the radius is -0.25"),
    ];
    for (good, bad, message) in faults {
        let error = xyz::read(PLAIN.replacen(good, bad, 1).as_bytes()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

fn read(text: &str) -> Frame {
    xyz::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn species(frame: &Frame) -> Vec<&str> {
    frame.particles.iter().map(|particle| &*particle.species).collect()
}

fn has_note(frame: &Frame, words: &str) -> bool {
    frame.notes.iter().any(|note| note.contains(words))
}

#[test]
fn momenta_are_divided_by_the_elements_mass() {
    let frame = read(include_str!("xyz/momenta.xyz"));
    assert_eq!(frame.particles.len(), 32);
    for particle in frame.particles {
        assert_eq!(particle.mass, Some(63.546));
        assert_relative_eq!(particle.velocity.unwrap()[0].abs(), 0.1, epsilon = 1e-12);
    }
}

#[test]
fn the_samples_have_their_cells() {
    let side = 5.415;
    let slanted = Boundary::triclinic([0.0; 3], [[0.0, side, side], [side, 0.0, side], [side, side, 0.0]].map(Some));
    for (text, count, boundary) in [
        (include_str!("xyz/quoted_note.xyz"), 4, Boundary::from([3.61; 3])),
        (include_str!("xyz/origin_word.xyz"), 4, Boundary::from([3.61; 3])),
        (include_str!("xyz/vec_lines.xyz"), 4, Boundary::from([3.61; 3])),
        (include_str!("xyz/spaced_matrix.xyz"), 2, Boundary::from([10.0; 3])),
        (include_str!("xyz/primitive.xyz"), 27, slanted),
    ] {
        let frame = read(text);
        assert_eq!((frame.particles.len(), frame.boundary), (count, boundary), "{text}");
    }
}

#[test]
fn atomic_numbers_give_species_and_masses() {
    let frame = read(include_str!("xyz/atomic_numbers.xyz"));
    assert_eq!(species(&frame), ["Ar", "H"]);
    assert_relative_eq!(frame.particles[0].mass.unwrap(), 39.95, epsilon = 0.01);
    assert_eq!(species(&read("2\n\n18 0 0 0\n1 1 1 1")), ["Ar", "H"]);
    assert_eq!(species(&read("2\nProperties=type:I:1:Z:I:1:pos:R:3\n1 18 0 0 0\n2 1 1 1 1")), ["Ar", "H"]);
}

#[test]
fn labels_and_type_numbers_are_no_elements() {
    for (text, names) in [
        ("2\n\nA 0 0 0\nB 1 1 1", ["A", "B"]),
        ("2\nAtoms. Timestep: 0\n1 0 0 0\n2 1 1 1", ["1", "2"]),
        ("2\nProperties=type:I:1:z:I:1:pos:R:3\n1 6 0 0 0\n2 6 1 1 1", ["1", "2"]),
        ("2\nProperties=species:S:1:pos:R:3\n1 0 0 0\n2 1 1 1", ["1", "2"]),
    ] {
        let frame = read(text);
        assert_eq!((species(&frame), frame.particles[1].mass), (names.into(), None), "{text}");
    }
    assert!(has_note(&read("2\n\nA 0 0 0\nB 1 1 1"), "A is no element"));
    assert_eq!(read("2\n\nX 0 0 0\nCU 1 1 1").particles[1].mass, Some(63.546));
}

#[test]
fn other_keys_neither_hide_nor_fake_the_cell() {
    let expected = read(PLAIN);
    for other in [
        r#"note="say \"hi\" pbc=F Lattice=\"1 1 1\"""#,
        r#""odd pbc=F key" = 1 relaxed energy = -1.5d0"#,
        r#"data="_JSON {\"pbc\": [1]}" list=["a ] pbc=F", "b"] old={a pbc=F} single='a pbc=F'"#,
        r#"Bob's 5" disc, "never closed"#,
        r"path=C:\runs\ query=pbc=F",
        "empty=",
        r#"lattice=fcc properties=elastic origin="2020 survey" superLattice="1 1 1""#,
    ] {
        for key in ["Lattice", "pbc"] {
            assert_eq!(read(&PLAIN.replace(key, &format!("{other} {key}"))), expected, "{other}");
        }
    }
}

#[test]
fn every_style_of_array_gives_the_same_cell() {
    let expected = read(PLAIN);
    for lattice in [
        "{9 0 0 0 8 0 0 0 7}",
        "[9,0,0,0,8,0,0,0,7]",
        "[[9, 0, 0],[0, 8, 0] , [0, 0, 7] ]",
        "[9, 8, 7]",
        "\" 0.9D1 0 0 5e-16 +8. 0 0 0 7 \"",
    ] {
        for pbc in ["[T, F, T]", "{True false TRUE}", "\"1 0 1\""] {
            let text = PLAIN.replace("\"9 0 0 0 8 0 0 0 7\"", lattice).replace("\"T F T\"", pbc);
            assert_eq!(read(&text.replace("Lattice=", "\"Lattice\" = ")), expected, "{text}");
        }
    }
}

#[test]
fn a_cell_may_lack_edges() {
    let (a, b) = (Some([3.0, 0.0, 0.0]), Some([1.0, 2.0, 0.0]));
    for (text, edges) in [
        ("1\nLattice=\"3 0 0 1 2 0 0 0 0\" pbc=\"T T F\"\nC 0 0 0", [a, b, None]),
        ("1\n\nC 0 0 0\nVEC1 3 0 0\nVEC2 1 2 0\n1\n\nC 0 0 0", [a, b, None]),
        ("1\n\nC 0 0 0\nVEC1 1 2 0", [b, None, None]),
        ("1\npbc=\"T T T\"\nC 0 0 0", [None; 3]),
        ("1\nsilicon, lattice=5.43\nSi 0 0 0", [None; 3]),
    ] {
        let frame = read(text);
        assert_eq!((frame.lattice.edges, frame.boundary), (edges, Boundary::triclinic([0.0; 3], edges)), "{text}");
    }
}

#[test]
fn every_name_for_motion_gives_the_same_velocity() {
    let particle = |properties: &str, row: &str| {
        read(&format!("1\nProperties=fixed:L:1:colour:S:1:species:S:1:pos:R:3:{properties}\nT #f00 H 0 0 0 {row}"))
    };
    for (properties, row) in [
        ("velo:R:3", "1 2 3"),
        ("vel:R:3", "1 2 3"),
        ("velocities:I:3", "1 2 3"),
        ("momenta:R:3:masses:R:1", "2 4 6 2"),
        ("mass:R:1:momenta:R:3", "2 2 4 6"),
        ("velo:R:3:momenta:R:3", "1 2 3 1.00800001 2.016 3.024"),
    ] {
        let frame = particle(properties, row);
        assert_eq!((frame.particles[0].velocity, frame.notes.len()), (Some([1.0, 2.0, 3.0]), 0), "{properties}");
    }
    let edited = particle("velo:R:3:momenta:R:3:masses:R:1", "9 9 9 2 4 6 2");
    assert!(edited.particles[0].velocity == Some([1.0, 2.0, 3.0]) && has_note(&edited, "the momenta were taken"));
}

#[test]
fn unnamed_columns_are_read_with_a_note() {
    let charges = include_str!("xyz/charges.xyz");
    for (text, radius, velocity, note) in [
        (charges, Some(0.8), None, "the fifth column was taken as a radius"),
        (&charges.replace("0.4", "-0.4"), None, None, "were not read"),
        ("1\n\nO 0 0 0 1 2 3", None, Some([1.0, 2.0, 3.0]), "as a velocity"),
        ("1\n\nO 0 0 0 4 1 2 3", Some(4.0), Some([1.0, 2.0, 3.0]), "as a velocity"),
        ("1\n\nO 0 0 0 T T F", None, None, "were not read"),
    ] {
        let frame = read(text);
        assert_eq!((frame.particles[0].radius, frame.particles[0].velocity), (radius, velocity), "{text}");
        assert!(has_note(&frame, note), "{text}");
    }
    assert!(xyz::read(b"1\n\n0.5 1 2 3").unwrap_err().contains("Properties="));
}

#[test]
fn frames_count_from_either_end() {
    let text = "1\n\nA 0 0 0\n2\n\nB 0 0 0\nB 1 1 1\n\n1\n\nC 0 0 0\n";
    let first_name =
        |text: &str, index| xyz::read_frame(text.as_bytes(), index).map(|frame| species(&frame)[0].to_owned());
    assert_eq!([0, 1, 2, -1, -3].map(|index| first_name(text, index).unwrap()), ["A", "B", "C", "C", "A"]);
    for index in [3, -4, isize::MAX, isize::MIN] {
        assert!(first_name(text, index).unwrap_err().ends_with("the last is 2"));
    }
    let cut = &text[..text.len() - 4];
    assert!(first_name(cut, 1).is_ok() && first_name(cut, -1).unwrap_err().starts_with("line 11"));
}

#[test]
fn a_file_that_is_cut_anywhere_is_read_or_refused_by_line() {
    let text = PLAIN.replace("pbc", "é=“é” a=[\"\\\"\"] pbc") + "VEC1 1 0 0";
    for end in 0..text.len() {
        assert!(xyz::read(&text.as_bytes()[..end]).err().is_none_or(|error| error.starts_with("line ")));
    }
}

#[test]
fn trajectories_of_each_version_open_whole() {
    for text in [include_str!("xyz/trajectory_v0.xyz"), include_str!("xyz/trajectory_v1.xyz")] {
        let rows: Vec<_> = text.lines().collect();
        assert_eq!(rows.len(), 15);
        for (index, rows) in (0..).zip(rows.chunks(5)) {
            let frame = xyz::read_frame(text.as_bytes(), index).unwrap();
            assert_eq!(frame.boundary, Boundary::new([-1.0, 0.0, 0.0], [Some(6.0), None, Some(4.0)]));
            assert_eq!((species(&frame), frame.notes.len()), (vec!["Cu", "A", "B"], 0));
            for (particle, row) in frame.particles.iter().zip(&rows[2..]) {
                let written: Vec<f64> = row.split(' ').skip(1).take(8).map(|field| field.parse().unwrap()).collect();
                let sizes = [particle.radius.unwrap(), particle.mass.unwrap()];
                assert_eq!([&particle.position[..], &particle.velocity.unwrap(), &sizes].concat(), written);
            }
        }
    }
}

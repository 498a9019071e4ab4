//! The examples' readers, on files as people save them.

use crate::{boxes, checkpoint, obj, trajectory, xyz};
use sweptgrid::{Aabb, Ray, RigidBody};

const PLAIN: &str = "2\nLattice=\"9 0 0 0 8 0 0 0 7\" Properties=species:S:1:pos:R:3:radius:R:1 pbc=\"T F T\"\nA 1 2 3 0.5\nB 4 5 6.5 0.25\n";

#[test]
fn ways_of_saving_read_alike() {
    let expected = xyz::read(PLAIN.as_bytes()).unwrap();
    assert_eq!((expected.particles[1].position, expected.particles[1].radius), ([4.0, 5.0, 6.5], Some(0.25)));
    assert_eq!(expected.boundary.periods(), [Some(9.0), None, Some(7.0)]);
    let reordered = "2\nproperties=Radius:R:1:id:I:1:pos:R:3:species:S:1 PBC='T F T' lattice = \"9 0 0 0 8 0 0 0 7\"\n5e-1 1 1 2 3 A\n0.25 2 4 5 0.65D1 B # last";
    let variants = [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace(' ', "\t"),
        format!("\u{feff}{PLAIN}\n\n \n"),
        PLAIN.repeat(2),
        reordered.into(),
    ];
    for text in variants {
        assert_eq!(xyz::read(text.as_bytes()).as_ref(), Ok(&expected), "{text}");
    }
    let utf16: Vec<_> = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(xyz::read(&utf16), Ok(expected));
    assert_eq!(xyz::read(b"1\n\nAr 1 2 3").unwrap().particles[0].radius, None);
}

#[test]
fn a_broken_file_gets_its_line_and_the_cause() {
    let faults = [
        ("2\n", "two\n", "line 1: expected the number"),
        ("2\n", "3\n", "line 5: the file ends after 2 of 3"),
        ("2\n", "1\n", "line 4: there are more particles"),
        ("9 0 0", "9 1 0", "line 2: Lattice is slanted"),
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

#[test]
fn a_written_frame_reads_back() {
    let (frame, mut text) = (xyz::read(PLAIN.as_bytes()).unwrap(), Vec::new());
    let bodies =
        frame.particles.iter().map(|particle| RigidBody::sphere(particle.position, 0.1).with_velocity([0.1, 0.2, 0.3]));
    trajectory::write(&mut text, &frame, bodies, 1.5).unwrap();
    let back = xyz::read(&text).unwrap();
    assert_eq!(
        (back.boundary, back.particles[1].position, back.particles[1].velocity),
        (frame.boundary, [4.0, 5.0, 6.5], Some([0.1, 0.2, 0.3]))
    );
}

#[test]
fn boxes_read_alike_however_a_spreadsheet_saved_them() {
    let expected = vec![Aabb::new([0.0, 1.0, 2.0], [3.0, 4.0, 5.5]), Aabb::new([-1.0; 3], [1e3; 3])];
    for text in [
        "0,1,2,3,4,5.5\n-1,-1,-1,1e3,1e3,1e3",
        "\u{feff}My boxes\r\n\r\n0; 1; 2; 3; 4; 5,5;\r\n;;;;;;\r\n-1;-1;-1;1000;1000;1000;\r\n",
        "# x0 x1 y0 y1 z0 z1\n0 3 1 4 2 5.5\n-1 1e3 -1 1e3 -1 1e3\n",
        "# note\n0  1 2 3 4 5.5\n  -1 -1 -1 1e3 1e3 1e3\n",
        "name,X Min,X Max,y_min,y_max,\"min.z\",MaxZ\n\"a, b\",0,3,1,4,2,5.5\nc,-1,1e3,-1,1e3,-1,1e3\n",
        "x1\ty1\tz1\tx2\ty2\tz2\n0\t1\t2\t3\t4\t5.5\n-1\t-1\t-1\t1e3\t1e3\t1e3\n",
    ] {
        assert_eq!(boxes::read(text.as_bytes()).as_ref(), Ok(&expected), "{text}");
    }
    for (text, cause) in [
        ("0,0,0,1,1,1\n\n0,0,0,1,1\n", "line 3: expected 6 numbers, found 5"),
        ("0,0,0,1,one,1\n", "line 1: max y is \"one\""),
        ("0,0,2,1,1,1\n", "line 1: min z is 2, which is above max z"),
        ("minx,miny,minz,maxx,maxy,depth\n0,0,0,1,1,1\n", "line 1: the header has no column for max z"),
        ("cx,cy,cz,hx,hy,hz\n0,0,0,1,1,1\n", "line 1: min x is \"cx\""),
        ("0,0,0,1,1,1\n#REF!,0,0,1,1,1\n", "line 2: min x is \"#REF!\""),
        ("0,0,0,1,1\n", "line 1: expected 6 numbers, found 5"),
        ("\n", "there are no boxes"),
    ] {
        let error = boxes::read(text.as_bytes()).unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
}

#[test]
fn an_obj_file_keeps_its_notch_however_it_is_saved() {
    let yard = include_str!("../../examples/character/yard.obj");
    let mesh = obj::read(yard.as_bytes()).unwrap();
    let is_floor = |x, z| Ray::new([x, 9.0, z], [0.0, -1.0, 0.0]).hit(&RigidBody::mesh([0.0; 3], &mesh)).is_some();
    assert!(mesh.triangle_count() == 16 && is_floor(1.0, 5.0) && !is_floor(2.5, 2.5));
    let dressed = format!("mtllib gone.mtl\nvt 0\nvn -nan(ind) 1 0\nusemtl\nf\n{yard}l 1 2\n")
        .replace("f 1 6 8 7", "s 1\nf 1/1/1 6/1/1 \\\n8/1/1 7/1/1 # wall");
    for text in [format!("\u{feff}{}", yard.replace('\n', "\r\n")), yard.replace(' ', "\t"), dressed] {
        assert_eq!(obj::read(text.as_bytes()).unwrap(), mesh, "{text}");
    }
    for (from, to, cause) in [
        ("v 6 0 2", "v 6 0,5 2", "line 5: position"),
        ("f 1 6 8 7", "f 1 6 8 77", "out of bounds"),
        ("v 6 0 2", "v 6 nan 2", "face 0"),
        ("f ", "# ", "no faces"),
    ] {
        let error = obj::read(yard.replace(from, to).as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_checkpoint_of_version_1_resumes_however_it_was_saved_since() {
    const V1: &str = include_str!("simulate_v1.json");
    for text in [V1.into(), format!("\u{feff}{}", V1.replace('\n', "\r\n"))] {
        let (setting, mut stepper) = checkpoint::read(text.as_bytes()).unwrap();
        assert_eq!((setting.species.join(" "), setting.gravity, stepper.time()), ("A B".into(), 5.0, 1.0));
        assert!(stepper.advance(5.0).unwrap().collisions > 0);

        let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("checkpoint.json");
        checkpoint::write(&path, &setting, &stepper).unwrap();
        assert!(checkpoint::read(&std::fs::read(path).unwrap()).unwrap().1.bodies().eq(stepper.bodies()));
    }
    for (bytes, cause) in [(PLAIN.as_bytes(), "not a checkpoint"), (&V1.as_bytes()[..500], "EOF")] {
        assert!(checkpoint::read(bytes).unwrap_err().contains(cause));
    }
}

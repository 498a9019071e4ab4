//! The examples' readers of boxes and meshes, on files as people save them.

use crate::{boxes, obj};
use sweptgrid::{Aabb, Ray, RigidBody};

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

//! A level from a Wavefront OBJ file.

use earcut::{Earcut, utils3d::project3d_to_2d};
use std::error::Error;
use sweptgrid::TriangleMesh;

/// All the faces of all its objects. Materials, lines and points are passed over.
pub fn read(bytes: &[u8]) -> Result<TriangleMesh<f32>, Box<dyn Error>> {
    let (text, options) = (crate::text::decode(bytes), tobj::LoadOptions::default());
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))
        .map_err(|error| format!("it isn't OBJ: {error}"))?;
    let mut corners = Vec::new();
    for tobj::Mesh { positions, indices, face_arities, .. } in models.iter().map(|model| &model.mesh) {
        let mut points = indices.iter().map(|&index| positions.as_chunks().0[index as usize]);
        // A mesh of triangles alone has no arities.
        for arity in face_arities.iter().copied().chain(std::iter::repeat(3)) {
            let polygon: Vec<[f32; 3]> = points.by_ref().take(arity as usize).collect();
            if polygon.is_empty() {
                break;
            }
            corners.extend(triangulated(&polygon).into_iter().map(|corner| polygon[corner as usize]));
        }
    }
    if corners.is_empty() {
        return Err("it has no faces".into());
    }
    let faces: Vec<_> = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Ok(TriangleMesh::new(&corners, &faces)?)
}

/// Three corners for each triangle. The reader's own fans would fill the notch of an L-shaped floor.
fn triangulated(polygon: &[[f32; 3]]) -> Vec<u32> {
    let (mut flat, mut corners) = (Vec::new(), Vec::new());
    let wide: Vec<_> = polygon.iter().map(|point| point.map(f64::from)).collect();
    if polygon.len() > 3
        && wide.as_flattened().iter().all(|x| x.is_finite())
        && project3d_to_2d(&wide, wide.len(), &mut flat)
    {
        Earcut::new().earcut(flat, &[], &mut corners);
    }
    if corners.is_empty() {
        corners.extend((2..polygon.len() as u32).flat_map(|k| [0, k - 1, k]));
    }
    corners
}

//! A level from a Wavefront OBJ file.

use earcut::{Earcut, utils3d::project3d_to_2d};
use std::error::Error;
use sweptgrid::TriangleMesh;

/// Its vertices and faces alone, each on the line where it ends. Exporters write normals, textures and
/// materials that the reader would refuse, and that a level has no use for.
fn geometry(text: &str) -> String {
    let (mut lines, mut statement) = (Vec::new(), String::new());
    for line in text.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end()) {
        statement = format!("{statement} {}", line.trim_end_matches('\\'));
        let whole = if line.ends_with('\\') { String::new() } else { std::mem::take(&mut statement) };
        let words: Vec<_> = whole.split_whitespace().filter_map(|word| word.split('/').next()).collect();
        lines.push(match words[..] {
            ["v", ..] => words[..words.len().min(4)].join(" "),
            ["f", _, _, _, ..] => words.join(" "),
            _ => String::new(),
        });
    }
    lines.join("\n") + "\n"
}

/// All the faces of all its objects.
pub fn read(bytes: &[u8]) -> Result<TriangleMesh<f32>, Box<dyn Error>> {
    let text = geometry(&crate::text::decode(bytes));
    let mut rest = text.as_bytes();
    let (models, _) =
        tobj::load_obj_buf(&mut rest, &Default::default(), |_| Ok(Default::default())).map_err(|error| {
            let line = text[..text.len() - rest.len()].lines().count();
            // Indices are checked only at the end.
            if error == tobj::LoadError::FaceVertexOutOfBounds {
                error.to_string()
            } else {
                format!("line {line}: {error}")
            }
        })?;
    let mut corners = Vec::new();
    for tobj::Mesh { positions, indices, face_arities, .. } in models.iter().map(|model| &model.mesh) {
        let mut points = indices.iter().map(|&index| positions.as_chunks().0[index as usize]);
        // A mesh of triangles alone has no arities.
        for arity in if face_arities.is_empty() { vec![3; indices.len() / 3] } else { face_arities.clone() } {
            let polygon: Vec<[f32; 3]> = points.by_ref().take(arity as usize).collect();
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

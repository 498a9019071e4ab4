//! Deforming meshes.

use crate::random::Vec3;

#[derive(Clone, Debug, Default)]
pub struct Cloth {
    pub start: Vec<[f64; 3]>,
    pub end: Vec<[f64; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Cloth {
    /// Adds a sheet of `side` by `side` squares. `place` gives the start and the end of the vertex in a column and row.
    pub fn with_sheet(mut self, side: u32, mut place: impl FnMut(f64, f64) -> [Vec3; 2]) -> Self {
        for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
            let (corner, [start, end]) = (self.start.len() as u32, place(column.into(), row.into()));
            self.start.push(start.into());
            self.end.push(end.into());
            if row < side && column < side {
                self.faces
                    .extend([[corner, corner + 1, corner + side + 2], [corner, corner + side + 2, corner + side + 1]]);
            }
        }
        self
    }

    /// A rippled sheet that falls through a flat one, and drifts as it does.
    pub fn two_sheets(side: u32) -> Self {
        Self::default().with_sheet(side, |x, y| [Vec3::new(x, y, 0.0); 2]).with_sheet(side, |x, y| {
            let start = Vec3::new(x + 0.31, y + 0.17, 0.6 + 0.2 * (0.7 * x).sin() * (0.9 * y).cos());
            [start, start + Vec3::new(0.2 * (0.3 * y).sin(), 0.1, -1.0)]
        })
    }

    /// Maps each point, given 0 for its start or 1 for its end.
    pub fn mapped(mut self, map: impl Fn(Vec3, f64) -> Vec3) -> Self {
        for (points, time) in [(&mut self.start, 0.0), (&mut self.end, 1.0)] {
            points.iter_mut().for_each(|point| *point = map((*point).into(), time).into());
        }
        self
    }

    /// Each once and in order, with the smaller index first.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        let sides = self.faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|[a, b]| a != b);
        let mut edges: Vec<_> = sides.map(|[a, b]| [a.min(b) as usize, a.max(b) as usize]).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}

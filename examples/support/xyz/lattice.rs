//! A frame's cell: from `Lattice`, `Origin` and `pbc`, or from `VEC` lines.

use super::comment::{Comment, Entry};
use super::{Line, at, fields, number, vector};
use sweptgrid::Boundary;
use sweptgrid::nalgebra::Vector3;

/// Below this share of the edges, a component or a volume is the rounding of a cell that was made from angles.
const NOISE: f64 = 1e-12;

/// The edges that are given are independent, and every periodic edge is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lattice {
    pub origin: [f64; 3],
    pub edges: [Option<[f64; 3]>; 3],
    pub periodic: [bool; 3],
}

impl Lattice {
    pub fn boundary(&self) -> Boundary<f64> {
        Boundary::triclinic(self.origin, [0, 1, 2].map(|a| self.edges[a].filter(|_| self.periodic[a])))
    }

    pub(super) fn from_comment(comment: &Comment, notes: &mut Vec<String>) -> Result<Self, String> {
        let rows = match comment.get("Lattice")? {
            Some(entry) if is_remark(entry, "Lattice") => {
                notes.push(format!("{}={} is no cell, so space is open", entry.key, entry.value));
                return Ok(Self::default());
            }
            Some(entry) => read_rows(&entry.items())?,
            None => {
                let flags = comment.get("pbc").ok().flatten().and_then(|entry| read_flags(&entry.items()).ok());
                if flags.is_some_and(|flags| flags.contains(&true)) {
                    notes.push("pbc comes with no Lattice, so it is ignored".into());
                }
                return Ok(Self::default());
            }
        };
        let edges = checked(rows).map_err(|cause| format!("Lattice {cause}"))?;
        let flags = comment.get("pbc")?.map(|entry| read_flags(&entry.items())).transpose()?;
        let periodic = flags.unwrap_or(edges.map(|edge| edge.is_some()));
        if let Some(a) = (0..3).find(|&a| periodic[a] && edges[a].is_none()) {
            return Err(format!("Lattice has no length on edge {}, which pbc makes periodic", a + 1));
        }
        let origin = comment.get("Origin")?.filter(|entry| !is_remark(entry, "Origin"));
        let origin = origin.map_or(Ok([0.0; 3]), |entry| vector(&entry.items(), "Origin"))?;
        Ok(Self { origin, edges, periodic })
    }

    /// `VEC` lines give the periodic edges, and take the place of a `Lattice`.
    pub(super) fn set_vectors(&mut self, lines: &[Line]) -> Result<(), String> {
        let Some(&(last, _)) = lines.last() else { return Ok(()) };
        let mut rows = [[0.0; 3]; 3];
        for (a, &(line, text)) in lines.iter().enumerate() {
            let (row, name): (Vec<_>, _) = (fields(text).collect(), format!("VEC{}", a + 1));
            if a >= 3 || !row[0].eq_ignore_ascii_case(&name) {
                return Err(at(line)(format!("found {}, but the edges are VEC1 to VEC3, in that order", row[0])));
            }
            rows[a] = vector(&row[1..], &name).map_err(at(line))?;
        }
        self.edges = checked(rows).map_err(|cause| at(last)(format!("the cell {cause}")))?;
        self.periodic = self.edges.map(|edge| edge.is_some());
        Ok(())
    }
}

pub(super) fn is_vector(line: &str) -> bool {
    let split = fields(line).next().and_then(|name| name.split_at_checked(3));
    split.is_some_and(|(word, index)| word.eq_ignore_ascii_case("VEC") && index.parse::<u8>().is_ok())
}

/// As in `origin=database` and `lattice=5.43`. A lone number under the format's own key is an array without quotes.
fn is_remark(entry: &Entry, key: &str) -> bool {
    let items = entry.items();
    let numbers = items.iter().filter(|item| number(item, key).is_ok()).count();
    numbers == 0 || (numbers == 1 && (entry.key != key || items.len() > 1))
}

/// Three edges, or the three sides of an upright box.
fn read_rows(items: &[&str]) -> Result<[[f64; 3]; 3], String> {
    let numbers = items.iter().map(|item| number(item, "Lattice")).collect::<Result<Vec<_>, _>>()?;
    match numbers.len() {
        9 => Ok([0, 3, 6].map(|row| [0, 1, 2].map(|a| numbers[row + a]))),
        3 => Ok([0, 1, 2].map(|a| Vector3::ith(a, numbers[a]).into())),
        count => Err(format!("Lattice has {count} numbers, but needs 9, in quotes and with points for decimals")),
    }
}

fn read_flags(items: &[&str]) -> Result<[bool; 3], String> {
    let flag = |item: &&str| match item.trim_matches('.').to_ascii_lowercase().as_str() {
        "t" | "true" | "1" => Ok(true),
        "f" | "false" | "0" => Ok(false),
        _ => Err(format!("pbc has {item:?}, where T or F belongs")),
    };
    match items.iter().map(flag).collect::<Result<Vec<_>, _>>()?[..] {
        [all] => Ok([all; 3]),
        [a, b, c] => Ok([a, b, c]),
        _ => Err(format!("pbc has {} flags, but needs 3", items.len())),
    }
}

/// A row of zeros is no edge.
fn checked(rows: [[f64; 3]; 3]) -> Result<[Option<[f64; 3]>; 3], &'static str> {
    let edges = rows.map(|row| {
        let size = Vector3::from(row).amax();
        (size > 0.0).then(|| row.map(|x| if x.abs() > NOISE * size { x } else { 0.0 }))
    });
    let directions: Vec<_> = edges.into_iter().flatten().map(Vector3::from).map(|edge| edge / edge.amax()).collect();
    let spanned = match directions[..] {
        [a, b, c] => a.cross(&b).dot(&c).abs(),
        [a, b] => a.cross(&b).norm(),
        _ => 1.0,
    };
    if spanned > NOISE { Ok(edges) } else { Err("has edges that are parallel or lie in one plane") }
}

//! Reads XYZ and extended XYZ, by the specification of libAtoms/extxyz and as ASE and OVITO write them.

mod columns;
mod comment;
pub mod elements;
mod lattice;

use super::text::{decode, number};
use columns::Columns;
use comment::Comment;
pub use lattice::Lattice;
use sweptgrid::Boundary;

/// The key that marks a trajectory of `simulate`, and the version of its form. The first form had no key.
pub const VERSION: (&str, u32) = ("sweptgrid_trajectory", 1);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particle {
    pub species: String,
    /// 0 if it is no element.
    pub atomic_number: usize,
    pub position: [f64; 3],
    pub velocity: Option<[f64; 3]>,
    pub angular_velocity: Option<[f64; 3]>,
    pub radius: Option<f64>,
    /// The file's, or else its element's.
    pub mass: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub particles: Vec<Particle>,
    /// The periodic part of the lattice.
    pub boundary: Boundary<f64>,
    pub lattice: Lattice,
    /// What the reading had to assume, for the user to see.
    pub notes: Vec<String>,
}

/// The first frame. An error gives the line number and the cause.
pub fn read(bytes: &[u8]) -> Result<Frame, String> {
    read_frame(bytes, 0)
}

/// Frames count from 0, or back from -1, which is the last. Nothing after the frame is read.
pub fn read_frame(bytes: &[u8], index: isize) -> Result<Frame, String> {
    let text = decode(bytes);
    let lines: Vec<Line> = (1..).zip(text.lines()).collect();
    let (mut rest, mut starts) = (without_blanks(&lines), Vec::new());
    if rest.is_empty() {
        return Err("line 1: the file is empty".into());
    }
    while !rest.is_empty() {
        starts.push(rest);
        let frame = take_frame(&mut rest)?;
        if usize::try_from(index) == Ok(starts.len() - 1) {
            return Ok(frame);
        }
    }
    match starts.len().checked_add_signed(index).and_then(|index| starts.get_mut(index)) {
        Some(start) => take_frame(start),
        None => Err(format!("there is no frame {index}: the first is 0, and the last is {}", starts.len() - 1)),
    }
}

/// With its number.
type Line<'a> = (usize, &'a str);

fn at(line: usize) -> impl Fn(String) -> String {
    move |cause| format!("line {line}: {cause}")
}

/// A `#` starts a remark.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|field| !field.starts_with('#'))
}

fn without_blanks<'a>(lines: &'a [Line<'a>]) -> &'a [Line<'a>] {
    &lines[lines.iter().take_while(|(_, line)| fields(line).next().is_none()).count()..]
}

/// Takes the next line if it is `wanted`. `rest` starts at no blank line, before and after.
fn take_line<'a>(rest: &mut &'a [Line<'a>], wanted: impl Fn(&str) -> bool) -> Option<Line<'a>> {
    let (&line, later) = rest.split_first().filter(|((_, line), _)| wanted(line))?;
    *rest = without_blanks(later);
    Some(line)
}

fn take_frame<'a>(rest: &mut &'a [Line<'a>]) -> Result<Frame, String> {
    let (start, first) = rest[0];
    let count = fields(first).next().and_then(|count| count.parse::<usize>().ok()).ok_or_else(|| {
        let found: String = first.trim().chars().take(60).collect();
        at(start)(format!("expected the number of particles, found {found:?}"))
    })?;
    let (header, comment) = rest.get(1).copied().unwrap_or((start + 1, ""));
    *rest = without_blanks(rest.get(2..).unwrap_or_default());
    let (comment, mut notes) = (Comment::new(comment), Vec::new());
    check_version(&comment).map_err(at(header))?;
    let mut lattice = Lattice::from_comment(&comment, &mut notes).map_err(at(header))?;
    let named = Columns::from_properties(&comment).map_err(at(header))?;

    let rows: Vec<_> = (0..count).map_while(|_| take_line(rest, |line| !lattice::is_vector(line))).collect();
    let columns = named.map_or_else(|| Columns::plain(&rows, &comment, &mut notes), Ok)?;
    let particles = columns.read(&rows, &mut notes)?;
    if particles.len() < count {
        let last = rows.last().map_or(header, |row| row.0);
        return Err(at(last + 1)(format!("the file ends after {} of {count} particles", particles.len())));
    }

    let vectors: Vec<_> = std::iter::from_fn(|| take_line(rest, lattice::is_vector)).collect();
    lattice.set_vectors(&vectors)?;
    if let Some((line, _)) = take_line(rest, |line| columns.has_position(line)) {
        return Err(at(line)(format!("there are more particles than the {count} that line {start} gives")));
    }
    Ok(Frame { particles, boundary: lattice.boundary(), lattice, notes })
}

fn check_version(comment: &Comment) -> Result<(), String> {
    let (key, latest) = VERSION;
    match comment.get(key)? {
        Some(entry) if !entry.value.parse().is_ok_and(|version: u32| version <= latest) => {
            Err(format!("{key} is {:?}, but this release reads only up to version {latest}", entry.value))
        }
        _ => Ok(()),
    }
}

fn vector(fields: &[&str], name: &str) -> Result<[f64; 3], String> {
    let numbers = fields.iter().map(|field| number(field, name)).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| format!("{name} has {} numbers, but needs 3", fields.len()))
}

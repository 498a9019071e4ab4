//! Reads the first frame of an XYZ or extended XYZ file.

use super::text::{decode, number};
use sweptgrid::Boundary;

#[derive(Debug, Default, PartialEq)]
pub struct Particle {
    pub species: String,
    pub position: [f64; 3],
    pub velocity: Option<[f64; 3]>,
    pub radius: Option<f64>,
    pub mass: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub particles: Vec<Particle>,
    pub boundary: Boundary<f64>,
    /// The sides of the file's cell, periodic or not.
    pub sides: Option<[f64; 3]>,
}

/// The first column of each property.
#[derive(Default)]
struct Columns {
    count: usize,
    species: Option<usize>,
    position: usize,
    velocity: Option<usize>,
    momentum: Option<usize>,
    radius: Option<usize>,
    diameter: Option<usize>,
    mass: Option<usize>,
}

/// An error gives the line number and the cause.
pub fn read(bytes: &[u8]) -> Result<Frame, String> {
    let text = decode(bytes);
    let mut lines = (1..).zip(text.lines()).skip_while(|(_, line)| line.trim().is_empty());
    let at = |number: usize| move |cause: String| format!("line {number}: {cause}");
    let (number, first) = lines.next().ok_or("line 1: the file is empty")?;
    let count = fields(first).next().and_then(|count| count.parse::<usize>().ok());
    let count =
        count.ok_or_else(|| at(number)(format!("expected the number of particles, found {:?}", first.trim())))?;
    let (header, comment) = lines.next().unwrap_or((number + 1, ""));
    let (boundary, sides) = read_cell(comment).map_err(at(header))?;
    let mut columns = setting(comment, "properties").map(read_properties).transpose().map_err(at(header))?;

    let (mut rows, mut particles, mut last) = (lines.filter(|(_, line)| !line.trim().is_empty()), Vec::new(), header);
    while particles.len() < count {
        let short = || at(last + 1)(format!("the file ends after {} of {count} particles", particles.len()));
        let (number, line) = rows.next().ok_or_else(short)?;
        let row: Vec<_> = fields(line).collect();
        if columns.is_none() {
            columns = Some(guess_columns(&row).map_err(at(number))?);
        }
        particles.extend(columns.as_ref().map(|columns| read_particle(&row, columns)).transpose().map_err(at(number))?);
        last = number;
    }
    match rows.next() {
        Some((number, line)) if fields(line).count() > 3 && !line.trim_start().starts_with('#') => {
            Err(at(number)(format!("there are more particles than the {count} that the first line gives")))
        }
        _ => Ok(Frame { particles, boundary, sides }),
    }
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|field| !field.starts_with('#'))
}

/// The value of `key=value` or `key="value"`, in any case.
fn setting<'a>(comment: &'a str, key: &str) -> Option<&'a str> {
    let lower = comment.to_ascii_lowercase();
    let starts =
        lower.match_indices(key).filter(|(at, _)| lower[..*at].chars().next_back().is_none_or(char::is_whitespace));
    let rest =
        starts.filter_map(|(at, _)| comment[at + key.len()..].trim_start().strip_prefix('=')).next()?.trim_start();
    match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split(quote).next(),
        '{' => rest[1..].split('}').next(),
        '[' => rest.split(if rest.starts_with("[[") { "]]" } else { "]" }).next(),
        _ => rest.split_whitespace().next(),
    }
}

fn list(value: &str) -> Vec<&str> {
    value.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|item| !item.is_empty()).collect()
}

fn numbers<const N: usize>(value: &str, name: &str) -> Result<[f64; N], String> {
    let numbers = list(value).into_iter().map(|item| number(item, name)).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|found: Vec<_>| format!("{name} has {} numbers, but needs {N}", found.len()))
}

fn read_cell(comment: &str) -> Result<(Boundary<f64>, Option<[f64; 3]>), String> {
    let Some(lattice) = setting(comment, "lattice") else { return Ok((Boundary::open(), None)) };
    let cell = numbers::<9>(lattice, "Lattice")?;
    let sides = [cell[0], cell[4], cell[8]];
    if (0..9).any(|k| k % 4 != 0 && cell[k].abs() > 1e-12 * sides[k / 3].abs()) {
        return Err("Lattice is slanted, and only boxes along the axes are supported".into());
    }
    let flag = |flag: &str| match flag.to_ascii_lowercase().as_str() {
        "t" | "true" | "1" => Ok(true),
        "f" | "false" | "0" => Ok(false),
        _ => Err(format!("pbc has {flag:?}, where T or F belongs")),
    };
    let flags = list(setting(comment, "pbc").unwrap_or("T")).into_iter().map(flag).collect::<Result<Vec<_>, _>>()?;
    if flags.len() != 1 && flags.len() != 3 {
        return Err(format!("pbc has {} flags, but needs 3", flags.len()));
    }
    let periods = [0, 1, 2].map(|a| flags[a % flags.len()].then_some(sides[a]));
    if let Some(side) = periods.iter().flatten().find(|&&side| side <= 0.0) {
        return Err(format!("Lattice has a periodic side of {side}, which must be positive"));
    }
    let origin = setting(comment, "origin").map_or(Ok([0.0; 3]), |origin| numbers(origin, "Origin"))?;
    Ok((Boundary::new(origin, periods), Some(sides)))
}

fn read_properties(properties: &str) -> Result<Columns, String> {
    let (parts, mut columns, mut position) = (properties.split(':').collect::<Vec<_>>(), Columns::default(), None);
    for property in parts.chunks(3) {
        let width = property.get(2).and_then(|width| width.parse::<u16>().ok());
        let width =
            width.ok_or_else(|| format!("Properties has {:?}, where name:type:count belongs", property.join(":")))?;
        let (column, needs) = match property[0].to_ascii_lowercase().as_str() {
            "species" | "element" | "type" => (&mut columns.species, 1),
            "pos" | "position" | "positions" => (&mut position, 3),
            "velo" | "vel" | "velocity" | "velocities" => (&mut columns.velocity, 3),
            "momenta" | "momentum" => (&mut columns.momentum, 3),
            "radius" | "radii" => (&mut columns.radius, 1),
            "diameter" => (&mut columns.diameter, 1),
            "mass" | "masses" => (&mut columns.mass, 1),
            _ => (&mut None, width),
        };
        if width != needs {
            return Err(format!("Properties gives {} {width} columns, but it needs {needs}", property[0]));
        }
        column.get_or_insert(columns.count);
        columns.count += usize::from(width);
    }
    Ok(Columns { position: position.ok_or("Properties has no pos column")?, ..columns })
}

/// Plain XYZ: a name, a position, and then a radius, a velocity, or both in that order.
fn guess_columns(row: &[&str]) -> Result<Columns, String> {
    let named = Columns { count: row.len(), species: Some(0), position: 1, ..Columns::default() };
    match row.len() {
        3 => Ok(Columns { count: 3, ..Columns::default() }),
        4 if row[0].contains('.') => Err("four numbers could be a type and a position, or a position and a radius; add Properties= to the second line".into()),
        4 => Ok(named),
        5 => Ok(Columns { radius: Some(4), ..named }),
        7 => Ok(Columns { velocity: Some(4), ..named }),
        8 => Ok(Columns { radius: Some(4), velocity: Some(5), ..named }),
        count => Err(format!("found {count} columns, where a name and x y z belong; name other layouts with Properties= on the second line")),
    }
}

fn read_particle(row: &[&str], columns: &Columns) -> Result<Particle, String> {
    if row.len() != columns.count {
        return Err(format!("expected {} columns, found {}", columns.count, row.len()));
    }
    let vector = |at: usize, name| {
        Ok::<_, String>([number(row[at], name)?, number(row[at + 1], name)?, number(row[at + 2], name)?])
    };
    let scalar = |at: Option<usize>, name, least: f64| {
        let checked = |at: usize| {
            number(row[at], name)
                .and_then(|x| if x >= least { Ok(x) } else { Err(format!("{name} is {x}, which is too small")) })
        };
        at.map(checked).transpose()
    };
    let mass = scalar(columns.mass, "the mass", f64::MIN_POSITIVE)?;
    let momentum = columns.momentum.map(|at| vector(at, "the momentum")).transpose()?;
    Ok(Particle {
        species: columns.species.map_or("X", |at| row[at]).to_owned(),
        position: vector(columns.position, "the position")?,
        velocity: columns
            .velocity
            .map(|at| vector(at, "the velocity"))
            .transpose()?
            .or(momentum.map(|p| p.map(|p| p / mass.unwrap_or(1.0)))),
        radius: scalar(columns.radius, "the radius", 0.0)?
            .or(scalar(columns.diameter, "the diameter", 0.0)?.map(|diameter| diameter / 2.0)),
        mass,
    })
}

//! Which column holds what, and the particles that the rows give.

use super::comment::Comment;
use super::{Line, Particle, at, elements, fields, number, vector};
use sweptgrid::nalgebra::Vector3;

/// The first column of each property.
#[derive(Default)]
pub struct Columns {
    count: usize,
    species: Option<usize>,
    atomic_number: Option<usize>,
    position: usize,
    velocity: Option<usize>,
    momentum: Option<usize>,
    angular_velocity: Option<usize>,
    radius: Option<usize>,
    diameter: Option<usize>,
    mass: Option<usize>,
}

impl Columns {
    /// `None` for plain XYZ.
    pub fn from_properties(comment: &Comment) -> Result<Option<Self>, String> {
        let entry = comment.get("Properties")?.filter(|entry| entry.key == "Properties" || entry.value.contains(':'));
        let Some(entry) = entry else { return Ok(None) };
        let (parts, mut properties, mut count) = (entry.value.split(':').collect::<Vec<_>>(), Vec::new(), 0);
        for property in parts.chunks(3) {
            let width = property.get(2).and_then(|width| width.parse::<u16>().ok()).map(usize::from);
            let width = width
                .ok_or_else(|| format!("Properties has {:?}, where name:type:count belongs", property.join(":")))?;
            // Files also use these names for other things: a count of contacts, a charge, a frequency.
            let is_other = match property[0] {
                "z" => true,
                "Z" => property[1] == "R" && parts.contains(&"species"),
                "omega" => width != 3,
                _ => false,
            };
            if !is_other {
                properties.push((property[0], count, width));
            }
            count += width;
        }
        // Of several names, the earlier in the list wins.
        let find = |names: &[&str], needs: usize| {
            let named = |name: &&str| properties.iter().find(|property| property.0.eq_ignore_ascii_case(name));
            match names.iter().find_map(named) {
                Some((name, _, width)) if *width != needs => {
                    Err(format!("Properties gives {name} {width} columns, but it needs {needs}"))
                }
                found => Ok(found.map(|property| property.1)),
            }
        };
        let atomic_number = find(&["Z", "numbers"], 1)?;
        let species = match find(&["species", "element", "symbols"], 1)? {
            None if atomic_number.is_none() => find(&["type", "atom_types"], 1)?,
            named => named,
        };
        Ok(Some(Self {
            count,
            species,
            atomic_number,
            position: find(&["pos", "position", "positions"], 3)?.ok_or("Properties has no pos column")?,
            velocity: find(&["velo", "vel", "velocity", "velocities"], 3)?,
            momentum: find(&["momenta", "momentum"], 3)?,
            angular_velocity: find(&["omega"], 3)?,
            radius: find(&["radius", "radii"], 1)?,
            diameter: find(&["diameter", "diameters"], 1)?,
            mass: find(&["masses", "mass"], 1)?,
        }))
    }

    /// A name or an atomic number, a position, and then a radius, a velocity, or both in that order.
    pub fn plain(rows: &[Line], comment: &Comment, notes: &mut Vec<String>) -> Result<Self, String> {
        const ADVICE: &str = "Properties= on the second line names the columns";
        let (line, first) = rows.first().map_or((0, "X 0 0 0"), |&row| row);
        let first: Vec<_> = fields(first).collect();
        let all =
            |column: usize, fits: fn(&str) -> bool| rows.iter().filter_map(|row| fields(row.1).nth(column)).all(fits);
        let is_whole = || all(0, |field| number(field, "").ok().is_none_or(|x| x.fract() == 0.0));
        let is_radius = || all(4, |field| number(field, "").is_ok_and(|x| x >= 0.0));
        let is_velocity = |start| (start..start + 3).all(|column| all(column, |field| number(field, "").is_ok()));
        let (count, is_numeric) = (first.len(), number(first[0], "").is_ok());
        let mut columns = Self { count, species: Some(0), position: 1, ..Self::default() };
        let taken = match count {
            3 if is_numeric => return Ok(Self { count, ..Self::default() }),
            4.. if is_numeric && (!is_whole() || count == 4 && first[0].contains('.')) => {
                return Err(at(line)(format!("the first column could be a type or a coordinate; {ADVICE}")));
            }
            4 => None,
            5 if is_radius() => {
                columns.radius = Some(4);
                Some("the fifth column was taken as a radius")
            }
            7 if is_velocity(4) => {
                columns.velocity = Some(4);
                Some("the last three columns were taken as a velocity")
            }
            8 if is_radius() && is_velocity(5) => {
                (columns.radius, columns.velocity) = (Some(4), Some(5));
                Some("the fifth column was taken as a radius, and the last three as a velocity")
            }
            5.. if !is_numeric => Some("the columns after the fourth were not read"),
            _ => return Err(at(line)(format!("found {count} columns, where a name and x y z belong; {ADVICE}"))),
        };
        notes.extend(taken.map(|taken| format!("{taken}; {ADVICE}")));
        // LAMMPS writes its own numbers for types there, under this comment.
        let has_types = comment.text.trim_start().starts_with("Atoms. Timestep");
        if is_numeric && !has_types && all(0, |field| elements::by_number(field).is_some_and(|number| number > 0)) {
            (columns.species, columns.atomic_number) = (None, Some(0));
            notes.push(format!("the first column was taken as atomic numbers; {ADVICE}"));
        }
        Ok(columns)
    }

    /// Whether a line looks like a particle's.
    pub fn has_position(&self, line: &str) -> bool {
        line.split_whitespace().skip(self.position).take(3).filter(|field| number(field, "").is_ok()).count() == 3
    }

    pub fn read(&self, rows: &[Line], notes: &mut Vec<String>) -> Result<Vec<Particle>, String> {
        let read = rows.iter().map(|&(line, text)| self.read_row(text).map_err(at(line)));
        let (mut particles, momenta): (Vec<_>, Vec<_>) = read.collect::<Result<_, _>>()?;
        if self.mass.is_none() {
            self.weigh(&mut particles, notes);
        }
        let moving = |(particle, momentum): (&Particle, Option<[f64; 3]>)| {
            Some(Vector3::from(momentum?) / particle.mass.unwrap_or(1.0))
        };
        if let Some(velocities) = particles.iter().zip(momenta).map(moving).collect::<Option<Vec<_>>>() {
            // ASE changes only the momenta, and carries a column of velocities along. It rounds both to 8 decimals.
            let agrees = |(particle, velocity): (&Particle, &Vector3<f64>)| {
                let slack = 1e-5 * velocity.norm() + 1e-7 * (1.0 + 1.0 / particle.mass.unwrap_or(1.0));
                particle.velocity.is_some_and(|given| (Vector3::from(given) - velocity).norm() <= slack)
            };
            if !particles.iter().zip(&velocities).all(agrees) {
                notes.extend(
                    self.velocity.map(|_| "the velocities and momenta differ, so the momenta were taken".into()),
                );
                particles.iter_mut().zip(velocities).for_each(|(particle, v)| particle.velocity = Some(v.into()));
            }
        }
        Ok(particles)
    }

    /// Among names such as `A`, a `B` is no boron. So it takes all to be elements for any to weigh as one.
    fn weigh(&self, particles: &mut [Particle], notes: &mut Vec<String>) {
        if particles.iter().all(|particle| particle.atomic_number == 0) {
            return;
        }
        let is_label =
            |particle: &&Particle| particle.atomic_number == 0 && !particle.species.eq_ignore_ascii_case("X");
        if let Some(label) = particles.iter().find(is_label).filter(|_| self.atomic_number.is_none()) {
            notes.push(format!("the file gives no masses and {} is no element, so every mass is 1", label.species));
        } else {
            particles.iter_mut().for_each(|particle| particle.mass = elements::mass(particle.atomic_number));
        }
    }

    /// The particle, and its momentum.
    fn read_row(&self, line: &str) -> Result<(Particle, Option<[f64; 3]>), String> {
        // Only after the last column does a `#` start a remark: a string may begin with one.
        let is_data = |&(column, field): &(usize, &str)| column < self.count || !field.starts_with('#');
        let row: Vec<_> = line.split_whitespace().enumerate().take_while(is_data).map(|(_, field)| field).collect();
        if row.len() != self.count {
            return Err(format!("expected {} columns, found {}", self.count, row.len()));
        }
        let triple = |column: Option<usize>, name| column.map(|at| vector(&row[at..at + 3], name)).transpose();
        let scalar =
            |column: Option<usize>, name, least: f64| match column.map(|at| number(row[at], name)).transpose()? {
                Some(x) if x < least => Err(format!("{name} is {x}, which is too small")),
                x => Ok(x),
            };
        let species = self.species.map(|at| row[at]);
        let atomic_number = match self.atomic_number.map(|at| row[at]) {
            Some(z) => elements::by_number(z).ok_or_else(|| format!("Z is {z:?}, which is no atomic number"))?,
            None => species.and_then(elements::by_symbol).unwrap_or(0),
        };
        let particle = Particle {
            species: species.unwrap_or(elements::symbol(atomic_number)).into(),
            atomic_number,
            position: vector(&row[self.position..self.position + 3], "the position")?,
            velocity: triple(self.velocity, "the velocity")?,
            angular_velocity: triple(self.angular_velocity, "the angular velocity")?,
            radius: scalar(self.radius, "the radius", 0.0)?
                .or(scalar(self.diameter, "the diameter", 0.0)?.map(|diameter| diameter / 2.0)),
            mass: scalar(self.mass, "the mass", f64::MIN_POSITIVE)?,
        };
        Ok((particle, triple(self.momentum, "the momentum")?))
    }
}

//! The impulses that a set of contacts exchange, all at once.
//!
//! Each contact must part at no less than its `least` speed, and pushes only if it parts at just that. Friction and
//! rolling resistance take away its slip and its roll, up to their share of the push. There are two stages:
//!
//! 1. Projected Gauss-Seidel: each contact in turn gets the impulse that is right for it alone. Each sweep is carried on
//!    along the direction of those before it (Silcowitz-Hansen, Niebe and Erleben, *A nonsmooth nonlinear conjugate
//!    gradient method for interactive contact force problems*, 2010).
//! 2. Conjugate gradients on the pushes alone. A heavy sphere on a light one or a narrow wedge would take the first stage
//!    millions of sweeps, and takes this a step for each contact.
//!
//! Any pushes `p` prove that no solution has less kinetic energy, in its change of velocity, than
//! `(p.d)^2 / (2 p.A p)`, where `d` is what the contacts lacked at the start and `A p` what `p` adds to their speeds.
//! That is how a crush is told from slow progress.

use crate::stepper::particles::rest::Wrench;
use crate::stepper::response::guards::{CRUSH_SPEED, LEAST_MASS};
use crate::stepper::response::rub::{LEAST_RADIUS, rolling_radius};
use crate::support::math::{Vec3, max, max_norm, min, sqrt};
use crate::support::tally::tally;
use alloc::vec::Vec;

/// Lighter spheres count as this share of the heaviest, or their contacts would drown its mass in rounding.
const LIGHTEST: f64 = 1e-12;
/// A solution is exact when it is out by no more than this share of the speeds involved.
const EXACT: f64 = 64.0 * f64::EPSILON;

/// The body that stands for all obstacles.
pub(super) const GROUND: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    pub velocity: Vec3,
    pub spin: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
struct Inertia {
    /// One over the mass.
    lightness: f64,
    /// One over the moment of inertia.
    agility: f64,
    /// Zero for a point.
    radius: f64,
}

/// One contact. Its first body is a sphere.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub bodies: [u32; 2],
    /// From the first to the second.
    pub normal: Vec3,
    /// Added to the second's motion at the contact: that of an obstacle.
    pub surface: Motion,
    pub least: f64,
    pub friction: f64,
    pub rolling_resistance: f64,
    /// On the second. It may start as a guess.
    pub impulse: Wrench,
}

/// What the solver keeps for a row.
#[derive(Clone, Copy, Debug, Default)]
struct Work {
    /// The impulses that change the speed of parting, the slip and the roll by one.
    masses: [f64; 3],
    /// The greatest torque for a push of one.
    brake: f64,
    /// The row's least speed of parting without its surface's, and the rest of that velocity.
    least: f64,
    drift: Vec3,
    /// What it lacked at the start.
    lack: f64,
    /// The change in the last sweep. In the second stage, its push is the speed that the row lacks.
    step: Wrench,
    heading: Wrench,
    is_active: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// No contact closes faster than it may, to within rounding. Friction may be less exact.
    Exact,
    Rough,
    /// There is no solution. The rows that push hardest are those that oppose each other.
    Crushed,
}

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub sweeps: usize,
    /// The sweeps end once no contact is out by more than this speed.
    pub tolerance: f64,
    /// Of the second stage.
    pub steps: usize,
}

impl Effort {
    /// Enough to be exact with this many rows, as a rule.
    pub fn full(rows: usize) -> Self {
        Self { sweeps: 200, tolerance: 0.0, steps: 64 + 8 * rows }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Solver {
    pub motions: Vec<Motion>,
    inertias: Vec<Inertia>,
    pub rows: Vec<Row>,
    work: Vec<Work>,
    /// By body, the motions before a sweep and those that the headings give.
    earlier: Vec<Motion>,
    headings: Vec<Motion>,
}

#[inline(always)]
fn limited(vector: Vec3, most: f64) -> Vec3 {
    let squared = vector.dot(&vector);
    if squared > most * most { vector * (most / sqrt(squared)) } else { vector }
}

impl Solver {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.motions.clear();
        self.inertias.clear();
        self.motions.push(Motion::default());
        self.inertias.push(Inertia::default());
    }

    /// Gives its number.
    pub fn add_sphere(&mut self, motion: Motion, mass: f64, radius: f64) -> u32 {
        self.motions.push(motion);
        self.inertias.push(Inertia {
            lightness: 1.0 / max(mass, LEAST_MASS),
            agility: 0.0,
            radius: if radius > LEAST_RADIUS { radius } else { 0.0 },
        });
        self.motions.len() as u32 - 1
    }

    /// Of the second body at the contact, as seen from the first, if the bodies have these motions.
    #[inline(always)]
    pub fn relative(&self, row: &Row, motions: &[Motion]) -> Motion {
        let [a, b] = row.bodies.map(|body| body as usize);
        let rims = motions[a].spin * self.inertias[a].radius + motions[b].spin * self.inertias[b].radius;
        Motion {
            velocity: (motions[b].velocity - motions[a].velocity) + row.surface.velocity - rims.cross(&row.normal),
            spin: (motions[b].spin - motions[a].spin) + row.surface.spin,
        }
    }

    #[inline(always)]
    fn parting(&self, row: &Row) -> f64 {
        let [a, b] = row.bodies.map(|body| self.motions[body as usize].velocity);
        row.normal.dot(&(b - a))
    }

    /// The highest speed of a sphere along an axis.
    pub fn fastest(&self) -> f64 {
        self.motions.iter().map(|motion| max_norm(&motion.velocity)).fold(0.0, max)
    }

    /// Sets the impulses and the motions. `least_speed` is the scale of speeds where all bodies are still.
    pub fn solve(&mut self, least_speed: f64, effort: Effort) -> Verdict {
        let speed = self.prepare(least_speed);
        let exact = EXACT * speed;
        if self.sweep_until(max(effort.tolerance, exact), effort.sweeps) <= exact {
            return Verdict::Exact;
        }
        let mass: f64 = self.inertias[1..].iter().map(|inertia| 1.0 / inertia.lightness).sum();
        self.level(exact, effort.steps, mass * (CRUSH_SPEED * speed) * (CRUSH_SPEED * speed))
    }

    /// Applies the guesses, and gives the scale of the speeds.
    fn prepare(&mut self, least_speed: f64) -> f64 {
        let heaviest = self.inertias[1..].iter().fold(f64::INFINITY, |least, inertia| min(inertia.lightness, least));
        let mut speed = least_speed;
        for (Inertia { lightness, agility, radius }, motion) in self.inertias.iter_mut().zip(&self.motions) {
            *lightness = min(*lightness, heaviest / LIGHTEST);
            *agility = if *radius > 0.0 { 2.5 * *lightness / (*radius * *radius) } else { 0.0 };
            speed = max(max_norm(&motion.velocity), speed);
        }
        self.work.clear();
        for row in &self.rows {
            let pair = row.bodies.map(|body| self.inertias[body as usize]);
            let sum = |term: fn(&Inertia) -> f64| term(&pair[0]) + term(&pair[1]);
            let (lightness, agility) = (sum(|own| own.lightness), sum(|own| own.agility));
            let masses = [lightness, lightness + sum(|own| own.agility * own.radius * own.radius), agility];
            let curvatures = pair.map(|own| if own.radius > 0.0 { 1.0 / own.radius } else { 0.0 });
            let leaving = row.normal.dot(&row.surface.velocity);
            let (least, drift) = (row.least - leaving, row.surface.velocity - row.normal * leaving);
            let lack = least - self.parting(row);
            speed = max(lack, speed);
            let brake = row.rolling_resistance * rolling_radius(curvatures);
            self.work.push(Work {
                masses: masses.map(|x| if x > 0.0 { 1.0 / x } else { 0.0 }),
                brake,
                least,
                drift,
                lack,
                ..Work::default()
            });
        }
        self.apply_guesses();
        speed
    }

    /// The guesses are scaled down to what serves best. Those of a stack that has lost its floor would blow it apart.
    fn apply_guesses(&mut self) {
        self.headings.clear();
        self.headings.resize(self.motions.len(), Motion::default());
        let mut gain = 0.0;
        for row in self.rows.iter().filter(|row| row.impulse.push > 0.0) {
            let (Motion { velocity, spin }, Wrench { push, friction, torque }) =
                (self.relative(row, &self.motions), row.impulse);
            gain += push * row.least - (row.normal * push + friction).dot(&velocity) - torque.dot(&spin);
            let [a, b] = row.bodies.map(|body| body as usize);
            let changes = self.headings.get_disjoint_mut([a, b]).expect("a contact is of two bodies");
            exchange(&row.impulse, &row.normal, changes, [&self.inertias[a], &self.inertias[b]]);
        }
        let energy = |(change, inertia): (&Motion, &Inertia)| {
            change.velocity.norm_squared() / inertia.lightness
                + change.spin.norm_squared() / max(inertia.agility, f64::MIN_POSITIVE)
        };
        let cost: f64 = self.headings.iter().zip(&self.inertias).skip(1).map(energy).sum();
        // Nearly right, they are left alone, so that a pile at rest keeps its balance.
        let share = if gain < 0.8 * cost && cost > 0.0 { max(gain, 0.0) / cost } else { 1.0 };
        self.rows.iter_mut().for_each(|row| row.impulse = row.impulse.times(share));
        for (motion, change) in self.motions.iter_mut().zip(&self.headings) {
            (motion.velocity, motion.spin) =
                (motion.velocity + change.velocity * share, motion.spin + change.spin * share);
        }
    }

    /// Gives the largest change of a speed, and the energy of all the changes.
    fn sweep(&mut self) -> [f64; 2] {
        tally(4 * self.rows.len());
        let (mut worst, mut energy) = (0.0, 0.0);
        for (row, Work { masses, brake, least, drift, step, .. }) in self.rows.iter_mut().zip(&mut self.work) {
            let ([a, b], normal, old) = (row.bodies.map(|body| body as usize), row.normal, row.impulse);
            let (mut own, mut other, inertias) =
                (self.motions[a], self.motions[b], [&self.inertias[a], &self.inertias[b]]);
            let velocity = other.velocity - own.velocity;
            let parting = normal.dot(&velocity);
            let push = max(old.push + (*least - parting) * masses[0], 0.0);
            if push == 0.0 && old == Wrench::default() {
                *step = old;
                continue;
            }
            // A push changes no slip, and friction no speed of parting.
            let rims = own.spin * inertias[0].radius + other.spin * inertias[1].radius;
            let slip = velocity - normal * parting + *drift - rims.cross(&normal);
            let friction = limited(old.friction - slip * masses[1], row.friction * push);
            *step = Wrench { push: push - old.push, friction: friction - old.friction, torque: Vec3::zeros() };
            exchange(step, &normal, [&mut own, &mut other], inertias);
            (row.impulse.push, row.impulse.friction) = (push, friction);
            let lightness = inertias[0].lightness + inertias[1].lightness;
            let mut squared = (step.push * step.push + step.friction.dot(&step.friction)) * lightness;
            if *brake > 0.0 {
                let roll = (other.spin - own.spin) + row.surface.spin;
                row.impulse.torque = limited(old.torque - roll * masses[2], *brake * push);
                step.torque = row.impulse.torque - old.torque;
                own.spin -= step.torque * inertias[0].agility;
                other.spin += step.torque * inertias[1].agility;
                squared += step.torque.dot(&step.torque) * (inertias[0].agility + inertias[1].agility);
            }
            (self.motions[a], self.motions[b]) = (own, other);
            (worst, energy) = (max(squared * lightness, worst), energy + squared);
        }
        [sqrt(worst), energy]
    }

    /// The first stage. Gives by what speed the last sweep was out.
    fn sweep_until(&mut self, tolerance: f64, sweeps: usize) -> f64 {
        self.headings.fill(Motion::default());
        let mut last = 0.0;
        for count in 1.. {
            self.earlier.clone_from(&self.motions);
            let [worst, energy] = self.sweep();
            if worst <= tolerance || count >= sweeps {
                return worst;
            }
            // A sweep that changed more than the one before has overshot, and starts afresh.
            let (share, kept) = if energy < last { (energy / last, 1.0) } else { (0.0, f64::from(count == 1)) };
            last = energy;
            for (row, Work { step, heading, .. }) in self.rows.iter_mut().zip(&mut self.work) {
                row.impulse = row.impulse.plus(heading, share);
                *heading = heading.times(share).plus(step, kept);
            }
            for ((motion, heading), earlier) in self.motions.iter_mut().zip(&mut self.headings).zip(&self.earlier) {
                let step = [motion.velocity - earlier.velocity, motion.spin - earlier.spin];
                (heading.velocity, heading.spin) = (heading.velocity * share, heading.spin * share);
                (motion.velocity, motion.spin) = (motion.velocity + heading.velocity, motion.spin + heading.spin);
                (heading.velocity, heading.spin) = (heading.velocity + step[0] * kept, heading.spin + step[1] * kept);
            }
        }
        unreachable!("the sweeps are counted")
    }

    /// Sets the bodies' headings to the velocities that these pushes give, and gives `p.A p`.
    fn spread(&mut self, push: impl Fn(&Row, &Work) -> f64) -> f64 {
        self.headings.fill(Motion::default());
        for (row, work) in self.rows.iter().zip(&self.work) {
            let impulse = row.normal * push(row, work);
            self.headings[row.bodies[0] as usize].velocity -= impulse;
            self.headings[row.bodies[1] as usize].velocity += impulse;
        }
        let each = |(heading, inertia): (&mut Motion, &Inertia)| {
            let impulse = heading.velocity;
            heading.velocity *= inertia.lightness;
            heading.velocity.dot(&impulse)
        };
        self.headings.iter_mut().zip(&self.inertias).map(each).sum()
    }

    fn proves_crush(&mut self, most_energy: f64) -> bool {
        let gain: f64 = self.rows.iter().zip(&self.work).map(|(row, work)| row.impulse.push * work.lack).sum();
        gain > 0.0 && gain / self.spread(|row, _| row.impulse.push) * gain > most_energy
    }

    /// The second stage. A row is *active* if it pushed or was closing at the last restart, and only those change.
    /// The directions start afresh when a push reaches zero, or an inactive row is out by far more than the active ones.
    fn level(&mut self, exact: f64, steps: usize, most_energy: f64) -> Verdict {
        let (mut last, mut restart) = (0.0, true);
        for count in 0..=steps {
            let mut errors = [0.0; 2];
            for at in 0..self.rows.len() {
                let (row, is_active) = (&self.rows[at], self.work[at].is_active);
                let error = self.work[at].least - self.parting(row);
                let error = if row.impulse.push > 0.0 || (is_active && !restart) { error } else { max(error, 0.0) };
                errors[usize::from(is_active)] = max(error.abs(), errors[usize::from(is_active)]);
                self.work[at].step.push = error;
            }
            if max(errors[0], errors[1]) <= exact {
                return Verdict::Exact;
            } else if count % 16 == 0 && self.proves_crush(most_energy) {
                return Verdict::Crushed;
            } else if count == steps {
                break;
            }
            restart |= errors[0] > 16.0 * errors[1];
            let mut energy = 0.0;
            for (row, work) in self.rows.iter().zip(&mut self.work) {
                if restart {
                    work.is_active = row.impulse.push > 0.0 || work.step.push > 0.0;
                }
                work.step.push = if work.is_active { work.step.push } else { 0.0 };
                energy += work.step.push * work.step.push * work.masses[0];
            }
            let (share, mut gain, mut room) = (if restart { 0.0 } else { energy / last }, 0.0, f64::INFINITY);
            for (row, Work { step, heading, masses, .. }) in self.rows.iter().zip(&mut self.work) {
                heading.push = step.push * masses[0] + heading.push * share;
                gain += heading.push * step.push;
                room = if heading.push < 0.0 { min(row.impulse.push / -heading.push, room) } else { room };
            }
            let best = gain / self.spread(|_, work| work.heading.push);
            let length = min(best, room);
            if length * gain > most_energy {
                self.rows.iter_mut().zip(&self.work).for_each(|(row, work)| row.impulse.push = work.heading.push);
                return Verdict::Crushed;
            } else if !(0.0..f64::INFINITY).contains(&length) {
                break;
            }
            for (row, work) in self.rows.iter_mut().zip(&self.work) {
                let is_spent = work.heading.push < 0.0 && row.impulse.push / -work.heading.push <= length;
                row.impulse.push = if is_spent { 0.0 } else { row.impulse.push + work.heading.push * length };
            }
            for (motion, heading) in self.motions.iter_mut().zip(&self.headings) {
                motion.velocity += heading.velocity * length;
            }
            (last, restart) = (energy, room <= best);
        }
        Verdict::Rough
    }
}

/// Gives the second body an impulse, and the first its opposite.
#[inline(always)]
fn exchange(impulse: &Wrench, normal: &Vec3, [own, other]: [&mut Motion; 2], [first, second]: [&Inertia; 2]) {
    let (whole, lever) = (normal * impulse.push + impulse.friction, normal.cross(&impulse.friction));
    own.velocity -= whole * first.lightness;
    other.velocity += whole * second.lightness;
    own.spin -= (lever * first.radius + impulse.torque) * first.agility;
    other.spin -= (lever * second.radius - impulse.torque) * second.agility;
}

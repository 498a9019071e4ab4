//! A Galton board: balls fall through rows of pegs and pile up in a bell. Writes `galton.gif`.

#[path = "support/film.rs"]
mod film;
#[path = "support/output.rs"]
mod output;

use film::Film;
use sweptgrid::{Filter, RigidBody, Stepper};
use sweptgrid_testkit::random::Random;

const ROWS: i32 = 14;
const BINS: i32 = 21;
const BALLS: usize = 4000;
/// Pegs are a unit apart, and the last row is at this height.
const BOTTOM: f64 = 7.0;
const PEG: f64 = 0.2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let row = |row: i32| {
        (-BINS..=BINS).map(move |k| [f64::from(k) + 0.5 * f64::from(row % 2), BOTTOM + 0.8 * f64::from(row)])
    };
    let (pegs, top) = ((0..ROWS).flat_map(row).collect::<Vec<_>>(), BOTTOM + 0.8 * f64::from(ROWS));
    let mut bodies: Vec<_> =
        pegs.iter().map(|&[x, y]| RigidBody::capsule([x, y, -1.0], [x, y, 1.0], PEG).fixed()).collect();
    bodies.push(RigidBody::half_space([0.0, BOTTOM - 0.5, 0.0], [0.0, 1.0, 0.0]).sensor());
    let scenery = bodies.len();
    let mut stepper = Stepper::builder().gravity([0.0, -10.0, 0.0]).rest_height(1e-2).build(bodies)?;

    let edge = 0.5 * f64::from(BINS);
    let mut film = Film::new("galton.gif".as_ref(), [-edge, 0.0], [edge, top + 1.0], 480)?;
    let (mut random, mut bins, mut landed) = (Random::new(1), [0usize; BINS as usize], Vec::new());
    for step in 0.. {
        if step < BALLS {
            // The balls meet the pegs and not each other, so that each is an independent trial.
            let ball = RigidBody::sphere([random.range(-0.5, 0.5), top + 0.5, 0.0], 0.2);
            stepper.add(ball.with_restitution(0.6).with_filter(Filter::new(0b01, 0b10)))?;
        } else if stepper.len() == scenery {
            break;
        }
        while let Some(event) = stepper.next_event(0.02 * (step + 1) as f64 - stepper.time())? {
            if event.kind == sweptgrid::EventKind::Enter {
                stepper.remove(event.pair.indices().1);
                bins[((event.point.x + edge) as usize).min(bins.len() - 1)] += 1;
                landed.push(event.point.x);
            }
        }
        if step % 50 == 0 || stepper.len() == scenery {
            pegs.iter().for_each(|&peg| film.disc(peg, PEG, 0.0, 0.7));
            stepper.bodies().skip(scenery).for_each(|ball| film.disc(ball.position().xy().into(), 0.2, 1.0, 1.0));
            for (bin, k) in bins.iter().enumerate().flat_map(|(bin, &count)| (0..count / 3).map(move |k| (bin, k))) {
                film.disc(
                    [bin as f64 - edge + 0.15 + 0.14 * (k % 6) as f64, 0.1 + 0.14 * (k / 6) as f64],
                    0.07,
                    1.0,
                    1.0,
                );
            }
            film.cut()?;
        }
    }
    film.finish()?;

    for (bin, count) in bins.iter().enumerate() {
        println!("{:>3} {count:>4} {}", bin as i32 - BINS / 2, "#".repeat(count / 12));
    }
    let moment = |power: i32| landed.iter().map(|x| x.powi(power)).sum::<f64>() / landed.len() as f64;
    println!(
        "mean {:.2}, deviation {:.2}, kurtosis {:.2} (a bell's is 3)",
        moment(1),
        moment(2).sqrt(),
        moment(4) / moment(2).powi(2)
    );
    println!("{} collisions; wrote galton.gif", stepper.totals().collisions);
    Ok(())
}

//! The `simulate` example, from its command line to the files that it writes.

use crate::options::Options;
use crate::xyz::{self, Frame, Particle};
use crate::{checkpoint, run};
use approx::assert_relative_eq;
use clap::Parser;
use std::fs;
use std::path::{Path, PathBuf};
use sweptgrid::nalgebra::{Matrix3, Vector3};

const PRIMITIVE: &str = include_str!("xyz/primitive.xyz");
const CLOSED_BOX: &str = include_str!("xyz/closed_box.xyz");
const V1: &str = include_str!("simulate_v1.json");

/// A test's own folder, with `in.xyz` in it.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str, input: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("simulate").join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("in.xyz"), input).unwrap();
        Self(path)
    }

    /// Gives what it prints. A word that ends like a file's name is one in the folder.
    fn run(&self, line: &str) -> Result<String, String> {
        let picture = if line.contains("--picture") { "" } else { "--picture out.gif" };
        let is_file = |word: &str| [".xyz", ".gif", ".json"].iter().any(|end| word.ends_with(end));
        let words = ["simulate", line, picture].into_iter().flat_map(str::split_whitespace);
        let words = words.map(|word| if is_file(word) { self.0.join(word) } else { word.into() });
        let mut printed = Vec::new();
        run::run(&Options::try_parse_from(words).unwrap(), &mut printed).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(printed).unwrap())
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn last_frame(&self, name: &str) -> Frame {
        xyz::read_frame(self.text(name).as_bytes(), -1).unwrap()
    }

    /// What a run of `in.xyz` prints, and its final state.
    fn outcome(&self, options: &str) -> (String, Frame) {
        (self.run(&format!("in.xyz --frames 2 --trajectory out.xyz {options}")).unwrap(), self.last_frame("out.xyz"))
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn number_after(printed: &str, words: &str) -> f64 {
    printed.split_once(words).unwrap().1.split([' ', ',', '\n']).next().unwrap().parse().unwrap()
}

#[test]
fn walls_stand_on_the_cell() {
    let (_, frame) = Folder::new("walls", CLOSED_BOX).outcome("--time 1.5");
    assert_relative_eq!(frame.particles[0].position[0], 1.5, epsilon = 1e-12);
    assert_eq!(frame.lattice, xyz::read(CLOSED_BOX.as_bytes()).unwrap().lattice);
}

#[test]
fn walls_stand_on_the_faces_of_a_slanted_cell_of_either_hand() {
    for (edges, pbc) in [("10 0 0 10 10 0 0 0 10", "F F F"), ("10 10 0 10 0 0 0 0 10", "T F T")] {
        let text = format!("1\nLattice=\"{edges}\" pbc=\"{pbc}\"\nAr 10 5 5 0.5 -1 0 0");
        let (_, frame) = Folder::new("slanted_walls", &text).outcome("--time 6");
        // The face x = y turns it down the y axis.
        let turn = 5.0 - 0.5 * 2f64.sqrt();
        let expected = Vector3::new(10.0 - turn, 5.0 - (6.0 - turn), 5.0);
        assert_relative_eq!(Vector3::from(frame.particles[0].position), expected, epsilon = 1e-9);
    }
}

#[test]
fn a_wall_gives_way_to_spheres_that_reach_through_it() {
    let (printed, frame) = Folder::new("slab", "1\nLattice=\"4 4 9\" pbc=\"T T F\"\nC 1 1 0 0.5").outcome("--time 50");
    assert!(printed.contains("its wall stands a diameter clear"));
    assert_eq!((frame.lattice.origin, frame.lattice.edges[2]), ([0.0, 0.0, -1.5], Some([0.0, 0.0, 10.5])));
}

#[test]
fn missing_edges_get_walls_around_the_spheres() {
    for (vectors, periodic) in
        [("", [false; 3]), ("VEC1 0 0 3", [true, false, false]), ("VEC1 3 3 0\nVEC2 0 3 3", [true, true, false])]
    {
        let text = format!("2\n\nC 0 0 0\nO 1 0 0.5\n{vectors}");
        let (printed, frame) = Folder::new("missing_edges", &text).outcome("--collisions 200");
        assert_eq!((frame.lattice.periodic, number_after(&printed, "collisions: ")), (periodic, 200.0));
        let edges = Matrix3::from(frame.lattice.edges.map(Option::unwrap));
        for particle in frame.particles {
            let offset = Vector3::from(particle.position) - Vector3::from(frame.lattice.origin);
            assert!(edges.lu().solve(&offset).unwrap().iter().all(|share| (0.0..=1.0).contains(share)), "{vectors}");
        }
    }
}

#[test]
fn walls_that_round_together_are_an_error() {
    let error = Folder::new("far_out", "1\n\nC 1e17 0 0 0.5").run("in.xyz").unwrap_err();
    assert!(error.contains("no room between their walls"), "{error}");
}

#[test]
fn a_missing_radius_is_just_clear_of_images_and_walls() {
    for (text, touching) in [
        (include_str!("xyz/one_atom.xyz"), 0.25),
        ("1\nLattice=\"4 0 0 4 1 0 0 0 4\"\nCu 0 0 0", 0.5),
        ("2\nLattice=\"10 10 10\" pbc=F\nCu 1 5 5\nCu 5 5 5", 1.0),
        (PRIMITIVE, 1.805 / 2f64.sqrt()),
    ] {
        let (_, frame) = Folder::new("radius", text).outcome("--time 5");
        assert_relative_eq!(frame.particles[0].radius.unwrap(), 0.98 * touching, epsilon = 1e-9);
    }
}

#[test]
fn a_lone_atom_flies_a_hundred_diameters() {
    let (printed, frame) = Folder::new("lone", include_str!("xyz/one_atom.xyz")).outcome("");
    let speed = Vector3::from(frame.particles[0].velocity.unwrap()).norm();
    assert_relative_eq!(speed * number_after(&printed, "up to time "), 49.0, max_relative = 1e-5);
}

#[test]
#[ignore = "needs SWEPTGRID_DATA"]
fn public_structures_run_without_drift_or_overlap() {
    for name in ["carbon", "diamond", "rotated_box", "water"] {
        let text = fs::read_to_string(sweptgrid_testkit::data::path(&format!("cells/{name}.xyz"))).unwrap();
        let (printed, _) = Folder::new(name, &text).outcome("--collisions 5000");
        assert_eq!(number_after(&printed, "collisions: "), 5000.0);
        assert!(number_after(&printed, "drift: ").max(number_after(&printed, "deepest overlap: ")) < 1e-9, "{printed}");
    }
}

#[test]
fn a_guess_about_columns_is_printed() {
    let (printed, _) = Folder::new("charges", include_str!("xyz/charges.xyz")).outcome("--time 1");
    assert!(printed.contains("the fifth column was taken as a radius"));
}

#[test]
fn the_pressure_has_the_slanted_cells_volume() {
    let (printed, _) = Folder::new("pressure", PRIMITIVE).outcome("--collisions 2000");
    // kT is 1.
    let volume = 27.0 * number_after(&printed, "PV/NkT ") / number_after(&printed, "mean pressure: ");
    assert_relative_eq!(volume, 2.0 * 5.415f64.powi(3), max_relative = 1e-4);
    assert!(number_after(&printed, "deepest overlap: ") < 1e-9);
}

#[test]
fn a_trajectory_has_the_frames_asked_for_and_ends_with_the_final_state() {
    let folder = Folder::new("frames", CLOSED_BOX);
    for (options, times) in [
        ("--time 3 --frames 4", &[0.0, 1.0, 2.0, 3.0][..]),
        ("--time 3 --frames 1", &[3.0]),
        ("--collisions 1 --frames 2", &[0.0, 0.5]),
    ] {
        folder.run(&format!("in.xyz --trajectory out.xyz {options}")).unwrap();
        let written: Vec<_> =
            folder.text("out.xyz").lines().skip(1).step_by(4).map(|line| number_after(line, "Time=")).collect();
        assert_eq!(written, times);
        assert_eq!(fs::read(folder.0.join("out.gif")).unwrap().last(), Some(&b';'), "a GIF's last byte");
    }
}

#[test]
fn a_trajectory_reads_back_with_the_same_state() {
    let labelled = "3\nProperties=species:S:1:Z:I:1:pos:R:3\nO1 8 0 0 0\nbead 0 1 0 0\nH 1 0 1 0.5";
    for (text, physics) in [(PRIMITIVE, ""), (labelled, "--gravity 1 --restitution 0.5 --friction 0.3")] {
        let folder = Folder::new("read_back", text);
        let (_, last) = folder.outcome(&format!("--time 20 --checkpoint end.json {physics}"));
        let (_, stepper) = checkpoint::read(folder.text("end.json").as_bytes()).unwrap();
        for (particle, body) in last.particles.iter().zip(stepper.bodies()) {
            assert_eq!((particle.position, particle.mass), (body.position().into(), Some(body.mass())));
            assert_eq!(particle.velocity, Some(body.velocity().into()));
            assert_eq!(particle.angular_velocity, Some(body.angular_velocity().into()));
        }
        folder.run(&format!("out.xyz --from-frame -1 --time 0 --trajectory again.xyz {physics}")).unwrap();
        let mut again = folder.last_frame("again.xyz");
        // The stepper rounds as it wraps into a slanted cell, and as it sets a sphere rolling.
        let motion = |particle: &Particle| {
            [particle.position, particle.velocity.unwrap(), particle.angular_velocity.unwrap()].concat()
        };
        for (again, last) in again.particles.iter_mut().zip(&last.particles) {
            assert_relative_eq!(motion(again)[..], motion(last)[..], epsilon = 1e-12);
            (again.position, again.velocity, again.angular_velocity) =
                (last.position, last.velocity, last.angular_velocity);
        }
        assert_eq!(again, last);
    }
}

#[test]
fn the_trajectorys_form_is_that_of_its_version() {
    let sample = include_str!("xyz/trajectory_v1.xyz");
    let folder = Folder::new("form", sample);
    folder.run("in.xyz --time 0 --frames 1 --trajectory out.xyz").unwrap();
    assert!(folder.text("out.xyz").lines().eq(sample.lines().take(5)));
}

#[test]
fn a_slanted_cell_resumes_as_if_never_stopped() {
    let folder = Folder::new("resume", PRIMITIVE);
    folder.run("in.xyz --time 2 --frames 3 --trajectory whole.xyz").unwrap();
    folder.run("in.xyz --time 1 --frames 2 --checkpoint half.json").unwrap();
    folder.run("--resume half.json --time 2 --frames 2 --trajectory rest.xyz --checkpoint half.json").unwrap();
    assert_eq!(folder.last_frame("rest.xyz"), folder.last_frame("whole.xyz"));
}

#[test]
fn a_checkpoint_of_version_1_resumes_however_it_was_saved_since() {
    let folder = Folder::new("version_1", CLOSED_BOX);
    for text in [V1.into(), format!("\u{feff}{}", V1.replace('\n', "\r\n"))] {
        fs::write(folder.0.join("old.json"), text).unwrap();
        folder.run("--resume old.json --time 6 --frames 2 --checkpoint new.json").unwrap();
        let (setting, stepper) = checkpoint::read(folder.text("new.json").as_bytes()).unwrap();
        assert_eq!((&*setting.species[1].0, setting.gravity, setting.cell.volume()), ("B", 5.0, 60.0));
        assert!(stepper.time() == 6.0 && stepper.totals().collisions > 2);
    }
    for (text, cause) in [(CLOSED_BOX, "not a checkpoint"), (&V1[..500], "EOF")] {
        assert!(checkpoint::read(text.as_bytes()).unwrap_err().contains(cause));
    }
}

#[test]
fn a_checkpoint_of_version_2_resumes_in_its_slanted_cell() {
    let folder = Folder::new("version_2", CLOSED_BOX);
    fs::write(folder.0.join("old.json"), include_str!("simulate_v2.json")).unwrap();
    folder.run("--resume old.json --time 6 --frames 2 --checkpoint new.json").unwrap();
    let (setting, stepper) = checkpoint::read(folder.text("new.json").as_bytes()).unwrap();
    assert_eq!((&*setting.species[1].0, stepper.time()), ("H", 6.0));
    assert_relative_eq!(setting.cell.volume(), 60.0, max_relative = 1e-12);
    assert_relative_eq!(stepper.kinetic_energy(), 0.5 * (39.95 * 5.25 + 1.008), max_relative = 1e-3);
}

#[test]
fn a_failed_write_is_an_error_and_leaves_earlier_files_alone() {
    let folder = Folder::new("failed", CLOSED_BOX);
    folder.outcome("--time 1 --checkpoint out.json");
    let files =
        || folder.names().into_iter().map(|name| (fs::read(folder.0.join(&name)).unwrap(), name)).collect::<Vec<_>>();
    let before = files();
    for (options, cause) in [
        ("--picture gone/out.gif --trajectory out.xyz", "out.gif"),
        ("--trajectory gone/out.xyz --checkpoint out.json", "out.xyz"),
        ("--trajectory out.xyz --checkpoint gone/out.json", "out.json"),
        ("--trajectory out.xyz --checkpoint out.xyz", "two outputs"),
        ("--trajectory out.xyz --time NaN", "--time"),
    ] {
        let error = folder.run(&format!("in.xyz --collisions 5 {options}")).unwrap_err();
        assert!(error.contains(cause) && files() == before, "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new("full", CLOSED_BOX);
    for (output, frames) in [("picture", 1), ("picture", 99), ("trajectory", 1), ("trajectory", 99), ("checkpoint", 1)]
    {
        let error = folder.run(&format!("in.xyz --time 1 --frames {frames} --{output} /dev/full")).unwrap_err();
        assert!(error.starts_with("/dev/full: "), "{error}");
    }
}

#[test]
fn a_run_that_the_stepper_ends_keeps_its_frames_beside_the_earlier_file() {
    let folder = Folder::new("ended", CLOSED_BOX);
    fs::write(folder.0.join("tight.json"), V1.replace("\"event_budget\":null", "\"event_budget\":1")).unwrap();
    let error = folder.run("--resume tight.json --time 99 --frames 2 --trajectory in.xyz").unwrap_err();
    assert!(error.ends_with("in.xyz.1.partial"), "{error}");
    assert_eq!((folder.text("in.xyz"), folder.last_frame("in.xyz.1.partial").particles.len()), (CLOSED_BOX.into(), 2));
}

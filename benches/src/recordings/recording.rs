//! Recording a simulation, and keeping it in a file.
//!
//! A file is an array of [`Change`]s in native byte order. Those in `recordings` in cargo's target
//! folder are used for as long as they exist, so delete them after changing a scene.

use super::forms::{Bounds, Form, Motion};
use super::scenes::{FLOOR_KEY, MESH_KEY, Scene, Simulation, terrain};
use bytemuck::{Pod, Zeroable};
use rapier3d::prelude as rapier;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

const STEPS: usize = 300;
/// How many steps each tile is ahead of the one before.
const TILE_LEAD: usize = 7;

pub const SET: u32 = 0;
pub const SET_FIXED: u32 = 1;
pub const REMOVE: u32 = 2;
pub const END_OF_STEP: u32 = 3;

/// Keys count up from zero, and are never used again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Change<F> {
    pub kind: u32,
    pub key: u32,
    pub form: F,
}

pub struct Recording<F> {
    pub steps: Vec<Vec<Change<F>>>,
}

impl<F: Form> Recording<F> {
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let changes: &[Change<F>] = bytemuck::try_cast_slice(&bytes).map_err(|_| io::ErrorKind::InvalidData)?;
        let mut steps: Vec<_> = changes.split(|change| change.kind == END_OF_STEP).map(<[_]>::to_vec).collect();
        steps.pop();
        if steps.len() < 2 { Err(io::ErrorKind::InvalidData.into()) } else { Ok(Self { steps }) }
    }

    /// Simulates the scene, unless that was done before.
    pub fn of(scene: &Scene) -> io::Result<Self> {
        if !path::<F>(scene)?.exists() {
            record(scene)?;
        }
        let mut recording = Self::read(&path::<F>(scene)?)?;
        if scene.splits_mesh() {
            recording.split_mesh();
        }
        Ok(if scene.tiles() > 1 { recording.tiled(scene.tiles()) } else { recording })
    }

    fn keys(&self) -> u32 {
        self.steps.iter().flatten().map(|change| change.key + 1).max().unwrap_or(0)
    }

    fn tiled(&self, tiles: usize) -> Self {
        let (keys, mut steps) = (self.keys(), vec![Vec::new(); STEPS]);
        self.for_each_state(|first, state| {
            let tile = first / TILE_LEAD;
            if first % TILE_LEAD == 0 && tile < tiles {
                let by = rapier::Vector::new((tile % 4) as f32, 0.0, (tile / 4) as f32) * 70.0;
                let start: Vec<_> = (0..keys).filter_map(|key| state.get(&key).copied()).collect();
                for (step, changes) in steps.iter_mut().zip([&start].into_iter().chain(&self.steps[first + 1..])) {
                    for &Change { kind, key, form } in changes.iter().filter(|it| tile == 0 || it.key != FLOOR_KEY) {
                        step.push(Change { kind, key: key + keys * tile as u32, form: form.shifted(by) });
                    }
                }
            }
        });
        Self { steps }
    }

    fn split_mesh(&mut self) {
        let keys = self.keys()..;
        self.steps[0].retain(|change| change.key != MESH_KEY);
        self.steps[0].extend(keys.zip(terrain().triangles()).map(|(key, triangle)| {
            let collider = rapier::ColliderBuilder::triangle(triangle.a, triangle.b, triangle.c).build();
            Change { kind: SET_FIXED, key, form: F::of(&collider, None) }
        }));
    }

    /// The bodies after each step in turn, by key.
    pub fn for_each_state(&self, mut visit: impl FnMut(usize, &FxHashMap<u32, Change<F>>)) {
        let mut state = FxHashMap::default();
        for (step, changes) in self.steps.iter().enumerate() {
            for &change in changes {
                let key = change.key;
                _ = if change.kind == REMOVE { state.remove(&key) } else { state.insert(key, change) };
            }
            visit(step, &state);
        }
    }
}

fn path<F: Form>(scene: &Scene) -> io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    let folder = program.ancestors().nth(2).ok_or(io::ErrorKind::NotFound)?.join("recordings");
    fs::create_dir_all(&folder)?;
    Ok(folder.join(scene.simulation().replace(' ', "-")).with_extension(F::EXTENSION))
}

struct Track<F> {
    last: Vec<Option<F>>,
    changes: Vec<Change<F>>,
}

impl<F: Form> Track<F> {
    fn new() -> Self {
        Self { last: Vec::new(), changes: Vec::new() }
    }

    /// `handles` is by key.
    fn note(&mut self, world: &rapier::PhysicsWorld, handles: &[rapier::ColliderHandle]) {
        self.last.resize(handles.len(), None);
        for ((key, &handle), last) in (0..).zip(handles).zip(&mut self.last) {
            let collider = world.colliders.get(handle);
            let parent = collider.and_then(|collider| world.bodies.get(collider.parent()?));
            let now = collider.map(|collider| F::of(collider, parent));
            if std::mem::replace(last, now) != now {
                let set = if parent.is_none_or(rapier::RigidBody::is_fixed) { SET_FIXED } else { SET };
                self.changes.push(Change { kind: now.map_or(REMOVE, |_| set), key, form: now.unwrap_or(F::zeroed()) });
            }
        }
        self.changes.push(Change { kind: END_OF_STEP, ..Change::zeroed() });
    }

    fn write(&self, scene: &Scene) -> io::Result<()> {
        // An interrupted run must not leave half a recording.
        let partial = path::<F>(scene)?.with_extension(std::process::id().to_string());
        fs::write(&partial, bytemuck::cast_slice(&self.changes))?;
        fs::rename(partial, path::<F>(scene)?)
    }
}

fn record(scene: &Scene) -> io::Result<()> {
    eprintln!("simulating {}", scene.simulation());
    let (mut simulation, mut boxes, mut bodies) =
        (Simulation::default(), Track::<Bounds>::new(), Track::<Motion>::new());
    for step in 0..STEPS + TILE_LEAD * (scene.tiles() - 1) {
        (scene.script)(&mut simulation, step);
        simulation.world.step();
        boxes.note(&simulation.world, &simulation.handles);
        bodies.note(&simulation.world, &simulation.handles);
    }
    boxes.write(scene)?;
    bodies.write(scene)
}

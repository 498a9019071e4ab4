//! The library's broadphase behind the C one, and the passes that set many of its bodies.

use super::Real;
use super::collider::{Collider, PlainBox};
use super::columns::Columns;
use crate::boundary::memory::Column;
use crate::boundary::status::{Failure, Result, SWG_UNSUPPORTED};
use sweptgrid::nalgebra::Vector3;
use sweptgrid::{Aabb, Bounded, BroadPhase, check_body};

pub(super) type World<B> = BroadPhase<u64, Real, B>;

/// A step is mostly the setting of bodies, and a plain box that might have been a shape takes several times as long
/// to set as one that can't be. So the library is compiled for each.
#[derive(Clone)]
pub(super) enum AnyWorld {
    Mixed(World<Collider>),
    Boxes(World<PlainBox>),
}

/// Evaluates `$call` with the world in a reference to an `AnyWorld`.
macro_rules! with_world {
    ($any:expr, |$world:ident| $call:expr) => {
        match $any {
            super::world::AnyWorld::Mixed($world) => $call,
            super::world::AnyWorld::Boxes($world) => $call,
        }
    };
}
pub(super) use with_world;

/// What a world holds.
pub(super) trait Held: Bounded<Real> + Clone + Sync {
    fn of(collider: Collider) -> Result<Self>;

    fn translated(&self, offset: Vector3<Real>) -> Self;

    /// Hands the pass the key's body, as the row moves it. That is no return value, which would go through memory.
    fn pass_moved(world: &mut World<Self>, key: u64, row: (&Columns, usize), pass: impl Pass) -> Result;
}

impl Held for PlainBox {
    #[inline(always)]
    fn of(collider: Collider) -> Result<Self> {
        match collider {
            Collider::Plain(plain) => Ok(plain),
            Collider::Rigid(_) => Err(Failure::new(SWG_UNSUPPORTED, "a broadphase with only_boxes takes no shapes")),
        }
    }

    fn translated(&self, offset: Vector3<Real>) -> Self {
        Self { aabb: Aabb::new(self.aabb.min() + offset, self.aabb.max() + offset), ..*self }
    }

    #[inline(always)]
    fn pass_moved(world: &mut World<Self>, key: u64, (columns, at): (&Columns, usize), pass: impl Pass) -> Result {
        let plain = *held(world, key)?;
        if columns.has_poses() {
            return Err(columns.misfit_of(&Collider::Plain(plain)).of_body(key));
        }
        pass.take(world, key, columns.moved_box(at, plain))
    }
}

impl Held for Collider {
    #[inline(always)]
    fn of(collider: Collider) -> Result<Self> {
        Ok(collider)
    }

    fn translated(&self, offset: Vector3<Real>) -> Self {
        match self {
            Self::Rigid(body) => Self::Rigid(body.translated(offset)),
            Self::Plain(plain) => Self::Plain(plain.translated(offset)),
        }
    }

    #[inline(always)]
    fn pass_moved(world: &mut World<Self>, key: u64, (columns, at): (&Columns, usize), pass: impl Pass) -> Result {
        match held(world, key)? {
            Self::Plain(plain) if !columns.has_poses() => {
                pass.take(world, key, Self::Plain(columns.moved_box(at, *plain)))
            }
            Self::Rigid(body) if !columns.has_corners() => {
                let mut body = body.clone();
                columns.move_body(at, &mut body);
                pass.take(world, key, Self::Rigid(body))
            }
            other => Err(columns.misfit_of(other).of_body(key)),
        }
    }
}

#[inline(always)]
pub(super) fn held<B: Held>(world: &World<B>, key: u64) -> Result<&B> {
    world.get(key).ok_or_else(|| Failure::unknown_body(key))
}

/// All bodies are checked before any is set. Making each twice costs less than keeping them all in between.
pub(super) trait Pass: Copy {
    fn take<B: Held>(self, world: &mut World<B>, key: u64, body: B) -> Result;
}

#[derive(Clone, Copy)]
struct Check;

#[derive(Clone, Copy)]
struct Set;

impl Pass for Check {
    #[inline(always)]
    fn take<B: Held>(self, _: &mut World<B>, key: u64, body: B) -> Result {
        check_body(&body).map_err(|error| Failure::from(error).of_body(key))
    }
}

impl Pass for Set {
    #[inline(always)]
    fn take<B: Held>(self, world: &mut World<B>, key: u64, body: B) -> Result {
        Ok(world.set(key, body)?)
    }
}

pub(super) fn set_all<B: Held>(world: &mut World<B>, keys: Column<u64>, columns: &Columns) -> Result {
    fn each<B: Held>(world: &mut World<B>, keys: Column<u64>, columns: &Columns, pass: impl Pass) -> Result {
        keys.iter().enumerate().try_for_each(|(at, key)| {
            let mut body = Collider::default();
            let body = columns.write(at, &mut body).and_then(|()| B::of(body));
            pass.take(world, key, body.map_err(|failure| failure.of_body(key))?)
        })
    }
    each(world, keys, columns, Check).and_then(|()| each(world, keys, columns, Set))
}

pub(super) fn move_all<B: Held>(world: &mut World<B>, keys: Column<u64>, columns: &Columns) -> Result {
    #[inline(never)]
    fn each<B: Held>(world: &mut World<B>, keys: Column<u64>, columns: &Columns, pass: impl Pass) -> Result {
        for (at, key) in keys.iter().enumerate() {
            B::pass_moved(world, key, (columns, at), pass)?;
        }
        Ok(())
    }
    each(world, keys, columns, Check).and_then(|()| each(world, keys, columns, Set))
}

//! Seeded bodies about 1 across, and their twins in parry.

use parry3d::math::Pose;
use parry3d::query::{Contact, NonlinearRigidMotion, contact};
use parry3d::shape::SharedShape;
use std::f64::consts::TAU;
use sweptgrid::{ConvexHull, RigidBody};
use sweptgrid_benches::narrow::{motion, shape};
use sweptgrid_testkit::random::{Random, Vec3, cast};

pub const BOUNDED: [&str; 6] = ["sphere", "cuboid", "capsule", "triangle", "hull", "cylinder"];
pub const HALF_SPACE: &str = "half-space";

/// At the origin, at rest and turned at random.
pub fn body(random: &mut Random, kind: &str) -> RigidBody<f32> {
    let half = random.point(0.25, 0.6);
    let [x, y, _] = cast::<f32>(half).into();
    let body = match kind {
        "sphere" => RigidBody::sphere([0.0; 3], x),
        "cuboid" => RigidBody::cuboid([0.0; 3], cast(half)),
        "capsule" => RigidBody::capsule([0.0, -0.8 * y, 0.0], [0.0, 0.8 * y, 0.0], x / 2.0),
        "cylinder" => RigidBody::cylinder([0.0, -y, 0.0], [0.0, y, 0.0], x),
        "triangle" => {
            let [a, b, c] = [0.0, 1.0, 2.0].map(|corner| {
                let angle = (corner + random.range(-0.3, 0.3)) * TAU / 3.0;
                cast::<f32>(Vec3::new(angle.cos(), angle.sin(), 0.0) * 0.6)
            });
            RigidBody::triangle(a, b, c).with_position([0.0; 3])
        }
        "hull" => {
            // On an ellipsoid, every point is a vertex.
            let points = [(); 20].map(|()| cast::<f32>(random.direction().component_mul(&half) * 1.2));
            RigidBody::convex([0.0; 3], &ConvexHull::new(&points).expect("the points are finite"))
        }
        _ => return RigidBody::half_space([0.0; 3], cast(random.direction())).fixed(),
    };
    body.with_rotation(random.rotation::<f32>())
}

/// Whether spin moves the surface of such a body.
pub fn can_spin(kind: &str) -> bool {
    kind != "sphere" && kind != HALF_SPACE
}

/// Like [`body`], at 0.5 to 100 units a second, and at 1 to 150 radians a second if it is to spin.
pub fn moving(random: &mut Random, kind: &str, spin: bool) -> RigidBody<f32> {
    let speed = if kind == HALF_SPACE { 0.0 } else { random.log_range(0.5, 100.0) };
    let rate = if spin && can_spin(kind) { random.log_range(1.0, 150.0) } else { 0.0 };
    body(random, kind)
        .with_velocity(cast(random.direction() * speed))
        .with_angular_velocity(cast(random.direction() * rate))
}

pub struct Twin {
    pub shape: SharedShape,
    pub motion: NonlinearRigidMotion,
}

impl Twin {
    pub fn of(body: &RigidBody<f32>) -> Self {
        Self { shape: shape(body).expect("parry has the shape"), motion: motion(body) }
    }

    pub fn pose_at(&self, time: f32) -> Pose {
        self.motion.position_at_time(time)
    }

    /// The nearest or deepest points of the two, however far apart.
    pub fn contact_at(&self, other: &Self, time: f32) -> Option<Contact> {
        contact(&self.pose_at(time), &*self.shape, &other.pose_at(time), &*other.shape, f32::MAX).ok()?
    }
}

//! Nothing gets out of a closed mesh, however it is aimed at the edges and corners.

use super::model::Model;
use crate::random::{Random, Vec3, cast, wide};
use sweptgrid::nalgebra::convert;
use sweptgrid::{Ray, RigidBody, Scalar, Tolerances};

#[inline(never)]
pub fn check<T: Scalar>(random: &mut Random) {
    // Aimed from the middle of a cube that isn't turned, a shot goes exactly down a seam.
    let is_exact = random.chance(0.4);
    let model = if is_exact { Model::cube(random.pick(&[1, 2, 4])) } else { Model::lump(random) }.exported(random);
    let (mut body, mut size) = (model.body::<T>(), 1.0);
    if !is_exact {
        size = random.pick(&[1.0, 1.0, 1e-20, 1e20]);
        body = model.mapped(|vertex| vertex * size).body().with_rotation(random.rotation::<T>());
    }
    let body = body.with_position(cast::<T>(Vec3::new(1.0, 0.0, 1.0) * size * random.pick(&[0.0, 1024.0]))).fixed();
    let (centre, count) = (wide(body.position()), (0..).map_while(|index| body.world_triangle(index)).count());
    for _ in 0..random.sized(12, 2) {
        let [a, b, _] = body.world_triangle(random.below(count)).unwrap().map(wide);
        let way = a.lerp(&b, random.pick(&[0.0, 0.5, 0.25])) - centre;
        let hit = Ray::new(cast::<T>(centre), cast(way)).hit(&body).expect("a ray got out");
        let [a, b, c] =
            body.world_triangle(hit.triangle().unwrap()).unwrap().map(|corner| (wide(corner) - centre) / size);
        assert!((b - a).cross(&(c - a)).normalize().cross(&wide(hit.normal)).norm() < 1e-2, "{hit:?} is on no face");
        assert!(hit.time.into() < 1.01 && wide(hit.normal).dot(&way) < 0.0, "{hit:?}");

        let ends = [0.0, 0.25].map(|share| cast::<T>(centre + way * share));
        let shot = match random.below(4) {
            0 => RigidBody::sphere(ends[0], T::zero()),
            1 => RigidBody::capsule(ends[0], ends[1], convert(size * random.pick(&[0.0, 1e-5]))),
            2 => RigidBody::triangle(ends[0], ends[1], cast(centre + Vec3::ith(random.below(3), 0.125 * size))),
            _ => {
                let vertices = vec![Vec3::zeros(), way * 0.25, Vec3::ith(random.below(3), 0.125 * size)];
                Model { vertices, faces: vec![[0, 1, 2]; random.pick(&[1, 1, 13])] }.body().with_position(ends[0])
            }
        };
        let tolerances = Tolerances::new().with_slop(size * random.pick(&[0.0, 1e-3])).unwrap();
        let event =
            tolerances.time_of_impact(&body, &shot.clone().with_velocity(cast::<T>(way * 2.0)), T::one()).unwrap();
        assert!(event.is_some_and(|event| event.time < 0.51), "{shot:?} along {way:?} got out: {event:?}");
    }
}

// Makes every call in both scalars, and prints a digest of each answer. `twins` must print the same from Rust.

#include <array>
#include <cinttypes>
#include <cstring>
#include <sweptgrid.hpp>

namespace {

using namespace sweptgrid;

// Takes every number as a `double`.
class Digest {
  public:
    template <class... Values> void add(const Values &...values) { (add_one(values), ...); }

    void print(const char *label) {
        if (count_ == 0) {
            detail::fail(SWG_INVALID_ARGUMENT, label);
        }
        std::printf("%s: %zu numbers, %016" PRIx64 "\n", label, count_, hash_);
        *this = {};
    }

  private:
    template <class Value> void add_one(const Value &value) {
        if constexpr (std::is_arithmetic_v<Value>) {
            const auto wide = static_cast<double>(value);
            uint64_t bits = 0;
            std::memcpy(&bits, &wide, sizeof bits);
            hash_ = ((hash_ << 23 | hash_ >> 41) ^ bits) * 0x9e3779b97f4a7c15U;
            ++count_;
        } else {
            add_fields(value);
        }
    }

    template <class V> void add_fields(const std::vector<V> &all) {
        for (const V &one : all) {
            add(one);
        }
    }
    template <class V> void add_fields(const std::optional<V> &maybe) { maybe ? add(*maybe) : add(-1); }
    template <class V> auto add_fields(const V &v) -> decltype(void(v.z)) { add(v.x, v.y, v.z); }
    template <class V> auto add_fields(const V &v) -> decltype(void(v.max)) { add(v.min, v.max); }
    template <class V> auto add_fields(const V &v) -> decltype(void(v.aabb.min)) { add(v.aabb, v.kind, v.depth); }
    template <class V> auto add_fields(const V &v) -> decltype(void(v.payload)) {
        add(v.index, v.offset, v.distance_squared, (*v.payload)[4]);
    }
    void add_fields(const Pair &pair) { add(pair.a, pair.b); }
    void add_fields(const KeyedPair &pair) { add(pair.a, pair.b, pair.id); }
    void add_fields(const Report &r) {
        add(r.elapsed, r.collisions, r.sensor_events, r.virial, r.kinematic_work, r.guard_energy);
    }

    template <class V> auto add_fields(const V &v) -> decltype(void(v.pair_id)) {
        add(v.time, v.a, v.b, v.kind, v.point, v.normal, v.triangles[0], v.triangles[1], v.conservative,
            v.stopped_early);
        add(v.pair_id, v.impulse, v.tangential_impulse, v.angular_velocities[0], v.angular_velocities[1]);
    }

    template <class V> auto add_fields(const V &v) -> decltype(void(v.mover_triangle)) {
        v.found
            ? add(v.id, v.time, v.distance, v.depth, v.point, v.normal, v.triangle, v.mover_triangle, v.conservative)
            : add(-1);
    }

    template <class V> auto add_fields(const V &v) -> decltype(void(v.meets)) {
        add(v.kind, v.sensor, v.position, v.velocity, v.rotation.x, v.rotation.w, v.angular_velocity, v.mass,
            v.restitution);
        add(v.friction, v.tangential_restitution, v.rolling_resistance, v.margin, v.owner, v.layers, v.meets);
    }

    uint64_t hash_ = 0;
    size_t count_ = 0;
};

template <class Real> class Tour {
  public:
    void run() {
        build_scene();
        pairs_of_bodies();
        grids();
        sweeps();
        broad_phases();
        boxes(false);
        boxes(true);
        points();
        stepper();
    }

  private:
    using V = Vec3<Real>;
    using B = Body<Real>;
    static constexpr Real DT = 0.5;

    // A multiple of 1/1024, so that sums are exact.
    Real unit() {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<Real>(state >> 54) / 1024;
    }
    V point(Real side) { return {side * unit(), side * unit(), side * unit()}; }
    V around(V centre) { return {centre.x + 2 * unit() - 1, centre.y + 2 * unit() - 1, centre.z + 2 * unit() - 1}; }

    void build_scene() {
        std::vector<V> cloud;
        std::vector<Real> heights;
        for (int k = 0; k < 36; ++k) {
            cloud.push_back(around({}));
            heights.push_back(unit());
        }
        const std::vector<std::array<uint32_t, 3>> faces = {{0, 1, 2}, {2, 1, 3}, {4, 5, 6}, {6, 7, 0}};
        shared.push_back(Geometry<Real>::hull(column(cloud)));
        shared.push_back(Geometry<Real>::mesh(column(cloud), column(faces)));
        shared.push_back(Geometry<Real>::support([](V d) noexcept {
            return V{d.x / 2, d.y / 2 + (d.y < 0 ? -1 : 1), d.z / 2};
        }));
        shared.push_back(Geometry<Real>::height_field(column(heights), 6, 3, 2.5));
        bodies = {B::of({0, 1, 0}, shared[3]).fixed(), B::half_space({0, 0.5, 0}, {0, 2, 0})};
        for (uint32_t k = 2; k < 240; ++k) {
            const V at = point(14), a = around(at), b = around(at), c = around(at);
            const std::array<B, 9> shapes = {B::sphere(at, 0.5),
                                             B::cuboid(at, {0.75, 0.5, 0.25}),
                                             B::capsule(a, b, 0.25),
                                             B::cylinder(a, b, 0.5),
                                             B::triangle(a, b, c),
                                             B::of(at, shared[0]),
                                             B::of(at, shared[1]),
                                             B::of(at, shared[2]),
                                             B::plain_box(at, {at.x + 1, at.y + 1, at.z + 2})};
            B body = shapes[k % 9].with_velocity(around({}));
            if (k % 4 == 0 && body.shape != SWG_SHAPE_AABB) {
                body.pivot = {k % 8 == 0 ? Real(0.5) : 0, 0, 0};
                body = body.with_rotation({0.5, -0.5, 0.5, 0.5}).with_angular_velocity({0.25, 0, 1});
            }
            if (k % 5 == 0) {
                body.layers = 2;
                body.meets = 5;
                body.owner = k % 2;
                body.margin = 0.125;
            }
            body.sensor = k % 7 == 0;
            bodies.push_back(k % 11 == 0 ? body.fixed() : body);
        }
    }

    void pairs_of_bodies() {
        for (size_t k = 2; k < 60; ++k) {
            const B &a = bodies[k], &b = bodies[k % 3 == 0 ? 0 : k + 1];
            const auto nearest = closest_approach(a, b, 4, {0, 0.001});
            digest.add(a.aabb(), time_of_impact(a, b, 12, {0.01, 0}), nearest.time, nearest.distance, nearest.points[0],
                       nearest.points[1]);
            digest.add(nearest.normal, nearest.triangles[1], nearest.conservative,
                       Ray<Real>({7, 7, 7}, {0, -1, 0}, 9, 4).hit(a));
            bodies[0].for_each_triangle_near(
                a, 4, [&](uint32_t index) { digest.add(index, bodies[0].world_triangle(index)[2]); });
        }
        digest.print("two bodies");
    }

    template <class Q> void ask(const Q &query, const char *label) {
        const auto add = [&](const auto &found) { digest.add(found); };
        std::vector<Ray<Real>> rays;
        for (int k = 0; k < 12; ++k) {
            const V at = point(14), way = around({});
            const Ray<Real> ray(at, way, 20, k % 2 == 0 ? 0 : Real(0.25));
            const std::array<Plane<Real>, 2> planes = {{{at, way}, {{3, 0, 0}, {1, 0, 0}}}};
            query.for_each_in_aabb({at, {at.x + 3, at.y + 2, at.z + 1}}, add);
            query.for_each_in_radius(at, 2, add);
            query.for_each_overlap(B::cuboid(at, {2, 1, 1}), add);
            query.for_each_in_convex_region(planes, add);
            query.for_each_hit(ray, add);
            digest.add(query.nearest(at), query.first_hit(ray), query.any_hit(ray));
            digest.add(query.cast_shape(
                B::cuboid(at, {0.25, 0.5, 0.25}).with_velocity(way).with_angular_velocity({0, Real(k % 2), 0}), 8));
            const auto own = query.first_hit_with(
                ray, [](uint64_t id, Real most) { return id % 2 == 0 ? std::optional(most) : std::nullopt; });
            own ? digest.add(own->id, own->time) : digest.add(-1);
            rays.push_back(ray);
        }
        digest.add(query.first_hits(column(rays)));
        digest.print(label);
    }

    struct Ball {
        uint64_t key;
        V at, far, velocity;
        Real radius;
        Quat<Real> rotation;
    };

    std::vector<Ball> balls() {
        std::vector<Ball> all;
        for (uint64_t k = 0; k < 200; ++k) {
            const V at = point(14);
            all.push_back({1000 + k, at, {at.x + 1, at.y + 2, at.z + 1}, around({}), unit(), {0.5, 0.5, 0.5, 0.5}});
        }
        return all;
    }

    void grids() {
        Grid<Real> grid, other;
        grid.populate_swept(bodies, DT);
        digest.add(grid.size(), grid.cell_size(), grid.pairs(), grid.order());
        grid.for_each_pair([&](uint32_t a, uint32_t b) {
            digest.add(a, b);
            return a % 16 != 15;
        });
        digest.print("a swept grid");
        ask(grid.query(), "its queries");
        ask(grid.query()
                .in_layers(1)
                .without_sensors()
                .with_tolerances({0.01, 0.01})
                .matching([](uint64_t id) { return id % 3 != 0; })
                .matching([](uint64_t id) { return id > 9; }),
            "narrowed");

        const std::vector<Ball> own = balls();
        other.set_cell_size(3);
        other.populate(Bodies<Real>().boxes(column(own, &Ball::at), column(own, &Ball::far)));
        digest.add(other.pairs(), grid.pairs_between(other));
        other.for_each_debug_box([&](const DebugBox<Real> &part) { digest.add(part); });
        ask(other.query(), "a column of boxes");
        auto spheres = Bodies<Real>().positions(column(own, &Ball::at)).radii(column(own, &Ball::radius));
        other.populate_swept(spheres.velocities(column(own, &Ball::velocity)), DT);
        digest.add(other.pairs(), Sweep<Real>().events(spheres, DT));
        ask(other.query(), "columns of spheres");
        other.populate_swept(Bodies<Real>(B::capsule({-1, 0, 0}, {1, 0, 0}, 9))
                                 .positions(column(own, &Ball::at))
                                 .radii(column(own, &Ball::radius))
                                 .rotations(column(own, &Ball::rotation))
                                 .angular_velocities(column(own, &Ball::velocity)),
                             DT);
        digest.add(other.pairs());
        digest.print("a prototype");
    }

    void sweeps() {
        SweepOptions options{};
        options.tolerances = {0.01, 0.001};
        digest.add(Sweep<Real>(options).events(bodies, DT));
        digest.print("events");
        digest.add(Sweep<Real>().refined_events(bodies, DT, [](Event<Real> &event) {
            event.time = (event.time + 0.5) / 2;
            event.normal = {0, 1, 0};
            event.conservative = false;
            return event.a % 2 == 0;
        }));
        digest.print("refined events");
    }

    void broad_phases() {
        for (const swg_pairing pairing : {0U, 1U, 2U}) {
            BroadPhaseOptions options{};
            options.pairing = pairing;
            options.tolerances.slop = 0.01;
            BroadPhase<Real> world(options);
            std::vector<Ball> own = balls();
            for (uint64_t key = 0; key < bodies.size(); ++key) {
                world.set(key, bodies[key]);
            }
            world.set(column(own, &Ball::key),
                      Bodies<Real>().positions(column(own, &Ball::at)).radii(column(own, &Ball::radius)));
            for (uint64_t step = 0; step < 3; ++step) {
                step == 1 ? world.update(DT, [](uint64_t a, uint64_t b) { return (a + b) % 5 != 0; })
                          : world.update(DT);
                digest.add(world.began(), world.ended(), world.pairs(), world.events(), world.sensor_events());
                for (Ball &ball : own) {
                    ball.at = around(ball.at);
                }
                world.move(column(own, &Ball::key),
                           Bodies<Real>().positions(column(own, &Ball::at)).velocities(column(own, &Ball::velocity)));
                world.remove(20 + step);
                world.wake(1);
            }
            const BroadPhase<Real> saved = world;
            world.clear();
            world.update(DT);
            digest.add(world.size(), world.ended());
            world = saved;
            world.shift_origin({1, 0, -1});
            world.update(DT);
            world.update(DT);
            for (const uint64_t key : world.keys()) {
                const B body = world.body(key);
                digest.add(key, world.pairs_of(key), world.pair_id(key, 0), world.is_asleep(key),
                           world.is_inside(7, key));
                digest.add(world.is_within_margin(key, {{5, 5, 5}, {5, 5, 5}}, 0));
                body.shape == SWG_SHAPE_GEOMETRY ? digest.add(body.position) : digest.add(body.aabb());
            }
            const auto stats = world.stats();
            digest.add(world.contains(20), world.contains(23), stats.fixed_bodies, stats.awake_bodies,
                       stats.escaped_bodies, stats.fast_bodies, stats.pairs, stats.rebuilt);
            world.for_each_debug_box([&](const DebugBox<Real> &part) { digest.add(part); });
            ask(world.query(), "a broadphase");
        }
    }

    void boxes(bool only) {
        BroadPhaseOptions options{};
        options.pairing = SWG_PAIRS_FAT_BOXES;
        options.only_boxes = only;
        BroadPhase<Real> world(options), copy;
        std::vector<Ball> own = balls();
        const auto corners = Bodies<Real>().boxes(column(own, &Ball::at), column(own, &Ball::far));
        world.set(column(own, &Ball::key), corners);
        world.set(7, B::plain_box({0, 0, 0}, {9, 9, 9}).fixed().as_sensor());
        world.update(DT);
        for (Ball &ball : own) {
            ball.far = {ball.far.x + 1, ball.far.y, ball.far.z};
        }
        world.move(column(own, &Ball::key), corners);
        world.move(column(own, &Ball::key), Bodies<Real>().velocities(column(own, &Ball::velocity)));
        copy = world;
        copy.update(DT);
        digest.add(copy.pairs(), copy.events(), copy.sensor_events(), copy.body(1003).aabb());
        ask(copy.query(), "a broadphase of boxes");
    }

    void points() {
        struct Point {
            V at;
            std::array<uint16_t, 5> payload;
            Real radius;
        };
        std::vector<Point> all;
        for (uint16_t k = 0; k < 900; ++k) {
            all.push_back({point(14), {0, 0, 0, 0, k}, unit()});
        }
        PointGrid<Real, std::array<uint16_t, 5>> grid(1.5);
        const Boundary<Real> slanted = {{1, 0, 0}, {{9, 1, 0}, {0, 0, 0}, {2, 0, 8}}};
        for (const Boundary<Real> &boundary : {Boundary<Real>{}, periodic<Real>({14, 12, 0}), slanted}) {
            const auto add = [&](const auto &...found) { digest.add(found...); };
            grid.set_boundary(boundary);
            grid.rebuild(column(all, &Point::at), column(all, &Point::payload));
            digest.add(grid.size(), grid.order());
            for (int k = 0; k < 8; ++k) {
                const V at = point(14);
                const auto is_odd = [](const auto &hit) { return (*hit.payload)[4] % 2 == 1; };
                grid.for_each_in_radius(at, 6, add);
                grid.for_each_in_radius(at, 4, [&](const auto &hit) {
                    digest.add(hit);
                    return hit.index % 40 != 0;
                });
                grid.for_each_in_aabb({at, {at.x + 5, at.y + 4, at.z + 3}}, add);
                digest.add(grid.count_in_radius(at, 2), grid.nearest(at), grid.nearest(at, 1, is_odd),
                           grid.k_nearest(at, 5), grid.k_nearest(at, 50, 9, is_odd));
            }
            grid.for_each_pair_within(1.5, add);
            grid.for_each_pair_touching(column(all, &Point::radius), add);
            grid.for_each_image_pair_within(1, add);
            digest.print("points");
        }
    }

    void stepper() {
        std::vector<B> all = {bodies[0], B::cuboid({7, 5, 7}, {3, 1, 3}).fixed().as_sensor(),
                              B::cuboid({7, 3, 7}, {2, 0.25, 0.5}).kinematic().with_angular_velocity({0, 1, 0})};
        for (int k = 0; k < 48; ++k) {
            const int x = k % 4, y = k / 16, z = k / 4 % 4;
            B ball = B::sphere({Real(4 + 2 * x), Real(5 + 2 * y), Real(4 + 2 * z)}, 0.75).with_velocity(around({}));
            ball.mass = 1 + unit();
            ball.restitution = 0.75;
            ball.friction = 0.25;
            ball.tangential_restitution = 0.125;
            ball.rolling_resistance = 0.0625;
            all.push_back(ball);
        }
        StepperOptions<Real> options{};
        options.boundary = periodic<Real>({15, 0, 12.5});
        options.gravity = {0, -4, 0};
        options.growth_rate = 0.01;
        options.collapse_distance = 1e-5;
        options.rest_height = 1e-3;
        Stepper<Real> first(all, options);
        const auto add = [&](const Event<Real> &event) { digest.add(event); };
        digest.add(first.advance(0.5), first.size());
        digest.add(first.next_event(1));
        digest.add(first.advance_to(1.25, add));
        first.remove(5);
        first.remove(9);
        digest.add(first.add(B::sphere({1, 9, 1}, 0.5)));
        first.teleport(6, {2, 12, 2});
        first.set_velocity(6, {40, 0, 0});
        first.set_angular_velocity(2, {0, -1, 0});
        Stepper<Real> second = first;
        digest.add(second.advance(1, add, [&](Contact<Real> &c) {
            digest.add(c.a, c.b, c.time, c.point, c.normal, c.triangles[0], c.masses[1], c.velocities_before[1],
                       c.angular_velocities_before[1]);
            digest.add(c.impulse, c.restitution, c.velocities[0], c.angular_velocities[0]);
            if (c.b % 3 == 0) {
                c.restitution = 0.5;
            } else if (c.b % 3 == 1) {
                c.velocities[1].x += Real(0.125);
                c.angular_velocities[1] = {0, 1, 0};
            }
        }));
        digest.print("a stepper's run");

        struct State {
            V at, velocity, spin;
            Quat<Real> rotation;
            Real radius;
            double unwrapped[3];
        };
        std::vector<State> states(all.size());
        digest.add(second.read(States<Real>()
                                   .positions(column(states, &State::at))
                                   .velocities(column(states, &State::velocity))
                                   .angular_velocities(column(states, &State::spin))
                                   .rotations(column(states, &State::rotation))
                                   .radii(column(states, &State::radius))
                                   .unwrapped_positions(column(states, &State::unwrapped))));
        for (const uint32_t index : second.indices()) {
            const State &s = states[index];
            digest.add(second.body(index), s.at, s.velocity, s.spin, s.rotation.y, s.radius, s.unwrapped[0]);
        }
        const swg_energy energy = second.energy();
        const auto deepest = second.deepest_overlap();
        digest.add(first.time(), second.totals(), energy.kinetic, energy.rotational, energy.momentum[2]);
        deepest ? digest.add(deepest->first, deepest->second) : digest.add(-1);
        digest.print("its bodies");
        const Snapshot<Real> whole = second.snapshot(), part = second.snapshot_within({{-4, 0, 0}, {9, 9, 9}});
        ask(whole.query(), "a snapshot");
        ask(part.query(), "a part of one");
    }

    uint64_t state = 1;
    Digest digest;
    std::vector<Geometry<Real>> shared;
    std::vector<B> bodies;
};

} // namespace

int main() {
    Tour<float>().run();
    Tour<double>().run();
}

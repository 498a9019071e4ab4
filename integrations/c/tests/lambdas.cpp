// What the C++ header adds: exceptions, ownership, and queries from many threads.

#include "expect.h"

#include <algorithm>
#include <array>
#include <string>
#include <thread>

// Macros of Unreal, X11 and Windows, which the header must get along with.
#define check(condition) static_assert(false)
#define None 0L
#define near
#define far
#include <sweptgrid.hpp>

namespace {

using namespace sweptgrid;
using B = Body<float>;

struct Own {};

template <class Thrown, class Call> bool throws(Call call) {
    try {
        call();
    } catch (const Thrown &) {
        return true;
    }
    return false;
}

template <class Call> bool fails(swg_status status, const char *words, Call call) {
    try {
        call();
    } catch (const Error &error) {
        return error.status() == status && std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
}

// Balls on a square lattice, each of which overlaps its neighbours.
std::vector<B> lattice(int side) {
    std::vector<B> balls;
    for (int x = 0; x < side; ++x) {
        for (int z = 0; z < side; ++z) {
            balls.push_back(B::sphere({static_cast<float>(x), 0, static_cast<float>(z)}, 0.625f));
        }
    }
    return balls;
}

void exceptions_wait_for_the_library() {
    const std::vector<B> balls = lattice(8);
    const Ray<float> ray({-5, 0, 0}, {1, 0, 0});
    int calls = 0;
    const auto thrower = [&](auto &&...) -> bool {
        ++calls;
        throw Own{};
    };
    Grid<float> grid;
    grid.populate(balls);
    PointGrid<float> points(1);
    points.rebuild(column(balls, &B::position));
    EXPECT(throws<Own>([&] { grid.for_each_pair(thrower); }));
    EXPECT(throws<Own>([&] { grid.query().for_each_hit(ray, thrower); }));
    EXPECT(throws<Own>([&] { grid.query().matching(thrower).nearest({}); }));
    EXPECT(throws<Own>(
        [&] { grid.query().first_hit_with(ray, [&](auto...) { return std::optional<float>(thrower()); }); }));
    EXPECT(throws<Own>([&] { points.for_each_in_radius({}, 99, thrower); }));
    EXPECT(throws<Own>([&] { points.for_each_pair_within(99, thrower); }));
    EXPECT(throws<Own>([&] { points.k_nearest({}, 3, 99, thrower); }));
    EXPECT(calls == 7);
    EXPECT(fails(SWG_BUSY, "in use", [&] { grid.for_each_pair([&](auto...) { grid.populate(balls); }); }));

    // So many rays go to the pool's threads.
    const std::vector<Ray<float>> rays(2000, ray);
    EXPECT(throws<Own>([&] { grid.query().matching([](uint64_t) -> bool { throw Own{}; }).first_hits(column(rays)); }));
    const auto meddler = [&](uint64_t) { return swgf_grid_free(grid.get()) == SWG_BUSY; };
    for (const Hit<float> &hit : grid.query().matching(meddler).first_hits(column(rays.data(), rays.size()))) {
        EXPECT(hit.found && hit.id == 0);
    }
    grid.populate(balls);

    BroadPhase<float> world;
    for (uint64_t key = 0; key < balls.size(); ++key) {
        world.set(key, balls[key]);
    }
    EXPECT(throws<Own>([&] { world.update(0, thrower); }));
    EXPECT(world.began().size() == grid.pairs().size());

    // Either of a stepper's callbacks stops it just after the event.
    const std::vector<B> rally = {B::sphere({}, 1).with_velocity({1, 0, 0}), B::half_space({2, 0, 0}, {-1, 0, 0}),
                                  B::half_space({-2, 0, 0}, {1, 0, 0})};
    Stepper<float> stepper(rally);
    EXPECT(throws<Own>([&] { stepper.advance(99, thrower); }) && stepper.time() == 1);
    EXPECT(throws<Own>([&] { stepper.advance(99, nullptr, thrower); }) && stepper.time() == 3);
    EXPECT(stepper.advance_to(8).collisions == 2);
}

void a_response_changes_only_what_it_sets() {
    const std::array<B, 2> balls = {B::sphere({}, 1).with_velocity({2, 0, 0}), B::sphere({4, 0, 0}, 1)};
    Stepper<float> stepper(balls);
    stepper.advance(2, {}, [](Contact<float> &contact) {
        contact.restitution = 0;
        contact.velocities[0].y = 1;
    });
    const Vec3<float> first = stepper.body(0).velocity, second = stepper.body(1).velocity;
    EXPECT(std::fabs(first.x - 1) < 1e-3f && first.y == 1 && std::fabs(second.x - 1) < 1e-3f && second.y == 0);
}

void objects_own_what_they_need() {
    const auto radius = std::make_shared<float>(2);
    Grid<float> grid;
    {
        const auto ball = Geometry<float>::support([radius](Vec3<float> d) noexcept {
            return Vec3<float>{*radius * d.x, *radius * d.y, *radius * d.z};
        });
        grid.populate(std::vector{B::of({5, 0, 0}, ball)});
    }
    Grid<float> moved = std::move(grid);
    EXPECT(std::fabs(moved.query().nearest({}).value().distance - 3) < 1e-3f && radius.use_count() == 2);
    moved.populate(lattice(2));
    EXPECT(radius.use_count() == 1);
    // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): that is what is tested.
    EXPECT(fails(SWG_NULL_POINTER, "grid", [&] { grid.pairs(); }));

    const std::vector<float> radii(3), none;
    const std::vector<B> balls = lattice(2);
    EXPECT(fails(SWG_INVALID_ARGUMENT, "rows", [&] { Bodies<float>(balls).radii(column(radii)); }));
    EXPECT(fails(SWG_INVALID_ARGUMENT, "by name", [] {
        BroadPhase<float>(BroadPhaseOptions{SWG_PAIRS_FAT_BOXES, 0, false, 0, {}});
    }));
    moved.populate(std::vector<B>());
    EXPECT(moved.size() == 0 && moved.pairs({{1, 2}}).empty());

    struct alignas(64) Wide {
        size_t index;
    };
    const std::vector<Wide> payloads = {{0}, {1}, {2}, {3}};
    PointGrid<float, Wide> points(1);
    points.rebuild(column(balls, &B::position), column(payloads));
    const auto all = points.k_nearest({}, SIZE_MAX);
    EXPECT(all.size() == 4);
    for (const auto &hit : all) {
        EXPECT(reinterpret_cast<uintptr_t>(hit.payload) % 64 == 0 && hit.payload->index == hit.index);
    }
}

// It is large enough for the pool, and the answers follow from the lattice.
void many_threads_query_at_once() {
    constexpr size_t side = 210;
    std::vector<B> balls = lattice(side);
    Grid<float> grid;
    BroadPhase<float> world(SWG_PAIRS_FAT_BOXES);
    PointGrid<float> points(1);
    grid.populate(balls);
    points.rebuild(column(balls, &B::position));
    for (uint64_t key = 0; key < balls.size(); ++key) {
        world.set(key, balls[key]);
    }
    std::array<std::thread, 4> team;
    for (size_t share = 0; share < team.size(); ++share) {
        team[share] = std::thread([&, share] {
            EXPECT(grid.pairs().size() == 2 * side * (side - 1) + 2 * (side - 1) * (side - 1));
            for (size_t at = side + 1 + share; at < side * (side - 1); at += 2 * side) {
                const Vec3<float> centre = balls[at].position;
                const Ray<float> down({centre.x, 9, centre.z}, {0, -1, 0});
                EXPECT(grid.query().first_hit(down).value().id == at && world.query().first_hit(down).value().id == at);
                EXPECT(points.count_in_radius(centre, 1) == 5 && points.nearest({centre.x, 999, centre.z}).has_value());
                // Each thread has its own message.
                const std::string words = "there is no body " + std::to_string(side * side + at);
                EXPECT(fails(SWG_UNKNOWN_BODY, words.c_str(), [&] { world.body(side * side + at); }));
            }
        });
    }
    std::for_each(team.begin(), team.end(), [](std::thread &thread) { thread.join(); });

    balls[41000].shape = balls[9000].shape = 99;
    EXPECT(fails(SWG_INVALID_BODY, "body 9000: shape", [&] { grid.populate(balls); }));
}

} // namespace

int main() {
    expect_ok(swg_set_thread_count(3));
    exceptions_wait_for_the_library();
    a_response_changes_only_what_it_sets();
    objects_own_what_they_need();
    many_threads_query_at_once();
}

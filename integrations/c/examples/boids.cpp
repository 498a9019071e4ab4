// Three flocks in a periodic box. The grid keeps each bird's velocity and flock beside its position, and all cores
// query it at once.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <sweptgrid.hpp>
#include <thread>
#include <vector>

namespace {

using Vector = std::array<float, 3>;

// What a bird sees of another.
struct Look {
    Vector velocity;
    uint32_t flock;
};

struct Bird {
    Vector position;
    Look look;
};

using Grid = sweptgrid::PointGrid<float, Look>;

constexpr uint32_t BIRDS = 4000, TICKS = 128, TICKS_BETWEEN_SORTS = 32;
constexpr float SIDE = 25, SIGHT = 2, SPEED = 0.25f;

float length(const Vector &v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

Vector at_full_speed(const Vector &v) {
    const float scale = SPEED / length(v);
    return {v[0] * scale, v[1] * scale, v[2] * scale};
}

std::vector<Bird> hatch() {
    uint64_t state = 1;
    const auto unit = [&] {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<float>(state >> 40) / (1 << 24);
    };
    std::vector<Bird> birds(BIRDS);
    for (uint32_t at = 0; at < BIRDS; ++at) {
        birds[at].position = {SIDE * unit(), SIDE * unit(), SIDE * unit()};
        birds[at].look = {at_full_speed({unit() - 0.5f, unit() - 0.5f, unit() - 0.5f}), at % 3};
    }
    return birds;
}

// It lines up with its own flock and draws near it, and keeps clear of everyone.
void fly(Bird &bird, const Grid &grid) {
    Vector steer{};
    float seen = 0;
    grid.for_each_in_radius({bird.position[0], bird.position[1], bird.position[2]}, SIGHT, [&](const Grid::Hit &other) {
        const float kin = other.payload->flock == bird.look.flock ? 1.0f : 0.0f;
        const float pull = 0.02f * kin - 0.02f / (other.distance_squared + 0.05f);
        const Vector offset = {other.offset.x, other.offset.y, other.offset.z};
        for (size_t a = 0; a < 3; ++a) {
            steer[a] += other.payload->velocity[a] * (0.3f * kin) + offset[a] * pull;
        }
        seen += 1;
    });
    for (size_t a = 0; a < 3; ++a) {
        steer[a] = bird.look.velocity[a] + steer[a] / seen;
    }
    bird.look.velocity = at_full_speed(steer);
    for (size_t a = 0; a < 3; ++a) {
        bird.position[a] += bird.look.velocity[a];
    }
}

void tick(std::vector<Bird> &birds, Grid &grid, bool sort) {
    grid.rebuild(sweptgrid::column(birds, &Bird::position), sweptgrid::column(birds, &Bird::look));
    if (sort) {
        const std::vector<Bird> unsorted = birds;
        const std::vector<uint32_t> order = grid.order();
        std::transform(order.begin(), order.end(), birds.begin(), [&](uint32_t at) { return unsorted[at]; });
    }
    // The grid has its own copies, so the birds can change while it is read.
    std::vector<std::thread> team(std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
    for (size_t share = 0; share < team.size(); ++share) {
        team[share] = std::thread([&, from = BIRDS * share / team.size(), to = BIRDS * (share + 1) / team.size()] {
            for (size_t at = from; at < to; ++at) {
                fly(birds[at], grid);
            }
        });
    }
    for (std::thread &thread : team) {
        thread.join();
    }
}

// 0 if a flock's birds fly every way, and 1 if they fly as one.
void print_alignment(uint32_t ticks, const std::vector<Bird> &birds) {
    std::array<Vector, 3> sums{};
    for (const Bird &bird : birds) {
        for (size_t a = 0; a < 3; ++a) {
            sums[bird.look.flock][a] += bird.look.velocity[a];
        }
    }
    const float all = length(sums[0]) + length(sums[1]) + length(sums[2]);
    std::printf("after %3u ticks the alignment is %.6f\n", ticks, static_cast<double>(all / (SPEED * BIRDS)));
}

} // namespace

int main() {
    std::vector<Bird> birds = hatch();
    Grid grid(SIGHT, sweptgrid::periodic<float>({SIDE, SIDE, SIDE}));
    for (uint32_t ticks = 0; ticks < TICKS; ++ticks) {
        const bool sort = ticks % TICKS_BETWEEN_SORTS == 0;
        if (sort) {
            print_alignment(ticks, birds);
        }
        tick(birds, grid, sort);
    }
    print_alignment(TICKS, birds);
}

// Times one piece of work, and prints its least milliseconds and its result. `twins` has the same work in Rust, and
// runs the two in turn.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <sweptgrid.hpp>

namespace {

using sweptgrid::column;
using Vec3 = sweptgrid::Vec3<float>;
using Grid = sweptgrid::PointGrid<float, Vec3>;

constexpr size_t COUNT = 100000;
constexpr int REPEATS = 10;

struct Agent {
    Vec3 position, velocity;
    float radius;
    uint64_t key;
    Vec3 min, max;
};

void set_box(Agent &agent) {
    const Vec3 at = agent.position;
    agent.min = {at.x - 0.5f, at.y - 0.5f, at.z - 0.5f};
    agent.max = {at.x + 0.5f, at.y + 0.5f, at.z + 0.5f};
}

std::vector<Agent> scatter(float side) {
    uint64_t state = 1;
    const auto unit = [&] {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<float>(state >> 40) / (1 << 24);
    };
    std::vector<Agent> agents(COUNT);
    for (size_t at = 0; at < COUNT; ++at) {
        agents[at] = {{side * unit(), side * unit(), side * unit()},
                      {unit() - 0.5f, unit() - 0.5f, unit() - 0.5f},
                      0.5f,
                      at,
                      {},
                      {}};
        set_box(agents[at]);
    }
    return agents;
}

template <class Work> void time(Work work) {
    double least = HUGE_VAL, result = 0;
    for (int repeat = 0; repeat < REPEATS; ++repeat) {
        const auto start = std::chrono::steady_clock::now();
        result = work();
        least = std::min(least,
                         std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::printf("%f %.17g\n", least, result);
}

double flock(const Grid &grid, const std::vector<Agent> &agents, float attention) {
    double total = 0;
    for (const Agent &agent : agents) {
        Vec3 steer{};
        float seen = 0;
        grid.for_each_in_radius(agent.position, 2, [&](const Grid::Hit &other) {
            const float pull = 0.02f - 0.02f / (other.distance_squared + 0.05f);
            steer.x += other.payload->x * 0.3f + other.offset.x * pull;
            steer.y += other.payload->y * 0.3f + other.offset.y * pull;
            steer.z += other.payload->z * 0.3f + other.offset.z * pull;
            seen += 1;
            return seen < attention;
        });
        total += static_cast<double>((steer.x + steer.y + steer.z) / seen);
    }
    return total;
}

double density(const Grid &grid, const std::vector<Agent> &agents) {
    double total = 0;
    for (const Agent &agent : agents) {
        float sum = 0;
        grid.for_each_in_radius(agent.position, 2, [&](const Grid::Hit &other) { sum += 4 - other.distance_squared; });
        total += static_cast<double>(sum);
    }
    return total;
}

double forces(const Grid &grid, std::vector<Vec3> &sums) {
    sums.assign(COUNT, Vec3{});
    grid.for_each_pair_within(2, [&](uint32_t a, uint32_t b, Vec3 d) {
        const float push = 1 / (d.x * d.x + d.y * d.y + d.z * d.z + 0.05f);
        sums[a] = {sums[a].x - d.x * push, sums[a].y - d.y * push, sums[a].z - d.z * push};
        sums[b] = {sums[b].x + d.x * push, sums[b].y + d.y * push, sums[b].z + d.z * push};
    });
    return static_cast<double>(sums[COUNT / 2].x);
}

void time_points(const std::string &work, std::vector<Agent> agents, float side, bool sorted) {
    Grid grid(2, sweptgrid::periodic<float>({side, side, side}));
    const auto rebuild = [&] { grid.rebuild(column(agents, &Agent::position), column(agents, &Agent::velocity)); };
    rebuild();
    if (sorted) {
        const std::vector<uint32_t> order = grid.order();
        const std::vector<Agent> unsorted = agents;
        std::transform(order.begin(), order.end(), agents.begin(), [&](uint32_t at) { return unsorted[at]; });
        rebuild();
    }
    std::vector<Vec3> sums;
    if (work == "rebuild") {
        time([&] {
            rebuild();
            return static_cast<double>(grid.size());
        });
    } else if (work == "density") {
        time([&] { return density(grid, agents); });
    } else if (work == "forces") {
        time([&] { return forces(grid, sums); });
    } else {
        time([&] { return flock(grid, agents, work == "flock" ? HUGE_VALF : 24); });
    }
}

void time_pairs(const std::string &work, const std::vector<Agent> &agents) {
    std::vector<sweptgrid::Body<float>> whole;
    sweptgrid::Bodies<float> bodies;
    if (work == "boxes") {
        bodies.boxes(column(agents, &Agent::min), column(agents, &Agent::max));
    } else if (work == "spheres") {
        bodies.positions(column(agents, &Agent::position)).radii(column(agents, &Agent::radius));
    } else {
        for (const Agent &agent : agents) {
            whole.push_back(sweptgrid::Body<float>::cuboid(agent.position, {0.5f, 0.5f, 0.5f}));
        }
        bodies = whole;
    }
    sweptgrid::Grid<float> grid;
    std::vector<sweptgrid::Pair> pairs;
    time([&] {
        grid.populate(bodies);
        pairs = grid.pairs(std::move(pairs));
        return static_cast<double>(pairs.size());
    });
}

void time_broad_phase(std::vector<Agent> agents, bool only_boxes) {
    sweptgrid::BroadPhaseOptions options{};
    options.pairing = SWG_PAIRS_FAT_BOXES;
    options.only_boxes = only_boxes;
    sweptgrid::BroadPhase<float> world(options);
    sweptgrid::Bodies<float> moves, cuboids(sweptgrid::Body<float>::cuboid({}, {0.5f, 0.5f, 0.5f}));
    if (only_boxes) {
        world.set(column(agents, &Agent::key), moves.boxes(column(agents, &Agent::min), column(agents, &Agent::max)));
    } else {
        world.set(column(agents, &Agent::key), cuboids.positions(column(agents, &Agent::position)));
        moves.positions(column(agents, &Agent::position));
    }
    world.update(0);
    std::vector<sweptgrid::KeyedPair> began;
    time([&] {
        for (Agent &agent : agents) {
            const Vec3 at = agent.position, way = agent.velocity;
            agent.position = {at.x + way.x * 0.002f, at.y + way.y * 0.002f, at.z + way.z * 0.002f};
            set_box(agent);
        }
        world.move(column(agents, &Agent::key), moves);
        world.update(0);
        began = world.began(std::move(began));
        return static_cast<double>(began.size());
    });
}

} // namespace

int main(int count, char **arguments) {
    if (count != 4) {
        std::fputs("usage: loops WORK SIDE sorted|shuffled\n", stderr);
        return 2;
    }
    const std::string work = arguments[1];
    const float side = std::stof(arguments[2]);
    sweptgrid::expect_ok(swg_set_thread_count(1));
    if (work == "world-boxes" || work == "world-cuboids") {
        time_broad_phase(scatter(side), work == "world-boxes");
    } else if (work == "boxes" || work == "spheres" || work == "cuboids") {
        time_pairs(work, scatter(side));
    } else {
        time_points(work, scatter(side), side, std::string(arguments[3]) == "sorted");
    }
}

// Bad input gives a status and a message, and loses nothing. It is built once for each scalar.

#include "expect.h"

#include <errno.h>

#ifdef WIDE
#define S(name) swgd_##name
typedef double Real;
#else
#define S(name) swgf_##name
typedef float Real;
#endif

typedef S(vec3) Vec3;
typedef S(body) Body;
typedef S(bodies) Bodies;
typedef S(grid) Grid;
typedef S(broad_phase) World;
typedef S(stepper) Stepper;
typedef S(point_grid) Points;
typedef S(event) Event;

#define NULL_IS(words, call) FAILS(SWG_NULL_POINTER, words, call)
#define BAD(words, call) FAILS(SWG_INVALID_ARGUMENT, words, call)
#define BAD_BODY(words, call) FAILS(SWG_INVALID_BODY, words, call)
#define SHORT(needed, call) EXPECT((call) == SWG_BUFFER_TOO_SMALL && says("room") && count == (needed))

static const Vec3 ZERO = {0, 0, 0}, RIGHT = {1, 0, 0}, NOT_A_POINT = {0, NAN, 0};
static const swg_tolerances USUAL = {0, 0};
static const swg_column NO_COLUMN = {NULL, 0};

// Four balls that all overlap, and close on the first.
static Body balls[4];
static size_t count;

static Bodies all_of(const Body *bodies, size_t length) {
    Bodies all = S(bodies_of)(length);
    all.bodies = swg_column_of(bodies, 0);
    return all;
}

static bool count_id(void *user, uint64_t id) {
    *(uint64_t *)user += id + 1;
    return true;
}

static void expect_six_pairs(const Grid *grid) {
    swg_pair pairs[6];
    S(hit) hit;
    const S(query) query = S(grid_query)(grid);
    OK(S(grid_pairs)(grid, pairs, 6, &count));
    OK(S(query_first_hit)(&query, S(ray_from)((Vec3){-3, 0, 0}, RIGHT), &hit, sizeof hit));
    EXPECT(count == 6 && hit.found && hit.id == 0 && hit.time == 2);
}

// Every scalar that a body's shape reads is refused as a NaN by every call that takes a body.
static void bad_fields(Grid *grid) {
    Body bodies[4], *body = &bodies[2];
    const Vec3 up = {0, 1, 0};
    const Body sphere = balls[2], capsule = S(capsule)(ZERO, RIGHT, 1), box = S(plain_box)(ZERO, RIGHT);
    const struct {
        Body body;
        Real *field;
        const char *name;
    } cases[] = {
        {sphere, &body->position.x, "position"},
        {sphere, &body->velocity.y, "velocity"},
        {sphere, &body->rotation.z, "rotation"},
        {sphere, &body->angular_velocity.z, "angular velocity"},
        {sphere, &body->pivot.x, "pivot"},
        {sphere, &body->radius, "radius"},
        {sphere, &body->mass, "mass"},
        {sphere, &body->restitution, "restitution"},
        {sphere, &body->friction, "friction"},
        {sphere, &body->tangential_restitution, "tangential restitution"},
        {sphere, &body->rolling_resistance, "rolling resistance"},
        {sphere, &body->margin, "margin"},
        {S(cuboid)(ZERO, RIGHT), &body->half_extents.y, "half extent"},
        {S(half_space)(ZERO, up), &body->normal.y, "normal"},
        {capsule, &body->points[1].z, "end position"},
        {S(cylinder)(ZERO, RIGHT, 1), &body->radius, "radius"},
        {S(triangle)(ZERO, RIGHT, up), &body->points[2].x, "vertex position"},
        {box, &body->points[1].y, "NaN"},
        {box, &body->velocity.x, "velocity"},
        {box, &body->margin, "margin"},
    };
    const uint64_t keys[] = {10, 11, 12, 13};
    const Bodies all = all_of(bodies, 4);
    const S(query) query = S(grid_query)(grid);
    World *world;
    S(sweep) * sweep;
    Stepper *stepper;
    S(hit) hit;
    S(approach) approach;
    S(aabb) aabb;
    OK(S(broad_phase_new)(NULL, &world));
    OK(S(sweep_new)(NULL, &sweep));
    memcpy(bodies, balls, sizeof bodies);
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        const char *name = cases[at].name;
        *body = cases[at].body;
        *cases[at].field = NAN;
        BAD_BODY(name, S(grid_populate)(grid, &all));
        EXPECT(says("body 2: ") && swg_error_subject() == 2);
        BAD_BODY(name, S(grid_populate_swept)(grid, &all, 1));
        BAD_BODY(name, S(sweep_run)(sweep, &all, 1));
        BAD_BODY(name, S(broad_phase_set)(world, 7, body));
        EXPECT(swg_error_subject() == 7);
        BAD_BODY(name, S(broad_phase_set_many)(world, swg_column_of(keys, 0), &all));
        EXPECT(says("body 12: ") && swg_error_subject() == 12);
        BAD_BODY(name, S(query_overlaps)(&query, body, count_id, NULL));
        BAD_BODY(name, S(query_cast_shape)(&query, body, 1, &hit, sizeof hit));
        BAD_BODY(name, S(closest_approach)(balls, body, 1, USUAL, &approach, sizeof approach));
        BAD_BODY(name, S(ray_hit)(S(ray_from)(ZERO, RIGHT), body, &hit, sizeof hit));
        BAD_BODY(name, S(body_aabb)(body, &aabb));
        EXPECT(S(stepper_new)(&all, NULL, &stepper) != SWG_OK && stepper == NULL && swg_error_subject() == 2);
    }
    *body = sphere;
    body->shape = 99;
    BAD_BODY("body 2: shape is 99", S(grid_populate)(grid, &all));
    body->shape = SWG_SHAPE_GEOMETRY;
    NULL_IS("body 2: geometry", S(grid_populate)(grid, &all));
    *body = sphere;
    body->kind = 3;
    BAD_BODY("kind is 3", S(grid_populate)(grid, &all));
    *body = box;
    body->position.x = 50;
    BAD_BODY("where its corners are", S(grid_populate)(grid, &all));
    *body = box;
    FAILS(SWG_UNSUPPORTED, "SWG_SHAPE_AABB", S(stepper_new)(&all, NULL, &stepper));
    FAILS(SWG_UNSUPPORTED, "SWG_SHAPE_AABB", S(query_cast_shape)(&query, body, 1, &hit, sizeof hit));
    *body = capsule;
    FAILS(SWG_UNSUPPORTED, "body 2", S(stepper_new)(&all, NULL, &stepper));

    expect_six_pairs(grid);
    OK(S(broad_phase_count)(world, &count));
    EXPECT(count == 0);
    OK(S(broad_phase_free)(world));
    OK(S(sweep_free)(sweep));
}

static void bad_columns(Grid *grid) {
    const Vec3 points[4] = {{0, 0, 0}};
    const swg_column some = swg_column_of(points, 0);
    const Body cuboid = S(cuboid)(ZERO, RIGHT);
    Bodies bodies = S(bodies_of)(4);
    NULL_IS("bodies", S(grid_populate)(grid, NULL));
    NULL_IS("positions", S(grid_populate)(grid, &bodies));
    bodies.positions = SWG_COLUMN((const Body *)NULL, position);
    NULL_IS("positions", S(grid_populate)(grid, &bodies));
    bodies.positions = some;
    NULL_IS("radii", S(grid_populate)(grid, &bodies));
    bodies.radii = swg_column_of(points, 2);
    BAD("stride of radii", S(grid_populate)(grid, &bodies));
    bodies.radii.stride = SIZE_MAX / 2;
    BAD("stride of radii", S(grid_populate)(grid, &bodies));
    bodies.radii = some;
    bodies.prototype = &cuboid;
    BAD_BODY("radii", S(grid_populate)(grid, &bodies));
    bodies.bodies = swg_column_of(balls, 0);
    BAD("prototype", S(grid_populate)(grid, &bodies));

    bodies = S(bodies_of)(4);
    bodies.mins = some;
    NULL_IS("maxs", S(grid_populate)(grid, &bodies));
    bodies.maxs = bodies.positions = some;
    BAD_BODY("plain box", S(grid_populate)(grid, &bodies));
    bodies.bodies = swg_column_of(balls, 0);
    BAD_BODY("no plain box", S(grid_populate)(grid, &bodies));

    bodies = all_of(balls, (size_t)-1);
    BAD("number of bodies", S(grid_populate)(grid, &bodies));
    bodies = all_of(balls, 4);
    BAD("dt", S(grid_populate_swept)(grid, &bodies, NAN));
    BAD("cell size", S(grid_set_cell_size)(grid, 0));
    expect_six_pairs(grid);
}

static void sizes(Grid *grid) {
    Body bodies[2] = {balls[0], balls[1]};
    Bodies all = all_of(bodies, 2);
    S(query) query = S(grid_query)(grid);
    S(hit) hit;
    S(sweep) * sweep;
    const swg_sweep_options unset = {0, 0, {0, 0}};
    bodies[1].size = 0;
    BAD_BODY("body 1: the size of", S(grid_populate)(grid, &all));
    bodies[0].size += 8;
    FAILS(SWG_UNSUPPORTED, "later header", S(grid_populate)(grid, &all));
    all.size -= 8;
    BAD("its sizeof", S(grid_populate)(grid, &all));
    BAD("swg_sweep_options", S(sweep_new)(&unset, &sweep));
    BAD("its sizeof", S(query_nearest)(&query, ZERO, 1, &hit, sizeof(void *)));
    FAILS(SWG_UNSUPPORTED, "later header", S(query_nearest)(&query, ZERO, 1, &hit, sizeof hit + 8));
    OK(S(query_nearest)(&query, ZERO, 1, &hit, sizeof hit));
    EXPECT(hit.size == sizeof hit && swg_version() == SWG_VERSION);
}

static bool cast_badly(void *user, uint64_t id, Real *time) {
    *time = NAN;
    return user == NULL && id < 4;
}

static void bad_queries(Grid *grid) {
    S(query) query = S(grid_query)(grid);
    const S(ray) good = S(ray_from)(ZERO, RIGHT);
    S(ray)
    rays[] = {good,
              {NOT_A_POINT, RIGHT, 1, 0},
              {ZERO, NOT_A_POINT, 1, 0},
              {ZERO, ZERO, 1, 0},
              {ZERO, RIGHT, NAN, 0},
              {ZERO, RIGHT, 1, -1}};
    const S(plane) planes[] = {{ZERO, RIGHT}, {ZERO, ZERO}};
    const swg_tolerances loose = {NAN, 0};
    S(hit) hits[2];
    for (size_t at = 1; at < sizeof rays / sizeof *rays; at++) {
        BAD("the ray's", S(query_first_hit)(&query, rays[at], hits, sizeof *hits));
        BAD("the ray's", S(query_any_hit)(&query, rays[at], hits, sizeof *hits));
        BAD("the ray's", S(ray_hit)(rays[at], balls, hits, sizeof *hits));
    }
    BAD("ray 1: the ray's origin", S(query_first_hits)(&query, swg_column_of(rays, 0), 2, hits, sizeof *hits));
    BAD("the time that cast gave", S(query_first_hit_with)(&query, good, cast_badly, NULL, hits, sizeof *hits));
    BAD("centre", S(query_in_radius)(&query, NOT_A_POINT, 1, count_id, NULL));
    BAD("radius", S(query_in_radius)(&query, ZERO, NAN, count_id, NULL));
    BAD("aabb", S(query_in_aabb)(&query, (S(aabb)){RIGHT, ZERO}, count_id, NULL));
    BAD("aabb", S(query_in_aabb)(&query, (S(aabb)){NOT_A_POINT, RIGHT}, count_id, NULL));
    BAD("plane 1: normal", S(query_in_convex_region)(&query, planes, 2, count_id, NULL));
    BAD("max_radius", S(query_nearest)(&query, ZERO, -1, hits, sizeof *hits));
    BAD("max_time", S(query_cast_shape)(&query, balls, NAN, hits, sizeof *hits));
    NULL_IS("visit", S(query_in_radius)(&query, ZERO, 1, NULL, NULL));
    NULL_IS("visit", S(query_all_hits)(&query, good, NULL, NULL));
    NULL_IS("planes", S(query_in_convex_region)(&query, NULL, 1, count_id, NULL));
    NULL_IS("hit", S(query_first_hit)(&query, good, NULL, sizeof *hits));
    NULL_IS("rays", S(query_first_hits)(&query, NO_COLUMN, 1, hits, sizeof *hits));
    NULL_IS("buffer", S(query_first_hits)(&query, swg_column_of(rays, 0), 1, NULL, sizeof *hits));
    NULL_IS("query", S(query_first_hit)(NULL, good, hits, sizeof *hits));
    OK(S(query_first_hits)(&query, NO_COLUMN, 0, NULL, sizeof *hits));
    query.tolerances = &loose;
    BAD("slop", S(query_cast_shape)(&query, balls, 1, hits, sizeof *hits));
    query = S(grid_query)(NULL);
    NULL_IS("grid", S(query_first_hit)(&query, good, hits, sizeof *hits));
}

static bool meddle(void *user, uint32_t a, uint32_t b) {
    const Bodies none = S(bodies_of)(0);
    FAILS(SWG_BUSY, "in use", S(grid_populate)((Grid *)user, &none));
    FAILS(SWG_BUSY, "in use", S(grid_free)((Grid *)user));
    expect_six_pairs((Grid *)user);
    return a < b;
}

static void grids(void) {
    const Bodies all = all_of(balls, 4);
    swg_pair pairs[7], again[6];
    Grid *grid;
    NULL_IS("new object", S(grid_new)(NULL));
    NULL_IS("grid", S(grid_populate)(NULL, &all));
    OK(S(grid_new)(&grid));
    OK(S(grid_pairs)(grid, NULL, 0, &count));
    OK(S(grid_populate)(grid, &all));
    NULL_IS("grid", S(grid_pairs)(NULL, pairs, 7, &count));
    NULL_IS("buffer", S(grid_pairs)(grid, NULL, 7, &count));
    NULL_IS("count", S(grid_pairs)(grid, pairs, 7, NULL));
    NULL_IS("visit", S(grid_for_each_pair)(grid, NULL, NULL));
    NULL_IS("grid", S(grid_pairs_between)(grid, NULL, pairs, 7, &count));
    SHORT(6, S(grid_pairs)(grid, NULL, 0, &count));
    SHORT(16, S(grid_pairs_between)(grid, grid, pairs, 7, &count));
    SHORT(4, S(grid_order)(grid, NULL, 0, &count));

    // A short buffer has the start of the list, and nothing is written past it.
    pairs[5].a = 99;
    SHORT(6, S(grid_pairs)(grid, pairs, 5, &count));
    OK(S(grid_pairs)(grid, again, 6, &count));
    EXPECT(memcmp(pairs, again, 5 * sizeof *pairs) == 0 && pairs[5].a == 99);

    OK(S(grid_for_each_pair)(grid, meddle, grid));
    bad_fields(grid);
    bad_columns(grid);
    sizes(grid);
    bad_queries(grid);
    OK(S(grid_free)(grid));
    OK(S(grid_free)(NULL));
}

static bool refine_badly(void *user, Event *event) {
    *(user ? &event->point.x : &event->normal.x) = NAN;
    return true;
}

static void sweeps(void) {
    Body bodies[] = {balls[0], balls[1], S(plain_box)(ZERO, RIGHT)};
    Bodies all = all_of(bodies, 2);
    const swg_sweep_options options = {sizeof options, 3, {0, 0}};
    S(sweep) * sweep;
    Event event;
    OK(S(sweep_new)(&options, &sweep));
    OK(S(sweep_run)(sweep, &all, 1));
    BAD("dt", S(sweep_run)(sweep, &all, -1));
    all = all_of(balls, 4);
    FAILS(SWG_CAP_EXCEEDED, "3", S(sweep_run)(sweep, &all, 1));
    all = all_of(bodies, 3);
    NULL_IS("refine", S(sweep_run_refined)(sweep, &all, 1, NULL, NULL));
    BAD("refined point", S(sweep_run_refined)(sweep, &all, 1, refine_badly, sweep));
    BAD("refined normal", S(sweep_run_refined)(sweep, &all, 1, refine_badly, NULL));
    SHORT(1, S(sweep_events)(sweep, NULL, sizeof event, 0, &count));
    OK(S(sweep_events)(sweep, &event, sizeof event, 1, &count));
    EXPECT(event.a == 0 && event.b == 1 && event.time == 0 && event.normal.x == 1);
    OK(S(sweep_free)(sweep));
}

static bool look_back(void *user, uint64_t a, uint64_t b) {
    FAILS(SWG_BUSY, "in use", S(broad_phase_count)((World *)user, &count));
    FAILS(SWG_BUSY, "in use", S(broad_phase_remove)((World *)user, a));
    FAILS(SWG_BUSY, "in use", S(broad_phase_free)((World *)user));
    return a < b;
}

static void broad_phases(void) {
    swg_broad_phase_options options = {.size = sizeof options, .pairing = 7};
    uint64_t keys[] = {0, 1, UINT64_MAX, 3};
    Vec3 far[] = {{50, 0, 0}, {60, 0, 0}, {70, NAN, 0}, {80, 0, 0}};
    const Bodies all = all_of(balls, 4);
    Bodies moves = S(bodies_of)(4);
    Body body = S(cuboid)(ZERO, (Vec3){9, 9, 9});
    Event events[4];
    World *world;
    bool answer;
    BAD("pairing", S(broad_phase_new)(&options, &world));
    options = (swg_broad_phase_options){.size = sizeof options, .only_boxes = true};
    OK(S(broad_phase_new)(&options, &world));
    FAILS(SWG_UNSUPPORTED, "only_boxes", S(broad_phase_set)(world, 0, balls));
    FAILS(SWG_UNSUPPORTED, "only_boxes", S(broad_phase_set_many)(world, swg_column_of(keys, 0), &all));
    OK(S(broad_phase_free)(world));
    OK(S(broad_phase_new)(NULL, &world));
    NULL_IS("keys", S(broad_phase_set_many)(world, NO_COLUMN, &all));
    NULL_IS("body", S(broad_phase_set)(world, 0, NULL));
    OK(S(broad_phase_set_many)(world, swg_column_of(keys, 0), &all));

    NULL_IS("moves", S(broad_phase_move)(world, swg_column_of(keys, 0), &moves));
    BAD("a move", S(broad_phase_move)(world, swg_column_of(keys, 0), &all));
    moves.positions = swg_column_of(far, 0);
    BAD_BODY("body 18446744073709551615: position", S(broad_phase_move)(world, swg_column_of(keys, 0), &moves));
    keys[2] = 2;
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_move)(world, swg_column_of(keys, 0), &moves));
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_remove)(world, 2));
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_wake)(world, 2));
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_is_asleep)(world, 2, &answer));
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_pairs_of)(world, 2, NULL, 0, &count));
    FAILS(SWG_UNKNOWN_BODY, "body 2", S(broad_phase_get)(world, 2, &body, sizeof body));
    BAD("offset", S(broad_phase_shift_origin)(world, NOT_A_POINT));
    BAD("dt", S(broad_phase_update)(world, NAN, NULL, NULL));
    OK(S(broad_phase_copy_from)(world, world));
    OK(S(broad_phase_update)(world, 0, look_back, world));
    SHORT(6, S(broad_phase_began)(world, NULL, 0, &count));
    SHORT(6, S(broad_phase_pairs)(world, NULL, 0, &count));

    // Events that didn't fit are there for the next call, until something changes.
    OK(S(broad_phase_update)(world, 1, NULL, NULL));
    SHORT(6, S(broad_phase_events)(world, NULL, sizeof *events, 0, &count));
    SHORT(6, S(broad_phase_events)(world, events, sizeof *events, 4, &count));
    OK(S(broad_phase_remove)(world, 1));
    OK(S(broad_phase_events)(world, events, sizeof *events, 4, &count));
    EXPECT(count == 3);
    OK(S(broad_phase_set)(world, 1, &balls[1]));

    // Sensor events that don't fit stay unread, through later updates and into a clone.
    World *clone;
    body.sensor = true;
    OK(S(broad_phase_set)(world, 9, &body));
    OK(S(broad_phase_update)(world, 0, NULL, NULL));
    SHORT(4, S(broad_phase_sensor_events)(world, events, sizeof *events, 3, &count));
    OK(S(broad_phase_update)(world, 0, NULL, NULL));
    OK(S(broad_phase_clone)(world, &clone));
    OK(S(broad_phase_free)(world));
    OK(S(broad_phase_sensor_events)(clone, events, sizeof *events, 4, &count));
    EXPECT(count == 4 && events[3].kind == SWG_EVENT_ENTER && events[3].b == UINT64_MAX);
    OK(S(broad_phase_sensor_events)(clone, events, sizeof *events, 4, &count));
    EXPECT(count == 0);
    OK(S(broad_phase_free)(clone));
}

static Vec3 farthest(void *user, Vec3 way) { return *(int *)user < 0 ? NOT_A_POINT : way; }
static void release(void *user) { *(int *)user += 10; }

typedef struct {
    int state;
    World *world;
} Last;

static void release_and_meddle(void *user) {
    World *world = ((Last *)user)->world;
    FAILS(SWG_BUSY, "in use", S(broad_phase_count)(world, &count));
    FAILS(SWG_BUSY, "in use", S(broad_phase_free)(world));
    release(user);
}

static void geometries(void) {
    Vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, corners[3];
    uint32_t faces[] = {0, 1, 2, 0, 1, 3};
    const Real heights[] = {0, 0, 0, NAN};
    S(geometry) * geometry;
    World *world;
    NULL_IS("points", S(geometry_new_hull)(NO_COLUMN, 3, &geometry));
    BAD("points", S(geometry_new_hull)(NO_COLUMN, 0, &geometry));
    EXPECT(S(geometry_new_hull)(swg_column_of(&NOT_A_POINT, 0), 1, &geometry) != SWG_OK && says("NaN"));
    FAILS(SWG_INVALID_FACE, "face 1",
          S(geometry_new_mesh)(swg_column_of(points, 0), 3, swg_column_of(faces, 0), 2, &geometry));
    EXPECT(swg_error_subject() == 1 && geometry == NULL);
    FAILS(SWG_INVALID_FACE, "NaN", S(geometry_new_height_field)(swg_column_of(heights, 0), 4, 2, 1, 1, &geometry));
    BAD("columns", S(geometry_new_height_field)(swg_column_of(heights, 0), 4, 0, 1, 1, &geometry));
    OK(S(geometry_new_mesh)(swg_column_of(points, 0), 3, swg_column_of(faces, 0), 1, &geometry));
    Body body = S(geometry_body)(ZERO, geometry);
    BAD("index", S(body_triangle)(&body, 1, corners));
    FAILS(SWG_UNSUPPORTED, "no mesh", S(body_triangle)(balls, 0, corners));
    OK(S(geometry_free)(geometry));

    // What a support function uses is released once: on any failure, or with the last body.
    int state = -100;
    BAD("NaN", S(geometry_new_support)(farthest, &state, release, &geometry));
    NULL_IS("support", S(geometry_new_support)(NULL, &state, release, &geometry));
    NULL_IS("new object", S(geometry_new_support)(farthest, &state, release, NULL));
    EXPECT(state == -70);
    Last last = {0, NULL};
    OK(S(geometry_new_support)(farthest, &last, release_and_meddle, &geometry));
    body = S(geometry_body)(ZERO, geometry);
    OK(S(broad_phase_new)(NULL, &world));
    OK(S(broad_phase_set)(world, 0, &body));
    OK(S(geometry_free)(geometry));
    OK(S(broad_phase_update)(world, 1, NULL, NULL));
    EXPECT(last.state == 0);
    last.world = world;
    OK(S(broad_phase_free)(world));
    EXPECT(last.state == 10);
}

static bool count_pairs(void *user, const S(point_pair) * pairs, size_t length) {
    *(size_t *)user += length;
    return pairs != NULL;
}

static bool count_hits(void *user, const S(point_hit) * hits, size_t length) {
    *(size_t *)user += length;
    return hits != NULL;
}

static void points(void) {
    // Rows of 7 bytes more than a point leave nothing aligned.
    enum { STRIDE = sizeof(Vec3) + 7 };
    char rows[1 + 4 * STRIDE] = {0};
    const swg_column positions = swg_column_of(rows + 1, STRIDE), tags = swg_column_of(rows + STRIDE - 2, STRIDE);
    const S(boundary) flat = {ZERO, {RIGHT, RIGHT, ZERO}};
    const Real radii[] = {1, 1, NAN, 1};
    S(point_hit) hits[4];
    Points *grid;
    BAD("cell size", S(point_grid_new)(NAN, NULL, &grid));
    BAD("volume", S(point_grid_new)(1, &flat, &grid));
    OK(S(point_grid_new)(1, NULL, &grid));
    for (size_t at = 0; at < 4; at++) {
        memcpy(rows + 1 + at * STRIDE, &balls[at].position, sizeof(Vec3));
        rows[STRIDE + at * STRIDE] = (char)('a' + at);
    }
    OK(S(point_grid_rebuild)(grid, positions, 4, tags, 3));
    NULL_IS("positions", S(point_grid_rebuild)(grid, NO_COLUMN, 4, tags, 3));
    NULL_IS("payloads", S(point_grid_rebuild)(grid, positions, 4, NO_COLUMN, 3));
    BAD("stride of payloads", S(point_grid_rebuild)(grid, positions, 4, tags, STRIDE + 1));
    BAD("size of a payload", S(point_grid_rebuild)(grid, positions, 4, tags, SIZE_MAX));
    BAD_BODY("position is NaN", S(point_grid_rebuild)(grid, swg_column_of(&NOT_A_POINT, 0), 1, NO_COLUMN, 0));
    BAD("centre", S(point_grid_count_in_radius)(grid, NOT_A_POINT, 1, &count));
    BAD("radius", S(point_grid_in_radius)(grid, ZERO, NAN, hits, 4, &count));
    BAD("max_radius", S(point_grid_nearest)(grid, ZERO, NAN, NULL, NULL, hits, 4, &count));
    BAD("cutoff", S(point_grid_for_each_pair_within)(grid, NAN, count_pairs, &count));
    BAD("number of radii", S(point_grid_for_each_pair_touching)(grid, swg_column_of(radii, 0), 3, count_pairs, &count));
    BAD_BODY("body 2: radius",
             S(point_grid_for_each_pair_touching)(grid, swg_column_of(radii, 0), 4, count_pairs, &count));
    NULL_IS("visit", S(point_grid_for_each_in_radius)(grid, ZERO, 1, 0, NULL, NULL));
    size_t seen = 0;
    OK(S(point_grid_for_each_in_radius)(grid, ZERO, 1, 3, count_hits, &seen));
    OK(S(point_grid_for_each_in_radius)(grid, ZERO, 0.5, SIZE_MAX, count_hits, &seen));
    EXPECT(seen == 7);
    SHORT(4, S(point_grid_in_radius)(grid, ZERO, INFINITY, hits, 3, &count));
    OK(S(point_grid_in_radius)(grid, ZERO, INFINITY, hits, 4, &count));
    for (size_t at = 0; at < 4; at++) {
        EXPECT(hits[at].offset.x == balls[hits[at].index].position.x);
        EXPECT(((const char *)hits[at].payload)[2] == (char)('a' + hits[at].index));
    }
    OK(S(point_grid_rebuild)(grid, positions, 4, NO_COLUMN, 0));
    OK(S(point_grid_nearest)(grid, RIGHT, INFINITY, NULL, NULL, hits, 1, &count));
    EXPECT(count == 1 && hits[0].index == 3 && hits[0].payload == NULL);
    OK(S(point_grid_free)(grid));
}

static bool respond_badly(void *user, S(contact) * contact) {
    double time;
    FAILS(SWG_BUSY, "in use", S(stepper_time)((Stepper *)user, &time));
    contact->velocities[0].x = NAN;
    return true;
}

static void steppers(void) {
    Body bodies[] = {S(sphere)(ZERO, 1), S(half_space)((Vec3){2, 0, 0}, (Vec3){-1, 0, 0}),
                     S(half_space)((Vec3){-2, 0, 0}, RIGHT)};
    const Bodies all = all_of(bodies, 3);
    S(stepper_options) options = {.size = sizeof options, .gravity = {0, NAN, 0}, .event_budget = 100};
    S(listener) listener = {.size = sizeof listener, .respond = respond_badly};
    Vec3 positions[3];
    S(states) states = {.size = sizeof states, .capacity = 2, .positions = {positions, 0}};
    Stepper *stepper;
    swg_report report;
    double time;
    bodies[0].velocity = RIGHT;
    BAD("gravity", S(stepper_new)(&all, &options, &stepper));
    options.gravity = ZERO;
    OK(S(stepper_new)(&all, &options, &stepper));
    BAD("dt", S(stepper_advance)(stepper, NAN, NULL, NULL, 0));
    BAD("time", S(stepper_advance_to)(stepper, -1, NULL, NULL, 0));
    BAD("its sizeof", S(stepper_advance)(stepper, 1, NULL, &report, 0));
    BAD_BODY("velocity", S(stepper_set_velocity)(stepper, 0, NOT_A_POINT));
    BAD_BODY("position", S(stepper_teleport)(stepper, 0, NOT_A_POINT));
    FAILS(SWG_UNKNOWN_BODY, "body 3", S(stepper_remove)(stepper, 3));
    NULL_IS("index", S(stepper_add)(stepper, balls, NULL));
    SHORT(3, S(stepper_read)(stepper, &states, &count));

    // The impact that a response spoils is still to come.
    listener.user = stepper;
    EXPECT(S(stepper_advance)(stepper, 2, &listener, NULL, 0) != SWG_OK && says("NaN"));
    OK(S(stepper_advance_to)(stepper, 2, NULL, &report, sizeof report));
    states.capacity = 3;
    OK(S(stepper_read)(stepper, &states, &count));
    EXPECT(report.collisions == 1 && count == 3 && fabs((double)positions[0].x) < 1e-6);

    FAILS(SWG_BUDGET_SPENT, "100", S(stepper_advance)(stepper, 1e6, NULL, NULL, 0));
    OK(S(stepper_time)(stepper, &time));
    EXPECT(time > 2);
    OK(S(stepper_advance)(stepper, 1, NULL, NULL, 0));
    OK(S(stepper_free)(stepper));

    bodies[1] = S(cuboid)((Vec3){3, 0, 0}, (Vec3){1, 9, 9});
    bodies[1].kind = SWG_BODY_KINEMATIC;
    bodies[1].velocity.x = -1;
    options = (S(stepper_options)){.size = sizeof options, .stall_limit = 100};
    bodies[0].restitution = 0;
    OK(S(stepper_new)(&all, &options, &stepper));
    FAILS(SWG_CRUSHED, "body 0", S(stepper_advance)(stepper, 9, NULL, NULL, 0));
    EXPECT(swg_error_subject() == 0);
    OK(S(stepper_free)(stepper));
}

int main(void) {
    EXPECT(strcmp(swg_error_message(), "") == 0 && swg_error_subject() == UINT64_MAX);
    // Linking the library leaves the program its own libm.
    volatile double zero = 0;
    errno = 0;
    EXPECT(isnan(fmod(1, zero)) && errno == EDOM);

    OK(swg_set_thread_count(2));
    FAILS(SWG_BUSY, "threads", swg_set_thread_count(3));
    for (int at = 0; at < 4; at++) {
        balls[at] = S(sphere)((Vec3){(Real)at / 4, 0, 0}, 1);
        balls[at].velocity.x = (Real)-at;
    }
    grids();
    sweeps();
    broad_phases();
    geometries();
    points();
    steppers();
    return EXIT_SUCCESS;
}

// A solver's loop. Balls, boxes and capsules fall into a bin, and a bullet is fired at a wall as thin as paper.
//
// The solver keeps its own structs. The broadphase says which pairs began and ended, and each pair's id finds its
// contact. To keep it short, nothing turns.

#include <stdio.h>
#include <stdlib.h>
#include <sweptgrid.h>

enum { FALLING = 108, BULLET = FALLING, MOVING, WALL = MOVING, TRIGGER, BIN, BODIES = BIN + 5 };
enum { STEPS = 240, ITERATIONS = 8, MOST_PAIRS = 4096 };
static const float DT = 1.0f / 60.0f, GRAVITY = -10.0f, MARGIN = 0.05f;

typedef struct {
    uint64_t key;
    float inverse_mass;
    swgf_vec3 position, velocity;
    swgf_body shape;
} Actor;

typedef struct {
    swgf_vec3 normal;
    float gap;
    // It is kept from step to step, which is what lets a pile stand.
    float impulse;
} Contact;

static Actor actors[BODIES];
static Contact contacts[2 * MOST_PAIRS];
static swg_keyed_pair pairs[MOST_PAIRS];
static swgf_event events[MOST_PAIRS];

static void check(swg_status status) {
    if (status != SWG_OK) {
        fprintf(stderr, "sweptgrid: %s\n", swg_error_message());
        exit(EXIT_FAILURE);
    }
}

static swgf_vec3 vec(float x, float y, float z) { return (swgf_vec3){x, y, z}; }
static swgf_vec3 add(swgf_vec3 a, swgf_vec3 b, float times) {
    return vec(a.x + b.x * times, a.y + b.y * times, a.z + b.z * times);
}
static float dot(swgf_vec3 a, swgf_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static swgf_body shape_of(int key) {
    const swgf_vec3 inward[] = {{0, 1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    const int column = key % 3, row = key / 3 % 3, layer = key / 9;
    const swgf_vec3 at = vec((float)(column - 1) * 1.25f + (float)(layer % 2) * 0.25f, 1 + (float)layer * 1.25f,
                             (float)(row - 1) * 1.25f + (float)(layer % 3) * 0.125f);
    swgf_body body;
    if (key >= BIN) {
        body = swgf_half_space(add(vec(0, 0, 0), inward[key - BIN], key == BIN ? 0 : -2.5f), inward[key - BIN]);
    } else if (key == TRIGGER) {
        body = swgf_cuboid(vec(0, 0.5f, 0), vec(2.5f, 0.5f, 2.5f));
        body.kind = SWG_BODY_FIXED;
        body.sensor = true;
    } else if (key == WALL) {
        body = swgf_cuboid(vec(0, 40, 0), vec(0.001f, 2, 2));
        body.kind = SWG_BODY_FIXED;
    } else if (key == BULLET) {
        body = swgf_sphere(vec(-2, 40, 0), 0.05f);
        body.velocity = vec(900, 0, 0);
    } else if (key % 4 == 0) {
        body = swgf_cuboid(at, vec(0.4f, 0.4f, 0.4f));
    } else if (key % 4 == 1) {
        body = swgf_capsule(add(at, vec(1, 0, 0), -0.25f), add(at, vec(1, 0, 0), 0.25f), 0.3f);
    } else {
        body = swgf_sphere(at, 0.5f);
    }
    body.margin = MARGIN;
    return body;
}

static void push(const swg_keyed_pair *pair, float impulse) {
    Actor *a = &actors[pair->a], *b = &actors[pair->b];
    a->velocity = add(a->velocity, contacts[pair->id].normal, -impulse * a->inverse_mass);
    b->velocity = add(b->velocity, contacts[pair->id].normal, impulse * b->inverse_mass);
}

// Each contact lets its bodies close their gap within the step, and no more.
static void solve(size_t count) {
    for (size_t at = 0; at < count; at++) {
        const swg_keyed_pair *pair = &pairs[at];
        swgf_approach nearest;
        check(swgf_closest_approach(&actors[pair->a].shape, &actors[pair->b].shape, 0, (swg_tolerances){0, 0}, &nearest,
                                    sizeof nearest));
        contacts[pair->id].normal = nearest.normal;
        contacts[pair->id].gap = nearest.distance < 0 ? 0.2f * nearest.distance : nearest.distance;
        push(pair, contacts[pair->id].impulse);
    }
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (size_t at = 0; at < count; at++) {
            const Actor *a = &actors[pairs[at].a], *b = &actors[pairs[at].b];
            Contact *contact = &contacts[pairs[at].id];
            const float parting = dot(add(b->velocity, a->velocity, -1), contact->normal) + contact->gap / DT;
            const float wanted = contact->impulse - parting / (a->inverse_mass + b->inverse_mass);
            const float impulse = wanted > 0 ? wanted : 0;
            push(&pairs[at], impulse - contact->impulse);
            contact->impulse = impulse;
        }
    }
}

// The trigger has pairs too, but no contacts.
static bool is_solid(uint64_t a, uint64_t b) { return a != TRIGGER && b != TRIGGER; }

static void step(swgf_broad_phase *world, int number, size_t *began, int *inside) {
    // 1. Tell it what moved, straight from our own array.
    for (int key = 0; key < MOVING; key++) {
        actors[key].velocity.y += GRAVITY * DT;
        actors[key].shape.position = actors[key].position;
    }
    swgf_bodies moves = swgf_bodies_of(MOVING);
    moves.positions = SWG_COLUMN(actors, position);
    moves.velocities = SWG_COLUMN(actors, velocity);
    check(swgf_broad_phase_move(world, SWG_COLUMN(actors, key), &moves));
    check(swgf_broad_phase_update(world, DT, NULL, NULL));

    // 2. A pair that began gets a fresh contact. Its id lasts as long as it does.
    size_t count = 0, solid = 0;
    check(swgf_broad_phase_began(world, pairs, MOST_PAIRS, &count));
    for (size_t at = 0; at < count; at++) {
        contacts[pairs[at].id].impulse = 0;
    }
    *began += count;

    // 3. Read the dated impacts, and the trigger.
    check(swgf_broad_phase_events(world, events, sizeof *events, MOST_PAIRS, &count));
    for (size_t at = 0; at < count && number == 0; at++) {
        if (events[at].a == BULLET && events[at].b == WALL) {
            printf("the bullet meets the wall after %.4f ms\n", 1000 * events[at].time);
        }
    }
    check(swgf_broad_phase_sensor_events(world, events, sizeof *events, MOST_PAIRS, &count));
    for (size_t at = 0; at < count; at++) {
        *inside += events[at].kind == SWG_EVENT_ENTER ? 1 : -1;
    }

    // 4. Solve, and move on.
    check(swgf_broad_phase_pairs(world, pairs, MOST_PAIRS, &count));
    for (size_t at = 0; at < count; at++) {
        if (is_solid(pairs[at].a, pairs[at].b)) {
            pairs[solid++] = pairs[at];
        }
    }
    solve(solid);
    for (int key = 0; key < MOVING; key++) {
        actors[key].position = add(actors[key].position, actors[key].velocity, DT);
    }
}

int main(void) {
    const swg_broad_phase_options options = {.size = sizeof options, .pairing = SWG_PAIRS_FAT_BOXES, .cap = MOST_PAIRS};
    swgf_broad_phase *world = NULL;
    check(swgf_broad_phase_new(&options, &world));
    for (int key = 0; key < BODIES; key++) {
        const swgf_body shape = shape_of(key);
        actors[key] = (Actor){(uint64_t)key, key < MOVING ? 1.0f : 0.0f, shape.position, shape.velocity, shape};
        check(swgf_broad_phase_set(world, actors[key].key, &shape));
    }

    size_t began = 0;
    int inside = 0;
    for (int number = 0; number < STEPS; number++) {
        step(world, number, &began, &inside);
        if (number == 0) {
            printf("it ends the step at x = %.4f\n", (double)actors[BULLET].position.x);
        }
    }

    swgf_query solids = swgf_broad_phase_query(world);
    solids.without_sensors = true;
    swgf_hit top;
    check(swgf_query_first_hit(&solids, swgf_ray_from(vec(0.5f, 30, 0), vec(0, -1, 0)), &top, sizeof top));
    printf("%zu pairs began, %d bodies are in the trigger, and the pile is %.4f high\n", began, inside,
           (double)top.point.y);
    check(swgf_broad_phase_free(world));
    return EXIT_SUCCESS;
}

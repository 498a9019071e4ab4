// sweptgrid for C99 and later. It is generated from the Rust source, by `cargo run -p sweptgrid-c-header`.
//
// Names. `swgf_` is for `float`, `swgd_` is the same for `double`, and `swg_` is for both.
//
// Errors. A call gives `SWG_OK`, or a status for which `swg_error_message` has the words. One that refuses its input
// changes no later answer. A pointer may be null only where that is said, or where its count or capacity is zero, or
// in a call that frees. Any other must point to as much as the call is told, and nothing else may write there during
// the call. None is kept after it, but for the `user` of a support function.
//
// Lists. A call with a `capacity` writes up to so many results, and sets `*count` to how many there are. If that is
// more, the status is `SWG_BUFFER_TOO_SMALL`.
//
// Growth. A struct that starts with `size` may gain fields at its end. Set `size` to its `sizeof` where it goes in,
// and pass its `sizeof` where it comes out. A program then works with any later library. No other struct will change.
//
// Threads. Any number of threads may use an object at once through `const` pointers. A call that takes one without
// `const` must be alone with it.
//
// Callbacks. They run on the calling thread, unless it says otherwise, and must return: no exception, `longjmp` or
// switch of fibers. They may call the library. If that would change an object that is in use, or read one that is
// being changed, the status is `SWG_BUSY`.
//
// Arithmetic. It needs the default floating-point environment: rounding to nearest, subnormals, and no traps.

#ifndef SWEPTGRID_H
#define SWEPTGRID_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

// Counts the releases that added to this interface. See `swg_version`.
#define SWG_VERSION 1

// In place of a triangle, a pair's id or an owner.
#define SWG_NONE UINT32_MAX

// It did what was asked.
#define SWG_OK 0

// A pointer that is needed is null.
#define SWG_NULL_POINTER 1

// An argument, a setting, a stride or the size of a struct is out of range.
#define SWG_INVALID_ARGUMENT 2

// A field of a body or point is out of range.
#define SWG_INVALID_BODY 3

// A face of a mesh has an index or a vertex that is out of range.
#define SWG_INVALID_FACE 4

// No body has this index or key.
#define SWG_UNKNOWN_BODY 5

// The buffer is full, and `*count` says how many results there are. None is lost: ask again with more room.
#define SWG_BUFFER_TOO_SMALL 6

// There are more results than the cap allows in memory.
#define SWG_CAP_EXCEEDED 7

// The call cannot take this kind of body, or the program was built with a later header than the library's.
#define SWG_UNSUPPORTED 8

// The stepper used up its event budget. Call it again to go on.
#define SWG_BUDGET_SPENT 9

// A sphere has no room left to move. Edit the scene to go on.
#define SWG_CRUSHED 10

// The object is in use, as when a callback tries to change the one that it was called from.
#define SWG_BUSY 11

// A bug in the library. An object that it was changing refuses all further calls, but can be freed.
#define SWG_INTERNAL_ERROR 12

// A ball of `radius`.
#define SWG_SHAPE_SPHERE 0

// Everything behind the plane through `position` with the outward `normal`.
#define SWG_SHAPE_HALF_SPACE 1

// A box of `half_extents`.
#define SWG_SHAPE_CUBOID 2

// Everything within `radius` of the segment between the first two `points`.
#define SWG_SHAPE_CAPSULE 3

// A cylinder of `radius`, whose flat caps have their centres at the first two `points`.
#define SWG_SHAPE_CYLINDER 4

// A two-sided triangle of the three `points`.
#define SWG_SHAPE_TRIANGLE 5

// The hull, support function, mesh or height field in `geometry`, with its origin at `position`.
#define SWG_SHAPE_GEOMETRY 6

// A shape of your own, known only by the box in the world from `points[0]` to `points[1]`. It has a velocity, a
// margin and a filter but no pose, and may be fixed or a sensor. Its events are those of the box: `conservative`.
#define SWG_SHAPE_AABB 7

// It moves, and is pushed.
#define SWG_BODY_DYNAMIC 0

// It moves, and nothing pushes it.
#define SWG_BODY_KINEMATIC 1

// It never moves. Two fixed bodies never pair.
#define SWG_BODY_FIXED 2

// Two solid bodies touch.
#define SWG_EVENT_IMPACT 0

// A body enters a sensor.
#define SWG_EVENT_ENTER 1

// A body leaves a sensor.
#define SWG_EVENT_LEAVE 2

// Exactly those of a swept grid.
#define SWG_PAIRS_EXACT 0

// Those of fat boxes: a superset that changes seldom, and is faster where bodies move little.
#define SWG_PAIRS_FAT_BOXES 1

// Those of the boxes as you give them, for an engine that fattens its own and sets one only when it is left.
#define SWG_PAIRS_OWN_FAT_BOXES 2

// An occupied cell.
#define SWG_DEBUG_CELL 0

// A node of a tree.
#define SWG_DEBUG_NODE 1

// A body's fat box.
#define SWG_DEBUG_FAT_BOX 2

// How a call ended. Any value but `SWG_OK` is a failure, and a later release may add to them.
typedef int32_t swg_status;

// Which shape a body has, and so which of its fields are read.
typedef uint32_t swg_shape;

// How a body responds to a collision.
typedef uint32_t swg_body_kind;

// Which pairs a broadphase has.
typedef uint32_t swg_pairing;

// The slop and the tolerance of impacts. Both are lengths, and all zeros are the defaults.
typedef struct swg_tolerances {
    // The impact of a pair that gets no deeper than this is dropped, so that the seams between tiles are silent.
    double slop;
    // How far from touching a spinning pair may be at its event. 0 is 1e-4 of the smaller shape's size.
    double tolerance;
} swg_tolerances;

// The settings of a broadphase. All zeros after the size are the defaults.
typedef struct swg_broad_phase_options {
    // `sizeof(swg_broad_phase_options)`.
    uint32_t size;
    // Events and queries don't depend on it.
    swg_pairing pairing;
    // Whether it takes only plain boxes, which it then sets several times as fast.
    bool only_boxes;
    // How many pairs it may hold. 0 is 2^25, and the most is 2^30.
    size_t cap;
    // Of its events and shape casts.
    swg_tolerances tolerances;
} swg_broad_phase_options;

// One value in each row of an array: a member of your own structs, or a plain array.
typedef struct swg_column {
    // The value in the first row. It needn't be aligned.
    const void *data;
    // The bytes from one row to the next, or 0 if the values are packed.
    size_t stride;
} swg_column;

// Says whether the bodies with these keys may pair. The smaller is first.
typedef bool (*swg_pair_predicate)(void *user, uint64_t a, uint64_t b);

// A pair of a broadphase.
typedef struct swg_keyed_pair {
    // The smaller key.
    uint64_t a;
    // The larger.
    uint64_t b;
    // A small number that names the pair for as long as it lasts, fit to index your own table of contacts. It isn't
    // reused before the update after the one that ended it.
    uint32_t id;
    // Zero.
    uint32_t reserved;
} swg_keyed_pair;

// What happens at an event.
typedef uint32_t swg_event_kind;

// How a broadphase holds its bodies, and what its last update cost.
typedef struct swg_broad_phase_stats {
    // The bytes that the library filled.
    uint32_t size;
    // Whether it puts all bodies that aren't fixed through a grid, as it does when many are new or move briskly.
    bool rebuilt;
    // The bodies that are fixed and still.
    uint64_t fixed_bodies;
    // Those that took part in the last update.
    uint64_t awake_bodies;
    // Those that were new, or had left their fat box.
    uint64_t escaped_bodies;
    // Those that are too fast for a fat box.
    uint64_t fast_bodies;
    // How many pairs there are.
    uint64_t pairs;
    // The heap memory of its structures and bodies.
    uint64_t bytes;
} swg_broad_phase_stats;

// What a debug box outlines.
typedef uint32_t swg_debug_kind;

// Two indices into the input.
typedef struct swg_pair {
    // The smaller, or that of the first grid.
    uint32_t a;
    // The other.
    uint32_t b;
} swg_pair;

// Is shown two indices. It returns false to stop.
typedef bool (*swg_pair_visitor)(void *user, uint32_t a, uint32_t b);

// Is shown a body's index or key, or a triangle's index. It returns false to stop.
typedef bool (*swg_visitor)(void *user, uint64_t id);

// Says whether a body with this index or key counts.
typedef bool (*swg_predicate)(void *user, uint64_t id);

// A stepper's sums over a stretch of time.
typedef struct swg_report {
    // The bytes that the library filled.
    uint32_t size;
    // The time that passed.
    double elapsed;
    // How many impacts there were.
    uint64_t collisions;
    // How many times a sensor was entered or left.
    uint64_t sensor_events;
    // The sum, over contacts between dynamic spheres, of impulse times centre distance.
    double virial;
    // The energy that kinematic bodies gave, or took if it is negative.
    double kinematic_work;
    // The energy that the guards added, or took from elastic contacts if it is negative.
    double guard_energy;
} swg_report;

// Sums over a stepper's dynamic spheres.
typedef struct swg_energy {
    // The bytes that the library filled.
    uint32_t size;
    // Of their motion, spin aside.
    double kinetic;
    // Of their spins.
    double rotational;
    // Their momentum.
    double momentum[3];
} swg_energy;

// A column that the library writes to.
typedef struct swg_out_column {
    // The value in the first row, or null if it isn't wanted.
    void *data;
    // The bytes from one row to the next, or 0 if the values are packed.
    size_t stride;
} swg_out_column;

// The settings of a sweep. All zeros after the size are the defaults.
typedef struct swg_sweep_options {
    // `sizeof(swg_sweep_options)`.
    uint32_t size;
    // How many events one run may hold. 0 is 2^25.
    size_t cap;
    // Of its events.
    swg_tolerances tolerances;
} swg_sweep_options;

// The message of this thread's last failure, or an empty string. It is valid until the thread's next failure.
const char *swg_error_message(void);

// The index or key of the body, point, face or ray that this thread's last failure names, or `UINT64_MAX`.
uint64_t swg_error_subject(void);

// The `SWG_VERSION` of the library. A program needs one that is no lower than that of its header.
uint32_t swg_version(void);

// Sets how many threads share the work of a large call: 1 keeps it all on the caller's, and 0 is one for each core,
// as without this call. It fails after the first such work, and when called again. No answer depends on it.
swg_status swg_set_thread_count(uint32_t count);

// The column that starts at `first`, with `stride` bytes from row to row, or 0 if it is packed.
static inline swg_column swg_column_of(const void *first, size_t stride) {
    swg_column column = {first, stride};
    return column;
}

// The same, for the library to write to.
static inline swg_out_column swg_out_column_of(void *first, size_t stride) {
    swg_out_column column = {first, stride};
    return column;
}

// For the two macros below. A plain test would have compilers warn that an array is never null.
static inline bool swg_is_null(const void *pointer) { return !pointer; }

// The column of a member of an array of your own structs. It evaluates `array` twice.
#define SWG_COLUMN(array, member) swg_column_of(swg_is_null(array) ? NULL : &(array)->member, sizeof *(array))

// The same, for the library to write to.
#define SWG_OUT_COLUMN(array, member) swg_out_column_of(swg_is_null(array) ? NULL : &(array)->member, sizeof *(array))

// ---- float ----

// The broadphase of a rigid-body solver. It keeps bodies under your keys, and tells you which pairs began and ended.
// A step costs in proportion to what changed.
typedef struct swgf_broad_phase swgf_broad_phase;

// A hull, a support function, a mesh or a height field. Whatever is given a body with it shares its data, so it may
// be freed at any time after that.
typedef struct swgf_geometry swgf_geometry;

// An unbounded grid that is rebuilt each step, and finds overlapping boxes of any size and speed.
typedef struct swgf_grid swgf_grid;

// A grid of points, each with a payload of yours beside it, in open or periodic space. In periodic space each point
// counts once, at its nearest image. Radii are inclusive, and may be infinite.
typedef struct swgf_point_grid swgf_point_grid;

// Copies of a stepper's bodies at one time, for queries. In periodic space it has each image that reaches its region.
typedef struct swgf_snapshot swgf_snapshot;

// Moves dynamic spheres from collision to collision, exactly, among fixed or kinematic obstacles of any shape.
typedef struct swgf_stepper swgf_stepper;

// Finds when bodies first touch during a step, however fast, thin or small they are.
typedef struct swgf_sweep swgf_sweep;

// A point or a vector.
typedef struct swgf_vec3 {
    float x;
    float y;
    float z;
} swgf_vec3;

// A rotation. Its length must be near 1.
typedef struct swgf_quat {
    float x;
    float y;
    float z;
    float w;
} swgf_quat;

// A shape with a pose, velocities, a mass and a filter. Start from `swgf_sphere` or one of its like. The library
// copies what it needs, and checks it in the call that takes the body.
typedef struct swgf_body {
    // `sizeof(swgf_body)`.
    uint32_t size;
    swg_shape shape;
    swg_body_kind kind;
    // Whether others pass through it, with enter and leave events.
    bool sensor;
    // The point that the shape is placed and rotated about.
    swgf_vec3 position;
    // A fixed body ignores it.
    swgf_vec3 velocity;
    swgf_quat rotation;
    // About the pivot, in radians per unit of time along world axes. A fixed body ignores it.
    swgf_vec3 angular_velocity;
    // What it spins about, such as a compound's centre of mass: from `position`, in the frame of the body.
    swgf_vec3 pivot;
    float radius;
    swgf_vec3 half_extents;
    // Of any length but zero.
    swgf_vec3 normal;
    // Those of a capsule, cylinder or triangle have their mean at `position`, and turn about it. Until they are moved
    // or turned they keep their bits, so triangles that share a vertex leave no crack.
    swgf_vec3 points[3];
    // It must be positive. Only a stepper uses it, and the four that follow.
    float mass;
    // From 0 to 1. A collision uses the smaller of the two.
    float restitution;
    // A contact uses the larger of the two, as for the next two.
    float friction;
    // The share of the slip that an impact gives back reversed, from 0 to 1.
    float tangential_restitution;
    // The torque against rolling and twisting, as a share of the load times the radius.
    float rolling_resistance;
    // How far its box is grown in swept pairs. Events and queries ignore it.
    float margin;
    // Parts of one owner never meet. `SWG_NONE` is no owner.
    uint32_t owner;
    // The layers that it is in, as bits. Two bodies may meet when each is in a layer that the other meets.
    uint64_t layers;
    // The layers that it meets.
    uint64_t meets;
    // Null in a body that the library gives back.
    const swgf_geometry *geometry;
} swgf_body;

// A closed axis-aligned box.
typedef struct swgf_aabb {
    swgf_vec3 min;
    swgf_vec3 max;
} swgf_aabb;

// Many bodies, as columns of your own arrays. Start from all zeros, and set the size, the count and what you have.
//
// Each body starts as its row of `bodies`, or else as the `prototype`. Without either it is a plain box if there are
// `mins`, and else a sphere, which needs `positions` and `radii`. The other columns then replace its fields.
typedef struct swgf_bodies {
    // `sizeof(swgf_bodies)`.
    uint32_t size;
    // The rows in each column.
    size_t count;
    // Of `swgf_body`.
    swg_column bodies;
    // What all the bodies have in common.
    const swgf_body *prototype;
    // Of `swgf_vec3`.
    swg_column positions;
    // Of `swgf_vec3`.
    swg_column velocities;
    // Of `swgf_quat`.
    swg_column rotations;
    // Of `swgf_vec3`.
    swg_column angular_velocities;
    // Of scalars, for spheres, capsules and cylinders.
    swg_column radii;
    // Of `swgf_vec3`: the lowest corners of plain boxes, which take velocities but none of the other four above.
    swg_column mins;
    // Of `swgf_vec3`: their highest corners.
    swg_column maxs;
} swgf_bodies;

// A contact between two bodies, with its date.
typedef struct swgf_event {
    // The bytes that the library filled.
    uint32_t size;
    swg_event_kind kind;
    // From the start of the step, or for a stepper from its creation.
    double time;
    // The smaller index or key.
    uint64_t a;
    // The larger.
    uint64_t b;
    // Where they touch.
    swgf_vec3 point;
    // A unit vector from `a` to `b`.
    swgf_vec3 normal;
    // For `a` and for `b`, the triangle that touches if it is a mesh or a height field. Else `SWG_NONE`.
    uint32_t triangles[2];
    // The id of a broadphase's pair. Else `SWG_NONE`.
    uint32_t pair_id;
    // If set, an impact or an entry is no later than the true one, and a leave no earlier. Shapes that spin are then
    // within the tolerance of touching. The shapes in plain boxes may never touch.
    bool conservative;
    // A spinning pair used up the work that it is allowed. The event is not late, but the bodies may be farther apart
    // than the tolerance. Ask again from that time to go on.
    bool stopped_early;
    // The momentum that a stepper gave to `b` along the normal. Like the next two, it is zero from anything else.
    float impulse;
    // The momentum that it gave to `b` across the normal.
    swgf_vec3 tangential_impulse;
    // The spins that `a` and `b` leave with.
    swgf_vec3 angular_velocities[2];
} swgf_event;

// A part of a grid or a broadphase, for debug drawing. Which parts there are may change with any release.
typedef struct swgf_debug_box {
    // The bytes that the library filled.
    uint32_t size;
    swg_debug_kind kind;
    swgf_aabb aabb;
    // A cell's level, or how many nodes are above a node.
    uint64_t depth;
} swgf_debug_box;

// Is shown a debug box. It returns false to stop.
typedef bool (*swgf_debug_visitor)(void *user, const swgf_debug_box *part);

// Gives a point of your convex shape that lies farthest along a unit direction, both in the frame of the body. Its
// answers must not change. It is called from any thread, and must not call this library.
typedef struct swgf_vec3 (*swgf_support)(void *user, swgf_vec3 direction);

// Is told that a `user` pointer will not be used again. It is called from any thread.
typedef void (*swgf_release)(void *user);

// When two bodies are nearest, how near, and where.
typedef struct swgf_approach {
    // The bytes that the library filled.
    uint32_t size;
    // If set, the distance is a lower bound: within the tolerance for a shape that spins, or that of a plain box.
    bool conservative;
    // As in an event: the bound may be well under the distance.
    bool stopped_early;
    // From 0 to `dt`.
    double time;
    // Between the surfaces. Where they overlap it is minus the depth.
    float distance;
    // The point of each body that is nearest the other at that time, or deepest in it.
    swgf_vec3 points[2];
    // A unit vector from the first body to the second: the way to move the second to part them fastest.
    swgf_vec3 normal;
    // For each body that is a mesh or a height field, the triangle that has its point. Else `SWG_NONE`.
    uint32_t triangles[2];
} swgf_approach;

// A point or a ball that travels along a line.
typedef struct swgf_ray {
    swgf_vec3 origin;
    // Time is in multiples of it, so it needn't be a unit vector.
    swgf_vec3 direction;
    // When it ends, inclusive. It may be `INFINITY`.
    float max_time;
    // Zero unless it is a sphere cast.
    float radius;
} swgf_ray;

// The answer to a ray, a shape cast or a search for the nearest body. What doesn't apply is zero, or `SWG_NONE`.
typedef struct swgf_hit {
    // The bytes that the library filled.
    uint32_t size;
    // Whether there is a hit at all.
    bool found;
    // Whether the cast shape spins, so that the time may be early by the tolerance.
    bool conservative;
    // As in an event.
    bool stopped_early;
    // The body's index or key.
    uint64_t id;
    // Of a ray or a cast. It is zero if that starts in contact.
    float time;
    // To the nearest body. It is zero from inside.
    float distance;
    // How far a cast that starts in contact would have to move along the normal to only touch.
    float depth;
    // Where they touch, or the body's nearest point.
    swgf_vec3 point;
    // A unit vector out of the body that a ray or a cast hit. For a ray from inside it is against the direction.
    swgf_vec3 normal;
    // The triangle of a mesh or a height field that was hit.
    uint32_t triangle;
    // The cast shape's own triangle that touches.
    uint32_t mover_triangle;
    // Zero.
    float reserved;
} swgf_hit;

// A periodic box of any slant. All zeros are open space.
typedef struct swgf_boundary {
    swgf_vec3 origin;
    // Space repeats along each edge that isn't zero, and is open at right angles to those.
    swgf_vec3 edges[3];
} swgf_boundary;

// Two points that are near each other.
typedef struct swgf_point_pair {
    // From `a` to the image of `b` that is near it.
    swgf_vec3 offset;
    // The smaller index.
    uint32_t a;
    // The larger.
    uint32_t b;
} swgf_point_pair;

// Is shown some of the pairs, at least one. It returns false to stop.
typedef bool (*swgf_point_pair_visitor)(void *user, const swgf_point_pair *pairs, size_t count);

// A point that a query found.
typedef struct swgf_point_hit {
    // From the centre of the query to the point's nearest image.
    swgf_vec3 offset;
    // The squared length of that.
    float distance_squared;
    // The grid's copy of its payload, until the next rebuild. It is null if there are none.
    const void *payload;
    // Its row in the input.
    size_t index;
} swgf_point_hit;

// Is shown some of the hits, at least one. It returns false to stop.
typedef bool (*swgf_point_visitor)(void *user, const swgf_point_hit *hits, size_t count);

// Says whether a point counts. It may be asked about one more than once.
typedef bool (*swgf_point_predicate)(void *user, const swgf_point_hit *hit);

// The bodies that a query is about. Start from `swgf_grid_query` or one of its like. Queries see them at time 0 and
// without margins, and a plain box as that box. Radii and times are inclusive, and may be infinite.
typedef struct swgf_query {
    // `sizeof(swgf_query)`.
    uint32_t size;
    // Whether to skip sensors.
    bool without_sensors;
    // Exactly one of these three isn't null.
    const swgf_grid *grid;
    const swgf_broad_phase *broad_phase;
    const swgf_snapshot *snapshot;
    // It skips the bodies that are in none of these layers. `UINT64_MAX` skips none.
    uint64_t layers;
    // It skips the bodies that fail this, unless it is null.
    swg_predicate accept;
    // Goes to `accept`.
    void *user;
    // Those of a shape cast. Null is the defaults, or those of the broadphase.
    const swg_tolerances *tolerances;
} swgf_query;

// A plane that bounds a region.
typedef struct swgf_plane {
    swgf_vec3 point;
    // It points out of the region.
    swgf_vec3 normal;
} swgf_plane;

// Casts the ray at your own shape. `*time` comes in as the time to beat. For a hit by then, it writes the time there
// and returns true. It may be asked about a body more than once.
typedef bool (*swgf_cast)(void *user, uint64_t id, float *time);

// Is shown a hit. It returns false to stop.
typedef bool (*swgf_hit_visitor)(void *user, const swgf_hit *hit);

// The settings of a stepper. All zeros after the size are the defaults: open space, and no gravity.
typedef struct swgf_stepper_options {
    // `sizeof(swgf_stepper_options)`.
    uint32_t size;
    // After this many collisions in a row with next to no flight between them, a sphere is crushed. 0 is a million.
    uint32_t stall_limit;
    // Positions outside it are wrapped.
    swgf_boundary boundary;
    // A uniform acceleration of the dynamic spheres.
    swgf_vec3 gravity;
    // At time t each dynamic sphere has its first radius times `1 + growth_rate * t`.
    double growth_rate;
    // Against inelastic collapse: flights under this share of a radius may be cut short. 0 is 1e-6, and `DBL_MIN`
    // leaves only flights of next to no length.
    double collapse_distance;
    // A rebound that would not rise this share of a radius is a lasting contact. A larger one makes piles cheaper and
    // coarser. 0 is 1e-4.
    double rest_height;
    // How many events one call may take. 0 is 50 million, and 10,000 more for each body.
    uint64_t event_budget;
} swgf_stepper_options;

// Where a stepper writes its bodies: columns of your own arrays. Start from all zeros, and set those that you want.
typedef struct swgf_states {
    // `sizeof(swgf_states)`.
    uint32_t size;
    // The rows in each column.
    size_t capacity;
    // Of `swgf_vec3`.
    swg_out_column positions;
    // Of `swgf_vec3`.
    swg_out_column velocities;
    // Of `swgf_quat`. Spheres turn with their spins once there is a body with friction.
    swg_out_column rotations;
    // Of `swgf_vec3`.
    swg_out_column angular_velocities;
    // Of scalars. It is zero for a shape that has none.
    swg_out_column radii;
    // Of three `double`: where each would be had it never been wrapped into the periodic box.
    swg_out_column unwrapped_positions;
} swgf_states;

// A collision that is about to happen, with the standard outcome filled in. Arrays hold body `a` and then body `b`.
//
// A response may change the last three fields. A new restitution gives the standard outcome for it, and each
// number of a velocity or spin that was changed too then replaces that outcome's. A body that isn't dynamic keeps its own, and
// the bodies cannot be left closing.
typedef struct swgf_contact {
    // The bytes that the library filled.
    uint32_t size;
    // The smaller index.
    uint32_t a;
    // The larger.
    uint32_t b;
    // The triangle that is struck, for a mesh or a height field. Else `SWG_NONE`.
    uint32_t triangles[2];
    // From the stepper's creation.
    double time;
    // Where they touch.
    swgf_vec3 point;
    // A unit vector from `a` to `b`.
    swgf_vec3 normal;
    // Infinite for a body that isn't dynamic.
    float masses[2];
    // What they come in with. That of an obstacle that turns is the one of its surface at the point.
    swgf_vec3 velocities_before[2];
    swgf_vec3 angular_velocities_before[2];
    // All the momentum that `b` gets in the standard outcome.
    swgf_vec3 impulse;
    // The smaller of the two bodies'.
    float restitution;
    // What they will leave with.
    swgf_vec3 velocities[2];
    swgf_vec3 angular_velocities[2];
} swgf_contact;

// What is told of a run. Either callback may be null, and returns false to stop the run just after that event.
typedef struct swgf_listener {
    // `sizeof(swgf_listener)`.
    uint32_t size;
    // Is shown each event.
    bool (*visit)(void *user, const swgf_event *event);
    // May change each impact before it is applied. A sphere that moves along a surface comes here too, in small hops.
    bool (*respond)(void *user, swgf_contact *contact);
    // Goes to both.
    void *user;
} swgf_listener;

// Your own narrow phase. It may change the event's time, point, normal and two flags, and returns false to drop it.
typedef bool (*swgf_refine)(void *user, swgf_event *event);

// The mean of three points, with the bits that the library gives it whatever your compiler's settings.
swgf_vec3 swgf_centroid(swgf_vec3 a, swgf_vec3 b, swgf_vec3 c);

// A box that contains the body, rounding included. A half-space's is all of space.
swg_status swgf_body_aabb(const swgf_body *body, swgf_aabb *aabb);

// Writes the three corners of a triangle of a mesh or a height field, where they are in the world.
swg_status swgf_body_triangle(const swgf_body *body, uint32_t index, swgf_vec3 *corners);

// An empty broadphase. The options may be null.
swg_status swgf_broad_phase_new(const swg_broad_phase_options *options, swgf_broad_phase **broad_phase);

// A copy that continues identically, for rollback. It shares the fixed bodies.
swg_status swgf_broad_phase_clone(const swgf_broad_phase *source, swgf_broad_phase **clone);

// Makes a broadphase such a copy of another, in the memory that it has.
swg_status swgf_broad_phase_copy_from(swgf_broad_phase *broad_phase, const swgf_broad_phase *source);

// Frees a broadphase.
swg_status swgf_broad_phase_free(swgf_broad_phase *broad_phase);

// Inserts or replaces a body. Queries see it at once, and pairs from the next update. Keys that count up are the
// fastest, and any will do, such as addresses.
swg_status swgf_broad_phase_set(swgf_broad_phase *broad_phase, uint64_t key, const swgf_body *body);

// Sets many bodies, each under its `uint64_t` in `keys`. If one is bad, none is set.
swg_status swgf_broad_phase_set_many(swgf_broad_phase *broad_phase,
                                     swg_column keys,
                                     const swgf_bodies *bodies);

// Gives bodies that it holds new positions, rotations, velocities or boxes, from those columns of `moves` that
// aren't null, and keeps the rest of each. If one is bad or unknown, none is moved.
swg_status swgf_broad_phase_move(swgf_broad_phase *broad_phase,
                                 swg_column keys,
                                 const swgf_bodies *moves);

// Takes a body out. Its pairs end at the next update, even if the key is set again by then.
swg_status swgf_broad_phase_remove(swgf_broad_phase *broad_phase, uint64_t key);

// Takes every body out. The settings and the memory are kept.
swg_status swgf_broad_phase_clear(swgf_broad_phase *broad_phase);

// Has the next update judge the body's pairs again, as it must when your predicate changes its mind about one.
swg_status swgf_broad_phase_wake(swgf_broad_phase *broad_phase, uint64_t key);

// Makes the point at `offset` the origin, by taking it off every position. Pairs and their ids are kept.
swg_status swgf_broad_phase_shift_origin(swgf_broad_phase *broad_phase, swgf_vec3 offset);

// Looks `dt` ahead from where the bodies were last set, and moves nothing. `allow` may be null. Else only the pairs
// that it passes are kept, for joints and the like. It isn't asked again about two sleeping bodies until one is woken.
swg_status swgf_broad_phase_update(swgf_broad_phase *broad_phase,
                                   float dt,
                                   swg_pair_predicate allow,
                                   void *user);

// How many bodies it holds.
swg_status swgf_broad_phase_count(const swgf_broad_phase *broad_phase, size_t *count);

// The keys of all bodies, in an order that depends only on the sequence of calls.
swg_status swgf_broad_phase_keys(const swgf_broad_phase *broad_phase,
                                 uint64_t *keys,
                                 size_t capacity,
                                 size_t *count);

// Whether a body has this key.
swg_status swgf_broad_phase_contains(const swgf_broad_phase *broad_phase, uint64_t key, bool *answer);

// The body as it was last set.
swg_status swgf_broad_phase_get(const swgf_broad_phase *broad_phase,
                                uint64_t key,
                                swgf_body *body,
                                size_t body_size);

// Whether the body was left out of the last update, and hasn't changed since. One at rest falls asleep by itself.
swg_status swgf_broad_phase_is_asleep(const swgf_broad_phase *broad_phase, uint64_t key, bool *answer);

// Whether the pairs of the last update still hold for a body that is in `aabb` at `time` into the step: for substeps.
swg_status swgf_broad_phase_is_within_margin(const swgf_broad_phase *broad_phase,
                                             uint64_t key,
                                             swgf_aabb aabb,
                                             float time,
                                             bool *answer);

// The pairs that the last update began, sorted.
swg_status swgf_broad_phase_began(const swgf_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

// The pairs that the last update ended, sorted.
swg_status swgf_broad_phase_ended(const swgf_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

// All pairs as of the last update, in order of id.
swg_status swgf_broad_phase_pairs(const swgf_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

// The pairs of one body, in order of id.
swg_status swgf_broad_phase_pairs_of(const swgf_broad_phase *broad_phase,
                                     uint64_t key,
                                     swg_keyed_pair *pairs,
                                     size_t capacity,
                                     size_t *count);

// The id of the pair of two bodies, in either order, or `SWG_NONE` if they are none.
swg_status swgf_broad_phase_pair_id(const swgf_broad_phase *broad_phase, uint64_t a, uint64_t b, uint32_t *id);

// What a sweep would give for the last update's pairs and step, sorted by time and keys. It leaves out pairs in which
// nothing moves, and bodies that have changed since. These are predictions, with no memory.
swg_status swgf_broad_phase_events(swgf_broad_phase *broad_phase,
                                   swgf_event *events,
                                   size_t event_size,
                                   size_t capacity,
                                   size_t *count);

// The sensor events that you haven't read. For each pair, entries and leaves strictly alternate, starting with an
// entry. They count as read only when all of them fit.
swg_status swgf_broad_phase_sensor_events(swgf_broad_phase *broad_phase,
                                          swgf_event *events,
                                          size_t event_size,
                                          size_t capacity,
                                          size_t *count);

// Whether the last sensor event of two bodies, in either order and read or not, is an entry.
swg_status swgf_broad_phase_is_inside(const swgf_broad_phase *broad_phase,
                                      uint64_t a,
                                      uint64_t b,
                                      bool *answer);

// Describes the broadphase. It walks its trees.
swg_status swgf_broad_phase_stats(const swgf_broad_phase *broad_phase,
                                  swg_broad_phase_stats *stats,
                                  size_t stats_size);

// Visits each node of its trees, parents first, and each fat box.
swg_status swgf_broad_phase_for_each_debug_box(const swgf_broad_phase *broad_phase,
                                               swgf_debug_visitor visit,
                                               void *user);

// The convex hull of any cloud of `swgf_vec3`, which may be flat, collinear or a single point.
swg_status swgf_geometry_new_hull(swg_column points, size_t count, swgf_geometry **geometry);

// Your own convex shape. `release` may be null. Else it is called once: when the geometry and the last body with it
// are gone, or before this call fails.
swg_status swgf_geometry_new_support(swgf_support support,
                                     void *user,
                                     swgf_release release,
                                     swgf_geometry **geometry);

// A surface of triangles that is hit from either side. Each vertex is a `swgf_vec3`, and each face three `uint32_t`
// that index them. A triangle's index in events and hits is that of its face.
swg_status swgf_geometry_new_mesh(swg_column vertices,
                                  size_t vertex_count,
                                  swg_column faces,
                                  size_t face_count,
                                  swgf_geometry **geometry);

// A terrain of `count` heights along y, row after row. That in row r and column c is at `x = c * spacing_x` and
// `z = r * spacing_z`. The cell there has the triangles `2 (r (columns - 1) + c)`, at its low corner, and the next.
swg_status swgf_geometry_new_height_field(swg_column heights,
                                          size_t count,
                                          size_t columns,
                                          float spacing_x,
                                          float spacing_z,
                                          swgf_geometry **geometry);

// Frees a geometry.
swg_status swgf_geometry_free(swgf_geometry *geometry);

// An empty grid, which chooses its own cells.
swg_status swgf_grid_new(swgf_grid **grid);

// Frees a grid.
swg_status swgf_grid_free(swgf_grid *grid);

// Sets the size of the finest cells from the next populate on. It changes speed, seldom for the better, and never
// the set of pairs.
swg_status swgf_grid_set_cell_size(swgf_grid *grid, float cell_size);

// The size that was set, or else the shortest edge of the finest cells that the grid chose.
swg_status swgf_grid_cell_size(const swgf_grid *grid, float *cell_size);

// How many bodies it holds.
swg_status swgf_grid_count(const swgf_grid *grid, size_t *count);

// Replaces the contents. The pairs are then exactly those that may meet and whose closed boxes overlap.
swg_status swgf_grid_populate(swgf_grid *grid, const swgf_bodies *bodies);

// Replaces the contents. The pairs are then exactly those that may meet and whose moving boxes, grown for spin and
// margin, overlap at one same time from 0 to `dt`.
swg_status swgf_grid_populate_swept(swgf_grid *grid, const swgf_bodies *bodies, float dt);

// Finds all pairs, each once, on many threads. Their order depends only on the input and the cell size that is set.
swg_status swgf_grid_pairs(const swgf_grid *grid, swg_pair *pairs, size_t capacity, size_t *count);

// Visits the same pairs in the same order, on the calling thread and without holding them in memory.
swg_status swgf_grid_for_each_pair(const swgf_grid *grid, swg_pair_visitor visit, void *user);

// Finds each body `a` of one grid with each body `b` of another that it may meet and overlaps. Swept grids use the
// swept test, over the shorter of their steps.
swg_status swgf_grid_pairs_between(const swgf_grid *grid,
                                   const swgf_grid *other,
                                   swg_pair *pairs,
                                   size_t capacity,
                                   size_t *count);

// Each body's index once, in the grid's own order, in which neighbours are mostly close. Sorting your arrays this way
// now and then makes everything that follows pairs faster.
swg_status swgf_grid_order(const swgf_grid *grid, uint32_t *indices, size_t capacity, size_t *count);

// Visits each occupied cell, and each node of its trees.
swg_status swgf_grid_for_each_debug_box(const swgf_grid *grid, swgf_debug_visitor visit, void *user);

// The first impact of two bodies by `dt`, as a sweep would give it for bodies 0 and 1, but that filters are ignored
// and sensors count as solid. The event is written only if one is found.
swg_status swgf_time_of_impact(const swgf_body *a,
                               const swgf_body *b,
                               float dt,
                               swg_tolerances tolerances,
                               swgf_event *event,
                               size_t event_size,
                               bool *found);

// When by `dt` two bodies come nearest, were they to pass through each other. With a `dt` of zero it is their
// distance, or their depth and the way out.
swg_status swgf_closest_approach(const swgf_body *a,
                                 const swgf_body *b,
                                 float dt,
                                 swg_tolerances tolerances,
                                 swgf_approach *approach,
                                 size_t approach_size);

// Where a ray first touches one body.
swg_status swgf_ray_hit(swgf_ray ray, const swgf_body *body, swgf_hit *hit, size_t hit_size);

// Visits each triangle of a mesh or a height field that `body` may come near by `dt`, once. None that comes within
// the two margins is left out. Any other shape has no triangles to visit.
swg_status swgf_for_each_triangle_near(const swgf_body *mesh,
                                       const swgf_body *body,
                                       float dt,
                                       swg_visitor visit,
                                       void *user);

// An empty grid. Any radius is right at any cell size, and one near the usual radius is fastest. A null boundary is
// open space.
swg_status swgf_point_grid_new(float cell_size,
                               const swgf_boundary *boundary,
                               swgf_point_grid **point_grid);

// Frees a point grid.
swg_status swgf_point_grid_free(swgf_point_grid *point_grid);

// Changes the box from the next rebuild on. Null is open space.
swg_status swgf_point_grid_set_boundary(swgf_point_grid *point_grid, const swgf_boundary *boundary);

// Replaces the points, which are a column of `swgf_vec3`, and copies a payload of `payload_size` bytes for each. The
// size is at most 65,536, and with 0 there are none. The copies are as aligned as their type, up to 64 bytes.
swg_status swgf_point_grid_rebuild(swgf_point_grid *point_grid,
                                   swg_column positions,
                                   size_t count,
                                   swg_column payloads,
                                   size_t payload_size);

// How many points it holds.
swg_status swgf_point_grid_count(const swgf_point_grid *point_grid, size_t *count);

// Each point's index once, in the grid's own order, in which neighbours are mostly close. Sorting your arrays this
// way now and then makes queries and rebuilds faster.
swg_status swgf_point_grid_order(const swgf_point_grid *point_grid,
                                 uint32_t *indices,
                                 size_t capacity,
                                 size_t *count);

// Visits each pair within `cutoff` once, at its nearest image.
swg_status swgf_point_grid_for_each_pair_within(const swgf_point_grid *point_grid,
                                                float cutoff,
                                                swgf_point_pair_visitor visit,
                                                void *user);

// The same for pairs within the sum of their own radii, which are a column of scalars with a row for each point.
swg_status swgf_point_grid_for_each_pair_touching(const swgf_point_grid *point_grid,
                                                  swg_column radii,
                                                  size_t count,
                                                  swgf_point_pair_visitor visit,
                                                  void *user);

// The same with every image within the cutoff, which may be up to 64 periods. A point meets its own images too, as
// `a == b`, once for each two opposite offsets.
swg_status swgf_point_grid_for_each_image_pair_within(const swgf_point_grid *point_grid,
                                                      float cutoff,
                                                      swgf_point_pair_visitor visit,
                                                      void *user);

// Visits the points within `radius` of `centre`. If the visitor is likely to stop after so many, give that as
// `expected`, and the search won't run ahead of it. Else give 0. It changes only the speed.
swg_status swgf_point_grid_for_each_in_radius(const swgf_point_grid *point_grid,
                                              swgf_vec3 centre,
                                              float radius,
                                              size_t expected,
                                              swgf_point_visitor visit,
                                              void *user);

// Writes the points within `radius` of `centre` to a buffer.
swg_status swgf_point_grid_in_radius(const swgf_point_grid *point_grid,
                                     swgf_vec3 centre,
                                     float radius,
                                     swgf_point_hit *hits,
                                     size_t capacity,
                                     size_t *count);

// How many points are within `radius` of `centre`.
swg_status swgf_point_grid_count_in_radius(const swgf_point_grid *point_grid,
                                           swgf_vec3 centre,
                                           float radius,
                                           size_t *count);

// Visits the points that have an image in `aabb`. Offsets are from its centre, or from zero where it is endless.
swg_status swgf_point_grid_for_each_in_aabb(const swgf_point_grid *point_grid,
                                            swgf_aabb aabb,
                                            swgf_point_visitor visit,
                                            void *user);

// Writes up to `k` of the nearest points within `max_radius`, nearest first, and how many that is. Of equally near
// ones the lowest comes first. `accept` may be null.
swg_status swgf_point_grid_nearest(const swgf_point_grid *point_grid,
                                   swgf_vec3 centre,
                                   float max_radius,
                                   swgf_point_predicate accept,
                                   void *user,
                                   swgf_point_hit *hits,
                                   size_t k,
                                   size_t *count);

// Visits the bodies whose box overlaps `aabb`, each once.
swg_status swgf_query_in_aabb(const swgf_query *query, swgf_aabb aabb, swg_visitor visit, void *user);

// Visits the bodies whose box is within `radius` of `centre`. With a radius of zero, those whose box contains it.
swg_status swgf_query_in_radius(const swgf_query *query,
                                swgf_vec3 centre,
                                float radius,
                                swg_visitor visit,
                                void *user);

// Visits the bodies whose exact shape overlaps or touches that of `probe`, whose filter is ignored.
swg_status swgf_query_overlaps(const swgf_query *query,
                               const swgf_body *probe,
                               swg_visitor visit,
                               void *user);

// Visits the bodies in a convex region, such as a camera's frustum. None that touches it is left out, and none is
// visited whose exact shape lies wholly beyond one of the planes.
swg_status swgf_query_in_convex_region(const swgf_query *query,
                                       const swgf_plane *planes,
                                       size_t count,
                                       swg_visitor visit,
                                       void *user);

// The body whose exact shape is nearest `point` and within `max_radius`. Of equally near ones it gives the lowest.
swg_status swgf_query_nearest(const swgf_query *query,
                              swgf_vec3 point,
                              float max_radius,
                              swgf_hit *hit,
                              size_t hit_size);

// The first exact shape that the ray touches. Of hits at one time it gives the lowest.
swg_status swgf_query_first_hit(const swgf_query *query,
                                swgf_ray ray,
                                swgf_hit *hit,
                                size_t hit_size);

// Writes the first hit of each of `count` rays, which are a column of `swgf_ray`, to as many `hits`. A large batch is
// traced in an order that suits the cache, and on many threads, from which `accept` is then called.
swg_status swgf_query_first_hits(const swgf_query *query,
                                 swg_column rays,
                                 size_t count,
                                 swgf_hit *hits,
                                 size_t hit_size);

// The first hit on your own shapes. `cast` is given each body whose box may be in the way. The hit has only the body
// and the time.
swg_status swgf_query_first_hit_with(const swgf_query *query,
                                     swgf_ray ray,
                                     swgf_cast cast,
                                     void *user,
                                     swgf_hit *hit,
                                     size_t hit_size);

// Some hit, if there is any: for lines of sight.
swg_status swgf_query_any_hit(const swgf_query *query,
                              swgf_ray ray,
                              swgf_hit *hit,
                              size_t hit_size);

// Visits every body that the ray touches, once and in no order of time.
swg_status swgf_query_all_hits(const swgf_query *query,
                               swgf_ray ray,
                               swgf_hit_visitor visit,
                               void *user);

// The first body that `mover` hits by `max_time`, at its own velocity and spin, while the others stand still. One
// that it starts in contact with is a hit only if it is heading deeper, so it can slide along a floor.
swg_status swgf_query_cast_shape(const swgf_query *query,
                                 const swgf_body *mover,
                                 float max_time,
                                 swgf_hit *hit,
                                 size_t hit_size);

// A stepper at time 0, in which each body has the index of its row. The options may be null.
swg_status swgf_stepper_new(const swgf_bodies *bodies,
                            const swgf_stepper_options *options,
                            swgf_stepper **stepper);

// A copy that continues with the same bits.
swg_status swgf_stepper_clone(const swgf_stepper *source, swgf_stepper **clone);

// Frees a stepper.
swg_status swgf_stepper_free(swgf_stepper *stepper);

// The time since its creation.
swg_status swgf_stepper_time(const swgf_stepper *stepper, double *time);

// The sums since its creation, runs that failed included.
swg_status swgf_stepper_totals(const swgf_stepper *stepper, swg_report *totals, size_t totals_size);

// The energies and the momentum. It visits every body.
swg_status swgf_stepper_energy(const swgf_stepper *stepper, swg_energy *energy, size_t energy_size);

// The two bodies that block each other and yet overlap most, and by how much. With none, both are `SWG_NONE` and the
// depth is zero. It visits every body.
swg_status swgf_stepper_deepest_overlap(const swgf_stepper *stepper, swg_pair *pair, double *depth);

// A snapshot of what a query within a region can find, at a cost that follows the bodies there. With a null region it
// has all bodies, and in periodic space its region is the box.
swg_status swgf_snapshot_new(const swgf_stepper *stepper,
                             const swgf_aabb *region,
                             swgf_snapshot **snapshot);

// Frees a snapshot.
swg_status swgf_snapshot_free(swgf_snapshot *snapshot);

// How many bodies it holds.
swg_status swgf_stepper_count(const swgf_stepper *stepper, size_t *count);

// The indices that are in use, in order.
swg_status swgf_stepper_indices(const swgf_stepper *stepper,
                                uint32_t *indices,
                                size_t capacity,
                                size_t *count);

// The body with this index, as it is now.
swg_status swgf_stepper_get(const swgf_stepper *stepper,
                            uint32_t index,
                            swgf_body *body,
                            size_t body_size);

// Writes each body as it is now to the row of its index, and leaves the rows of removed bodies alone. `*count` is how
// many rows that takes. With too few, it writes none.
swg_status swgf_stepper_read(const swgf_stepper *stepper, const swgf_states *states, size_t *count);

// Adds a body and gives its index, which may be that of one removed earlier.
swg_status swgf_stepper_add(swgf_stepper *stepper, const swgf_body *body, uint32_t *index);

// Takes a body out. No other index shifts, and no sensor is told.
swg_status swgf_stepper_remove(swgf_stepper *stepper, uint32_t index);

// Sets the velocity of a dynamic or kinematic body.
swg_status swgf_stepper_set_velocity(swgf_stepper *stepper, uint32_t index, swgf_vec3 velocity);

// Sets the spin of a dynamic sphere, or of a kinematic body about its pivot.
swg_status swgf_stepper_set_angular_velocity(swgf_stepper *stepper,
                                             uint32_t index,
                                             swgf_vec3 angular_velocity);

// Moves a body at once, through anything. The sensors that it thereby enters and leaves have their events at the
// start of the next run.
swg_status swgf_stepper_teleport(swgf_stepper *stepper, uint32_t index, swgf_vec3 position);

// Runs for `dt`, and reports that stretch. The listener and the report may be null. If the budget runs out or a
// sphere is crushed, progress is kept and the stepper stays usable.
swg_status swgf_stepper_advance(swgf_stepper *stepper,
                                double dt,
                                const swgf_listener *listener,
                                swg_report *report,
                                size_t report_size);

// The same, until a time that hasn't passed.
swg_status swgf_stepper_advance_to(swgf_stepper *stepper,
                                   double time,
                                   const swgf_listener *listener,
                                   swg_report *report,
                                   size_t report_size);

// A sweep. The options may be null.
swg_status swgf_sweep_new(const swg_sweep_options *options, swgf_sweep **sweep);

// Frees a sweep.
swg_status swgf_sweep_free(swgf_sweep *sweep);

// Finds each pair's first impact by `dt`, were every body to keep its velocity and spin, and each sensor's entries
// and exits. Without spin a pair of shapes that starts in contact has an event at 0 if it is closing, and else none.
swg_status swgf_sweep_run(swgf_sweep *sweep, const swgf_bodies *bodies, float dt);

// Like `swgf_sweep_run`, but it solves only a sphere or a half-space against a shape, and only without spin. Any
// other pair goes to `refine` with the conservative event of its bounds.
swg_status swgf_sweep_run_refined(swgf_sweep *sweep,
                                  const swgf_bodies *bodies,
                                  float dt,
                                  swgf_refine refine,
                                  void *user);

// The events of the last run that succeeded, sorted by time and then by bodies.
swg_status swgf_sweep_events(const swgf_sweep *sweep,
                             swgf_event *events,
                             size_t event_size,
                             size_t capacity,
                             size_t *count);

// A ball. Like those that follow, it is dynamic, at rest, smooth, of mass 1 and restitution 1, and meets everything.
// They are inline so that they fill in the struct of this header, whatever the library's has become.
static inline swgf_body swgf_sphere(swgf_vec3 centre, float radius) {
    swgf_body body;
    memset(&body, 0, sizeof body);
    body.size = sizeof body;
    body.shape = SWG_SHAPE_SPHERE;
    body.position = centre;
    body.radius = radius;
    body.rotation.w = body.mass = body.restitution = 1;
    body.layers = body.meets = UINT64_MAX;
    body.owner = SWG_NONE;
    return body;
}

// Everything behind the plane through `point` with the outward `normal`. It is fixed.
static inline swgf_body swgf_half_space(swgf_vec3 point, swgf_vec3 normal) {
    swgf_body body = swgf_sphere(point, 0);
    body.shape = SWG_SHAPE_HALF_SPACE;
    body.kind = SWG_BODY_FIXED;
    body.normal = normal;
    return body;
}

// A box, axis-aligned until it is given a rotation.
static inline swgf_body swgf_cuboid(swgf_vec3 centre, swgf_vec3 half_extents) {
    swgf_body body = swgf_sphere(centre, 0);
    body.shape = SWG_SHAPE_CUBOID;
    body.half_extents = half_extents;
    return body;
}

// Everything within `radius` of the segment from `a` to `b`. Its position is the midpoint.
static inline swgf_body swgf_capsule(swgf_vec3 a, swgf_vec3 b, float radius) {
    swgf_vec3 midpoint = {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
    swgf_body body = swgf_sphere(midpoint, radius);
    body.shape = SWG_SHAPE_CAPSULE;
    body.points[0] = a;
    body.points[1] = b;
    return body;
}

// A cylinder whose flat caps have their centres at `a` and `b`. Its position is the midpoint.
static inline swgf_body swgf_cylinder(swgf_vec3 a, swgf_vec3 b, float radius) {
    swgf_body body = swgf_capsule(a, b, radius);
    body.shape = SWG_SHAPE_CYLINDER;
    return body;
}

// A two-sided triangle. Its position is the centroid.
static inline swgf_body swgf_triangle(swgf_vec3 a, swgf_vec3 b, swgf_vec3 c) {
    swgf_body body = swgf_sphere(swgf_centroid(a, b, c), 0);
    body.shape = SWG_SHAPE_TRIANGLE;
    body.points[0] = a;
    body.points[1] = b;
    body.points[2] = c;
    return body;
}

// A hull, a support function, a mesh or a height field, with its origin at `position`.
static inline swgf_body swgf_geometry_body(swgf_vec3 position, const swgf_geometry *geometry) {
    swgf_body body = swgf_sphere(position, 0);
    body.shape = SWG_SHAPE_GEOMETRY;
    body.geometry = geometry;
    return body;
}

// A shape of your own, known only by its box.
static inline swgf_body swgf_plain_box(swgf_vec3 min, swgf_vec3 max) {
    swgf_vec3 origin = {0, 0, 0};
    swgf_body body = swgf_sphere(origin, 0);
    body.shape = SWG_SHAPE_AABB;
    body.points[0] = min;
    body.points[1] = max;
    return body;
}

// So many bodies, with no columns yet.
static inline swgf_bodies swgf_bodies_of(size_t count) {
    swgf_bodies bodies;
    memset(&bodies, 0, sizeof bodies);
    bodies.size = sizeof bodies;
    bodies.count = count;
    return bodies;
}

// An endless ray of no radius.
static inline swgf_ray swgf_ray_from(swgf_vec3 origin, swgf_vec3 direction) {
    swgf_ray ray = {origin, direction, HUGE_VALF, 0};
    return ray;
}

// A query about all the bodies of a grid, as they were when it was populated.
static inline swgf_query swgf_grid_query(const swgf_grid *grid) {
    swgf_query query;
    memset(&query, 0, sizeof query);
    query.size = sizeof query;
    query.grid = grid;
    query.layers = UINT64_MAX;
    return query;
}

// The same for a broadphase. It sees each body as it was last set.
static inline swgf_query swgf_broad_phase_query(const swgf_broad_phase *broad_phase) {
    swgf_query query = swgf_grid_query(NULL);
    query.broad_phase = broad_phase;
    return query;
}

// The same for a stepper's snapshot. It doesn't wrap, and finds a body twice if it reaches two of its images.
static inline swgf_query swgf_snapshot_query(const swgf_snapshot *snapshot) {
    swgf_query query = swgf_grid_query(NULL);
    query.snapshot = snapshot;
    return query;
}

// ---- double: all as above ----

typedef struct swgd_broad_phase swgd_broad_phase;

typedef struct swgd_geometry swgd_geometry;

typedef struct swgd_grid swgd_grid;

typedef struct swgd_point_grid swgd_point_grid;

typedef struct swgd_snapshot swgd_snapshot;

typedef struct swgd_stepper swgd_stepper;

typedef struct swgd_sweep swgd_sweep;

typedef struct swgd_vec3 {
    double x;
    double y;
    double z;
} swgd_vec3;

typedef struct swgd_quat {
    double x;
    double y;
    double z;
    double w;
} swgd_quat;

typedef struct swgd_body {
    uint32_t size;
    swg_shape shape;
    swg_body_kind kind;
    bool sensor;
    swgd_vec3 position;
    swgd_vec3 velocity;
    swgd_quat rotation;
    swgd_vec3 angular_velocity;
    swgd_vec3 pivot;
    double radius;
    swgd_vec3 half_extents;
    swgd_vec3 normal;
    swgd_vec3 points[3];
    double mass;
    double restitution;
    double friction;
    double tangential_restitution;
    double rolling_resistance;
    double margin;
    uint32_t owner;
    uint64_t layers;
    uint64_t meets;
    const swgd_geometry *geometry;
} swgd_body;

typedef struct swgd_aabb {
    swgd_vec3 min;
    swgd_vec3 max;
} swgd_aabb;

typedef struct swgd_bodies {
    uint32_t size;
    size_t count;
    swg_column bodies;
    const swgd_body *prototype;
    swg_column positions;
    swg_column velocities;
    swg_column rotations;
    swg_column angular_velocities;
    swg_column radii;
    swg_column mins;
    swg_column maxs;
} swgd_bodies;

typedef struct swgd_event {
    uint32_t size;
    swg_event_kind kind;
    double time;
    uint64_t a;
    uint64_t b;
    swgd_vec3 point;
    swgd_vec3 normal;
    uint32_t triangles[2];
    uint32_t pair_id;
    bool conservative;
    bool stopped_early;
    double impulse;
    swgd_vec3 tangential_impulse;
    swgd_vec3 angular_velocities[2];
} swgd_event;

typedef struct swgd_debug_box {
    uint32_t size;
    swg_debug_kind kind;
    swgd_aabb aabb;
    uint64_t depth;
} swgd_debug_box;

typedef bool (*swgd_debug_visitor)(void *user, const swgd_debug_box *part);

typedef struct swgd_vec3 (*swgd_support)(void *user, swgd_vec3 direction);

typedef void (*swgd_release)(void *user);

typedef struct swgd_approach {
    uint32_t size;
    bool conservative;
    bool stopped_early;
    double time;
    double distance;
    swgd_vec3 points[2];
    swgd_vec3 normal;
    uint32_t triangles[2];
} swgd_approach;

typedef struct swgd_ray {
    swgd_vec3 origin;
    swgd_vec3 direction;
    double max_time;
    double radius;
} swgd_ray;

typedef struct swgd_hit {
    uint32_t size;
    bool found;
    bool conservative;
    bool stopped_early;
    uint64_t id;
    double time;
    double distance;
    double depth;
    swgd_vec3 point;
    swgd_vec3 normal;
    uint32_t triangle;
    uint32_t mover_triangle;
    double reserved;
} swgd_hit;

typedef struct swgd_boundary {
    swgd_vec3 origin;
    swgd_vec3 edges[3];
} swgd_boundary;

typedef struct swgd_point_pair {
    swgd_vec3 offset;
    uint32_t a;
    uint32_t b;
} swgd_point_pair;

typedef bool (*swgd_point_pair_visitor)(void *user, const swgd_point_pair *pairs, size_t count);

typedef struct swgd_point_hit {
    swgd_vec3 offset;
    double distance_squared;
    const void *payload;
    size_t index;
} swgd_point_hit;

typedef bool (*swgd_point_visitor)(void *user, const swgd_point_hit *hits, size_t count);

typedef bool (*swgd_point_predicate)(void *user, const swgd_point_hit *hit);

typedef struct swgd_query {
    uint32_t size;
    bool without_sensors;
    const swgd_grid *grid;
    const swgd_broad_phase *broad_phase;
    const swgd_snapshot *snapshot;
    uint64_t layers;
    swg_predicate accept;
    void *user;
    const swg_tolerances *tolerances;
} swgd_query;

typedef struct swgd_plane {
    swgd_vec3 point;
    swgd_vec3 normal;
} swgd_plane;

typedef bool (*swgd_cast)(void *user, uint64_t id, double *time);

typedef bool (*swgd_hit_visitor)(void *user, const swgd_hit *hit);

typedef struct swgd_stepper_options {
    uint32_t size;
    uint32_t stall_limit;
    swgd_boundary boundary;
    swgd_vec3 gravity;
    double growth_rate;
    double collapse_distance;
    double rest_height;
    uint64_t event_budget;
} swgd_stepper_options;

typedef struct swgd_states {
    uint32_t size;
    size_t capacity;
    swg_out_column positions;
    swg_out_column velocities;
    swg_out_column rotations;
    swg_out_column angular_velocities;
    swg_out_column radii;
    swg_out_column unwrapped_positions;
} swgd_states;

typedef struct swgd_contact {
    uint32_t size;
    uint32_t a;
    uint32_t b;
    uint32_t triangles[2];
    double time;
    swgd_vec3 point;
    swgd_vec3 normal;
    double masses[2];
    swgd_vec3 velocities_before[2];
    swgd_vec3 angular_velocities_before[2];
    swgd_vec3 impulse;
    double restitution;
    swgd_vec3 velocities[2];
    swgd_vec3 angular_velocities[2];
} swgd_contact;

typedef struct swgd_listener {
    uint32_t size;
    bool (*visit)(void *user, const swgd_event *event);
    bool (*respond)(void *user, swgd_contact *contact);
    void *user;
} swgd_listener;

typedef bool (*swgd_refine)(void *user, swgd_event *event);

swgd_vec3 swgd_centroid(swgd_vec3 a, swgd_vec3 b, swgd_vec3 c);

swg_status swgd_body_aabb(const swgd_body *body, swgd_aabb *aabb);

swg_status swgd_body_triangle(const swgd_body *body, uint32_t index, swgd_vec3 *corners);

swg_status swgd_broad_phase_new(const swg_broad_phase_options *options, swgd_broad_phase **broad_phase);

swg_status swgd_broad_phase_clone(const swgd_broad_phase *source, swgd_broad_phase **clone);

swg_status swgd_broad_phase_copy_from(swgd_broad_phase *broad_phase, const swgd_broad_phase *source);

swg_status swgd_broad_phase_free(swgd_broad_phase *broad_phase);

swg_status swgd_broad_phase_set(swgd_broad_phase *broad_phase, uint64_t key, const swgd_body *body);

swg_status swgd_broad_phase_set_many(swgd_broad_phase *broad_phase,
                                     swg_column keys,
                                     const swgd_bodies *bodies);

swg_status swgd_broad_phase_move(swgd_broad_phase *broad_phase,
                                 swg_column keys,
                                 const swgd_bodies *moves);

swg_status swgd_broad_phase_remove(swgd_broad_phase *broad_phase, uint64_t key);

swg_status swgd_broad_phase_clear(swgd_broad_phase *broad_phase);

swg_status swgd_broad_phase_wake(swgd_broad_phase *broad_phase, uint64_t key);

swg_status swgd_broad_phase_shift_origin(swgd_broad_phase *broad_phase, swgd_vec3 offset);

swg_status swgd_broad_phase_update(swgd_broad_phase *broad_phase,
                                   double dt,
                                   swg_pair_predicate allow,
                                   void *user);

swg_status swgd_broad_phase_count(const swgd_broad_phase *broad_phase, size_t *count);

swg_status swgd_broad_phase_keys(const swgd_broad_phase *broad_phase,
                                 uint64_t *keys,
                                 size_t capacity,
                                 size_t *count);

swg_status swgd_broad_phase_contains(const swgd_broad_phase *broad_phase, uint64_t key, bool *answer);

swg_status swgd_broad_phase_get(const swgd_broad_phase *broad_phase,
                                uint64_t key,
                                swgd_body *body,
                                size_t body_size);

swg_status swgd_broad_phase_is_asleep(const swgd_broad_phase *broad_phase, uint64_t key, bool *answer);

swg_status swgd_broad_phase_is_within_margin(const swgd_broad_phase *broad_phase,
                                             uint64_t key,
                                             swgd_aabb aabb,
                                             double time,
                                             bool *answer);

swg_status swgd_broad_phase_began(const swgd_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

swg_status swgd_broad_phase_ended(const swgd_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

swg_status swgd_broad_phase_pairs(const swgd_broad_phase *broad_phase,
                                  swg_keyed_pair *pairs,
                                  size_t capacity,
                                  size_t *count);

swg_status swgd_broad_phase_pairs_of(const swgd_broad_phase *broad_phase,
                                     uint64_t key,
                                     swg_keyed_pair *pairs,
                                     size_t capacity,
                                     size_t *count);

swg_status swgd_broad_phase_pair_id(const swgd_broad_phase *broad_phase, uint64_t a, uint64_t b, uint32_t *id);

swg_status swgd_broad_phase_events(swgd_broad_phase *broad_phase,
                                   swgd_event *events,
                                   size_t event_size,
                                   size_t capacity,
                                   size_t *count);

swg_status swgd_broad_phase_sensor_events(swgd_broad_phase *broad_phase,
                                          swgd_event *events,
                                          size_t event_size,
                                          size_t capacity,
                                          size_t *count);

swg_status swgd_broad_phase_is_inside(const swgd_broad_phase *broad_phase,
                                      uint64_t a,
                                      uint64_t b,
                                      bool *answer);

swg_status swgd_broad_phase_stats(const swgd_broad_phase *broad_phase,
                                  swg_broad_phase_stats *stats,
                                  size_t stats_size);

swg_status swgd_broad_phase_for_each_debug_box(const swgd_broad_phase *broad_phase,
                                               swgd_debug_visitor visit,
                                               void *user);

swg_status swgd_geometry_new_hull(swg_column points, size_t count, swgd_geometry **geometry);

swg_status swgd_geometry_new_support(swgd_support support,
                                     void *user,
                                     swgd_release release,
                                     swgd_geometry **geometry);

swg_status swgd_geometry_new_mesh(swg_column vertices,
                                  size_t vertex_count,
                                  swg_column faces,
                                  size_t face_count,
                                  swgd_geometry **geometry);

swg_status swgd_geometry_new_height_field(swg_column heights,
                                          size_t count,
                                          size_t columns,
                                          double spacing_x,
                                          double spacing_z,
                                          swgd_geometry **geometry);

swg_status swgd_geometry_free(swgd_geometry *geometry);

swg_status swgd_grid_new(swgd_grid **grid);

swg_status swgd_grid_free(swgd_grid *grid);

swg_status swgd_grid_set_cell_size(swgd_grid *grid, double cell_size);

swg_status swgd_grid_cell_size(const swgd_grid *grid, double *cell_size);

swg_status swgd_grid_count(const swgd_grid *grid, size_t *count);

swg_status swgd_grid_populate(swgd_grid *grid, const swgd_bodies *bodies);

swg_status swgd_grid_populate_swept(swgd_grid *grid, const swgd_bodies *bodies, double dt);

swg_status swgd_grid_pairs(const swgd_grid *grid, swg_pair *pairs, size_t capacity, size_t *count);

swg_status swgd_grid_for_each_pair(const swgd_grid *grid, swg_pair_visitor visit, void *user);

swg_status swgd_grid_pairs_between(const swgd_grid *grid,
                                   const swgd_grid *other,
                                   swg_pair *pairs,
                                   size_t capacity,
                                   size_t *count);

swg_status swgd_grid_order(const swgd_grid *grid, uint32_t *indices, size_t capacity, size_t *count);

swg_status swgd_grid_for_each_debug_box(const swgd_grid *grid, swgd_debug_visitor visit, void *user);

swg_status swgd_time_of_impact(const swgd_body *a,
                               const swgd_body *b,
                               double dt,
                               swg_tolerances tolerances,
                               swgd_event *event,
                               size_t event_size,
                               bool *found);

swg_status swgd_closest_approach(const swgd_body *a,
                                 const swgd_body *b,
                                 double dt,
                                 swg_tolerances tolerances,
                                 swgd_approach *approach,
                                 size_t approach_size);

swg_status swgd_ray_hit(swgd_ray ray, const swgd_body *body, swgd_hit *hit, size_t hit_size);

swg_status swgd_for_each_triangle_near(const swgd_body *mesh,
                                       const swgd_body *body,
                                       double dt,
                                       swg_visitor visit,
                                       void *user);

swg_status swgd_point_grid_new(double cell_size,
                               const swgd_boundary *boundary,
                               swgd_point_grid **point_grid);

swg_status swgd_point_grid_free(swgd_point_grid *point_grid);

swg_status swgd_point_grid_set_boundary(swgd_point_grid *point_grid, const swgd_boundary *boundary);

swg_status swgd_point_grid_rebuild(swgd_point_grid *point_grid,
                                   swg_column positions,
                                   size_t count,
                                   swg_column payloads,
                                   size_t payload_size);

swg_status swgd_point_grid_count(const swgd_point_grid *point_grid, size_t *count);

swg_status swgd_point_grid_order(const swgd_point_grid *point_grid,
                                 uint32_t *indices,
                                 size_t capacity,
                                 size_t *count);

swg_status swgd_point_grid_for_each_pair_within(const swgd_point_grid *point_grid,
                                                double cutoff,
                                                swgd_point_pair_visitor visit,
                                                void *user);

swg_status swgd_point_grid_for_each_pair_touching(const swgd_point_grid *point_grid,
                                                  swg_column radii,
                                                  size_t count,
                                                  swgd_point_pair_visitor visit,
                                                  void *user);

swg_status swgd_point_grid_for_each_image_pair_within(const swgd_point_grid *point_grid,
                                                      double cutoff,
                                                      swgd_point_pair_visitor visit,
                                                      void *user);

swg_status swgd_point_grid_for_each_in_radius(const swgd_point_grid *point_grid,
                                              swgd_vec3 centre,
                                              double radius,
                                              size_t expected,
                                              swgd_point_visitor visit,
                                              void *user);

swg_status swgd_point_grid_in_radius(const swgd_point_grid *point_grid,
                                     swgd_vec3 centre,
                                     double radius,
                                     swgd_point_hit *hits,
                                     size_t capacity,
                                     size_t *count);

swg_status swgd_point_grid_count_in_radius(const swgd_point_grid *point_grid,
                                           swgd_vec3 centre,
                                           double radius,
                                           size_t *count);

swg_status swgd_point_grid_for_each_in_aabb(const swgd_point_grid *point_grid,
                                            swgd_aabb aabb,
                                            swgd_point_visitor visit,
                                            void *user);

swg_status swgd_point_grid_nearest(const swgd_point_grid *point_grid,
                                   swgd_vec3 centre,
                                   double max_radius,
                                   swgd_point_predicate accept,
                                   void *user,
                                   swgd_point_hit *hits,
                                   size_t k,
                                   size_t *count);

swg_status swgd_query_in_aabb(const swgd_query *query, swgd_aabb aabb, swg_visitor visit, void *user);

swg_status swgd_query_in_radius(const swgd_query *query,
                                swgd_vec3 centre,
                                double radius,
                                swg_visitor visit,
                                void *user);

swg_status swgd_query_overlaps(const swgd_query *query,
                               const swgd_body *probe,
                               swg_visitor visit,
                               void *user);

swg_status swgd_query_in_convex_region(const swgd_query *query,
                                       const swgd_plane *planes,
                                       size_t count,
                                       swg_visitor visit,
                                       void *user);

swg_status swgd_query_nearest(const swgd_query *query,
                              swgd_vec3 point,
                              double max_radius,
                              swgd_hit *hit,
                              size_t hit_size);

swg_status swgd_query_first_hit(const swgd_query *query,
                                swgd_ray ray,
                                swgd_hit *hit,
                                size_t hit_size);

swg_status swgd_query_first_hits(const swgd_query *query,
                                 swg_column rays,
                                 size_t count,
                                 swgd_hit *hits,
                                 size_t hit_size);

swg_status swgd_query_first_hit_with(const swgd_query *query,
                                     swgd_ray ray,
                                     swgd_cast cast,
                                     void *user,
                                     swgd_hit *hit,
                                     size_t hit_size);

swg_status swgd_query_any_hit(const swgd_query *query,
                              swgd_ray ray,
                              swgd_hit *hit,
                              size_t hit_size);

swg_status swgd_query_all_hits(const swgd_query *query,
                               swgd_ray ray,
                               swgd_hit_visitor visit,
                               void *user);

swg_status swgd_query_cast_shape(const swgd_query *query,
                                 const swgd_body *mover,
                                 double max_time,
                                 swgd_hit *hit,
                                 size_t hit_size);

swg_status swgd_stepper_new(const swgd_bodies *bodies,
                            const swgd_stepper_options *options,
                            swgd_stepper **stepper);

swg_status swgd_stepper_clone(const swgd_stepper *source, swgd_stepper **clone);

swg_status swgd_stepper_free(swgd_stepper *stepper);

swg_status swgd_stepper_time(const swgd_stepper *stepper, double *time);

swg_status swgd_stepper_totals(const swgd_stepper *stepper, swg_report *totals, size_t totals_size);

swg_status swgd_stepper_energy(const swgd_stepper *stepper, swg_energy *energy, size_t energy_size);

swg_status swgd_stepper_deepest_overlap(const swgd_stepper *stepper, swg_pair *pair, double *depth);

swg_status swgd_snapshot_new(const swgd_stepper *stepper,
                             const swgd_aabb *region,
                             swgd_snapshot **snapshot);

swg_status swgd_snapshot_free(swgd_snapshot *snapshot);

swg_status swgd_stepper_count(const swgd_stepper *stepper, size_t *count);

swg_status swgd_stepper_indices(const swgd_stepper *stepper,
                                uint32_t *indices,
                                size_t capacity,
                                size_t *count);

swg_status swgd_stepper_get(const swgd_stepper *stepper,
                            uint32_t index,
                            swgd_body *body,
                            size_t body_size);

swg_status swgd_stepper_read(const swgd_stepper *stepper, const swgd_states *states, size_t *count);

swg_status swgd_stepper_add(swgd_stepper *stepper, const swgd_body *body, uint32_t *index);

swg_status swgd_stepper_remove(swgd_stepper *stepper, uint32_t index);

swg_status swgd_stepper_set_velocity(swgd_stepper *stepper, uint32_t index, swgd_vec3 velocity);

swg_status swgd_stepper_set_angular_velocity(swgd_stepper *stepper,
                                             uint32_t index,
                                             swgd_vec3 angular_velocity);

swg_status swgd_stepper_teleport(swgd_stepper *stepper, uint32_t index, swgd_vec3 position);

swg_status swgd_stepper_advance(swgd_stepper *stepper,
                                double dt,
                                const swgd_listener *listener,
                                swg_report *report,
                                size_t report_size);

swg_status swgd_stepper_advance_to(swgd_stepper *stepper,
                                   double time,
                                   const swgd_listener *listener,
                                   swg_report *report,
                                   size_t report_size);

swg_status swgd_sweep_new(const swg_sweep_options *options, swgd_sweep **sweep);

swg_status swgd_sweep_free(swgd_sweep *sweep);

swg_status swgd_sweep_run(swgd_sweep *sweep, const swgd_bodies *bodies, double dt);

swg_status swgd_sweep_run_refined(swgd_sweep *sweep,
                                  const swgd_bodies *bodies,
                                  double dt,
                                  swgd_refine refine,
                                  void *user);

swg_status swgd_sweep_events(const swgd_sweep *sweep,
                             swgd_event *events,
                             size_t event_size,
                             size_t capacity,
                             size_t *count);

static inline swgd_body swgd_sphere(swgd_vec3 centre, double radius) {
    swgd_body body;
    memset(&body, 0, sizeof body);
    body.size = sizeof body;
    body.shape = SWG_SHAPE_SPHERE;
    body.position = centre;
    body.radius = radius;
    body.rotation.w = body.mass = body.restitution = 1;
    body.layers = body.meets = UINT64_MAX;
    body.owner = SWG_NONE;
    return body;
}

static inline swgd_body swgd_half_space(swgd_vec3 point, swgd_vec3 normal) {
    swgd_body body = swgd_sphere(point, 0);
    body.shape = SWG_SHAPE_HALF_SPACE;
    body.kind = SWG_BODY_FIXED;
    body.normal = normal;
    return body;
}

static inline swgd_body swgd_cuboid(swgd_vec3 centre, swgd_vec3 half_extents) {
    swgd_body body = swgd_sphere(centre, 0);
    body.shape = SWG_SHAPE_CUBOID;
    body.half_extents = half_extents;
    return body;
}

static inline swgd_body swgd_capsule(swgd_vec3 a, swgd_vec3 b, double radius) {
    swgd_vec3 midpoint = {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
    swgd_body body = swgd_sphere(midpoint, radius);
    body.shape = SWG_SHAPE_CAPSULE;
    body.points[0] = a;
    body.points[1] = b;
    return body;
}

static inline swgd_body swgd_cylinder(swgd_vec3 a, swgd_vec3 b, double radius) {
    swgd_body body = swgd_capsule(a, b, radius);
    body.shape = SWG_SHAPE_CYLINDER;
    return body;
}

static inline swgd_body swgd_triangle(swgd_vec3 a, swgd_vec3 b, swgd_vec3 c) {
    swgd_body body = swgd_sphere(swgd_centroid(a, b, c), 0);
    body.shape = SWG_SHAPE_TRIANGLE;
    body.points[0] = a;
    body.points[1] = b;
    body.points[2] = c;
    return body;
}

static inline swgd_body swgd_geometry_body(swgd_vec3 position, const swgd_geometry *geometry) {
    swgd_body body = swgd_sphere(position, 0);
    body.shape = SWG_SHAPE_GEOMETRY;
    body.geometry = geometry;
    return body;
}

static inline swgd_body swgd_plain_box(swgd_vec3 min, swgd_vec3 max) {
    swgd_vec3 origin = {0, 0, 0};
    swgd_body body = swgd_sphere(origin, 0);
    body.shape = SWG_SHAPE_AABB;
    body.points[0] = min;
    body.points[1] = max;
    return body;
}

static inline swgd_bodies swgd_bodies_of(size_t count) {
    swgd_bodies bodies;
    memset(&bodies, 0, sizeof bodies);
    bodies.size = sizeof bodies;
    bodies.count = count;
    return bodies;
}

static inline swgd_ray swgd_ray_from(swgd_vec3 origin, swgd_vec3 direction) {
    swgd_ray ray = {origin, direction, HUGE_VAL, 0};
    return ray;
}

static inline swgd_query swgd_grid_query(const swgd_grid *grid) {
    swgd_query query;
    memset(&query, 0, sizeof query);
    query.size = sizeof query;
    query.grid = grid;
    query.layers = UINT64_MAX;
    return query;
}

static inline swgd_query swgd_broad_phase_query(const swgd_broad_phase *broad_phase) {
    swgd_query query = swgd_grid_query(NULL);
    query.broad_phase = broad_phase;
    return query;
}

static inline swgd_query swgd_snapshot_query(const swgd_snapshot *snapshot) {
    swgd_query query = swgd_grid_query(NULL);
    query.snapshot = snapshot;
    return query;
}

#ifdef __cplusplus
}
#endif

#endif

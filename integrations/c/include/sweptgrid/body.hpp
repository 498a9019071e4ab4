// Shapes, bodies, and questions about two of them. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_BODY_HPP
#define SWEPTGRID_BODY_HPP

#include "common.hpp"

#include <array>

namespace sweptgrid {

template <class Real>
class Geometry : public detail::Owner<detail::For<Real, swgf_geometry, swgd_geometry>, SWG_CALL(geometry_free)> {
  public:
    template <class Point> static Geometry hull(Column<Point> points) {
        return Geometry(SWG_CALL(geometry_new_hull), detail::in<Real, 3>(points), points.count);
    }

    template <class Point, class Face> static Geometry mesh(Column<Point> vertices, Column<Face> faces) {
        return Geometry(SWG_CALL(geometry_new_mesh), detail::in<Real, 3>(vertices), vertices.count,
                        detail::in<uint32_t, 3>(faces), faces.count);
    }

    template <class Height>
    static Geometry height_field(Column<Height> heights, size_t columns, Real spacing_x, Real spacing_z) {
        return Geometry(SWG_CALL(geometry_new_height_field), detail::in<Real, 1>(heights), heights.count, columns,
                        spacing_x, spacing_z);
    }

    // It lives as long as any body with it, and is called from any thread, where nothing could catch an exception.
    template <class Support> static Geometry support(Support farthest) {
        static_assert(std::is_nothrow_invocable_r_v<Vec3<Real>, const Support &, Vec3<Real>>,
                      "a support function takes and gives a Vec3, and is noexcept");
        const auto call = [](void *user, Vec3<Real> way) -> Vec3<Real> {
            return (*static_cast<const Support *>(user))(way);
        };
        const auto release = [](void *user) { delete static_cast<Support *>(user); };
        return Geometry(SWG_CALL(geometry_new_support), +call, new Support(std::move(farthest)), +release);
    }

  private:
    template <class Make, class... Arguments> explicit Geometry(Make make, Arguments... arguments) {
        this->create(make, arguments...);
    }
};

// The C struct, whose fields may all be set, with constructors.
template <class Real> struct Body : detail::For<Real, swgf_body, swgd_body> {
    using Fields = detail::For<Real, swgf_body, swgd_body>;
    using Point = Vec3<Real>;

    Body() : Body(sphere({}, 0)) {}
    Body(const Fields &fields) : Fields(fields) {}

    static Body sphere(Point centre, Real reach) { return SWG_CALL(sphere)(centre, reach); }
    static Body half_space(Point point, Point outward) { return SWG_CALL(half_space)(point, outward); }
    static Body cuboid(Point centre, Point halves) { return SWG_CALL(cuboid)(centre, halves); }
    static Body capsule(Point a, Point b, Real reach) { return SWG_CALL(capsule)(a, b, reach); }
    static Body cylinder(Point a, Point b, Real reach) { return SWG_CALL(cylinder)(a, b, reach); }
    static Body triangle(Point a, Point b, Point c) { return SWG_CALL(triangle)(a, b, c); }
    static Body plain_box(Point min, Point max) { return SWG_CALL(plain_box)(min, max); }
    // It points to the geometry, which must last until the body has been handed over.
    static Body of(Point origin, const Geometry<Real> &shared) { return SWG_CALL(geometry_body)(origin, shared.get()); }
    static Body of(Point, const Geometry<Real> &&) = delete;

    [[nodiscard]] Body with_velocity(Point value) const { return with(&Fields::velocity, value); }
    [[nodiscard]] Body with_rotation(Quat<Real> value) const { return with(&Fields::rotation, value); }
    [[nodiscard]] Body with_angular_velocity(Point value) const { return with(&Fields::angular_velocity, value); }
    [[nodiscard]] Body fixed() const { return with(&Fields::kind, swg_body_kind{SWG_BODY_FIXED}); }
    [[nodiscard]] Body kinematic() const { return with(&Fields::kind, swg_body_kind{SWG_BODY_KINEMATIC}); }
    [[nodiscard]] Body as_sensor() const { return with(&Fields::sensor, true); }

    Aabb<Real> aabb() const { return detail::ask<Aabb<Real>>(SWG_CALL(body_aabb), this); }

    std::array<Point, 3> world_triangle(uint32_t index) const {
        std::array<Point, 3> corners{};
        expect_ok(SWG_CALL(body_triangle)(this, index, corners.data()));
        return corners;
    }

    template <class Visit> void for_each_triangle_near(const Body &other, Real dt, Visit &&visit) const {
        detail::visiting([&](uint64_t index) { return detail::goes_on(visit, static_cast<uint32_t>(index)); },
                         SWG_CALL(for_each_triangle_near), this, &other, dt);
    }

  private:
    template <class Value> Body with(Value Fields::*field, Value value) const {
        Body changed = *this;
        changed.*field = value;
        return changed;
    }
};

// Many bodies, as columns of your own arrays, which must last as long as it is used.
template <class Real> class Bodies {
  public:
    using Fields = detail::For<Real, swgf_bodies, swgd_bodies>;

    Bodies() = default;
    // All start as this one.
    explicit Bodies(const Body<Real> &prototype) : prototype_(prototype) {}
    template <class Value> Bodies(Column<Value> rows) {
        const typename Body<Real>::Fields *first = rows.data;
        set(fields_.bodies, {first, rows.stride}, rows.count);
    }
    template <class Rows, class = std::enable_if_t<std::is_convertible_v<
                              decltype(std::data(std::declval<const Rows &>())), const typename Body<Real>::Fields *>>>
    Bodies(const Rows &rows) : Bodies(column(rows)) {}

    template <class V> Bodies &positions(Column<V> rows) { return set<3>(fields_.positions, rows); }
    template <class V> Bodies &velocities(Column<V> rows) { return set<3>(fields_.velocities, rows); }
    // Each is x, y, z and then w.
    template <class V> Bodies &rotations(Column<V> rows) { return set<4>(fields_.rotations, rows); }
    template <class V> Bodies &angular_velocities(Column<V> rows) { return set<3>(fields_.angular_velocities, rows); }
    template <class V> Bodies &radii(Column<V> rows) { return set<1>(fields_.radii, rows); }
    template <class V> Bodies &boxes(Column<V> mins, Column<V> maxs) {
        set<3>(fields_.mins, mins);
        return set<3>(fields_.maxs, maxs);
    }

    // It points into this object.
    Fields fields() const {
        Fields all = fields_;
        all.prototype = prototype_ ? &*prototype_ : nullptr;
        return all;
    }

  private:
    template <size_t N, class V> Bodies &set(swg_column &field, Column<V> rows) {
        return set(field, detail::in<Real, N>(rows), rows.count);
    }

    Bodies &set(swg_column &field, swg_column rows, size_t count) {
        detail::check_rows(count, is_counted_ ? fields_.count : count);
        field = rows;
        fields_.count = count;
        is_counted_ = true;
        return *this;
    }

    Fields fields_ = SWG_CALL(bodies_of)(0);
    std::optional<Body<Real>> prototype_;
    bool is_counted_ = false;
};

template <class Real> using Approach = detail::For<Real, swgf_approach, swgd_approach>;

template <class Real>
std::optional<Event<Real>> time_of_impact(const Body<Real> &a, const Body<Real> &b, detail::Scalar<Real> dt,
                                          Tolerances tolerances = {}) {
    Event<Real> event{};
    const bool found = detail::ask<bool>(SWG_CALL(time_of_impact), &a, &b, dt, tolerances, &event, sizeof event);
    return found ? std::optional(event) : std::nullopt;
}

template <class Real>
Approach<Real> closest_approach(const Body<Real> &a, const Body<Real> &b, detail::Scalar<Real> dt,
                                Tolerances tolerances = {}) {
    return detail::ask_sized<Approach<Real>>(SWG_CALL(closest_approach), &a, &b, dt, tolerances);
}

} // namespace sweptgrid

#endif

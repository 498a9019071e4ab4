// Regions, rays and shape casts. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_QUERY_HPP
#define SWEPTGRID_QUERY_HPP

#include "body.hpp"

namespace sweptgrid {

namespace detail {
template <class Found> std::optional<Found> if_found(const Found &hit) {
    return hit.found ? std::optional(hit) : std::nullopt;
}
} // namespace detail

template <class Real> struct Ray : detail::For<Real, swgf_ray, swgd_ray> {
    using Fields = detail::For<Real, swgf_ray, swgd_ray>;

    Ray() : Ray({}, {}) {}
    Ray(Vec3<Real> from, Vec3<Real> way, Real until = endless<Real>, Real ball = 0)
        : Fields(Fields{from, way, until, ball}) {}

    std::optional<Hit<Real>> hit(const Body<Real> &body) const {
        return detail::if_found(detail::ask_sized<Hit<Real>>(SWG_CALL(ray_hit), *this, &body));
    }
};

// It comes from `query()` on a grid, a broadphase or a snapshot, which must outlive it.
template <class Real, class Accept = detail::NoCallback> class Query {
  public:
    using Fields = detail::For<Real, swgf_query, swgd_query>;
    using Found = std::optional<Hit<Real>>;

    explicit Query(const Fields &fields, std::optional<Tolerances> tolerances = {}, Accept accept = {})
        : fields_(fields), tolerances_(tolerances), accept_(std::move(accept)) {}

    [[nodiscard]] Query in_layers(uint64_t layers) const {
        Query narrowed = *this;
        narrowed.fields_.layers = layers;
        return narrowed;
    }

    [[nodiscard]] Query without_sensors() const {
        Query narrowed = *this;
        narrowed.fields_.without_sensors = true;
        return narrowed;
    }

    [[nodiscard]] Query with_tolerances(Tolerances tolerances) const { return Query(fields_, tolerances, accept_); }

    // Skips the bodies whose id fails `predicate`, as well as any that were skipped already.
    template <class Predicate> [[nodiscard]] auto matching(Predicate predicate) const {
        if constexpr (std::is_same_v<Accept, detail::NoCallback>) {
            return Query<Real, Predicate>(fields_, tolerances_, std::move(predicate));
        } else {
            auto both = [first = accept_, second = std::move(predicate)](uint64_t id) mutable {
                return first(id) && second(id);
            };
            return Query<Real, decltype(both)>(fields_, tolerances_, std::move(both));
        }
    }

    template <class Visit> void for_each_in_aabb(Aabb<Real> aabb, Visit &&visit) const {
        each(visit, SWG_CALL(query_in_aabb), aabb);
    }

    template <class Visit> void for_each_in_radius(Vec3<Real> centre, Real radius, Visit &&visit) const {
        each(visit, SWG_CALL(query_in_radius), centre, radius);
    }

    template <class Visit> void for_each_overlap(const Body<Real> &probe, Visit &&visit) const {
        each(visit, SWG_CALL(query_overlaps), &probe);
    }

    template <class Planes, class Visit> void for_each_in_convex_region(const Planes &planes, Visit &&visit) const {
        each(visit, SWG_CALL(query_in_convex_region), std::data(planes), std::size(planes));
    }

    template <class Visit> void for_each_hit(const Ray<Real> &ray, Visit &&visit) const {
        auto shown = [&](const Hit<Real> *hit) { return detail::goes_on(visit, *hit); };
        each(shown, SWG_CALL(query_all_hits), ray);
    }

    Found nearest(Vec3<Real> point, Real max_radius = endless<Real>) const {
        return one(SWG_CALL(query_nearest), point, max_radius);
    }
    Found first_hit(const Ray<Real> &ray) const { return one(SWG_CALL(query_first_hit), ray); }
    Found any_hit(const Ray<Real> &ray) const { return one(SWG_CALL(query_any_hit), ray); }
    Found cast_shape(const Body<Real> &mover, Real max_time) const {
        return one(SWG_CALL(query_cast_shape), &mover, max_time);
    }

    // `cast(id, time_to_beat)` gives the `std::optional<Real>` time at which the ray hits your own shape.
    template <class Cast> Found first_hit_with(const Ray<Real> &ray, Cast &&cast) const {
        detail::Callback callback([&](uint64_t id, Real *time) {
            const std::optional<Real> own = cast(id, *time);
            *time = own.value_or(*time);
            return own.has_value();
        });
        Hit<Real> hit{};
        callback.finish(run([&](const Fields *query) {
            return SWG_CALL(query_first_hit_with)(query, ray, decltype(callback)::call, &callback, &hit, sizeof hit);
        }));
        return detail::if_found(hit);
    }

    // A hit for each ray, in which `found` says whether it is one.
    template <class Value>
    std::vector<Hit<Real>> first_hits(Column<Value> rays, std::vector<Hit<Real>> hits = {}) const {
        const typename Ray<Real>::Fields *first = rays.data;
        hits.resize(rays.count);
        expect_ok(run([&](const Fields *query) {
            return SWG_CALL(query_first_hits)(query, {first, rays.stride}, rays.count, hits.data(), sizeof(Hit<Real>));
        }));
        return hits;
    }

  private:
    // Throws what the predicate threw, and else gives the status.
    template <class Call> swg_status run(Call call) const {
        Fields query = fields_;
        query.tolerances = tolerances_ ? &*tolerances_ : nullptr;
        if constexpr (std::is_same_v<Accept, detail::NoCallback>) {
            return call(&query);
        } else {
            detail::Callback accept([this](uint64_t id) -> bool { return accept_(id); });
            query.accept = decltype(accept)::call;
            query.user = &accept;
            const swg_status status = call(&query);
            accept.finish(SWG_OK);
            return status;
        }
    }

    template <class Call, class... Arguments> Found one(Call call, Arguments... arguments) const {
        Hit<Real> hit{};
        expect_ok(run([&](const Fields *query) { return call(query, arguments..., &hit, sizeof hit); }));
        return detail::if_found(hit);
    }

    template <class Visit, class Call, class... Arguments>
    void each(Visit &visit, Call call, Arguments... arguments) const {
        detail::Callback callback([&](auto item) { return detail::goes_on(visit, item); });
        callback.finish(
            run([&](const Fields *query) { return call(query, arguments..., decltype(callback)::call, &callback); }));
    }

    Fields fields_;
    std::optional<Tolerances> tolerances_;
    mutable Accept accept_;
};

} // namespace sweptgrid

#endif

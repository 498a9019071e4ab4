// The grid of points. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_POINT_GRID_HPP
#define SWEPTGRID_POINT_GRID_HPP

#include "common.hpp"

namespace sweptgrid {

template <class Real, class Payload = void> struct PointHit {
    // From the centre of the query to the point's nearest image.
    Vec3<Real> offset;
    Real distance_squared;
    // The grid's copy, until the next rebuild.
    const Payload *payload;
    size_t index;
};

template <class Real, class Payload = void>
class PointGrid : public detail::Owner<detail::For<Real, swgf_point_grid, swgd_point_grid>, SWG_CALL(point_grid_free)> {
  public:
    using Hit = PointHit<Real, Payload>;

    explicit PointGrid(Real cell_size, const Boundary<Real> &boundary = {}) {
        this->create(SWG_CALL(point_grid_new), cell_size, &boundary);
    }

    void set_boundary(const Boundary<Real> &boundary) {
        expect_ok(SWG_CALL(point_grid_set_boundary)(this->get(), &boundary));
    }
    size_t size() const { return detail::ask<size_t>(SWG_CALL(point_grid_count), this->get()); }

    template <class Point> void rebuild(Column<Point> positions) {
        static_assert(std::is_void_v<Payload>, "this grid needs a payload for each point");
        expect_ok(SWG_CALL(point_grid_rebuild)(this->get(), detail::in<Real, 3>(positions), positions.count, {}, 0));
    }

    // Payloads are copied as bytes, and never destroyed.
    template <class Point, class Given> void rebuild(Column<Point> positions, Column<Given> payloads) {
        static_assert(std::is_same_v<std::remove_const_t<Given>, Payload>, "these are not the grid's payloads");
        static_assert(std::is_trivially_destructible_v<Given> && alignof(Given) <= 64, "a payload is plain data");
        detail::check_rows(payloads.count, positions.count);
        expect_ok(SWG_CALL(point_grid_rebuild)(this->get(), detail::in<Real, 3>(positions), positions.count,
                                               {payloads.data, payloads.stride}, sizeof(Given)));
    }

    std::vector<uint32_t> order(std::vector<uint32_t> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(point_grid_order), this->get());
    }

    size_t count_in_radius(Vec3<Real> centre, Real radius) const {
        return detail::ask<size_t>(SWG_CALL(point_grid_count_in_radius), this->get(), centre, radius);
    }

    template <class Visit> void for_each_in_radius(Vec3<Real> centre, Real radius, Visit &&visit) const {
        constexpr auto call = SWG_CALL(point_grid_for_each_in_radius);
        if constexpr (std::is_void_v<std::invoke_result_t<Visit &, Hit>>) {
            each_hit(visit, nullptr, call, centre, radius, size_t{0});
        } else {
            // A visitor that stops tends to stop where it did the last time.
            static thread_local size_t last_stop = 0;
            each_hit(visit, &last_stop, call, centre, radius, last_stop);
        }
    }

    template <class Visit> void for_each_in_aabb(Aabb<Real> aabb, Visit &&visit) const {
        each_hit(visit, nullptr, SWG_CALL(point_grid_for_each_in_aabb), aabb);
    }

    template <class Accept = detail::NoCallback>
    std::optional<Hit> nearest(Vec3<Real> centre, Real max_radius = endless<Real>, Accept &&accept = {}) const {
        Found found{};
        return search(centre, max_radius, accept, &found, 1) == 1 ? std::optional(typed(found)) : std::nullopt;
    }

    // Nearest first.
    template <class Accept = detail::NoCallback>
    std::vector<Hit> k_nearest(Vec3<Real> centre, size_t k, Real max_radius = endless<Real>, Accept &&accept = {},
                               std::vector<Hit> hits = {}) const {
        static_assert(sizeof(Hit) == sizeof(Found) && std::is_standard_layout_v<Hit>);
        const size_t points = size();
        hits.resize(k < points ? k : points);
        hits.resize(search(centre, max_radius, accept, reinterpret_cast<Found *>(hits.data()), hits.size()));
        return hits;
    }

    // These three call `visit(a, b, offset)`.
    template <class Visit> void for_each_pair_within(Real cutoff, Visit &&visit) const {
        each_pair(visit, SWG_CALL(point_grid_for_each_pair_within), cutoff);
    }

    template <class Radius, class Visit> void for_each_pair_touching(Column<Radius> radii, Visit &&visit) const {
        each_pair(visit, SWG_CALL(point_grid_for_each_pair_touching), detail::in<Real, 1>(radii), radii.count);
    }

    template <class Visit> void for_each_image_pair_within(Real cutoff, Visit &&visit) const {
        each_pair(visit, SWG_CALL(point_grid_for_each_image_pair_within), cutoff);
    }

  private:
    using Found = detail::For<Real, swgf_point_hit, swgd_point_hit>;
    using FoundPair = detail::For<Real, swgf_point_pair, swgd_point_pair>;

    static Hit typed(const Found &found) {
        return {found.offset, found.distance_squared, static_cast<const Payload *>(found.payload), found.index};
    }

    // The loop over a batch is compiled with the visitor in it. If that stops, `stop` is told after how many.
    template <class Item, class Visit, class Call, class... Arguments>
    void each(Visit visit, size_t *stop, Call call, Arguments... arguments) const {
        auto batch = [visit, stop, shown = size_t{0}](const Item *__restrict items, size_t count) mutable {
            for (size_t at = 0; at < count; ++at) {
                if (!visit(items[at])) {
                    if (stop != nullptr) {
                        *stop = shown + at + 1;
                    }
                    return false;
                }
            }
            shown += count;
            return true;
        };
        detail::visiting(batch, call, this->get(), arguments...);
    }

    template <class Visit, class... Rest> void each_hit(Visit &visit, Rest... rest) const {
        each<Found>([&visit](const Found &found) { return detail::goes_on(visit, typed(found)); }, rest...);
    }

    template <class Visit, class... Rest> void each_pair(Visit &visit, Rest... rest) const {
        each<FoundPair>([&visit](const FoundPair &pair) { return detail::goes_on(visit, pair.a, pair.b, pair.offset); },
                        nullptr, rest...);
    }

    template <class Accept>
    size_t search(Vec3<Real> centre, Real max_radius, Accept &accept, Found *hits, size_t k) const {
        constexpr auto call = SWG_CALL(point_grid_nearest);
        size_t count = 0;
        if constexpr (!detail::is_given<Accept>) {
            expect_ok(call(this->get(), centre, max_radius, nullptr, nullptr, hits, k, &count));
        } else {
            detail::Callback callback([&](const Found *found) -> bool { return accept(typed(*found)); });
            callback.finish(
                call(this->get(), centre, max_radius, decltype(callback)::call, &callback, hits, k, &count));
        }
        return count;
    }
};

} // namespace sweptgrid

#endif

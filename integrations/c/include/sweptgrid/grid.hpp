// The grid and the sweep, which start afresh at each step. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_GRID_HPP
#define SWEPTGRID_GRID_HPP

#include "query.hpp"

namespace sweptgrid {

template <class Real> class Grid : public detail::Owner<detail::For<Real, swgf_grid, swgd_grid>, SWG_CALL(grid_free)> {
  public:
    Grid() { this->create(SWG_CALL(grid_new)); }

    void set_cell_size(Real size) { expect_ok(SWG_CALL(grid_set_cell_size)(this->get(), size)); }
    Real cell_size() const { return detail::ask<Real>(SWG_CALL(grid_cell_size), this->get()); }
    size_t size() const { return detail::ask<size_t>(SWG_CALL(grid_count), this->get()); }

    void populate(const Bodies<Real> &bodies) {
        const auto fields = bodies.fields();
        expect_ok(SWG_CALL(grid_populate)(this->get(), &fields));
    }

    void populate_swept(const Bodies<Real> &bodies, Real dt) {
        const auto fields = bodies.fields();
        expect_ok(SWG_CALL(grid_populate_swept)(this->get(), &fields, dt));
    }

    std::vector<Pair> pairs(std::vector<Pair> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(grid_pairs), this->get());
    }

    std::vector<Pair> pairs_between(const Grid &other, std::vector<Pair> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(grid_pairs_between), this->get(), other.get());
    }

    std::vector<uint32_t> order(std::vector<uint32_t> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(grid_order), this->get());
    }

    template <class Visit> void for_each_pair(Visit &&visit) const {
        detail::visiting([&](uint32_t a, uint32_t b) { return detail::goes_on(visit, a, b); },
                         SWG_CALL(grid_for_each_pair), this->get());
    }

    template <class Visit> void for_each_debug_box(Visit &&visit) const {
        detail::visiting_each(visit, SWG_CALL(grid_for_each_debug_box), this->get());
    }

    Query<Real> query() const & { return Query<Real>(SWG_CALL(grid_query)(this->get())); }
    Query<Real> query() const && = delete;
};

// Start from `{}`. The size is filled in for you.
using SweepOptions = swg_sweep_options;

template <class Real>
class Sweep : public detail::Owner<detail::For<Real, swgf_sweep, swgd_sweep>, SWG_CALL(sweep_free)> {
  public:
    using Events = std::vector<Event<Real>>;

    explicit Sweep(SweepOptions options) {
        detail::set_size(options);
        this->create(SWG_CALL(sweep_new), &options);
    }
    Sweep() : Sweep(SweepOptions{}) {}

    Events events(const Bodies<Real> &bodies, Real dt, Events memory = {}) {
        const auto fields = bodies.fields();
        expect_ok(SWG_CALL(sweep_run)(this->get(), &fields, dt));
        return detail::list_sized(std::move(memory), SWG_CALL(sweep_events), this->get());
    }

    // `refine` may change the `Event &` that it is given, and returns false to drop it.
    template <class Refine>
    Events refined_events(const Bodies<Real> &bodies, Real dt, Refine &&refine, Events memory = {}) {
        const auto fields = bodies.fields();
        detail::visiting_each(refine, SWG_CALL(sweep_run_refined), this->get(), &fields, dt);
        return detail::list_sized(std::move(memory), SWG_CALL(sweep_events), this->get());
    }
};

} // namespace sweptgrid

#endif

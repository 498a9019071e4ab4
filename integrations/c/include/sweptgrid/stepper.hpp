// The event-driven stepper. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_STEPPER_HPP
#define SWEPTGRID_STEPPER_HPP

#include "query.hpp"

#include <algorithm>

namespace sweptgrid {

template <class Real> using Contact = detail::For<Real, swgf_contact, swgd_contact>;
// Start from `{}`. The size is filled in for you.
template <class Real> using StepperOptions = detail::For<Real, swgf_stepper_options, swgd_stepper_options>;
using Report = swg_report;

// The columns of your own arrays that a stepper writes its bodies to.
template <class Real> class States {
  public:
    using Fields = detail::For<Real, swgf_states, swgd_states>;

    States() {
        fields_.size = sizeof fields_;
        fields_.capacity = SIZE_MAX;
    }

    template <class V> States &positions(Column<V> rows) { return set<Real, 3>(fields_.positions, rows); }
    template <class V> States &velocities(Column<V> rows) { return set<Real, 3>(fields_.velocities, rows); }
    template <class V> States &rotations(Column<V> rows) { return set<Real, 4>(fields_.rotations, rows); }
    template <class V> States &angular_velocities(Column<V> rows) {
        return set<Real, 3>(fields_.angular_velocities, rows);
    }
    template <class V> States &radii(Column<V> rows) { return set<Real, 1>(fields_.radii, rows); }
    template <class V> States &unwrapped_positions(Column<V> rows) {
        return set<double, 3>(fields_.unwrapped_positions, rows);
    }

    const Fields &fields() const { return fields_; }

  private:
    template <class Element, size_t N, class V> States &set(swg_out_column &field, Column<V> rows) {
        detail::check_layout<Element, N, V>();
        field = {rows.data, rows.stride};
        fields_.capacity = (std::min)(fields_.capacity, rows.count);
        return *this;
    }

    Fields fields_{};
};

template <class Real>
class Snapshot : public detail::Owner<detail::For<Real, swgf_snapshot, swgd_snapshot>, SWG_CALL(snapshot_free)> {
  public:
    Snapshot(const detail::For<Real, swgf_stepper, swgd_stepper> *stepper, const Aabb<Real> *region) {
        this->create(SWG_CALL(snapshot_new), stepper, region);
    }

    Query<Real> query() const & { return Query<Real>(SWG_CALL(snapshot_query)(this->get())); }
    Query<Real> query() const && = delete;
};

// A copy continues with the same bits.
template <class Real>
class Stepper : public detail::Owner<detail::For<Real, swgf_stepper, swgd_stepper>, SWG_CALL(stepper_free)> {
  public:
    explicit Stepper(const Bodies<Real> &bodies, StepperOptions<Real> options = {}) {
        const auto fields = bodies.fields();
        detail::set_size(options);
        this->create(SWG_CALL(stepper_new), &fields, &options);
    }

    Stepper(const Stepper &other) : Stepper::Owner() { *this = other; }
    Stepper(Stepper &&) noexcept = default;
    Stepper &operator=(Stepper &&) noexcept = default;
    ~Stepper() = default;

    Stepper &operator=(const Stepper &other) {
        if (this != &other) {
            this->create(SWG_CALL(stepper_clone), other.get());
        }
        return *this;
    }

    // `visit` is shown each `const Event &`, and `respond` may change each `Contact &`. Either may be `nullptr`.
    template <class Visit = detail::NoCallback, class Respond = detail::NoCallback>
    Report advance(double dt, Visit &&visit = {}, Respond &&respond = {}) {
        return run(SWG_CALL(stepper_advance), dt, visit, respond);
    }

    template <class Visit = detail::NoCallback, class Respond = detail::NoCallback>
    Report advance_to(double end, Visit &&visit = {}, Respond &&respond = {}) {
        return run(SWG_CALL(stepper_advance_to), end, visit, respond);
    }

    // Runs to just after the next event, or for `dt` if there is none by then.
    std::optional<Event<Real>> next_event(double dt) {
        std::optional<Event<Real>> next;
        advance(dt, [&](const Event<Real> &event) {
            next = event;
            return false;
        });
        return next;
    }

    double time() const { return detail::ask<double>(SWG_CALL(stepper_time), this->get()); }
    size_t size() const { return detail::ask<size_t>(SWG_CALL(stepper_count), this->get()); }
    Report totals() const { return detail::ask_sized<Report>(SWG_CALL(stepper_totals), this->get()); }
    swg_energy energy() const { return detail::ask_sized<swg_energy>(SWG_CALL(stepper_energy), this->get()); }
    Body<Real> body(uint32_t index) const {
        return detail::ask_sized<Body<Real>>(SWG_CALL(stepper_get), this->get(), index);
    }
    // Gives how many rows that took.
    size_t read(const States<Real> &states) const {
        return detail::ask<size_t>(SWG_CALL(stepper_read), this->get(), &states.fields());
    }

    std::vector<uint32_t> indices(std::vector<uint32_t> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(stepper_indices), this->get());
    }

    std::optional<std::pair<Pair, double>> deepest_overlap() const {
        Pair pair{};
        const auto depth = detail::ask<double>(SWG_CALL(stepper_deepest_overlap), this->get(), &pair);
        return pair.a == SWG_NONE ? std::nullopt : std::optional(std::pair(pair, depth));
    }

    Snapshot<Real> snapshot() const { return {this->get(), nullptr}; }
    Snapshot<Real> snapshot_within(const Aabb<Real> &region) const { return {this->get(), &region}; }

    uint32_t add(const Body<Real> &added) { return detail::ask<uint32_t>(SWG_CALL(stepper_add), this->get(), &added); }
    void remove(uint32_t index) { expect_ok(SWG_CALL(stepper_remove)(this->get(), index)); }
    void teleport(uint32_t index, Vec3<Real> position) {
        expect_ok(SWG_CALL(stepper_teleport)(this->get(), index, position));
    }
    void set_velocity(uint32_t index, Vec3<Real> velocity) {
        expect_ok(SWG_CALL(stepper_set_velocity)(this->get(), index, velocity));
    }

    void set_angular_velocity(uint32_t index, Vec3<Real> spin) {
        expect_ok(SWG_CALL(stepper_set_angular_velocity)(this->get(), index, spin));
    }

  private:
    template <class Call, class Visit, class Respond>
    Report run(Call call, double time, Visit &visit, Respond &respond) {
        detail::Callback callback([&](auto *shown) {
            if constexpr (std::is_same_v<decltype(shown), Contact<Real> *>) {
                return detail::goes_on(respond, *shown);
            } else {
                return detail::goes_on(visit, *shown);
            }
        });
        detail::For<Real, swgf_listener, swgd_listener> listener{};
        listener.size = sizeof listener;
        listener.user = &callback;
        if constexpr (detail::is_given<Visit>) {
            listener.visit = decltype(callback)::call;
        }
        if constexpr (detail::is_given<Respond>) {
            listener.respond = decltype(callback)::call;
        }
        Report report{};
        callback.finish(call(this->get(), time, &listener, &report, sizeof report));
        return report;
    }
};

} // namespace sweptgrid

#endif

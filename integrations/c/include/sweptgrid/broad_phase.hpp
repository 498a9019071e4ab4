// A solver's broadphase. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_BROAD_PHASE_HPP
#define SWEPTGRID_BROAD_PHASE_HPP

#include "query.hpp"

namespace sweptgrid {

// Start from `{}`. The size is filled in for you.
using BroadPhaseOptions = swg_broad_phase_options;

// A copy continues identically, and assigning one reuses the memory that is there.
template <class Real>
class BroadPhase
    : public detail::Owner<detail::For<Real, swgf_broad_phase, swgd_broad_phase>, SWG_CALL(broad_phase_free)> {
  public:
    using Pairs = std::vector<KeyedPair>;
    using Events = std::vector<Event<Real>>;

    BroadPhase() : BroadPhase(BroadPhaseOptions{}) {}
    explicit BroadPhase(swg_pairing pairing) : BroadPhase(BroadPhaseOptions{0, pairing, false, 0, {}}) {}

    explicit BroadPhase(BroadPhaseOptions options) {
        detail::set_size(options);
        this->create(SWG_CALL(broad_phase_new), &options);
    }

    BroadPhase(const BroadPhase &other) : BroadPhase::Owner() { *this = other; }
    BroadPhase(BroadPhase &&) noexcept = default;
    BroadPhase &operator=(BroadPhase &&) noexcept = default;
    ~BroadPhase() = default;

    BroadPhase &operator=(const BroadPhase &other) {
        if (this->get() == nullptr) {
            this->create(SWG_CALL(broad_phase_clone), other.get());
        } else if (this != &other) {
            expect_ok(SWG_CALL(broad_phase_copy_from)(this->get(), other.get()));
        }
        return *this;
    }

    void set(uint64_t key, const Body<Real> &body) { expect_ok(SWG_CALL(broad_phase_set)(this->get(), key, &body)); }
    template <class Key> void set(Column<Key> keys, const Bodies<Real> &bodies) {
        many(SWG_CALL(broad_phase_set_many), keys, bodies);
    }
    template <class Key> void move(Column<Key> keys, const Bodies<Real> &moves) {
        many(SWG_CALL(broad_phase_move), keys, moves);
    }
    void remove(uint64_t key) { expect_ok(SWG_CALL(broad_phase_remove)(this->get(), key)); }
    void clear() { expect_ok(SWG_CALL(broad_phase_clear)(this->get())); }
    void wake(uint64_t key) { expect_ok(SWG_CALL(broad_phase_wake)(this->get(), key)); }
    void shift_origin(Vec3<Real> offset) { expect_ok(SWG_CALL(broad_phase_shift_origin)(this->get(), offset)); }
    void update(Real dt) { expect_ok(SWG_CALL(broad_phase_update)(this->get(), dt, nullptr, nullptr)); }

    // If `allow(a, b)` throws, the update is finished with that pair and all later ones allowed, so that none is lost.
    template <class Allow> void update(Real dt, Allow &&allow) {
        detail::Callback callback([&](uint64_t a, uint64_t b) -> bool { return allow(a, b); }, true);
        callback.finish(SWG_CALL(broad_phase_update)(this->get(), dt, decltype(callback)::call, &callback));
    }

    size_t size() const { return detail::ask<size_t>(SWG_CALL(broad_phase_count), this->get()); }
    bool contains(uint64_t key) const { return detail::ask<bool>(SWG_CALL(broad_phase_contains), this->get(), key); }
    bool is_asleep(uint64_t key) const { return detail::ask<bool>(SWG_CALL(broad_phase_is_asleep), this->get(), key); }
    bool is_inside(uint64_t a, uint64_t b) const {
        return detail::ask<bool>(SWG_CALL(broad_phase_is_inside), this->get(), a, b);
    }
    Body<Real> body(uint64_t key) const {
        return detail::ask_sized<Body<Real>>(SWG_CALL(broad_phase_get), this->get(), key);
    }
    swg_broad_phase_stats stats() const {
        return detail::ask_sized<swg_broad_phase_stats>(SWG_CALL(broad_phase_stats), this->get());
    }

    bool is_within_margin(uint64_t key, Aabb<Real> aabb, Real time) const {
        return detail::ask<bool>(SWG_CALL(broad_phase_is_within_margin), this->get(), key, aabb, time);
    }

    std::optional<uint32_t> pair_id(uint64_t a, uint64_t b) const {
        const auto id = detail::ask<uint32_t>(SWG_CALL(broad_phase_pair_id), this->get(), a, b);
        return id == SWG_NONE ? std::nullopt : std::optional(id);
    }

    std::vector<uint64_t> keys(std::vector<uint64_t> memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(broad_phase_keys), this->get());
    }

    Pairs began(Pairs memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(broad_phase_began), this->get());
    }
    Pairs ended(Pairs memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(broad_phase_ended), this->get());
    }
    Pairs pairs(Pairs memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(broad_phase_pairs), this->get());
    }

    Pairs pairs_of(uint64_t key, Pairs memory = {}) const {
        return detail::list(std::move(memory), SWG_CALL(broad_phase_pairs_of), this->get(), key);
    }

    Events events(Events memory = {}) {
        return detail::list_sized(std::move(memory), SWG_CALL(broad_phase_events), this->get());
    }

    Events sensor_events(Events memory = {}) {
        return detail::list_sized(std::move(memory), SWG_CALL(broad_phase_sensor_events), this->get());
    }

    template <class Visit> void for_each_debug_box(Visit &&visit) const {
        detail::visiting_each(visit, SWG_CALL(broad_phase_for_each_debug_box), this->get());
    }

    Query<Real> query() const & { return Query<Real>(SWG_CALL(broad_phase_query)(this->get())); }
    Query<Real> query() const && = delete;

  private:
    template <class Call, class Key> void many(Call call, Column<Key> keys, const Bodies<Real> &bodies) {
        const auto fields = bodies.fields();
        detail::check_rows(keys.count, fields.count);
        expect_ok(call(this->get(), detail::in<uint64_t, 1>(keys), &fields));
    }
};

} // namespace sweptgrid

#endif

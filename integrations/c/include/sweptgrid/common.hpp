// Errors, value types, columns and callbacks. Include <sweptgrid.hpp>.

#ifndef SWEPTGRID_COMMON_HPP
#define SWEPTGRID_COMMON_HPP

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "sweptgrid.hpp needs C++17. For an earlier standard, include sweptgrid.h."
#endif

#include "../sweptgrid.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

// The C function of this name for the `Real` that is in scope.
#define SWG_CALL(name) (::sweptgrid::detail::pick<Real>(swgf_##name, swgd_##name))

namespace sweptgrid {

class Error : public std::runtime_error {
  public:
    Error(swg_status status, const char *message, uint64_t subject = UINT64_MAX)
        : std::runtime_error(message), status_(status), subject_(subject) {}

    swg_status status() const noexcept { return status_; }
    // The index or key that the message names, or `UINT64_MAX`.
    uint64_t subject() const noexcept { return subject_; }

  private:
    swg_status status_;
    uint64_t subject_;
};

namespace detail {

template <class Real, class ForFloat, class ForDouble> struct Choice {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "the scalar is float or double");
    using Type = std::conditional_t<std::is_same_v<Real, float>, ForFloat, ForDouble>;
};
template <class Real, class ForFloat, class ForDouble> using For = typename Choice<Real, ForFloat, ForDouble>::Type;

template <class Real, class ForFloat, class ForDouble>
constexpr For<Real, ForFloat, ForDouble> pick([[maybe_unused]] ForFloat narrow, [[maybe_unused]] ForDouble wide) {
    if constexpr (std::is_same_v<Real, float>) {
        return narrow;
    } else {
        return wide;
    }
}

// Keeps an argument from deciding `Real`, so that `1` or `0.5` can be a `float`.
template <class Real> using Scalar = For<Real, float, double>;

[[noreturn]] inline void fail(swg_status status, const char *message, uint64_t subject = UINT64_MAX) {
#ifdef __cpp_exceptions
    throw Error(status, message, subject);
#else
    static_cast<void>(subject);
    std::fprintf(stderr, "sweptgrid: %s (status %d)\n", message, static_cast<int>(status));
    std::abort();
#endif
}

} // namespace detail

// Throws unless a C call succeeded.
inline void expect_ok(swg_status status) {
    if (status != SWG_OK) {
        detail::fail(status, swg_error_message(), swg_error_subject());
    }
}

template <class Real> using Vec3 = detail::For<Real, swgf_vec3, swgd_vec3>;
template <class Real> using Quat = detail::For<Real, swgf_quat, swgd_quat>;
template <class Real> using Aabb = detail::For<Real, swgf_aabb, swgd_aabb>;
template <class Real> using Plane = detail::For<Real, swgf_plane, swgd_plane>;
template <class Real> using Boundary = detail::For<Real, swgf_boundary, swgd_boundary>;
template <class Real> using Event = detail::For<Real, swgf_event, swgd_event>;
template <class Real> using Hit = detail::For<Real, swgf_hit, swgd_hit>;
template <class Real> using DebugBox = detail::For<Real, swgf_debug_box, swgd_debug_box>;
using Pair = swg_pair;
using KeyedPair = swg_keyed_pair;
using Tolerances = swg_tolerances;

template <class Real> inline constexpr Real endless = std::numeric_limits<Real>::infinity();

// A box from zero to these sides. Space is open along a side of zero.
template <class Real> Boundary<Real> periodic(Vec3<Real> sides) {
    return {{0, 0, 0}, {{sides.x, 0, 0}, {0, sides.y, 0}, {0, 0, sides.z}}};
}

// One `Value` in each of `count` rows. It doesn't own them.
template <class Value> struct Column {
    Value *data = nullptr;
    size_t count = 0;
    size_t stride = sizeof(Value);
};

// The elements of a vector, an array or any contiguous range.
template <class Rows> auto column(Rows &&rows) {
    return Column<std::remove_pointer_t<decltype(std::data(rows))>>{std::data(rows), std::size(rows)};
}

// The same for `count` rows from `first`.
template <class Row> Column<Row> column(Row *first, size_t count) { return {first, count}; }

template <class Row, class Member, class Base> auto column(Row *first, size_t count, Member Base::*member) {
    auto *data = first == nullptr ? nullptr : std::addressof(first->*member);
    return Column<std::remove_pointer_t<decltype(data)>>{data, count, sizeof(Row)};
}

// One member of each row, as in `column(particles, &Particle::position)`.
template <class Rows, class Member, class Row> auto column(Rows &&rows, Member Row::*member) {
    return column(std::data(rows), std::size(rows), member);
}

namespace detail {

template <class Value, class = void> struct NumberOf { using Type = std::remove_all_extents_t<Value>; };
template <class Value> struct NumberOf<Value, std::void_t<typename Value::value_type>> {
    using Type = typename Value::value_type;
};

// Any type that is laid out as `N` scalars will do for a vector: an array, glm's or Eigen's. So will one that pads
// three to four. Of a struct only the size can be checked, which does tell `float` from `double`.
template <class Element, size_t N, class Value> constexpr void check_layout() {
    using Plain = std::remove_cv_t<typename NumberOf<Value>::Type>;
    static_assert(sizeof(Value) == N * sizeof(Element) || (N == 3 && sizeof(Value) == 4 * sizeof(Element)),
                  "the column's values have the wrong size");
    static_assert(!std::is_arithmetic_v<Plain> ||
                      (std::is_integral_v<Plain> == std::is_integral_v<Element> && sizeof(Plain) == sizeof(Element)),
                  "the column has the wrong kind of number");
}

template <class Element, size_t N, class Value> swg_column in(Column<Value> values) {
    check_layout<Element, N, Value>();
    return {values.data, values.stride};
}

// A first value in braces lands in `size`, and must not be lost there.
template <class Options> void set_size(Options &options) {
    if (options.size != 0 && options.size != sizeof options) {
        fail(SWG_INVALID_ARGUMENT, "the options start with their size: start from {}, and set the fields by name");
    }
    options.size = sizeof options;
}

inline void check_rows(size_t rows, size_t expected) {
    if (rows != expected) {
        fail(SWG_INVALID_ARGUMENT, "the columns have different numbers of rows");
    }
}

template <class Object, swg_status (*Free)(Object *)> struct Deleter {
    void operator()(Object *object) const noexcept { Free(object); }
};

// Owns a C object. One that was moved from gives `SWG_NULL_POINTER`.
template <class Object, swg_status (*Free)(Object *)> class Owner {
  public:
    Object *get() noexcept { return object_.get(); }
    const Object *get() const noexcept { return object_.get(); }

  protected:
    template <class Make, class... Arguments> void create(Make make, Arguments... arguments) {
        Object *made = nullptr;
        expect_ok(make(arguments..., &made));
        object_.reset(made);
    }

  private:
    std::unique_ptr<Object, Deleter<Object, Free>> object_;
};

// The result of a call whose last argument is the place for it.
template <class Value, class Call, class... Arguments> Value ask(Call call, Arguments... arguments) {
    Value value{};
    expect_ok(call(arguments..., &value));
    return value;
}

// The same for a struct that may grow.
template <class Value, class Call, class... Arguments> Value ask_sized(Call call, Arguments... arguments) {
    Value value{};
    expect_ok(call(arguments..., &value, sizeof value));
    return value;
}

// Calls `list(items, capacity, count)` until all fit.
template <class Item, class List> std::vector<Item> collect(std::vector<Item> items, List list) {
    for (;;) {
        size_t count = 0;
        // A little room to spare saves a second search, and costs less to clear than the whole capacity.
        items.resize(items.empty() && items.capacity() > 0 ? items.capacity() : items.size() + items.size() / 8 + 16);
        const swg_status status = list(items.data(), items.size(), &count);
        items.resize(count);
        if (status != SWG_BUFFER_TOO_SMALL) {
            expect_ok(status);
            return items;
        }
    }
}

template <class Item, class Call, class... Arguments>
std::vector<Item> list(std::vector<Item> memory, Call call, Arguments... arguments) {
    return collect(std::move(memory), [&](Item *items, size_t capacity, size_t *count) {
        return call(arguments..., items, capacity, count);
    });
}

template <class Item, class Call, class Object>
std::vector<Item> list_sized(std::vector<Item> memory, Call call, Object *object) {
    return collect(std::move(memory), [&](Item *items, size_t capacity, size_t *count) {
        return call(object, items, sizeof(Item), capacity, count);
    });
}

// A visitor that returns nothing goes on.
template <class Visit, class... Arguments> bool goes_on(Visit &visit, Arguments &&...arguments) {
    if constexpr (std::is_void_v<std::invoke_result_t<Visit &, Arguments...>>) {
        visit(std::forward<Arguments>(arguments)...);
        return true;
    } else {
        return static_cast<bool>(visit(std::forward<Arguments>(arguments)...));
    }
}

// Holds the first exception of a call's callbacks, which may come from many threads. After it they aren't run again.
class Trap {
  public:
    template <class Call> bool run(bool otherwise, Call call) noexcept {
#ifdef __cpp_exceptions
        if (sprung_.load(std::memory_order_relaxed)) {
            return otherwise;
        }
        try {
            return call();
        } catch (...) {
            if (!sprung_.exchange(true)) {
                thrown_ = std::current_exception();
            }
            return otherwise;
        }
#else
        static_cast<void>(otherwise);
        return call();
#endif
    }

    void finish(swg_status status) const {
        if (thrown_) {
            std::rethrow_exception(thrown_);
        }
        expect_ok(status);
    }

  private:
    std::atomic<bool> sprung_{false};
    std::exception_ptr thrown_;
};

// A lambda as a C callback. Pass `call` for the function, and the object's address for `user`.
template <class Lambda> class Callback : public Trap {
  public:
    // Once it has thrown, it answers `otherwise`.
    explicit Callback(Lambda lambda, bool otherwise = false) : lambda_(std::move(lambda)), otherwise_(otherwise) {}

    template <class... Arguments> static bool call(void *user, Arguments... arguments) noexcept {
        auto &self = *static_cast<Callback *>(user);
        return self.run(self.otherwise_, [&] { return goes_on(self.lambda_, arguments...); });
    }

  private:
    Lambda lambda_;
    bool otherwise_;
};

// Makes a call whose last arguments are a callback and its `user`.
template <class Lambda, class Call, class... Arguments>
void visiting(Lambda lambda, Call call, Arguments... arguments) {
    Callback<Lambda> callback(std::move(lambda));
    callback.finish(call(arguments..., Callback<Lambda>::call, &callback));
}

// The same for a visitor that C shows a pointer, and C++ a reference.
template <class Visit, class Call, class... Arguments>
void visiting_each(Visit &visit, Call call, Arguments... arguments) {
    visiting([&](auto *item) { return goes_on(visit, *item); }, call, arguments...);
}

// Stands for a callback that isn't given.
struct NoCallback {};
template <class Given>
inline constexpr bool is_given =
    !std::is_same_v<std::decay_t<Given>, NoCallback> && !std::is_null_pointer_v<std::decay_t<Given>>;

} // namespace detail
} // namespace sweptgrid

#endif

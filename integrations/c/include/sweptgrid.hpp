// sweptgrid for C++17: owning types and lambdas, over sweptgrid.h, whose comments say what each call promises.
//
// `Real` is `float` or `double`. A failure throws `sweptgrid::Error`, or without exceptions prints it and aborts.
// A visitor returns nothing, or false to stop. What a callback throws is held until the library has returned, and is
// then thrown again. A call that gives a vector takes one too, and reuses its memory. `get()` gives the C object.

#ifndef SWEPTGRID_HPP
#define SWEPTGRID_HPP

#include "sweptgrid/body.hpp"
#include "sweptgrid/broad_phase.hpp"
#include "sweptgrid/grid.hpp"
#include "sweptgrid/point_grid.hpp"
#include "sweptgrid/query.hpp"
#include "sweptgrid/stepper.hpp"

#undef SWG_CALL

#endif

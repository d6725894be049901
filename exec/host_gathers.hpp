#pragma once

#include "core/operators.hpp"
#include "rabbet/plan.hpp"

namespace rabbet {

/// If the plan is the GPU's, gives it a step that names the columns of its result that are gathered
/// on the host. `gatherer` makes that result; if it is the CPU, that is all of them. A plan that
/// has the step already is left alone.
void note_host_gathers(Plan& plan, const Operators& gatherer, const Schema& result);

}  // namespace rabbet

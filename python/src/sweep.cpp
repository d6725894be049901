#include "rabbet/sweep.hpp"

#include <nanobind/stl/string.h>

#include "arguments.hpp"
#include "input.hpp"
#include "plan.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

/// Each trial's plan and whether it is the planner's pick, and then the table of them all.
nb::tuple sweep_join(const Input& left, const Input& right, const JoinOptions& options,
                     const nb::list& backends, nb::handle repeats) {
  SweepOptions sweep_options{.repeats = as_count(repeats, "repeats", 1)};
  for (const nb::handle backend : backends) {
    sweep_options.backends.push_back(as_choice<Backend>(backend, "a backend"));
  }
  std::vector<Trial> trials;
  {
    const GilReleased others_run;
    trials = sweep(left, right, options, sweep_options);
  }
  nb::list plans;
  for (const Trial& trial : trials) plans.append(nb::make_tuple(to_python(trial), trial.chosen));
  return nb::make_tuple(plans, to_string(trials));
}

void bind_sweep(nb::module_& module) {
  module.def("sweep", sweep_join, "left"_a, "right"_a, "options"_a, "backends"_a,
             "repeats"_a.none());
}

const Area area(bind_sweep);

}  // namespace
}  // namespace rabbet::python

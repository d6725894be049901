// The keyword arguments that every operation takes.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "plan.hpp"
#include "rabbet/error.hpp"

namespace rabbet::python {
namespace {

struct SharedBudget {
  std::shared_ptr<MemoryBudget> budget;
};

unsigned long main_thread = 0;
thread_local std::size_t latest_threads = 0;

bool is_auto(nb::handle value) { return value.equal(nb::str("auto")); }

template <auto Member>
void set_choice(RunOptions& options, nb::handle value, std::string_view name) {
  auto& hint = options.hints.*Member;
  using Enum = typename std::remove_reference_t<decltype(hint)>::value_type;
  if (!nb::isinstance<nb::str>(value) || !is_auto(value)) hint = as_choice<Enum>(value, name);
}

template <auto Member>
void set_switch(RunOptions& options, nb::handle value, std::string_view name) {
  if (nb::isinstance<nb::str>(value) && is_auto(value)) return;
  if (!nb::isinstance<nb::bool_>(value)) refuse(value, name, "'auto', True or False");
  options.hints.*Member = as_flag(value, name);
}

void set_exclude(RunOptions& options, nb::handle value, std::string_view name) {
  if (nb::isinstance<nb::str>(value)) {
    options.hints.exclude = {as_choice<Strategy>(value, name)};
    return;
  }
  if (!nb::isinstance<nb::iterable>(value)) refuse(value, name, "a list of strategies");
  for (const nb::handle strategy : value) {
    options.hints.exclude.push_back(as_choice<Strategy>(strategy, "a strategy in exclude"));
  }
}

void set_threads(RunOptions& options, nb::handle value, std::string_view name) {
  options.resources.threads = as_count(value, name, 1);
}

template <auto Member>
void set_limit(RunOptions& options, nb::handle value, std::string_view name) {
  options.resources.*Member = as_bytes(value, name);
}

void set_budget(RunOptions& options, nb::handle value, std::string_view name) {
  if (!nb::isinstance<SharedBudget>(value)) refuse(value, name, "a rabbet.MemoryBudget");
  options.resources.budget = nb::cast<const SharedBudget&>(value).budget;
}

void set_spill_dir(RunOptions& options, nb::handle value, std::string_view name) {
  std::filesystem::path path;
  if (!nb::try_cast(value, path)) refuse(value, name, "a path");
  options.resources.spill_dir = path.string();
}

/// Python runs its signal handlers only on the main thread, and only when asked to.
void check_signals(const Progress& progress) {
  if (progress.finished || PyThread_get_thread_ident() != main_thread || !nb::is_alive()) return;
  const GilHeld gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void set_progress(RunOptions& options, nb::handle value, std::string_view name) {
  if (value.ptr() == Py_False) return;
  const nb::module_ module = nb::module_::import_("rabbet._progress");
  const nb::object callback =
      value.ptr() == Py_True ? module.attr("ProgressBar")() : nb::borrow(value);
  if (PyCallable_Check(callback.ptr()) == 0) refuse(value, name, "True, False or a function");
  options.resources.on_progress = [report = share(callback),
                                   type = share(module.attr("Progress"))](const Progress& now) {
    check_signals(now);
    if (!nb::is_alive()) return;
    const GilHeld gil;
    nb::handle(report.get())(
        nb::handle(type.get())(now.done, now.total, now.spilled_bytes, now.finished));
  };
}

struct Keyword {
  std::string_view name;
  void (*set)(RunOptions& options, nb::handle value, std::string_view name);
};

/// `RunOptions` in rabbet/_options.py gives the same list to type checkers.
constexpr std::array keywords{
    Keyword{"backend", set_choice<&Hints::backend>},
    Keyword{"build", set_choice<&Hints::build>},
    Keyword{"strategy", set_choice<&Hints::strategy>},
    Keyword{"exclude", set_exclude},
    Keyword{"distinct_prepass", set_switch<&Hints::distinct_prepass>},
    Keyword{"bloom_filter", set_switch<&Hints::bloom_filter>},
    Keyword{"simd", set_choice<&Hints::simd>},
    Keyword{"threads", set_threads},
    Keyword{"memory_limit", set_limit<&Resources::memory_limit>},
    Keyword{"device_memory_limit", set_limit<&Resources::device_memory_limit>},
    Keyword{"budget", set_budget},
    Keyword{"spill_dir", set_spill_dir},
    Keyword{"progress", set_progress},
};

const Keyword& find_keyword(const std::string& name) {
  const auto* found = std::ranges::find(keywords, name, &Keyword::name);
  if (found != keywords.end()) return *found;
  std::string message = "unknown option '" + name + "'; the run options are";
  for (const Keyword& keyword : keywords) message.append(" ").append(keyword.name).append(",");
  message.pop_back();
  throw TypeError(message);
}

/// Each list in `profiles` receives the executed plan.
RunOptions run_options(const nb::dict& given, const nb::tuple& profiles) {
  RunOptions options{.resources = {.on_progress = check_signals}};
  for (const auto [name, value] : given) {
    const Keyword& keyword = find_keyword(as_text(name, "an option's name"));
    if (!value.is_none()) keyword.set(options, value, keyword.name);
  }
  latest_threads = options.resources.threads;
  if (profiles.size() != 0) {
    options.resources.on_plan = [lists = share(profiles)](const Plan& executed) {
      if (!nb::is_alive()) return;
      const GilHeld gil;
      const nb::object plan = to_python(executed);
      for (const nb::handle list : nb::handle(lists.get())) nb::borrow<nb::list>(list).append(plan);
    };
  }
  return options;
}

void bind_run_options(nb::module_& module) {
  const nb::class_<RunOptions> opaque(module, "RunOptions");
  module.def("run_options", run_options);
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  nb::class_<SharedBudget>(module, "MemoryBudget", "A memory limit that calls share, as `budget=`.")
      .def(
          "__init__",
          [](SharedBudget* self, nb::handle limit) {
            new (self) SharedBudget{std::make_shared<MemoryBudget>(as_bytes(limit, "limit"))};
          },
          nb::arg("limit").none())
      .def_prop_ro("limit", [](const SharedBudget& shared) { return shared.budget->limit(); })
      .def_prop_ro("used", [](const SharedBudget& shared) { return shared.budget->used(); })
      .def_prop_ro("peak", [](const SharedBudget& shared) { return shared.budget->peak(); });
}

const Area area(bind_run_options);

}  // namespace

std::size_t call_threads() { return latest_threads; }

}  // namespace rabbet::python

#include "plan.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

namespace rabbet::python {
namespace {

nb::dict fields_of(const Candidate& candidate) {
  nb::dict fields;
  fields["backend"] = to_string(candidate.backend);
  fields["strategy"] = to_string(candidate.strategy);
  fields["build"] = to_string(candidate.build);
  fields["distinct_prepass"] = candidate.distinct_prepass;
  fields["predicted_seconds"] = candidate.predicted_seconds;
  fields["predicted_bytes"] = candidate.predicted_bytes;
  return fields;
}

nb::dict fields_of(const Step& step) {
  nb::dict fields;
  fields["depth"] = step.depth;
  fields["label"] = step.label;
  fields["detail"] = step.detail;
  fields["estimated_rows"] = step.estimated_rows;
  fields["rows"] = step.rows;
  fields["seconds"] = step.seconds;
  fields["bytes"] = step.bytes;
  return fields;
}

template <class Item>
nb::list instances(nb::handle type, const std::vector<Item>& items) {
  nb::list list;
  for (const Item& item : items) list.append(type(**fields_of(item)));
  return list;
}

}  // namespace

nb::object to_python(const Plan& plan) {
  const nb::module_ types = nb::module_::import_("rabbet._plan");
  nb::dict fields = fields_of(plan);
  fields["operation"] = plan.operation;
  fields["reason"] = plan.reason;
  fields["candidates"] = instances(types.attr("Candidate"), plan.candidates);
  fields["steps"] = instances(types.attr("Step"), plan.steps);
  fields["text"] = to_string(plan);
  if (plan.executed) {
    fields["rows"] = plan.rows;
    fields["seconds"] = plan.seconds;
    fields["planning_seconds"] = plan.planning_seconds;
    fields["peak_bytes"] = plan.peak_bytes;
    fields["spilled_bytes"] = plan.spilled_bytes;
  }
  return types.attr("Plan")(**fields);
}

}  // namespace rabbet::python

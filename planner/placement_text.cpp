// Distributions and placement plans, as they are printed.

#include "core/text.hpp"
#include "rabbet/placement.hpp"

namespace rabbet {
namespace {

std::string listed(const std::vector<std::string>& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : separator) += quote(name);
  return text;
}

std::string moving(double bytes) {
  return "moves " + format_bytes(static_cast<std::size_t>(bytes));
}

std::string steps_of(const Route& route) {
  std::string text;
  if (route.validated_apart) text += "keys shuffled for validation, ";
  if (route.filtered) text += "filtered by the other input's keys, ";
  if (route.distinct) text += "made distinct, ";
  if (route.movement == Placement::local) return text + "stays";
  if (route.movement == Placement::broadcast) return text + "broadcast";
  return text + (route.keys.empty() ? "gathered" : "shuffled on " + listed(route.keys, ", "));
}

}  // namespace

double PlacementPlan::bytes_moved() const {
  double bytes = 0;
  for (const Route& route : routes) bytes += route.bytes;
  return bytes;
}

std::string to_string(const Distribution& distribution) {
  if (distribution.kind == Spread::single) return "one partition";
  if (distribution.kind == Spread::replicated) return "replicated";
  const std::string count = format_count(distribution.partitions) + " partitions";
  if (distribution.kind == Spread::scattered) return "scattered over " + count;
  std::string keys;
  for (const auto& names : distribution.keys) {
    keys += (keys.empty() ? "" : ", ") + listed(names, " = ");
  }
  return "hashed on " + keys + " into " + count;
}

std::string to_string(const PlacementPlan& plan) {
  std::string text = plan.operation + ": " + std::string(to_string(plan.placement)) + ", " +
                     moving(plan.bytes_moved()) + "\n";
  for (std::size_t i = 0; i < plan.routes.size(); ++i) {
    const Route& route = plan.routes[i];
    text += plan.routes.size() == 1 ? "  Input: " : i == 0 ? "  Left: " : "  Right: ";
    text += steps_of(route) + (route.bytes > 0 ? "; " + moving(route.bytes) : "") + "\n";
  }
  if (plan.shares_nulls) text += "  Keys with a NULL go to every worker too\n";
  return text + "  Result: " + to_string(plan.result) + "\nReason: " + plan.reason + "\n";
}

}  // namespace rabbet

#include "exec/host_gathers.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace rabbet {

void note_host_gathers(Plan& plan, const Operators& gatherer, const Schema& result) {
  constexpr const char* label = "Gather on the host";
  if (plan.backend == Backend::cpu || std::ranges::count(plan.steps, label, &Step::label) > 0)
    return;
  std::string names;
  const char* separator = "";
  for (const Field& field : result.fields) {
    if (gatherer.backend() == Backend::cpu || gatherer.gathers_on_host({field.type, {}}))
      names.append(std::exchange(separator, ", ")).append(field.name);
  }
  if (*separator != '\0') plan.steps.push_back({1, label, std::move(names)});
}

}  // namespace rabbet

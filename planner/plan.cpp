#include "rabbet/plan.hpp"

#include <algorithm>
#include <ostream>

#include "core/text.hpp"

namespace rabbet {
namespace {

std::string summary(const Candidate& candidate) {
  return std::string(to_string(candidate.backend)) + ", " +
         std::string(to_string(candidate.strategy)) + ", build " +
         std::string(to_string(candidate.build)) +
         (candidate.distinct_prepass ? ", distinct prepass" : "");
}

/// The lines that lead from a step up to the one it feeds.
std::string branches(const std::vector<Step>& steps, std::size_t at) {
  std::string lines;
  for (int depth = 1; depth <= steps[at].depth; ++depth) {
    const auto next = std::find_if(steps.begin() + static_cast<std::ptrdiff_t>(at) + 1, steps.end(),
                                   [&](const Step& step) { return step.depth <= depth; });
    const bool more = next != steps.end() && next->depth == depth;
    lines += depth < steps[at].depth ? (more ? "| " : "  ") : (more ? "|-" : "`-");
  }
  return lines;
}

template <class T, class Format>
std::string cell(const std::optional<T>& value, Format format) {
  return value ? format(*value) : "";
}

std::string operator_tree(const Plan& plan) {
  std::vector<std::vector<std::string>> lines{{"operator", "est. rows"}};
  if (plan.executed) lines[0].insert(lines[0].end(), {"rows", "time", "memory"});
  lines[0].emplace_back("detail");
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    auto& line = lines.emplace_back();
    line = {branches(plan.steps, i) + step.label, cell(step.estimated_rows, format_count)};
    if (plan.executed) {
      line.insert(line.end(), {cell(step.rows, format_count), cell(step.seconds, format_seconds),
                               cell(step.bytes, format_bytes)});
    }
    line.push_back(step.detail);
  }
  return format_table(lines, plan.executed ? "lrrrrl" : "lrl");
}

}  // namespace

Hints Candidate::hints() const {
  return {.backend = backend,
          .build = build,
          .strategy = strategy,
          .distinct_prepass = distinct_prepass};
}

std::string to_string(const Plan& plan) {
  std::string text = plan.operation + " (" + summary(plan) + ")\n" + operator_tree(plan);
  if (plan.executed) {
    text += "Total: " + format_seconds(plan.seconds) + " (planning " +
            format_seconds(plan.planning_seconds) + "), peak memory " +
            format_bytes(plan.peak_bytes) + ", disk " + format_bytes(plan.spilled_bytes) + '\n';
  }
  text += "Reason: " + plan.reason + '\n';
  if (plan.candidates.size() < 2) return text;
  std::vector<std::vector<std::string>> lines;
  for (const Candidate& candidate : plan.candidates) {
    lines.push_back({(summary(candidate) == summary(plan) ? "* " : "  ") + summary(candidate),
                     format_seconds(candidate.predicted_seconds),
                     format_bytes(candidate.predicted_bytes)});
  }
  return text + "Candidates, with predicted time and memory:\n" + format_table(lines, "lrr");
}

std::ostream& operator<<(std::ostream& out, const Plan& plan) { return out << to_string(plan); }

}  // namespace rabbet

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rabbet/options.hpp"

namespace rabbet {

std::string_view version();

struct BackendStatus {
  Backend backend = Backend::cpu;
  bool available = false;
  std::string detail;  ///< What it runs on, or why it cannot be used.
};

std::vector<BackendStatus> backends();

/// The instruction sets that this processor and this build have, the best last.
std::vector<Simd> instruction_sets();

}  // namespace rabbet

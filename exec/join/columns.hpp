#pragma once

#include <vector>

#include "exec/join/spec.hpp"

namespace rabbet {

/// Names and types the result's columns. `spec` has its kind and keys.
std::vector<OutputColumn> output_columns(const Schema& left, const Schema& right,
                                         const JoinSpec& spec, const JoinOptions& options);

}  // namespace rabbet

#pragma once

#include "core/operators.hpp"

namespace rabbet::cpu {

const Operators& operators();

}  // namespace rabbet::cpu

#pragma once

#include "rabbet/arrow.hpp"
#include "rabbet/buffer.hpp"
#include "rabbet/distinct.hpp"
#include "rabbet/error.hpp"
#include "rabbet/join.hpp"
#include "rabbet/kernels.hpp"
#include "rabbet/memory.hpp"
#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/system.hpp"
#include "rabbet/table.hpp"
#include "rabbet/type.hpp"

#pragma once

#include "rabbet/table.hpp"
#include "rabbet/workload.hpp"

namespace rabbet::bench {

/// Compares the result of a workload's join with what the generator knows, through `expect`.
void expect_join_answer(const Table& result, const Workload& workload, const WorkloadData& data);

}  // namespace rabbet::bench

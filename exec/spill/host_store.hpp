#pragma once

#include <memory>
#include <string>

#include "exec/spill/room.hpp"

namespace rabbet {

/// Keeps spools in pages of host memory. It evicts them to the account of `overflow`, which may be
/// null, while that has room, and then to files in `folder`.
std::unique_ptr<Store> make_host_store(const Room& room, BudgetPtr overflow, std::string folder);

}  // namespace rabbet

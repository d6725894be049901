#pragma once

#include <memory>
#include <string>

#include "exec/spill/room.hpp"

namespace rabbet {

/// Keeps spools in pages of host memory, and evicts them to files in `folder`.
std::unique_ptr<Store> make_host_store(const Room& room, std::string folder);

}  // namespace rabbet

#pragma once

#include <memory>

#include "exec/spill/stream_call.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {

/// The rows of `set_operation`, in its order, within a room.
std::unique_ptr<StreamedWork> streamed_set_operation(const Room& room, SetOperation operation,
                                                     StreamInput a, StreamInput b, bool all,
                                                     const Hints& hints);

}  // namespace rabbet

#pragma once

// Weighs the GPU against the CPU for a join of host data that has no `backend` hint.

#include "exec/join/planned.hpp"

namespace rabbet {

/// The options' hints, with the GPU as the backend if the build lets `auto` take it and it wins.
Hints with_auto_backend(const Input& left, const Input& right, const JoinJob& job,
                        const JoinOptions& options);

/// The plan that `join` would follow, with the other backend's best candidate where that is known.
Plan explain_job(const Input& left, const Input& right, const JoinJob& job,
                 const JoinOptions& options);

}  // namespace rabbet

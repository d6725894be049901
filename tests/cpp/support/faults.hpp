#pragma once

// The test binary stands in for `operator new`, `pwrite` and `pread`, so that any one call of them
// can be made to fail.

#include <cstddef>

namespace rabbet::test {

enum class Fault {
  bad_alloc,      ///< `operator new` throws `std::bad_alloc`.
  limit_reached,  ///< It throws what a full budget does, from which calls try to recover.
  full_disk,      ///< This write and all later ones fail.
  short_write,    ///< A write takes only some of its bytes, which is no failure.
  early_end,      ///< A read finds the end of the file.
};

/// While it lives, the call after the first `skipped` fails.
class Injection {
 public:
  Injection(Fault fault, std::size_t skipped);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  bool struck() const;
};

/// Blocks from `operator new` that have not been freed.
std::ptrdiff_t live_blocks();

}  // namespace rabbet::test

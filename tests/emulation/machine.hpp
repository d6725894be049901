#pragma once

// What tests can see and set of the emulated device, and not of a real one.

#include <cstddef>

namespace rabbet::gpu::runtime {

struct Emulation {
  std::size_t room = std::size_t{4} << 30;  ///< The card's memory that other programs leave.
  bool takes_host_data = false;             ///< As if built with `RABBET_AUTO_CUDA`.

  std::size_t used = 0, peak = 0;
  std::size_t downloaded = 0;  ///< Bytes of arrays and lists of rows that were sent to the host.
  /// Once there have been many, the device's memory is hidden from the host after only some.
  std::size_t launches = 0;
  /// Whether work has been queued that nothing has waited for.
  bool busy = false;
  void* followed_stream = nullptr;  ///< The last that work was put behind.
  void* followed_event = nullptr;
};

Emulation& emulation();

}  // namespace rabbet::gpu::runtime

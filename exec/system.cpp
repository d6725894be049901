#include "rabbet/system.hpp"

#include "core/page_pool.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "gpu/device.hpp"

namespace rabbet {

std::string_view version() { return RABBET_VERSION; }

std::vector<BackendStatus> backends() {
  const Context context;
  return {{Backend::cpu, true,
           std::string(to_string(cpu::chosen_simd(context))) + ", " +
               std::to_string(cpu::thread_count(context)) + " threads"},
          gpu::status()};
}

std::vector<Simd> instruction_sets() { return cpu::supported_simd(); }

void release_memory() {
  PagePool::instance().clear();
  gpu::release_memory();
}

}  // namespace rabbet

#include "rabbet/system.hpp"

#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet {

std::string_view version() { return RABBET_VERSION; }

std::vector<BackendStatus> backends() {
  const Context context;
  return {{Backend::cpu, true,
           std::string(to_string(cpu::chosen_simd(context))) + ", " +
               std::to_string(cpu::thread_count(context)) + " threads"},
          {Backend::cuda, false, "this build has no CUDA kernels"}};
}

std::vector<Simd> instruction_sets() { return cpu::supported_simd(); }

}  // namespace rabbet

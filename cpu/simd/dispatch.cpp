#include "cpu/simd/dispatch.hpp"

#include <cstdlib>
#include <string>
#include <xsimd/config/xsimd_cpuid.hpp>

#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet::cpu {
namespace {

struct Variant {
  Simd set;
  const SimdTable* table;
};

std::vector<Variant> detect() {
  std::vector<Variant> found{{Simd::scalar, &scalar_table}};
#if defined(__x86_64__)
  const auto has = xsimd::available_architectures();
  if (has.fma3_avx2 != 0 && __builtin_cpu_supports("bmi2")) {
    found.push_back({Simd::avx2, &avx2_table});
    if (has.avx512bw != 0 && has.avx512dq != 0) found.push_back({Simd::avx512, &avx512_table});
  }
#elif defined(__aarch64__)
  found.push_back({Simd::neon, &neon_table});
#endif
  return found;
}

const std::vector<Variant>& variants() {
  static const auto* const found = new std::vector(detect());  // Calls may run during exit.
  return *found;
}

const Variant& variant(Simd set) {
  for (const Variant& candidate : variants()) {
    if (candidate.set == set) return candidate;
  }
  throw ValueError("this processor lacks the instruction set " + quote(to_string(set)) +
                   "; its best is " + quote(to_string(variants().back().set)));
}

Simd default_simd() {
  const char* name = std::getenv("RABBET_SIMD");
  if (name == nullptr || *name == '\0') return variants().back().set;
  try {
    return variant(parse<Simd>(name)).set;
  } catch (const ValueError& error) {
    throw ValueError(std::string("RABBET_SIMD: ") + error.what());
  }
}

}  // namespace

std::vector<Simd> supported_simd() {
  std::vector<Simd> sets;
  for (const Variant& candidate : variants()) sets.push_back(candidate.set);
  return sets;
}

Simd chosen_simd(const Context& context) {
  if (context.simd) return variant(*context.simd).set;
  static const Simd set = default_simd();
  return set;
}

const SimdTable& simd_table(const Context& context) { return *variant(chosen_simd(context)).table; }

}  // namespace rabbet::cpu

#include "core/codes.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace rabbet {
namespace {

/// Read as unsigned, a negative code is past the type's capacity.
template <class Code>
bool read_checked(const Array& array, std::size_t first, std::uint64_t null_code,
                  std::span<std::uint64_t> out) {
  const std::size_t limit = std::min(array.children[0].length, code_capacity(*array.type));
  const std::size_t at = array.offset + first;
  const void* validity = array.buffers[0];
  const void* codes = array.buffers[1];
  Code beyond = 0;
  if (validity == nullptr && limit > 0) {
    const auto last = static_cast<Code>(limit - 1);
    for (std::size_t i = 0; i < out.size(); ++i) {
      const auto code = load<Code>(codes, at + i);
      beyond |= code > last;
      out[i] = code;
    }
    return beyond == 0;
  }
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::uint64_t code = load<Code>(codes, at + i);
    const std::uint64_t valid = -std::uint64_t{validity == nullptr || get_bit(validity, at + i)};
    beyond |= static_cast<Code>((code >= limit) & valid);
    out[i] = (code & valid) | (null_code & ~valid);
  }
  return beyond == 0;
}

}  // namespace

void read_codes(const Array& array, std::size_t first, std::uint64_t null_code,
                std::span<std::uint64_t> out) {
  const int width = array.type->width;
  const auto read = width == 1   ? read_checked<std::uint8_t>
                    : width == 2 ? read_checked<std::uint16_t>
                    : width == 4 ? read_checked<std::uint32_t>
                                 : read_checked<std::uint64_t>;
  if (!read(array, first, null_code, out)) throw_bad_code(array.children[0].length);
}

}  // namespace rabbet

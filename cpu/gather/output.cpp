#include "cpu/gather/output.hpp"

#include "core/text.hpp"

namespace rabbet::cpu {

void check_offset(const Type& type, int width, std::size_t last) {
  if (last <= largest_signed(width)) return;
  throw ChunkTooLarge("one array of type " + to_string(type) + " cannot reach position " +
                      format_count(last) + "; its limit is " + format_count(largest_signed(width)));
}

void check_codes(const Type& type, std::size_t values) {
  if (values <= code_capacity(type)) return;
  throw ChunkTooLarge("one array of type " + to_string(type) + " cannot have " +
                      format_count(values) + " different values; its codes allow " +
                      format_count(code_capacity(type)));
}

}  // namespace rabbet::cpu

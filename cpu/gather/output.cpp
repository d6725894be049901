#include "cpu/gather/output.hpp"

#include "core/text.hpp"

namespace rabbet::cpu {

void check_offset(const Type& type, int width, std::size_t last) {
  if (last <= largest_signed(width)) return;
  throw ChunkTooLarge("one array of type " + to_string(type) + " cannot reach position " +
                      format_count(last) + "; its limit is " + format_count(largest_signed(width)));
}

}  // namespace rabbet::cpu

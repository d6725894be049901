#include "core/layout.hpp"

#include <algorithm>
#include <bit>

#include "core/codes.hpp"
#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet {

void throw_on_device() {
  throw ValueError("this data is on the GPU, where the host cannot read it; copy it to the host");
}

bool may_have_nulls(const Array& array) {
  const Layout layout = array.type->layout;
  if (layout == Layout::null) return array.length > 0;
  if (layout != Layout::run_end && array.buffers[0] != nullptr) return true;
  return (layout == Layout::run_end || layout == Layout::dictionary) &&
         may_have_nulls(array.children.back());
}

bool same_array(const Array& a, const Array& b) {
  if (a.length != b.length || a.offset != b.offset || a.buffers.size() != b.buffers.size())
    return false;
  // A view array's last buffer, of sizes, is made anew by each export.
  const int ignored = a.type->layout == Layout::view ? 1 : 0;
  return std::equal(a.buffers.begin(), a.buffers.end() - ignored, b.buffers.begin()) &&
         std::ranges::equal(a.children, b.children, same_array);
}

bool is_owned(const Array& array) {
  return array.owner != nullptr && std::ranges::all_of(array.children, is_owned);
}

std::size_t count_bits(const void* bits, std::size_t first, std::size_t count) {
  const std::size_t end = first + count;
  std::size_t at = first, set = 0;
  for (; at < end && at % 64 != 0; ++at) set += get_bit(bits, at);
  for (; at + 64 <= end; at += 64) set += std::popcount(load<std::uint64_t>(bits, at / 64));
  for (; at < end; ++at) set += get_bit(bits, at);
  return set;
}

std::size_t code_capacity(const Type& dictionary) {
  const bool is_signed = dictionary.format[0] >= 'a';
  return std::size_t{1} << std::min(63, 8 * dictionary.width - is_signed);
}

void throw_bad_code(std::size_t dictionary_size) {
  throw ValueError("a dictionary array has a code outside its dictionary of " +
                   format_count(dictionary_size) + " values");
}

std::size_t code_at(const Array& array, std::size_t row) {
  std::uint64_t code = 0;
  read_codes(array, row, 0, {&code, 1});
  return code;
}

std::size_t run_at(const Array& array, std::size_t row) {
  const Array& ends = array.children[0];
  const auto target = static_cast<std::int64_t>(array.offset + row);
  std::size_t low = 0;
  for (std::size_t count = ends.length; count > 1;) {
    const std::size_t half = count / 2;
    const auto end = load_signed(ends.buffers[1], ends.type->width, ends.offset + low + half - 1);
    low += end <= target ? half : 0;
    count -= half;
  }
  return low;
}

std::size_t run_end(const Array& array, std::size_t run) {
  const Array& ends = array.children[0];
  const auto end = load_signed(ends.buffers[1], ends.type->width, ends.offset + run);
  return static_cast<std::size_t>(end) - array.offset;
}

UnionSlot union_slot(const Array& array, std::size_t row) {
  const std::size_t at = array.offset + row;
  const auto& codes = array.type->type_codes;
  const auto found = std::find(codes.begin(), codes.end(), load<std::int8_t>(array.buffers[0], at));
  if (found == codes.end()) throw ValueError("a union array has a type code that its type lacks");
  const auto child = static_cast<std::size_t>(found - codes.begin());
  if (array.type->layout == Layout::sparse_union) return {child, at};
  const auto offset = static_cast<std::size_t>(load<std::int32_t>(array.buffers[1], at));
  if (offset >= array.children[child].length) {
    throw ValueError("a union array has an offset outside its child");
  }
  return {child, offset};
}

bool casts_by_dictionary(const Array& array, const Type& target) {
  if (array.type->layout != Layout::dictionary || target.layout != Layout::dictionary) return false;
  const Array& values = array.children[0];
  return target.ordered || values.length <= std::max<std::size_t>(4 * array.length, 1024) ||
         same_type(*values.type, *target.children[0].type);
}

}  // namespace rabbet

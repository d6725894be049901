#include "cpu/gather/value_set.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/layout.hpp"
#include "core/text.hpp"

namespace rabbet::cpu {
namespace {

/// For a row that is not NULL, of a type without children.
std::string_view bytes_of(const Array& array, std::size_t row) {
  if (array.type->layout != Layout::bits) return array.bytes(row);
  return get_bit(array.buffers[1], array.offset + row) ? "1" : "0";
}

bool is_flat(const Type& type) { return type.layout <= Layout::view; }

/// The bytes of a whole array that has offsets or a fixed width, and at least one row.
std::string_view all_bytes(const Array& array) {
  const std::string_view last = array.bytes(array.length - 1);
  return {array.bytes(0).data(), last.data() + last.size()};
}

}  // namespace

bool same_values(const Array& a, const Array& b) {
  if (a.length != b.length) return false;
  if (a.length == 0 || same_array(a, b)) return true;
  const Type& type = *a.type;
  if (!is_flat(type)) return false;
  if (!validity_of(a) && !validity_of(b)) {
    if (type.layout == Layout::fixed) return all_bytes(a) == all_bytes(b);
    if (type.layout == Layout::bytes && a.offset == 0 && b.offset == 0 &&
        std::memcmp(a.buffers[1], b.buffers[1], (a.length + 1) * type.width) == 0) {
      return all_bytes(a) == all_bytes(b);
    }
  }
  for (std::size_t row = 0; row < a.length; ++row) {
    const bool null = a.is_null(row);
    if (null != b.is_null(row) || (!null && bytes_of(a, row) != bytes_of(b, row))) return false;
  }
  return true;
}

ValueSet::ValueSet(const Context& context) : context_(context) { reserve(16); }

Buffer<RowId> ValueSet::add(const Array& values) {
  if (values.length > max_rows - rows_) {
    throw OverflowError("a column's dictionaries have more than " + format_count(max_rows) +
                        " values in all");
  }
  context_.check_stop();
  const auto numbers = context_.allocate<RowId>(values.length);
  for (std::size_t row = 0; row < values.length; ++row, ++rows_) {
    if (size_ == values_.size()) reserve(2 * size_);
    if (values.is_null(row)) {
      if (null_number_ == no_row) null_number_ = add_new({});
      numbers[row] = null_number_;
    } else {
      numbers[row] = is_flat(*values.type) ? find_or_add(bytes_of(values, row)) : add_new({});
    }
  }
  return numbers;
}

RowId ValueSet::find_or_add(std::string_view value) {
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>{}(value));
  for (std::size_t at = hash;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.number == no_row) {
      slot = {hash, add_new(value)};
      return slot.number;
    }
    if (slot.hash == hash && values_[slot.number] == value) return slot.number;
  }
}

RowId ValueSet::add_new(std::string_view value) {
  values_[size_] = value;
  first_rows_[size_] = static_cast<RowId>(rows_);
  return static_cast<RowId>(size_++);
}

void ValueSet::reserve(std::size_t capacity) {
  const auto grow = [&]<class T>(Buffer<T>& items) {
    const auto larger = context_.allocate<T>(capacity);
    std::copy_n(items.data(), size_, larger.data());
    items = larger;
  };
  grow(values_);
  grow(first_rows_);
  const auto slots = context_.allocate<Slot>(2 * capacity);
  std::ranges::fill(slots, Slot{0, no_row});
  for (const Slot slot : slots_) {
    if (slot.number == no_row) continue;
    std::size_t at = slot.hash;
    while (slots[at & (slots.size() - 1)].number != no_row) ++at;
    slots[at & (slots.size() - 1)] = slot;
  }
  slots_ = slots;
}

}  // namespace rabbet::cpu

#include "core/arrow/read_array.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "core/allocate.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

/// Stands in for the buffers that an array without rows, or without bytes, need not have.
alignas(64) constexpr std::byte nothing[64] = {};

/// Beyond any real array, and low enough that sizes in bytes cannot wrap.
constexpr std::int64_t longest = std::int64_t{1} << 56;

std::int64_t buffer_count(Layout layout) {
  switch (layout) {
    case Layout::null:
    case Layout::run_end: return 0;
    case Layout::fixed_list:
    case Layout::structure:
    case Layout::sparse_union: return 1;
    case Layout::bytes:
    case Layout::view:
    case Layout::list_view: return 3;
    default: return 2;
  }
}

/// Reads one column's array and its descendants, which share an owner.
class ArrayReader {
 public:
  ArrayReader(const std::string& column, Owner owner, Location location = Location::host)
      : column_(column), owner_(std::move(owner)), location_(location) {}

  void require(bool holds, const char* fault) const {
    if (holds) return;
    const std::string where = column_.empty() ? "" : " in column " + quote(column_);
    throw ValueError("malformed Arrow array" + where + ": " + fault);
  }

  void check_header(const Type& type, const ArrowArray* source) const {
    require(source != nullptr && source->release != nullptr, "it is missing or released");
    require(source->length >= 0 && source->offset >= 0, "its length or offset is negative");
    require(source->length < longest && source->offset < longest, "it is impossibly long");
    require(source->null_count >= -1 && source->null_count <= source->length,
            "its null count is out of range");
    const std::int64_t extra = source->n_buffers - buffer_count(type.layout);
    // Polars gives a null array one buffer, which is never read.
    require(extra == 0 || (type.layout == Layout::view && extra > 0) ||
                (type.layout == Layout::null && extra == 1),
            "it has the wrong number of buffers");
    require(buffer_count(type.layout) == 0 || source->buffers, "its buffers are missing");
    const bool is_dictionary = type.layout == Layout::dictionary;
    require(source->n_children == (is_dictionary ? 0 : std::ssize(type.children)),
            "it has the wrong number of children");
    require(source->n_children == 0 || source->children, "its children are missing");
    require(is_dictionary == (source->dictionary != nullptr),
            "it and its type disagree about having a dictionary");
  }

  Array read(const TypePtr& type, const ArrowArray* source) const {
    check_header(*type, source);
    Array array{type, static_cast<std::size_t>(source->length), 0, {}, {}, owner_, location_};
    if (array.length > 0) array.offset = static_cast<std::size_t>(source->offset);
    if (buffer_count(type->layout) > 0) read_buffers(*source, array);
    array.children.reserve(type->children.size());
    for (std::size_t i = 0; i < type->children.size(); ++i) {
      const ArrowArray* child = source->dictionary ? source->dictionary : source->children[i];
      array.children.push_back(read(type->children[i].type, child));
    }
    if (array.length > 0) check_extent(array);
    return array;
  }

 private:
  void read_buffers(const ArrowArray& source, Array& array) const {
    auto& buffers = array.buffers;
    const Layout layout = array.type->layout;
    const bool nullable = has_validity_buffer(layout);
    if (array.length == 0) {
      buffers.assign(static_cast<std::size_t>(buffer_count(layout)), nothing);
      if (nullable) buffers[0] = nullptr;
      return;
    }
    buffers.assign(source.buffers, source.buffers + source.n_buffers);
    if (nullable) {
      require(buffers[0] || source.null_count <= 0, "it has NULLs but no validity buffer");
      if (source.null_count == 0) buffers[0] = nullptr;
    }
    for (std::size_t i = nullable; i < buffers.size(); ++i) {
      if (buffers[i] != nullptr) continue;
      require(may_be_absent(array, i), "one of its buffers is missing");
      buffers[i] = nothing;
    }
    align_buffers(array);
  }

  static bool may_be_absent(const Array& array, std::size_t buffer) {
    const auto& buffers = array.buffers;
    // Whether a device array needs its data buffers cannot be seen from here.
    if (array.location == Location::device && buffer >= 2) {
      return array.type->layout == Layout::bytes ||
             (array.type->layout == Layout::view && (buffer == 2 || buffer + 1 < buffers.size()));
    }
    switch (array.type->layout) {
      case Layout::fixed: return array.type->width == 0;
      case Layout::bytes: return buffer == 2 && offset_at(array, array.length) == 0;
      case Layout::view:
        if (buffer == 1 || buffer + 1 == buffers.size()) return buffer == 2;
        return buffers.back() && load<std::int64_t>(buffers.back(), buffer - 2) == 0;
      default: return false;
    }
  }

  static void align_buffers(Array& array) {
    const Type& type = *array.type;
    const auto width = static_cast<std::size_t>(type.width);
    const std::size_t end = array.offset + array.length;
    switch (type.layout) {
      case Layout::fixed:
        if (type.id != TypeId::fixed_binary) align(array, 1, width, end);
        return;
      case Layout::list_view: align(array, 2, width, end); [[fallthrough]];
      case Layout::view:
      case Layout::dictionary: return align(array, 1, width, end);
      case Layout::bytes:
      case Layout::list: return align(array, 1, width, end + 1);
      case Layout::dense_union: return align(array, 1, sizeof(std::int32_t), end);
      default: return;
    }
  }

  static void align(Array& array, std::size_t buffer, std::size_t width, std::size_t count) {
    const std::size_t alignment = std::min<std::size_t>(width, 8);
    if ((reinterpret_cast<std::uintptr_t>(array.buffers[buffer]) & (alignment - 1)) == 0) return;
    if (array.location == Location::device)
      throw ValueError("a buffer on the GPU is not aligned for its values");
    const auto copy = allocate_bytes(std::make_shared<MemoryBudget>(), width * count);
    array.buffers[buffer] = std::memcpy(copy.data(), array.buffers[buffer], copy.size());
    array.owner = own_all({array.owner, copy.owner()});
  }

  /// Checks that the array's children, or bytes, reach as far as its rows need.
  void check_extent(const Array& array) const {
    const Type& type = *array.type;
    const auto& children = array.children;
    const std::size_t end = array.offset + array.length;
    const char* too_short = "a child is too short";
    const bool readable = array.location == Location::host;
    if (readable && (type.layout == Layout::bytes || type.layout == Layout::list)) {
      const std::size_t last = offset_at(array, array.length);
      const std::size_t limit = children.empty() ? largest_signed(type.width) : children[0].length;
      require(offset_at(array, 0) <= last && last <= limit, "its offsets are out of range");
    } else if (type.layout == Layout::fixed_list) {
      require(UInt128{end} * static_cast<unsigned>(type.width) <= children[0].length, too_short);
    } else if (type.layout == Layout::structure || type.layout == Layout::sparse_union) {
      for (const Array& child : children) require(child.length >= end, too_short);
    } else if (type.layout == Layout::run_end) {
      const std::size_t runs = children[0].length;
      require(runs > 0 && children[1].length >= runs, too_short);
      require(!readable || static_cast<std::int64_t>(run_end(array, runs - 1)) >=
                               static_cast<std::int64_t>(array.length),
              "its runs end before its rows");
    }
  }

  const std::string& column_;
  Owner owner_;
  Location location_;
};

bool has_nulls(const ArrowArray& array, Location location) {
  if (array.null_count >= 0 || array.buffers[0] == nullptr) return array.null_count > 0;
  if (location == Location::device) return true;  // It may, and the host cannot look.
  const auto length = static_cast<std::size_t>(array.length);
  return count_bits(array.buffers[0], static_cast<std::size_t>(array.offset), length) < length;
}

}  // namespace

Array read_array(const Field& field, ArrowHandle<ArrowArray> source, Location location) {
  const auto owner = std::make_shared<ArrowHandle<ArrowArray>>(std::move(source));
  return ArrayReader(field.name, owner, location).read(field.type, owner->get());
}

Batch read_batch(const Type& record, ArrowHandle<ArrowArray> source, Location location) {
  ArrayReader("", nullptr).check_header(record, source.get());
  if (has_nulls(*source, location))
    throw ValueError("a struct array with NULL rows is not a table");
  Batch batch{static_cast<std::size_t>(source->length), {}};
  const auto first = batch.rows == 0 ? 0 : static_cast<std::size_t>(source->offset);
  batch.columns.reserve(record.children.size());
  for (std::size_t i = 0; i < record.children.size(); ++i) {
    const Field& field = record.children[i];
    Array& column =
        batch.columns.emplace_back(read_array(field, ArrowHandle(source->children[i]), location));
    ArrayReader(field.name, nullptr)
        .require(column.length >= first + batch.rows, "it is shorter than its batch");
    column.offset += first;
    column.length = batch.rows;
  }
  return batch;
}

}  // namespace rabbet

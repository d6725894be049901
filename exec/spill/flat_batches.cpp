#include "exec/spill/flat_batches.hpp"

#include <algorithm>
#include <cstdint>

#include "core/layout.hpp"
#include "core/location.hpp"

namespace rabbet {
namespace {

/// In place of a buffer's size.
constexpr std::uint64_t absent = ~std::uint64_t{0};

std::size_t buffer_bytes(const Array& array, std::size_t buffer) {
  const Layout layout = array.type->layout;
  const std::size_t end = array.offset + array.length;
  const auto width = static_cast<std::size_t>(array.type->width);
  if (buffer == 0) return has_validity_buffer(layout) ? ceil_div(end, 8) : end;
  switch (layout) {
    case Layout::bits: return ceil_div(end, 8);
    case Layout::bytes: return buffer == 1 ? (end + 1) * width : offset_at(array, array.length);
    case Layout::list: return (end + 1) * width;
    case Layout::dense_union: return end * sizeof(std::int32_t);
    case Layout::view:
      if (buffer == 1) return end * width;
      if (buffer + 1 == array.buffers.size()) return (buffer - 2) * sizeof(std::uint64_t);
      return load<std::uint64_t>(array.buffers.back(), buffer - 2);
    default: return end * width;
  }
}

void write_word(FlatBatches::Write out, std::uint64_t word) {
  out(std::as_bytes(std::span(&word, 1)));
}

std::uint64_t read_word(const std::byte*& at) {
  return load<std::uint64_t>(std::exchange(at, at + sizeof(std::uint64_t)));
}

/// Padded, so that everything is read back aligned.
void write_buffer(FlatBatches::Write out, const void* data, std::size_t size) {
  static constexpr std::byte zeros[8] = {};
  write_word(out, data == nullptr ? absent : size);
  if (data == nullptr) return;
  out({static_cast<const std::byte*>(data), size});
  out({zeros, -size % sizeof zeros});
}

bool is_ordered_dictionary(const Type& type) {
  return type.layout == Layout::dictionary && type.ordered;
}

}  // namespace

void FlatBatches::write(const Batch& batch, Write out) {
  Context context = engine_.context;
  context.home = Location::host;
  if (is_on_device(batch)) return write(deliver(context, batch), out);
  write_word(out, batch.rows);
  for (const Array& column : batch.columns) {
    if (column.type->layout == Layout::fixed && column.buffers[0] == nullptr) {
      const auto width = static_cast<std::size_t>(column.type->width);
      for (const std::size_t word : {column.length, std::size_t{0}, std::size_t{2}, absent}) {
        write_word(out, word);
      }
      write_buffer(out, static_cast<const std::byte*>(column.buffers[1]) + column.offset * width,
                   column.length * width);
    } else {
      const auto gather = engine_.ops.compact_gather(context, column);
      write_array(gather->take(context.intermediate(), Selection::run(0, batch.rows)), out, true);
    }
  }
}

void FlatBatches::write_array(const Array& array, Write out, bool shelving) {
  for (const std::size_t word : {array.length, array.offset, array.buffers.size()}) {
    write_word(out, word);
  }
  for (std::size_t i = 0; i < array.buffers.size(); ++i) {
    write_buffer(out, array.buffers[i], array.buffers[i] ? buffer_bytes(array, i) : 0);
  }
  if (shelving && is_ordered_dictionary(*array.type)) {
    return write_word(out, shelve(array.children[0]));
  }
  for (const Array& child : array.children) write_array(child, out, shelving);
}

std::size_t FlatBatches::shelve(const Array& dictionary) {
  const std::lock_guard lock(mutex_);
  auto& [last, position] = last_shelved_[dictionary.type.get()];
  if (last.type && same_array(last, dictionary)) return position;
  std::string content = to_string(*dictionary.type);
  const auto append = [&](std::span<const std::byte> bytes) {
    content.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  write_array(dictionary, append, false);
  const auto [entry, is_new] = shelved_by_content_.emplace(std::move(content), shelf_.size());
  if (is_new) shelf_.push_back(dictionary);
  last = dictionary;
  return position = entry->second;
}

Table FlatBatches::read(const Schema& schema, std::span<const std::byte> bytes) const {
  Table table{schema};
  for (const std::byte* at = bytes.data(); at < bytes.data() + bytes.size();) {
    Batch& batch = table.batches.emplace_back(Batch{read_word(at)});
    batch.columns.reserve(schema.fields.size());
    for (const Field& field : schema.fields) batch.columns.push_back(read_array(field.type, at));
  }
  return table;
}

Array FlatBatches::read_array(const TypePtr& type, const std::byte*& at) const {
  Array array{type, read_word(at), read_word(at)};
  array.buffers.resize(read_word(at));
  for (const void*& buffer : array.buffers) {
    const std::uint64_t size = read_word(at);
    if (size != absent) buffer = std::exchange(at, at + round_up(size, 8));
  }
  if (is_ordered_dictionary(*type)) {
    const std::lock_guard lock(mutex_);
    array.children.push_back(shelf_[read_word(at)]);
    array.children[0].type = type->children[0].type;
    return array;
  }
  for (const Field& child : type->children) array.children.push_back(read_array(child.type, at));
  return array;
}

}  // namespace rabbet

#include "tests/cpp/support/arrays.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "kernels/bits.hpp"

namespace rabbet::test {
namespace {

using Bytes = std::string;

template <class T>
void append(Bytes& bytes, T value, std::size_t width = sizeof(T)) {
  bytes.append(reinterpret_cast<const char*>(&value), width);
}

template <class Predicate>
Bytes bitmap(const Values& values, const Predicate& is_set) {
  Bytes bits(ceil_div(values.size(), 8), 0);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_set(values[row])) bits[row / 8] |= static_cast<char>(1U << row % 8);
  }
  return bits;
}

/// What lies in each slot: a NULL repeats the value before it.
Values fill_nulls(const Type& type, Values values) {
  Value last = 0;
  if (type.id >= TypeId::string && type.id <= TypeId::fixed_binary) last = Bytes(type.width, 'x');
  for (Value& value : values) {
    if (value.is_null()) value = last;
    last = value;
  }
  return values;
}

Bytes fixed_buffer(const Type& type, const Values& slots) {
  Bytes data;
  for (const Value& value : slots) {
    switch (type.id) {
      case TypeId::float32: append(data, static_cast<float>(value.real())); break;
      case TypeId::float64: append(data, value.real()); break;
      case TypeId::fixed_binary: data += value.bytes(); break;
      default: append(data, value.integer(), type.width);
    }
  }
  return data;
}

std::vector<Bytes> offset_buffers(const Type& type, const Values& slots) {
  Bytes offsets(type.width, 0);
  Bytes data;
  for (const Value& value : slots) append(offsets, (data += value.bytes()).size(), type.width);
  return {offsets, data};
}

/// Long values go to two data buffers in turn.
std::vector<Bytes> view_buffers(const Values& slots) {
  std::vector<Bytes> buffers(4);
  Bytes& views = buffers[0];
  for (std::size_t row = 0; row < slots.size(); ++row) {
    const Bytes& bytes = slots[row].bytes();
    append<std::int32_t>(views, bytes.size());
    if (bytes.size() <= 12) {
      views += bytes + Bytes(12 - bytes.size(), 0);
      continue;
    }
    views += bytes.substr(0, 4);
    append<std::int32_t>(views, row % 2);
    append<std::int32_t>(views, buffers[1 + row % 2].size());
    buffers[1 + row % 2] += bytes;
  }
  for (const int data : {1, 2}) append<std::int64_t>(buffers[3], buffers[data].size());
  return buffers;
}

/// The buffers that follow the validity bitmap.
std::vector<Bytes> data_buffers(const Type& type, const Values& slots) {
  switch (type.layout) {
    case Layout::bits: return {bitmap(slots, [](const Value& value) { return value != 0; })};
    case Layout::bytes: return offset_buffers(type, slots);
    case Layout::view: return view_buffers(slots);
    default: return {fixed_buffer(type, slots)};
  }
}

Array make_flat_array(const TypePtr& type, const Values& values) {
  const auto owner = std::make_shared<std::vector<std::shared_ptr<char[]>>>();
  Array array{.type = type, .length = values.size(), .owner = owner};
  const auto add_buffer = [&](const Bytes& bytes) {
    char* copy = owner->emplace_back(new char[bytes.size()]).get();
    std::ranges::copy(bytes, copy);
    array.buffers.push_back(copy);
  };
  add_buffer(bitmap(values, [](const Value& value) { return !value.is_null(); }));
  if (std::ranges::none_of(values, &Value::is_null)) array.buffers[0] = nullptr;
  if (type->layout == Layout::null) {
    array.buffers = {nullptr};
    return array;
  }
  for (const Bytes& bytes : data_buffers(*type, fill_nulls(*type, values))) add_buffer(bytes);
  return array;
}

/// NULLs are null codes in odd rows, and codes of a null value in even ones.
Array make_dictionary_array(std::string_view format, const Values& values) {
  std::map<Value, std::size_t> code_of;
  Values codes;
  Values dictionary;
  for (const Value& value : values) {
    if (value.is_null() && codes.size() % 2 == 1) {
      codes.push_back(null);
      continue;
    }
    const auto [entry, is_new] = code_of.emplace(value, dictionary.size());
    if (is_new) dictionary.push_back(value);
    codes.emplace_back(entry->second);
  }
  Array array = make_flat_array(type_from(format), codes);
  array.children = {make_array(format.substr(2), dictionary)};
  return array;
}

bool is_dictionary(std::string_view format) { return format.size() > 2 && format[1] == '/'; }

}  // namespace

TypePtr type_from(std::string_view format) {
  if (!is_dictionary(format)) return make_type(format);
  return dictionary_type(make_type(format.substr(0, 1)), make_type(format.substr(2)));
}

Array make_array(std::string_view format, const Values& values) {
  return is_dictionary(format) ? make_dictionary_array(format, values)
                               : make_flat_array(make_type(format), values);
}

Column make_chunks(std::string_view format, const Values& values, Random& random) {
  std::vector<std::size_t> cuts = {0, values.size()};
  for (std::size_t i = random() % 4; i > 0; --i) cuts.push_back(random() % (values.size() + 1));
  if (random() % 4 == 0) cuts.push_back(cuts.back());
  std::ranges::sort(cuts);
  Column column(type_from(format), {});
  for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
    const auto stray = [&] { return values.empty() ? null : values[random() % values.size()]; };
    Values padded(random() % 70);
    const std::size_t offset = padded.size();
    std::ranges::generate(padded, stray);
    padded.insert(padded.end(), values.data() + cuts[i], values.data() + cuts[i + 1]);
    if (random() % 2 == 0) padded.push_back(stray());
    column.chunks.push_back(make_array(format, padded).slice(offset, cuts[i + 1] - cuts[i]));
  }
  return column;
}

std::string key_name(std::size_t i) { return 'k' + std::to_string(i); }

Table key_table(const std::vector<Column>& columns) {
  std::vector<std::pair<std::string, Column>> named;
  named.reserve(columns.size());
  for (const Column& column : columns) named.emplace_back(key_name(named.size()), column);
  return Table::of(named);
}

Table with_column(const Table& table, const std::string& name, const Column& column) {
  std::vector<std::pair<std::string, Column>> named;
  for (const Field& field : table.schema.fields) {
    named.emplace_back(field.name, table.column(named.size()));
  }
  named.emplace_back(name, column);
  return Table::of(named);
}

Table with_row_numbers(const Table& table, const std::string& name) {
  const auto numbers = std::make_shared<std::vector<RowId>>(table.rows());
  std::iota(numbers->begin(), numbers->end(), 0);
  const Array all = Array::of(Buffer<RowId>(numbers->data(), numbers->size(), numbers));
  Table numbered = table;
  numbered.schema.fields.push_back({name, all.type});
  std::size_t first = 0;
  for (Batch& batch : numbered.batches) {
    batch.columns.push_back(all.slice(first, batch.rows));
    first += batch.rows;
  }
  return numbered;
}

}  // namespace rabbet::test

#include "tests/cpp/support/layouts.hpp"

#include <algorithm>
#include <cstring>

#include "core/layout.hpp"

namespace rabbet::test {
namespace {

class Generator {
 public:
  Generator(const TypePtr& type, std::size_t rows, Random& random)
      : type_(*type), rows_(rows), random_(random), array_{.type = type, .length = rows} {
    array_.owner = memory_;
    if (has_validity_buffer(type_.layout)) {
      array_.buffers.push_back(random() % 3 == 0 ? nullptr : keep(noise(ceil_div(rows, 8))));
    }
  }

  Array generate() {
    const auto width = static_cast<std::size_t>(type_.width);
    switch (type_.layout) {
      case Layout::null: break;
      case Layout::bits: add(noise(ceil_div(rows_, 8))); break;
      case Layout::fixed: add(noise(rows_ * width)); break;
      case Layout::bytes: add(noise(add_offsets(14 << below(4)))); break;
      case Layout::view: add_views(); break;
      case Layout::list: add_children(add_offsets(4)); break;
      case Layout::list_view:
        add_positions(9);
        add_positions(4);
        add_children(11);
        break;
      case Layout::fixed_list: add_children(rows_ * width); break;
      case Layout::structure: add_children(rows_); break;
      case Layout::sparse_union:
      case Layout::dense_union:
        add_integers(1, rows_,
                     [&](auto) { return type_.type_codes[below(type_.children.size())]; });
        if (type_.layout == Layout::dense_union)
          add_integers(4, rows_, [](auto r) { return r / 2; });
        add_children(rows_);
        break;
      case Layout::run_end: add_runs(); break;
      case Layout::dictionary:
        add_positions(9);
        add_children(9);
        break;
    }
    return array_;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool valid(std::size_t row) const {
    return !array_.buffers[0] || get_bit(array_.buffers[0], row);
  }

  std::string noise(std::size_t size) {
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  const void* keep(const std::string& bytes) {
    return std::memcpy(memory_->emplace_back(new char[bytes.size()]).get(), bytes.data(),
                       bytes.size());
  }

  void add(const std::string& bytes) { array_.buffers.push_back(keep(bytes)); }

  template <class Value>
  const void* integers(int width, std::size_t count, Value value) {
    std::string bytes;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t integer = value(i);
      bytes.append(reinterpret_cast<const char*>(&integer), width);
    }
    return keep(bytes);
  }

  template <class Value>
  void add_integers(int width, std::size_t count, Value value) {
    array_.buffers.push_back(integers(width, count, value));
  }

  void add_positions(std::size_t limit) {
    add_integers(type_.width, rows_, [&](auto row) { return valid(row) ? below(limit) : 99; });
  }

  /// Returns the last.
  std::size_t add_offsets(std::size_t step_limit) {
    std::size_t offset = 0;
    add_integers(type_.width, rows_ + 1, [&](auto) { return offset += below(step_limit); });
    return offset;
  }

  void add_children(std::size_t rows) {
    for (const Field& child : type_.children) {
      array_.children.push_back(random_array(child.type, rows, random_));
    }
  }

  void add_views() {
    std::string views, data[2];
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::string value = noise(below(40));
      const auto buffer = static_cast<std::uint32_t>(below(2));
      std::uint32_t view[4] = {static_cast<std::uint32_t>(value.size())};
      std::memcpy(view + 1, value.data(), std::min<std::size_t>(value.size(), 12));
      if (value.size() > 12) {
        view[2] = buffer;
        view[3] = static_cast<std::uint32_t>(data[buffer].size());
        data[buffer] += value;
      }
      views += valid(row) ? std::string(reinterpret_cast<char*>(view), 16) : noise(16);
    }
    for (const std::string& bytes : {views, data[0], data[1]}) add(bytes);
    add_integers(8, 2, [&](auto buffer) { return data[buffer].size(); });
  }

  void add_runs() {
    std::vector<std::size_t> ends;
    for (std::size_t end = 0; end < rows_;) ends.push_back(end += 1 + below(5));
    const TypePtr& end_type = type_.children[0].type;
    const void* buffer =
        integers(end_type->width, ends.size(), [&](auto run) { return ends[run]; });
    array_.children = {{end_type, ends.size(), 0, {nullptr, buffer}, {}, memory_},
                       random_array(type_.children[1].type, ends.size(), random_)};
  }

  using Memory = std::vector<std::unique_ptr<char[]>>;

  const Type& type_;
  std::size_t rows_;
  Random& random_;
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
  Array array_;
};

std::string spell_row(const Array& array, std::size_t row);

std::string spell_items(const Array& items, std::size_t first, std::size_t count) {
  std::string text = "[";
  for (std::size_t i = 0; i < count; ++i) text += spell_row(items, first + i) + ",";
  return text + "]";
}

std::string spell_row(const Array& array, std::size_t row) {
  if (array.is_null(row)) return "null";
  const auto& children = array.children;
  const std::size_t at = array.offset + row, width = array.type->width;
  std::string text = "{";
  switch (array.type->layout) {
    case Layout::bits: return get_bit(array.buffers[1], at) ? "true" : "false";
    case Layout::list:
      return spell_items(children[0], offset_at(array, row),
                         offset_at(array, row + 1) - offset_at(array, row));
    case Layout::list_view:
      return spell_items(children[0], offset_at(array, row), list_view_size(array, row));
    case Layout::fixed_list: return spell_items(children[0], at * width, width);
    case Layout::structure:
      for (const Array& child : children) text += spell_row(child, at) + ",";
      return text + "}";
    case Layout::sparse_union:
    case Layout::dense_union: {
      const UnionSlot slot = union_slot(array, row);
      return std::to_string(slot.child) + "=" + spell_row(children[slot.child], slot.row);
    }
    case Layout::run_end: {
      std::size_t run = 0;
      while (value_at(children[0], run) <= Value(at)) ++run;
      return spell_row(children[1], run);
    }
    case Layout::dictionary: return spell_row(children[0], code_at(array, row));
    default: return std::to_string(array.bytes(row).size()).append(":").append(array.bytes(row));
  }
}

}  // namespace

TypePtr nested_type(std::string_view format, const std::vector<TypePtr>& children) {
  std::vector<Field> fields;
  for (const TypePtr& child : children)
    fields.push_back({'f' + std::to_string(fields.size()), child});
  return make_type(format, fields);
}

std::vector<TypePtr> every_layout() {
  std::vector<TypePtr> types;
  for (const char* format : {"n", "b", "c", "s", "i", "l", "tin", "d:70,2,256", "w:0", "w:3",
                             "w:40", "z", "Z", "vz", "c/z", "S/b", "i/l", "L/vz", "c/n"}) {
    types.push_back(type_from(format));
  }
  const TypePtr number = make_type("i"), bytes = make_type("z");
  types.push_back(nested_type("+s", types));
  types.push_back(nested_type("+s", {}));
  for (const char* format : {"+l", "+L", "+vl", "+vL", "+w:0", "+w:3"}) {
    types.push_back(nested_type(format, {bytes}));
  }
  for (const char* format : {"+us:5,2", "+ud:5,2"}) {
    types.push_back(nested_type(format, {number, bytes}));
  }
  for (const char* ends : {"s", "i", "l"}) {
    types.push_back(nested_type("+r", {make_type(ends), bytes}));
  }
  types.push_back(nested_type("+m", {nested_type("+s", {bytes, number})}));
  types.push_back(dictionary_type(number, nested_type("+l", {type_from("s/z")})));
  types.push_back(nested_type("+l", {nested_type("+s", types)}));
  return types;
}

Array random_array(const TypePtr& type, std::size_t rows, Random& random) {
  const std::size_t skipped = random() % 11;
  return Generator(type, skipped + rows, random).generate().slice(skipped, rows);
}

Column random_column(const TypePtr& type, const std::vector<std::size_t>& lengths, Random& random) {
  Column column(type, {});
  for (const std::size_t rows : lengths) column.chunks.push_back(random_array(type, rows, random));
  return column;
}

std::vector<std::string> spell_rows(const Column& column) {
  std::vector<std::string> rows;
  for (const Array& chunk : column.chunks) {
    for (std::size_t row = 0; row < chunk.length; ++row) rows.push_back(spell_row(chunk, row));
  }
  return rows;
}

}  // namespace rabbet::test

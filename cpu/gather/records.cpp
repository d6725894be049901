// Layouts with a child for each field: structs and unions.

#include <algorithm>
#include <vector>

#include "cpu/gather/layout_gather.hpp"

namespace rabbet::cpu {
namespace {

class RecordGather : public LayoutGather {
 public:
  RecordGather(const Context& context, Column column, Dictionaries dictionaries)
      : LayoutGather(std::move(column)) {
    const bool dense = source_.type()->layout == Layout::dense_union;
    for (std::size_t i = 0; i < source_.type()->children.size(); ++i) {
      fields_.push_back(make_layout_gather(
          context, dense ? source_.child(i) : source_.aligned_child(i), dictionaries));
    }
  }

 protected:
  std::vector<GatherPtr> fields_;
};

class StructGather final : public RecordGather {
 public:
  using RecordGather::RecordGather;

  Array copy(const Context& context, const Ranges& rows) const override {
    Array array = owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows));
    for (const GatherPtr& field : fields_) array.children.push_back(field->copy(context, rows));
    return array;
  }

 private:
  Array pick(const Context& context, const Selection& rows) const override {
    Array array = owning_array(source_.type(), rows.size, nulls_.validity(context, rows));
    for (const GatherPtr& field : fields_) array.children.push_back(field->take(context, rows));
    return array;
  }
};

class UnionGather final : public RecordGather {
 public:
  using RecordGather::RecordGather;

  Array copy(const Context& context, const Ranges& rows) const override {
    const Type& type = *source_.type();
    const bool dense = type.layout == Layout::dense_union;
    const auto codes = allocate<std::int8_t>(context.results, rows.rows());
    const auto offsets = allocate<std::uint32_t>(context.results, dense ? rows.rows() : 0);
    std::vector<Ranges> parts;
    for (std::size_t i = 0; dense && i < fields_.size(); ++i) parts.emplace_back(context, 1);
    rows.for_each_row([&](std::size_t i, std::size_t chunk, std::size_t row) {
      const UnionSlot slot = chunk == no_chunk ? null_slot() : union_slot(source_[chunk], row);
      codes[i] = static_cast<std::int8_t>(type.type_codes[slot.child]);
      if (!dense) return;
      offsets[i] = static_cast<std::uint32_t>(parts[slot.child].rows());
      parts[slot.child].add(chunk, slot.row, 1);
    });
    for (const Ranges& part : parts) check_offset(type, sizeof(std::int32_t), part.rows());
    Array array = dense ? owning_array(source_.type(), rows.rows(), codes, offsets)
                        : owning_array(source_.type(), rows.rows(), codes);
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      array.children.push_back(fields_[i]->copy(context, dense ? parts[i] : rows));
    }
    return array;
  }

 private:
  /// A union has no validity of its own, so a missing row is a NULL in one of its children.
  UnionSlot null_slot() const {
    const auto& children = source_.type()->children;
    if (children.empty()) throw TypeError("a union without fields cannot hold a NULL");
    const auto nullable = std::ranges::find(children, true, &Field::nullable);
    return {static_cast<std::size_t>(nullable - children.begin()) % children.size(), 0};
  }
};

}  // namespace

GatherPtr make_record_gather(const Context& context, Column column, Dictionaries dictionaries) {
  if (column.type->layout == Layout::structure) {
    return std::make_unique<StructGather>(context, std::move(column), dictionaries);
  }
  return std::make_unique<UnionGather>(context, std::move(column), dictionaries);
}

}  // namespace rabbet::cpu

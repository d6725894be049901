// Lists and maps in every layout. Each row becomes a range of the child.

#include "cpu/gather/layout_gather.hpp"

namespace rabbet::cpu {
namespace {

class ListGather final : public LayoutGather {
 public:
  ListGather(const Context& context, Column column, Dictionaries dictionaries)
      : LayoutGather(std::move(column)),
        items_(make_layout_gather(context, source_.child(0), dictionaries)) {}

  Array copy(const Context& context, const Ranges& rows) const override {
    const Bitmap validity = nulls_.validity(context, rows);
    Ranges items(context, rows.size());
    Array array = source_.type()->layout == Layout::fixed_list
                      ? place_fixed(rows, validity, items)
                      : with_offset(*source_.type(), [&]<class Offset>(Offset) {
                          return place<Offset>(context, rows, validity, items);
                        });
    array.children.push_back(items_->copy(context, items));
    return array;
  }

 private:
  Array place_fixed(const Ranges& rows, const Bitmap& validity, Ranges& items) const {
    const auto width = static_cast<std::size_t>(source_.type()->width);
    for (const Range& range : rows) {
      const std::size_t first = range.missing() ? 0 : source_[range.chunk].offset + range.first;
      items.add(range.chunk, first * width, range.count * width);
    }
    return owning_array(source_.type(), rows.rows(), validity);
  }

  /// Lays the rows' items end to end. A NULL row has none.
  template <class Offset>
  Array place(const Context& context, const Ranges& rows, const Bitmap& validity,
              Ranges& items) const {
    const std::size_t count = rows.rows();
    const bool has_sizes = source_.type()->layout == Layout::list_view;
    const auto offsets = allocate<Offset>(context.results, count + 1);
    offsets[0] = 0;
    rows.for_each_row([&](std::size_t i, std::size_t chunk, std::size_t row) {
      if (is_valid(validity.data(), i)) {
        const Array& list = source_[chunk];
        const std::size_t first = offset_at(list, row), limit = list.children[0].length;
        const std::size_t size =
            has_sizes ? list_view_size(list, row) : offset_at(list, row + 1) - first;
        if (size > limit || (size > 0 && first > limit - size)) {
          throw ValueError("a list array has offsets outside its items");
        }
        items.add(chunk, first, size);
      }
      offsets[i + 1] = static_cast<Offset>(items.rows());
    });
    check_offset(*source_.type(), sizeof(Offset), items.rows());
    if (!has_sizes) return owning_array(source_.type(), count, validity, offsets);
    const auto sizes = allocate<Offset>(context.results, count);
    for (std::size_t i = 0; i < count; ++i) sizes[i] = offsets[i + 1] - offsets[i];
    return owning_array(source_.type(), count, validity, offsets, sizes);
  }

  const GatherPtr items_;
};

}  // namespace

GatherPtr make_list_gather(const Context& context, Column column, Dictionaries dictionaries) {
  return std::make_unique<ListGather>(context, std::move(column), dictionaries);
}

}  // namespace rabbet::cpu

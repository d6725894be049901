// Layouts whose values all have one size: null, boolean and fixed-width.

#include "cpu/gather/layout_gather.hpp"
#include "cpu/gather/slots.hpp"

namespace rabbet::cpu {
namespace {

class NullGather final : public LayoutGather {
 public:
  using LayoutGather::LayoutGather;

  Array copy(const Context&, const Ranges& rows) const override {
    return owning_array(source_.type(), rows.rows());
  }

 private:
  Array pick(const Context&, const Selection& rows) const override {
    return owning_array(source_.type(), rows.size);
  }
};

template <class Values>
class ValueGather final : public LayoutGather {
 public:
  template <class... Arguments>
  explicit ValueGather(Column column, Arguments... arguments)
      : LayoutGather(std::move(column)), values_(source_, arguments...) {}

  Array copy(const Context& context, const Ranges& rows) const override {
    return owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows),
                        values_.gather(context, rows));
  }

 private:
  Array pick(const Context& context, const Selection& rows) const override {
    return owning_array(source_.type(), rows.size, nulls_.validity(context, rows),
                        values_.gather(context, rows));
  }

  const Values values_;
};

}  // namespace

GatherPtr make_flat_gather(Column column) {
  switch (column.type->layout) {
    case Layout::null: return std::make_unique<NullGather>(std::move(column));
    case Layout::bits: return std::make_unique<ValueGather<BitSource>>(std::move(column), 1U);
    default: return std::make_unique<ValueGather<SlotSource>>(std::move(column));
  }
}

}  // namespace rabbet::cpu

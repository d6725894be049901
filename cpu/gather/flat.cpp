// Layouts whose values all have one size: null, boolean and fixed-width.

#include "cpu/gather/slot_gather.hpp"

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

class BitGather final : public LayoutGather {
 public:
  explicit BitGather(Column column) : LayoutGather(std::move(column)), values_(source_, 1) {}

  Array copy(const Context& context, const Ranges& rows) const override {
    return owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows),
                        values_.gather(context, rows));
  }

 private:
  Array pick(const Context& context, const Selection& rows) const override {
    return owning_array(source_.type(), rows.size, nulls_.validity(context, rows),
                        values_.gather(context, rows));
  }

  const BitSource values_;
};

class FixedGather final : public SlotGather {
 public:
  using SlotGather::SlotGather;

  Array copy(const Context& context, const Ranges& rows) const override {
    return owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows),
                        slots_.gather(context, rows));
  }

  Array from_slots(const Context& /*context*/, const Selection& rows, const Bitmap& validity,
                   const Buffer<std::byte>& slots) const override {
    return owning_array(source_.type(), rows.size, validity, slots);
  }
};

}  // namespace

GatherPtr make_flat_gather(Column column) {
  switch (column.type->layout) {
    case Layout::null: return std::make_unique<NullGather>(std::move(column));
    case Layout::bits: return std::make_unique<BitGather>(std::move(column));
    default: return std::make_unique<FixedGather>(std::move(column));
  }
}

}  // namespace rabbet::cpu

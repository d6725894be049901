#pragma once

#include <cstddef>
#include <utility>

#include "cpu/gather/layout_gather.hpp"
#include "cpu/gather/slots.hpp"

namespace rabbet::cpu {

/// The gather of a layout with one slot of fixed width for each row: a value, a view or a code. Its
/// two halves let the slots take a detour through `PackedRows`.
class SlotGather : public LayoutGather {
 public:
  explicit SlotGather(Column column) : LayoutGather(std::move(column)), slots_(source_) {}

  /// Some rows' slots, as `from_slots` takes them. `spare` has room for them.
  virtual const std::byte* slots(const Range& rows, std::byte* /*spare*/) const {
    return slots_.address(rows);
  }

  /// Makes the result for a list of rows from their slots, which it may change and keep.
  virtual Array from_slots(const Context& context, const Selection& rows, const Bitmap& validity,
                           const Buffer<std::byte>& slots) const = 0;

 protected:
  Array pick(const Context& context, const Selection& rows) const override {
    return from_slots(context, rows, nulls_.validity(context, rows), slots_.gather(context, rows));
  }

  const SlotSource slots_;
};

}  // namespace rabbet::cpu

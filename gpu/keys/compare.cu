#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "core/layout.hpp"
#include "gpu/columns/view.cuh"
#include "gpu/keys/compare.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"

namespace rabbet::gpu {
namespace {

RABBET_DEVICE bool passes(Domain domain, const Value& a, Comparison op, const Value& b) {
  return a.status != null_value && b.status != null_value && holds(op, compare(domain, a, b));
}

Mask test_pairs(const Context& context, Reader probe, Comparison op, ColumnView build,
                const RowPairs& pairs) {
  const Mask mask = make<std::uint8_t>(context.working, pairs.size());
  const RowsView probe_rows(pairs.probe), build_rows(pairs.build);
  std::uint8_t* passed = mask.data();
  for_each(pairs.size(), [=] RABBET_DEVICE(std::size_t i) {
    passed[i] =
        passes(build.domain, probe.read(probe_rows[i]), op, build.read(build_rows[i])) ? 1 : 0;
  });
  return mask;
}

class ColumnFilter final : public PairFilter {
 public:
  ColumnFilter(Column build, Comparison op) : source_(std::move(build)), op_(op) {}

  RowPairs filter(const Context& context, const Array& probe,
                  const RowPairs& pairs) const override {
    const ColumnView& build = build_column(context).view;
    const DeviceColumn values = device_column(context, probe);
    const Mask passed = test_pairs(context, Reader(values.view, build.domain), op_, build, pairs);
    const Selection kept = select_mask(context, passed, true);
    return {pick_rows(context, pairs.probe, kept), pick_rows(context, pairs.build, kept)};
  }

 private:
  const DeviceColumn& build_column(const Context& context) const {
    const std::lock_guard lock(mutex_);
    if (!build_) build_ = device_column(context, source_);
    return *build_;
  }

  Column source_;
  Comparison op_;
  mutable std::mutex mutex_;
  mutable std::optional<DeviceColumn> build_;  ///< Made when there is a context to charge it to.
};

}  // namespace

std::unique_ptr<PairFilter> make_pair_filter(Column build, Comparison op) {
  return std::make_unique<ColumnFilter>(std::move(build), op);
}

void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out) {
  const DeviceColumn many = device_column(context, values), one = device_column(context, bound);
  const ColumnView column = many.view;
  const Reader limit(one.view, column.domain);
  std::uint8_t* marks = out.data();
  for_each(out.size(), [=] RABBET_DEVICE(std::size_t row) {
    if (passes(column.domain, limit.read(0), mirrored(op), column.read(row))) marks[row] = 1;
  });
}

Mask null_mask(const Context& context, const Column& source) {
  if (std::ranges::none_of(source.chunks, may_have_nulls)) return {};
  const DeviceColumn values = device_column(context, source);
  const Mask mask = make<std::uint8_t>(context.working, values.rows);
  const ColumnView column = values.view;
  std::uint8_t* out = mask.data();
  const auto note_null = [=] RABBET_DEVICE(std::size_t row) {
    const bool is_null = column.slot(row).is_null();
    out[row] = is_null ? 1 : 0;
    return is_null;
  };
  return count_if(context, mask.size(), note_null) == 0 ? Mask() : mask;
}

}  // namespace rabbet::gpu

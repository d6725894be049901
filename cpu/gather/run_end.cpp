// Run-end encoded arrays. Neighbouring rows that come from one run stay one run.

#include <algorithm>

#include "cpu/gather/layout_gather.hpp"

namespace rabbet::cpu {
namespace {

class RunEndGather final : public LayoutGather {
 public:
  RunEndGather(const Context& context, Column column, Dictionaries dictionaries)
      : LayoutGather(std::move(column)),
        values_(make_layout_gather(context, source_.child(1), dictionaries)) {}

  Array copy(const Context& context, const Ranges& rows) const override {
    const TypePtr& end_type = source_.type()->children[0].type;
    check_offset(*source_.type(), end_type->width, rows.rows());
    Ranges runs(context, rows.size());
    Array array = owning_array(source_.type(), rows.rows());
    array.children.push_back(with_unsigned(end_type->width, [&]<class End>(End) {
      const auto found = context.allocate<End>(rows.rows());
      for_each_run(rows, runs,
                   [&](std::size_t end) { found[runs.rows() - 1] = static_cast<End>(end); });
      const auto ends = allocate<End>(context.results, runs.rows());
      std::copy_n(found.data(), runs.rows(), ends.data());
      return owning_array(end_type, runs.rows(), Bitmap{}, ends);
    }));
    array.children.push_back(values_->copy(context, runs));
    return array;
  }

 private:
  /// Adds the runs that the rows touch, and calls `extend` with each new end of the latest.
  template <class Extend>
  void for_each_run(const Ranges& rows, Ranges& runs, Extend extend) const {
    std::size_t written = 0;
    Place latest{};
    const auto append = [&](std::size_t chunk, std::size_t run, std::size_t count) {
      if (written == 0 || chunk != latest.chunk || run != latest.row) runs.add(chunk, run, 1);
      latest = {chunk, run};
      extend(written += count);
    };
    for (const Range& range : rows) {
      if (range.missing()) {
        append(no_chunk, 0, range.count);
        continue;
      }
      const Array& chunk = source_[range.chunk];
      const std::size_t last = range.first + range.count;
      for (std::size_t row = range.first, run = run_at(chunk, row); row < last; ++run) {
        const std::size_t end = std::min(run_end(chunk, run), last);
        if (end <= row) throw ValueError("a run-end array has run ends that are out of order");
        append(range.chunk, run, end - row);
        row = end;
      }
    }
  }

  const GatherPtr values_;
};

}  // namespace

GatherPtr make_run_end_gather(const Context& context, Column column, Dictionaries dictionaries) {
  return std::make_unique<RunEndGather>(context, std::move(column), dictionaries);
}

}  // namespace rabbet::cpu

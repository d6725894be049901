#pragma once

// What exact sums and sums of floats share. Both first try a small state that suits most data.

#include <cstddef>
#include <cstring>

#include "core/sum_writer.hpp"
#include "cpu/aggregate/reducer.hpp"
#include "cpu/gather/bitmaps.hpp"

namespace rabbet::cpu {

Array sum_reals(const Context& context, const Grouping& groups, const Column& column,
                const SumSpec& spec);

/// Merges a column of states that an earlier phase wrote. NULL is the identity.
template <class State>
Buffer<State> merge_states(const Context& context, const Grouping& groups, const Column& column) {
  const ColumnReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, State* out) {
    Values values;
    reader.read(first, count, values);
    for (std::size_t i = 0; i < count; ++i)
      out[i] = values.status_at(i) == exact ? load<State>(values.texts[i].data) : State::none();
  };
  return Reducer<State>::run(context, groups, column.rows(), read);
}

/// An array with a row for each group, whose state `sum_of(group)` gives.
template <class SumOf>
Array write_sums(const Context& context, const SumSpec& spec, std::size_t groups, SumOf sum_of) {
  const TypePtr& type = spec.type;
  const SumWriter write(spec);
  const auto width = static_cast<std::size_t>(type->width);
  const auto values = allocate<std::byte>(context.results, groups * width);
  const Bitmap validity = allocate<std::uint64_t>(context.results, ceil_div(groups, 64));
  parallel_ranges(context, groups, morsel_rows, [&](std::size_t first, std::size_t count) {
    std::fill_n(&validity[first / 64], ceil_div(count, 64), ~std::uint64_t{0});
    std::byte* out = values.data() + first * width;
    for (std::size_t g = first; g < first + count; ++g, out += width) {
      if (const auto sum = sum_of(g); sum.count != 0) {
        if (!write(sum, out)) refuse_sum(spec);
      } else {
        std::memset(out, 0, width);
        validity[g / 64] ^= std::uint64_t{1} << (g % 64);
      }
    }
  });
  return owning_array(type, groups, as_validity(validity, groups), values);
}

}  // namespace rabbet::cpu

// The reductions that read values: sums and extremes.

#include "core/domain.hpp"
#include "core/sum_writer.hpp"
#include "gpu/aggregate/reductions.hpp"
#include "gpu/aggregate/segments.cuh"
#include "gpu/columns/bitmap.cuh"
#include "gpu/columns/view.cuh"
#include "kernels/aggregates.hpp"

namespace rabbet::gpu {
namespace {

/// Reads a term, or a state that an earlier phase wrote.
template <class Sum>
struct ReadSum {
  ColumnView column;
  bool from_states;

  RABBET_DEVICE Sum operator()(std::size_t row) const {
    const Value value = column.read(row);
    if (value.status != exact) return Sum::none();
    if (from_states) return load<Sum>(value.text.data);
    if constexpr (std::is_same_v<Sum, WideRealSum>) {
      return Sum::of(word_real(value.words[0]));
    } else {
      return Sum::of_term([&](int w) { return value.words[w]; }, column.domain);
    }
  }
};

template <class Sum>
Array sum_as(const Context& context, const GroupOrder& order, const ColumnView& column,
             const SumSpec& spec) {
  const auto sum_list = reduce_groups<Sum>(context, order, ReadSum<Sum>{column, spec.from_states});
  const std::size_t count = sum_list.size();
  const auto width = static_cast<std::size_t>(spec.type->width);
  const auto values = make_filled<std::byte>(context.results, count * width, 0);
  const SumWriter write(spec);
  const Sum* sums = sum_list.data();
  std::byte* out = values.data();
  const auto overflows = [=] RABBET_DEVICE(std::size_t g) {
    return sums[g].count != 0 && !write(sums[g], out + g * width);
  };
  if (count_if(context, count, overflows) > 0) refuse_sum(spec);
  const auto has_terms = [=] RABBET_DEVICE(std::size_t g) { return sums[g].count != 0; };
  const bool all_have = count_if(context, count, has_terms) == count;
  return device_array(spec.type, count,
                      all_have ? Bitmap() : make_bitmap(context.results, count, has_terms), values);
}

template <class Best>
struct ReadCandidate {
  ColumnView column;
  bool greatest;

  RABBET_DEVICE Best operator()(RowId row) const {
    const Value value = column.read(row);
    if (value.status != exact) return Best::none();
    if constexpr (std::is_same_v<Best, ExtremeText>) {
      return Best::of(value.text, row, greatest);
    } else {
      Best best{{}, row};
      for (int w = 0; w < most_words; ++w)
        best.words[w] = greatest ? ~value.words[w] : value.words[w];
      return best;
    }
  }
};

template <class Best>
Selection best_rows(const Context& context, const GroupOrder& order, const ColumnView& column,
                    bool greatest) {
  const auto best_list = reduce_groups<Best>(context, order, ReadCandidate<Best>{column, greatest});
  const auto rows = make<RowId>(context.working, best_list.size());
  const Best* best = best_list.data();
  RowId* out = rows.data();
  const auto is_missing = [=] RABBET_DEVICE(std::size_t g) {
    return (out[g] = best[g].best_row()) == no_row;
  };
  return Selection::list(rows, count_if(context, rows.size(), is_missing) > 0);
}

}  // namespace

Array sum_groups(const Context& context, const Grouping& groups, const Column& column,
                 const SumSpec& spec) {
  const Domain domain = domain_of(*spec.values);
  const auto sum = domain.kind == Domain::Kind::real ? sum_as<WideRealSum>
                   : domain.words == 1               ? sum_as<ExactSum<2>>
                   : domain.words == 2               ? sum_as<ExactSum<3>>
                                                     : sum_as<ExactSum<5>>;
  const DeviceColumn values = device_column(context, column);
  return sum(context, order_by_group(context, groups, values.rows), values.view, spec);
}

Selection extreme_rows(const Context& context, const Grouping& groups, const Column& column,
                       bool greatest) {
  const DeviceColumn values = device_column(context, column);
  const auto best = values.view.domain.kind == Domain::Kind::text ? best_rows<ExtremeText>
                                                                  : best_rows<LeastWords>;
  return best(context, order_by_group(context, groups, values.rows), values.view, greatest);
}

}  // namespace rabbet::gpu

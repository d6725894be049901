#include <algorithm>
#include <bit>
#include <optional>

#include "core/domain.hpp"
#include "cpu/aggregate/reductions.hpp"
#include "cpu/aggregate/sums.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// Thrown while rows are read, when a value needs a larger state than the one being tried.
struct NeedsLargerState {};

/// Reads values as plain signed words, with zero for NULL. Throws `NeedsLargerState` unless each
/// has at most `bits` bits besides its sign.
const Word* read_small(const ColumnReader& reader, std::size_t first, std::size_t count, int bits,
                       Values& values) {
  reader.read(first, count, values);
  const Domain domain = reader.domain();
  const Word flip = domain.kind == Domain::Kind::unsigned64 ? least_word : 0;
  if (const std::uint8_t* status = values.status; status != nullptr || flip != 0) {
    for (int w = 0; w < domain.words; ++w) {
      const Word* in = values.words[w];
      Word* out = values.word_storage[w];
      for (std::size_t i = 0; i < count; ++i)
        out[i] = (in[i] ^ flip) & (status == nullptr ? -1 : Word{status[i]} - 1);
      values.words[w] = out;
    }
  }
  std::uint64_t excess = 0;
  for (int w = 0; w < domain.words - 1; ++w) {
    for (std::size_t i = 0; i < count; ++i)
      excess |= static_cast<std::uint64_t>(values.words[w][i]);
  }
  const Word* words = values.words[domain.words - 1];
  // The bias moves the range to zero. An unsigned value has no negative half.
  const std::uint64_t bias = flip != 0 ? 0 : std::uint64_t{1} << bits;
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < count; ++i) seen |= static_cast<std::uint64_t>(words[i]) + bias;
  if ((excess | seen >> bits >> (flip != 0 ? 0 : 1)) != 0) throw NeedsLargerState();
  return words;
}

/// Totals of groups that all have values, too small to overflow a word whatever their signs.
Array sum_tallies(const Context& context, const Grouping& groups, const Column& column,
                  const SumSpec& spec) {
  const ColumnReader reader(column);
  const int bits = 63 - static_cast<int>(std::bit_width(column.rows()));
  const auto read = [&](std::size_t first, std::size_t count, Tally* out) {
    Values values;
    std::memcpy(out, read_small(reader, first, count, bits, values), count * sizeof(Tally));
  };
  const auto sums = Reducer<Tally>::run(context, groups, column.rows(), read);
  const auto sum_of = [&](std::size_t g) { return ExactSum<2>::of(sums[g].value, 1); };
  return write_sums(context, spec, sums.size(), sum_of);
}

Array sum_packed(const Context& context, const Grouping& groups, const Column& column,
                 const SumSpec& spec) {
  const ColumnReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, PackedSum* __restrict out) {
    Values values;
    const Word* words = read_small(reader, first, count, 63, values);
    const std::uint8_t* status = values.status;
    for (std::size_t i = 0; i < count; ++i)
      out[i] = {PackedSum::of(words[i]).bits ^ (status == nullptr ? 0 : status[i])};
  };
  const auto sums = Reducer<PackedSum>::run(context, groups, column.rows(), read);
  const auto sum_of = [&](std::size_t g) { return sums[g].exact(); };
  return write_sums(context, spec, sums.size(), sum_of);
}

template <int Words>
Array sum_wide(const Context& context, const Grouping& groups, const Column& column,
               const SumSpec& spec) {
  using Sum = ExactSum<Words + 1>;
  const ColumnReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, Sum* out) {
    Values values;
    reader.read(first, count, values);
    write_states(values, out, [&, domain = reader.domain()](std::size_t i) {
      return Sum::of_term([&](int w) { return values.words[w][i]; }, domain);
    });
  };
  const auto sums = spec.from_states ? merge_states<Sum>(context, groups, column)
                                     : Reducer<Sum>::run(context, groups, column.rows(), read);
  return write_sums(context, spec, sums.size(), [&](std::size_t g) { return sums[g]; });
}

template <class Sum>
std::optional<Array> attempt(Sum sum) {
  try {
    return sum();
  } catch (const NeedsLargerState&) {
    return std::nullopt;
  }
}

}  // namespace

Array sum_groups(const Context& context, const Grouping& groups, const Column& column,
                 const SumSpec& spec) {
  const Domain domain = domain_of(*spec.values);
  if (domain.kind == Domain::Kind::real) return sum_reals(context, groups, column, spec);
  std::optional<Array> sums;
  if (!spec.from_states) {
    const bool needs_count = spec.output != SumSpec::Output::total || column.rows() == 0 ||
                             std::ranges::any_of(column.chunks, may_have_nulls);
    if (!needs_count) sums = attempt([&] { return sum_tallies(context, groups, column, spec); });
    if (!sums) sums = attempt([&] { return sum_packed(context, groups, column, spec); });
  }
  if (sums) return std::move(*sums);
  const auto sum = domain.words == 1 ? sum_wide<1> : domain.words == 2 ? sum_wide<2> : sum_wide<4>;
  return sum(context, groups, column, spec);
}

}  // namespace rabbet::cpu

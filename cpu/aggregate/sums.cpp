#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "core/domain.hpp"
#include "core/sum_writer.hpp"
#include "cpu/aggregate/answers.hpp"
#include "cpu/aggregate/word_accumulators.hpp"
#include "cpu/gather/bitmaps.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

using Role = RecordLayout::Role;
using Form = TermSource::Form;

/// An array with a row for each group, whose state `sum_of(group)` gives.
template <class SumOf>
FoldedGroups::Answer write_sums(const Context& context, const SumSpec& spec, std::size_t groups,
                                SumOf sum_of) {
  const SumWriter writer(spec);
  const auto width = static_cast<std::size_t>(spec.type->width);
  const auto values = allocate<std::byte>(context.results, groups * width);
  const Bitmap validity = allocate<std::uint64_t>(context.results, ceil_div(groups, 64));
  parallel_ranges(context, groups, morsel_rows, [&](std::size_t first, std::size_t count) {
    std::fill_n(&validity[first / 64], ceil_div(count, 64), ~std::uint64_t{0});
    // Stores of bytes could change anything that is not local.
    const SumWriter write = writer;
    const SumOf read = sum_of;  // NOLINT(performance-unnecessary-copy-initialization)
    const std::size_t step = width;
    std::byte* out = values.data() + first * step;
    for (std::size_t g = first; g < first + count; ++g, out += step) {
      if (const auto sum = read(g); sum.count != 0) {
        if (!write(sum, out)) refuse_sum(spec);
      } else {
        std::memset(out, 0, step);
        validity[g / 64] ^= std::uint64_t{1} << (g % 64);
      }
    }
  });
  return {owning_array(spec.type, groups, as_validity(validity, groups), values)};
}

/// Whether a sum that is not finite could be so by overflow, and not by an infinite or NaN term.
bool has_huge_terms(const Context& context, const Column& column) {
  const TermSource source(simd_table(context), column, Form::word);
  std::atomic<bool> any_huge = false;
  parallel_ranges(context, column.rows(), morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values values;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      source.read(Selection::run(first, count), values);
      bool huge = false;
      for (std::size_t i = 0; i < count; ++i) {
        const double size = std::fabs(load<double>(values.words[0], i));
        huge |= (size >= WideRealSum::least_huge) & (size < HUGE_VAL);
      }
      if (huge) any_huge = true;
    });
  });
  return any_huge;
}

/// A sum in one word, beside a count where the answer needs one.
Finisher plan_word_sum(const Context& context, const Fold& fold, bool real, RecordLayout& layout) {
  const SimdTable& simd = simd_table(context);
  const Column& column = *fold.column;
  const TermSource terms(simd, column, Form::word);
  const std::size_t sum = layout.add(terms, Role::sum, real ? add_reals(simd) : add_words(simd));
  const bool nullable = std::ranges::any_of(column.chunks, may_have_nulls);
  const bool counted = nullable || fold.sum.output != SumSpec::Output::total || column.rows() == 0;
  const std::size_t count =
      counted ? layout.add(nullable ? terms : TermSource(Mask()), Role::count, count_values(simd))
              : 0;
  return [=, &context, &fold](const GroupRecords& groups) {
    const Records& records = groups.records;
    const auto count_of = [=](std::size_t g) {
      return counted ? records.state<Tally>(g, count).value : 1;
    };
    if (!real) {
      return write_sums(context, fold.sum, groups.size, [=](std::size_t g) {
        return ExactSum<2>::of(records.state<WordSum>(g, sum).value, count_of(g));
      });
    }
    std::atomic<bool> finite = true;
    auto answer = write_sums(context, fold.sum, groups.size, [=, &finite](std::size_t g) {
      const double total = records.state<RealSum>(g, sum).sum;
      if (!std::isfinite(total) && finite) finite = false;
      return WideRealSum::of(total, count_of(g));
    });
    if (!finite && has_huge_terms(context, *fold.column)) throw NeedsWideStates();
    return answer;
  };
}

/// `of_term(values, i, row)` makes the state of a term, which is read in `form`.
template <class Sum, class OfTerm>
Finisher plan_wide_sum(const Context& context, const Fold& fold, Form form, OfTerm of_term,
                       RecordLayout& layout) {
  const auto of_state = [](const Values& values, std::size_t i, RowId) {
    return load<Sum>(values.texts[i].data);
  };
  const bool from_states = fold.sum.from_states;
  const std::size_t sum =
      layout.add({simd_table(context), *fold.column, from_states ? Form::domain : form}, Role::sum,
                 from_states ? accumulate<Sum>(of_state) : accumulate<Sum>(of_term));
  return [=, &context, &fold](const GroupRecords& groups) {
    return write_sums(context, fold.sum, groups.size,
                      [&](std::size_t g) { return groups.records.state<Sum>(g, sum); });
  };
}

template <int Words>
Finisher plan_exact_sum(const Context& context, const Fold& fold, RecordLayout& layout) {
  using Sum = ExactSum<Words + 1>;
  const auto of_term = [domain = domain_of(*fold.sum.values)](const Values& values, std::size_t i,
                                                              RowId) {
    return Sum::of_term([&](int w) { return values.words[w][i]; }, domain);
  };
  return plan_wide_sum<Sum>(context, fold, Form::domain, of_term, layout);
}

}  // namespace

Finisher plan_sum(const Context& context, const Fold& fold, StateChoice choice,
                  RecordLayout& layout) {
  const Domain domain = domain_of(*fold.sum.values);
  const bool real = domain.kind == Domain::Kind::real;
  if (!choice.wide && !fold.sum.from_states) return plan_word_sum(context, fold, real, layout);
  if (real) {
    const auto of_term = [](const Values& values, std::size_t i, RowId) {
      return WideRealSum::of(load<double>(values.words[0], i));
    };
    return plan_wide_sum<WideRealSum>(context, fold, Form::word, of_term, layout);
  }
  const auto plan = domain.words == 1   ? plan_exact_sum<1>
                    : domain.words == 2 ? plan_exact_sum<2>
                                        : plan_exact_sum<4>;
  return plan(context, fold, layout);
}

Finisher plan_count(const Context& context, const Fold& fold, RecordLayout& layout) {
  const SimdTable& simd = simd_table(context);
  const std::size_t own = layout.add(TermSource(fold.skipped), Role::count, count_values(simd));
  const std::size_t earlier =
      fold.column ? layout.add({simd, *fold.column, Form::word}, Role::sum, add_words(simd)) : 0;
  return [=, &context, carries = fold.column.has_value()](const GroupRecords& groups) {
    const auto counts = allocate<std::int64_t>(context.results, groups.size);
    parallel_ranges(context, groups.size, morsel_rows, [&](std::size_t first, std::size_t count) {
      const Records records = groups.records;
      for (std::size_t g = first; g < first + count; ++g) {
        counts[g] = records.state<Tally>(g, own).value +
                    (carries ? records.state<WordSum>(g, earlier).value : 0);
      }
    });
    return FoldedGroups::Answer{Array::of(counts)};
  };
}

}  // namespace rabbet::cpu

#include "cpu/aggregate/word_accumulators.hpp"

#include <algorithm>
#include <bit>

#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// Calls `use(state, i, word, present)` for each row, where `present` is all ones, or 0 for NULL.
template <class State, class F>
void for_each_word(const Values& values, const Targets& targets, F use) {
  const Word* words = values.words[0];
  const Word* upcoming = words == values.word_storage[0] ? words : words + block_rows;
  const auto run = [&](auto present) {
    for_each_target<State>(targets, values.size, upcoming, [=](State& state, std::size_t i) {
      use(state, i, words[i], present(i));
    });
  };
  if (values.status == nullptr) return run([](std::size_t) { return Word{-1}; });
  run([status = values.status](std::size_t i) { return Word{status[i]} - 1; });
}

const std::uint8_t* status_from(const Values& values, std::size_t begin) {
  return values.status == nullptr ? nullptr : values.status + begin;
}

class Counter final : public AccumulatorOf<Tally> {
 public:
  explicit Counter(const SimdTable& simd) : simd_(simd) {}

  void scatter(const Values& values, RowId /*first*/, const Targets& targets) const override {
    for_each_word<Tally>(values, targets, [](Tally& count, std::size_t, Word, Word present) {
      count.merge({-present});
    });
  }

  void add_run(const Values& values, RowId /*first*/, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    const std::size_t nulls =
        values.status == nullptr ? 0 : simd_.values.count_nulls(values.status + begin, end - begin);
    reinterpret_cast<Tally*>(state)->merge({static_cast<Word>(end - begin - nulls)});
  }

 private:
  const SimdTable& simd_;
};

class WordAdder final : public AccumulatorOf<WordSum> {
 public:
  explicit WordAdder(const SimdTable& simd) : simd_(simd) {}

  void scatter(const Values& values, RowId /*first*/, const Targets& targets) const override {
    for_each_word<WordSum>(values, targets, [](WordSum& sum, std::size_t, Word word, Word present) {
      sum.merge({word & present});
    });
  }

  void add_run(const Values& values, RowId /*first*/, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    const Int128 sum =
        simd_.values.sum_words(values.words[0] + begin, status_from(values, begin), end - begin);
    if (sum != static_cast<Word>(sum)) throw NeedsWideStates();
    reinterpret_cast<WordSum*>(state)->merge({static_cast<Word>(sum)});
  }

 private:
  const SimdTable& simd_;
};

class RealAdder final : public AccumulatorOf<RealSum> {
 public:
  explicit RealAdder(const SimdTable& simd) : simd_(simd) {}

  void scatter(const Values& values, RowId /*first*/, const Targets& targets) const override {
    for_each_word<RealSum>(values, targets, [](RealSum& sum, std::size_t, Word bits, Word present) {
      sum.merge({std::bit_cast<double>(bits & present)});
    });
  }

  void add_run(const Values& values, RowId /*first*/, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    reinterpret_cast<RealSum*>(state)->merge(
        {simd_.values.sum_reals(values.words[0] + begin, status_from(values, begin), end - begin)});
  }

 private:
  const SimdTable& simd_;
};

class ExtremeKeeper final : public AccumulatorOf<LeastWord> {
 public:
  ExtremeKeeper(const SimdTable& simd, bool greatest, bool large_groups)
      : simd_(simd), flip_(greatest ? -1 : 0), large_groups_(large_groups) {}

  void scatter(const Values& values, RowId first, const Targets& targets) const override {
    const auto state_of = [first, flip = flip_](std::size_t i, Word word, Word present) {
      return LeastWord::of(((word ^ flip) & present) | (greatest_word & ~present),
                           static_cast<RowId>((first + i) | ~present));
    };
    if (!large_groups_) {
      return for_each_word<LeastWord>(
          values, targets, [=](LeastWord& least, auto... row) { least.merge(state_of(row...)); });
    }
    // Few rows of a large group improve on those before them, so a branch is well predicted.
    for_each_word<LeastWord>(values, targets, [=](LeastWord& least, auto... row) {
      if (const LeastWord state = state_of(row...); state.bits < least.bits) [[unlikely]]
        least = state;
    });
  }

  void add_run(const Values& values, RowId first, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    auto& least = *reinterpret_cast<LeastWord*>(state);
    const Word* words = values.words[0] + begin;
    const WordRange range = simd_.range(words, status_from(values, begin), end - begin);
    const Word extreme = flip_ == 0 ? range.min : range.max;
    const auto at = [&](std::size_t i) {
      return LeastWord::of(extreme ^ flip_, static_cast<RowId>(first + begin + i));
    };
    if (range.min > range.max || at(0).bits >= least.bits) return;
    RowId places[block_rows + position_slack];
    simd_.values.select_word(words, end - begin, extreme, places);
    const RowId* place = places;
    while (values.status_at(begin + *place) != exact) ++place;
    least = at(*place);
  }

 private:
  const SimdTable& simd_;
  Word flip_;
  bool large_groups_;
};

}  // namespace

AccumulatorPtr count_values(const SimdTable& simd) { return std::make_unique<Counter>(simd); }
AccumulatorPtr add_words(const SimdTable& simd) { return std::make_unique<WordAdder>(simd); }
AccumulatorPtr add_reals(const SimdTable& simd) { return std::make_unique<RealAdder>(simd); }
AccumulatorPtr keep_extreme(const SimdTable& simd, bool greatest, bool large_groups) {
  return std::make_unique<ExtremeKeeper>(simd, greatest, large_groups);
}

}  // namespace rabbet::cpu

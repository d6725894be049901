#include "cpu/keys/sort.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "cpu/keys/order_codec.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/tables/row_groups.hpp"

namespace rabbet::cpu {
namespace {

struct Item {
  Word word;
  RowId row;

  bool operator<(const Item& other) const {
    return word != other.word ? word < other.word : row < other.row;
  }
};

/// Splits the items by their leading bits into buckets of a few each, and those again if need be.
void sort_items(const Context& context, std::span<Item> items) {
  constexpr std::size_t few = 2048;
  if (std::is_sorted(items.begin(), items.end())) return;
  if (items.size() <= few) return std::sort(items.begin(), items.end());
  WordRange range;
  for (const Item& item : items) range.add({item.word, item.word});
  const auto each_item = [&](auto use) {
    parallel_ranges(context, items.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) use(i);
    });
  };
  const auto shift = std::bit_width(range.span() / (items.size() / 2));
  const std::size_t buckets = (range.span() >> shift) + 1;
  RowGroups groups;
  {
    const auto ids = context.allocate<RowId>(items.size());
    each_item([&](std::size_t i) {
      ids[i] = static_cast<RowId>((static_cast<std::uint64_t>(items[i].word) - range.min) >> shift);
    });
    groups = group_rows(context, ids, buckets);
  }
  {
    const auto copy = context.allocate<Item>(items.size());
    each_item([&](std::size_t i) { copy[i] = items[i]; });
    each_item([&](std::size_t i) { items[i] = copy[groups.rows[i]]; });
    groups.rows = {};
  }
  parallel_ranges(context, buckets, morsel_rows / 4, [&](std::size_t first, std::size_t count) {
    for (std::size_t b = first; b < first + count; ++b) {
      sort_items(context, items.subspan(groups.starts[b], groups.starts[b + 1] - groups.starts[b]));
    }
  });
}

/// Sorted rows that are equal up to some word of some column.
struct Tie {
  std::size_t first, size;
  std::size_t column = 0;
  std::size_t step = 0;  ///< 0 asks which are NULL. Each later step takes one word.
};

/// A text's words have this many bytes, above the count of those left.
constexpr std::size_t text_step = 7;

class Sorter {
 public:
  Sorter(const Context& context, const KeyColumns& keys)
      : context_(context),
        keys_(keys),
        items_(context.allocate<Item>(keys.rows)),
        starts_(context.allocate<std::uint8_t>(keys.rows)) {
    for (const Column& column : keys.columns) {
      first_steps_.push_back(std::ranges::any_of(column.chunks, may_have_nulls) ? 0 : 1);
    }
  }

  SortedRows run() {
    for (std::size_t i = 0; i < keys_.rows; ++i) items_[i].row = static_cast<RowId>(i);
    fill_mask(context_, starts_, false);
    if (keys_.rows > 0) {
      starts_[0] = 1;
      settle({0, keys_.rows, 0, first_steps_[0]});
    }
    const auto rows = context_.allocate<RowId>(keys_.rows);
    std::ranges::transform(items_, rows.data(), &Item::row);
    return {rows, select_mask(context_, starts_, true)};
  }

 private:
  void read_words(const Tie& tie, std::span<Item> items) const {
    RowId rows[block_rows];
    std::ranges::transform(items, rows, &Item::row);
    const ColumnReader& reader = keys_.readers[tie.column];
    Values values;
    reader.read({rows, items.size()}, values);
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (tie.step == 0) {
        items[i].word = values.status_at(i);
      } else if (reader.domain().kind != Domain::Kind::text) {
        items[i].word = values.words[tie.step - 1][i];
      } else {
        const std::size_t skip = (tie.step - 1) * text_step;
        const Text rest{values.texts[i].data + skip, values.texts[i].size - skip};
        const std::uint64_t left = std::min(rest.size, text_step + 1);
        items[i].word = unsigned_word((leading_bytes(rest) & ~std::uint64_t{255}) | left);
      }
    }
  }

  /// What may still part rows that had this word at the tie's step. Absent if their keys are equal.
  std::optional<Tie> next(Tie tie, Word word) const {
    const Domain domain = keys_.readers[tie.column].domain();
    const bool more = tie.step == 0                       ? word == exact
                      : domain.kind == Domain::Kind::text ? (word & 255) > Word{text_step}
                                                          : std::cmp_less(tie.step, domain.words);
    if (more) return Tie{tie.first, tie.size, tie.column, tie.step + 1};
    if (++tie.column == first_steps_.size()) return std::nullopt;
    return Tie{tie.first, tie.size, tie.column, first_steps_[tie.column]};
  }

  /// Sorts a tie by its word, and calls `use` for each tie that remains. A large one is shared out
  /// among threads.
  void split(const Tie& tie, FunctionRef<void(const Tie&)> use) const {
    const std::span items(&items_[tie.first], tie.size);
    parallel_ranges(context_, tie.size, morsel_rows, [&](std::size_t start, std::size_t rows) {
      for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
        read_words(tie, items.subspan(first, count));
      });
    });
    sort_items(context_, items);
    for (std::size_t first = 0, end = 0; first < tie.size; first = end) {
      while (end < tie.size && items[end].word == items[first].word) ++end;
      starts_[tie.first + first] = 1;
      if (end - first == 1) continue;
      const Tie part{tie.first + first, end - first, tie.column, tie.step};
      if (const auto rest = next(part, items[first].word)) use(*rest);
    }
  }

  void settle_small(const Tie& whole, std::vector<Tie>& pending) const {
    for (pending = {whole}; !pending.empty();) {
      const Tie tie = pending.back();
      pending.pop_back();
      split(tie, [&](const Tie& rest) { pending.push_back(rest); });
    }
  }

  /// Small ties wait until there are enough to keep every thread busy.
  void settle(const Tie& whole) const {
    std::vector<Tie> large{whole};
    std::vector<Tie> small;
    const auto settle_waiting = [&] {
      const std::size_t step = small.size() / 64 + 1;
      parallel_ranges(context_, small.size(), step, [&](std::size_t first, std::size_t count) {
        std::vector<Tie> pending;
        for (const Tie& tie : std::span(&small[first], count)) settle_small(tie, pending);
      });
      small.clear();
    };
    while (!large.empty()) {
      const Tie tie = large.back();
      large.pop_back();
      split(tie, [&](const Tie& rest) {
        (rest.size > morsel_rows ? large : small).push_back(rest);
        if (small.size() == 8192) settle_waiting();
      });
    }
    settle_waiting();
  }

  const Context& context_;
  const KeyColumns& keys_;
  std::vector<std::size_t> first_steps_;  ///< By column.
  Buffer<Item> items_;
  Mask starts_;
};

}  // namespace

SortedRows sort_keys(const Context& context, const KeyColumns& keys) {
  return Sorter(context, keys).run();
}

}  // namespace rabbet::cpu

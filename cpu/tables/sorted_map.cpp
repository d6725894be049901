#include "cpu/tables/sorted_map.hpp"

#include <algorithm>
#include <utility>

#include "cpu/keys/compare.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

/// Room for `count` words and at least one more, in whole nodes. No word is above the padding.
Buffer<Word> allocate_level(const Context& context, std::size_t count) {
  auto level = context.allocate<Word>(round_up(count + 1, node_words));
  std::fill(level.data() + count, level.end(), greatest_word);
  return level;
}

}  // namespace

/// The leading key columns of a batch, and one block of them as codes.
struct SortedMap::Query {
  const SimdTable& simd;
  std::vector<ColumnReader> readers;
  std::size_t first = 0, size = 0;
  OrderedBlock block;

  Query(const Context& context, const SortedMap& map, const Batch& keys)
      : simd(simd_table(context)) {
    readers.reserve(keys.columns.size());
    for (std::size_t c = 0; c < keys.columns.size(); ++c) {
      readers.emplace_back(keys.columns[c], map.keys_->readers[c].domain());
    }
  }

  void encode(const OrderCodec& codec, std::size_t from, std::size_t count, Status past) {
    first = from;
    size = count;
    const auto read = [&](std::size_t c, Values& values) { readers[c].read(from, count, values); };
    codec.encode(readers.size(), count, past, read, block);
  }
};

SortedMap::SortedMap(const Context& context, std::shared_ptr<const KeyColumns> keys,
                     std::vector<ColumnOrder> orders, Buffer<RowId> rows, const Selection& starts,
                     Search search)
    : keys_(std::move(keys)),
      orders_(std::move(orders)),
      codec_(context, *keys_, orders_),
      count_(starts.size),
      groups_{.rows = std::move(rows)} {
  if (count_ < keys_->rows) {
    groups_.starts = context.allocate<RowId>(count_ + 1);
    write_rows(context, starts, 0, groups_.starts);
    groups_.starts[count_] = static_cast<RowId>(keys_->rows);
    const RowId* at = groups_.starts.data();
    RowId most = 0, heaviest = 0;
    for (std::size_t rank = 0; rank < count_; ++rank)
      most = std::max(most, at[rank + 1] - at[rank]);
    while (at[heaviest + 1] - at[heaviest] < most) ++heaviest;
    groups_.heaviest = {first_row(heaviest), most};
  }
  encode_keys(context, search);
  if (search == Search::tree) build_tree(context);
}

void SortedMap::encode_keys(const Context& context, Search search) {
  const bool as_they_lie = groups_.starts.empty() && groups_.rows.empty();
  const auto encode = [&](std::size_t first, std::size_t count, OrderedBlock& block) {
    RowId rows[block_rows];
    for (std::size_t i = 0; !as_they_lie && i < count; ++i) {
      rows[i] = first_row(static_cast<RowId>(first + i));
    }
    const auto read = [&](std::size_t c, Values& values) {
      const ColumnReader& reader = keys_->readers[c];
      as_they_lie ? reader.read(first, count, values) : reader.read({rows, count}, values);
    };
    codec_.encode(orders_.size(), count, below, read, block);
  };
  if (search == Search::merge && as_they_lie && count_ > 0 && orders_.size() == 1) {
    const std::vector<Array>& chunks = keys_->columns[0].chunks;
    OrderedBlock block;
    encode(0, 1, block);
    const bool own_words = chunks[0].length == count_ && chunks[0].type->layout == Layout::fixed &&
                           block.codes == chunks[0].values<Word>().data();
    if (own_words) return void(codes_ = block.codes);
  }
  Word* codes = levels_.emplace_back(allocate_level(context, count_)).data();
  parallel_ranges(context, count_, morsel_rows, [&](std::size_t start, std::size_t size) {
    OrderedBlock block;
    for_each_block(start, size, [&](std::size_t first, std::size_t count) {
      encode(first, count, block);
      std::copy_n(block.codes, count, codes + first);
    });
  });
  codes_ = codes;
}

void SortedMap::build_tree(const Context& context) {
  while (levels_.back().size() > node_words) {
    const Word* children = levels_.back().data();
    const std::size_t count = levels_.back().size() / node_words - 1;  // The last ends in padding.
    const Buffer<Word>& level = levels_.emplace_back(allocate_level(context, count));
    for (std::size_t i = 0; i < count; ++i) level[i] = children[(i + 1) * node_words - 1];
  }
  for (const Buffer<Word>& level : levels_) tree_.levels[tree_.height++] = level.data();
}

std::size_t SortedMap::bytes() const {
  std::size_t total = groups_.starts.empty() ? groups_.rows.size() * sizeof(RowId) : 0;
  for (const Buffer<Word>& level : levels_) total += level.size() * sizeof(Word);
  return total;
}

void SortedMap::search(const Query& query, const Word* codes, RowId* ranks) const {
  if (tree_.height > 0) return query.simd.search.in_tree(tree_, codes, query.size, ranks);
  query.simd.search.in_run(codes_, count_, codes, query.size, ranks);
}

/// The codes that are less than each of the query's; where `after` is set, those equal too.
void SortedMap::search_after(const Query& query, const bool* after, RowId* ranks) const {
  const Word* codes = query.block.codes;
  Word wanted[block_rows];
  for (std::size_t i = 0; i < query.size; ++i) {
    wanted[i] = codes[i] + (after[i] && codes[i] != greatest_word ? 1 : 0);
  }
  search(query, wanted, ranks);
  for (std::size_t i = 0; i < query.size; ++i) {
    if (after[i] && codes[i] == greatest_word) ranks[i] = static_cast<RowId>(count_);
  }
}

/// The sign of each asked row's key against that of a row here, in this map's order.
void SortedMap::compare_keys(const Query& query, std::span<const RowId> asked,
                             std::span<const RowId> rows, std::int8_t* signs) const {
  std::fill_n(signs, rows.size(), 0);
  Values theirs, ours;
  for (std::size_t c = 0; c < query.readers.size(); ++c) {
    query.readers[c].read(asked, theirs);
    keys_->readers[c].read(rows, ours);
    std::int8_t column[block_rows];
    compare(keys_->readers[c].domain(), theirs, ours, column);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool one_null = column[i] == only_a_null || column[i] == only_b_null;
      const bool reversed = one_null ? orders_[c].nulls_first : orders_[c].descending;
      if (signs[i] == 0) signs[i] = static_cast<std::int8_t>(reversed ? -column[i] : column[i]);
    }
  }
}

/// Ranks keys that may share their codes with others, by binary searches on the values themselves.
void SortedMap::settle_ties(const Query& query, Status end, RowId* ranks, bool* equal) const {
  RowId highs[block_rows];
  search(query, query.block.codes, ranks);
  std::fill_n(equal, query.size, true);
  search_after(query, equal, highs);
  std::fill_n(equal, query.size, false);

  RowId open[block_rows];
  std::size_t count = 0;
  for (RowId i = 0; i < query.size; ++i) {
    open[count] = i;
    count += ranks[i] < highs[i] ? 1 : 0;
  }
  const auto middle = [&](RowId i) { return ranks[i] + (highs[i] - ranks[i]) / 2; };
  while (count > 0) {
    RowId asked[block_rows];
    RowId rows[block_rows];
    for (std::size_t k = 0; k < count; ++k) {
      asked[k] = static_cast<RowId>(query.first + open[k]);
      rows[k] = first_row(middle(open[k]));
    }
    std::int8_t signs[block_rows];
    compare_keys(query, {asked, count}, {rows, count}, signs);
    std::size_t still = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const RowId i = open[k];
      const RowId at = middle(i);
      const bool later = signs[k] > 0 || (signs[k] == 0 && end == above);
      equal[i] |= signs[k] == 0;
      (later ? ranks[i] : highs[i]) = later ? at + 1 : at;
      open[still] = i;
      still += ranks[i] < highs[i] ? 1 : 0;
    }
    count = still;
  }
}

void SortedMap::find(const Context& context, const Batch& keys, RowId* ids) const {
  if (count_ == 0) return void(std::fill_n(ids, keys.rows, no_row));
  Query query(context, *this, keys);
  for_each_block(0, keys.rows, [&](std::size_t first, std::size_t count) {
    query.encode(codec_, first, count, below);
    const OrderedBlock& block = query.block;
    RowId* ranks = ids + first;
    if (codec_.decides(orders_.size())) {
      search(query, block.codes, ranks);
      const Word* codes = codes_;
      const auto last = static_cast<RowId>(count_ - 1);
      for (std::size_t i = 0; i < count; ++i) {
        const RowId rank = std::min(ranks[i], last);
        ranks[i] = rank | (RowId{codes[rank] == block.codes[i]} - 1);
      }
      if (block.places != nullptr) query.simd.reject(block.places, count, ranks);
    } else {
      bool equal[block_rows];
      settle_ties(query, below, ranks, equal);
      for (std::size_t i = 0; i < count; ++i) ranks[i] |= RowId{equal[i]} - 1;
    }
    if (!groups_.starts.empty() || groups_.rows.empty()) return;
    for (std::size_t i = 0; i < count; ++i) {
      const RowId missed = -RowId{ranks[i] == no_row};
      ranks[i] = groups_.rows[ranks[i] & ~missed] | missed;
    }
  });
}

void SortedMap::locate(const Context& context, const Batch& keys, Status end,
                       RowId* positions) const {
  Query query(context, *this, keys);
  for_each_block(0, keys.rows, [&](std::size_t first, std::size_t count) {
    query.encode(codec_, first, count, end);
    RowId* ranks = positions + first;
    bool flags[block_rows];
    if (codec_.decides(keys.columns.size())) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint8_t place = query.block.place_at(i);
        flags[i] = (place == exact ? std::uint8_t{end} : place) == above;
      }
      search_after(query, flags, ranks);
    } else {
      settle_ties(query, end, ranks, flags);
    }
    for (std::size_t i = 0; i < count; ++i) ranks[i] = position(ranks[i]);
  });
}

}  // namespace rabbet::cpu

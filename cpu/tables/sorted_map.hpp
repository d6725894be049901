#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/context.hpp"
#include "cpu/keys/order_codec.hpp"
#include "cpu/tables/key_map.hpp"
#include "cpu/tables/row_groups.hpp"

namespace rabbet::cpu {

/// Finds keys, NULL being one, among the codes of the distinct keys in order. A key's id is its
/// rank; where no key repeats, it is its row.
class SortedMap final : public KeyMap {
 public:
  enum class Search : std::uint8_t {
    tree,   ///< For keys in any order.
    merge,  ///< Right for any, but quick only for sorted ones. It needs no tree.
  };

  /// `rows` are in the given order of their keys; empty if the table itself is. `starts` tells
  /// where each key begins among them.
  SortedMap(const Context& context, std::shared_ptr<const KeyColumns> keys,
            std::vector<ColumnOrder> orders, Buffer<RowId> rows, const Selection& starts,
            Search search);

  void find(const Context& context, const Batch& keys, RowId* ids) const override;
  std::size_t bytes() const override;

  /// Where, in `groups().rows`, the rows that begin with each key start (`below`) or end (`above`).
  /// The batch has at least the first key column.
  void locate(const Context& context, const Batch& keys, Status end, RowId* positions) const;

  std::size_t keys() const { return count_; }
  /// Has no `starts` if no key repeats.
  const RowGroups& groups() const { return groups_; }

 private:
  struct Query;

  RowId position(RowId rank) const { return groups_.starts.empty() ? rank : groups_.starts[rank]; }
  RowId first_row(RowId rank) const {
    return groups_.rows.empty() ? position(rank) : groups_.rows[position(rank)];
  }

  void encode_keys(const Context& context, Search search);
  void build_tree(const Context& context);
  void search(const Query& query, const Word* codes, RowId* ranks) const;
  void search_after(const Query& query, const bool* after, RowId* ranks) const;
  void settle_ties(const Query& query, Status end, RowId* ranks, bool* equal) const;
  void compare_keys(const Query& query, std::span<const RowId> asked, std::span<const RowId> rows,
                    std::int8_t* signs) const;

  std::shared_ptr<const KeyColumns> keys_;
  std::vector<ColumnOrder> orders_;
  OrderCodec codec_;
  std::size_t count_;
  RowGroups groups_;
  const Word* codes_ = nullptr;       ///< In `levels_`, or else in the column itself.
  std::vector<Buffer<Word>> levels_;  ///< The codes, then any tree above them.
  SearchTree tree_;
};

}  // namespace rabbet::cpu

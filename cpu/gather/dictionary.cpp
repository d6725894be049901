// Dictionary arrays. Codes are gathered like integers, and then checked or translated.

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cpu/gather/slot_gather.hpp"
#include "cpu/gather/value_set.hpp"

namespace rabbet::cpu {
namespace {

/// Replaces each number, all below `limit` or `no_row`, by its rank among those that occur. Returns
/// the ones that occur, ascending.
Buffer<RowId> renumber(const Context& context, const Buffer<RowId>& numbers, std::size_t limit) {
  const auto used = context.allocate<RowId>(numbers.size());
  RowId* end = used.data();
  if (limit / 16 > numbers.size()) {
    end = std::remove_copy(numbers.begin(), numbers.end(), used.data(), no_row);
    std::sort(used.data(), end);
    end = std::unique(used.data(), end);
    for (RowId& number : numbers) {
      if (number == no_row) continue;
      number = static_cast<RowId>(std::lower_bound(used.data(), end, number) - used.data());
    }
  } else {
    const auto ranks = context.allocate<RowId>(limit + 1);
    const auto rank = [&](RowId number) -> RowId& { return ranks[RowId{number + 1}]; };
    std::ranges::fill(ranks, no_row);
    for (const RowId number : numbers) rank(number) = number;
    for (RowId number = 0; number < limit; ++number) {
      if (rank(number) == no_row) continue;
      rank(number) = static_cast<RowId>(end - used.data());
      *end++ = number;
    }
    for (RowId& number : numbers) number = rank(number);
  }
  return used.slice(0, static_cast<std::size_t>(end - used.data()));
}

class DictionaryGather final : public SlotGather {
 public:
  DictionaryGather(const Context& context, Column column, Dictionaries dictionaries)
      : SlotGather(std::move(column)), capacity_(code_capacity(*source_.type())) {
    const bool whole = dictionaries == Dictionaries::whole || source_.type()->ordered;
    Column distinct = find_dictionaries(context);
    const bool single = distinct.chunks.size() == 1;
    if (whole && single && is_owned(distinct.chunks[0])) {
      shared_ = std::move(distinct.chunks[0]);
      return;
    }
    if (size_ > max_rows) throw OverflowError("a dictionary has too many values to copy");
    values_ = make_layout_gather(context, std::move(distinct), dictionaries);
    if (!whole || (!single && size_ > capacity_)) return;
    try {
      shared_ = values_->take(context, single ? Selection::run(0, size_) : Selection::list(rows_));
      values_.reset();
      rows_ = {};
    } catch (const ChunkTooLarge&) {
      // Each result gets the part that it uses.
    }
  }

  Array copy(const Context& context, const Ranges& rows) const override {
    const Bitmap validity = nulls_.validity(context, rows);
    return assemble(context, rows.rows(), validity, slots_.gather(context, rows), [&](auto visit) {
      rows.for_each_row([&](std::size_t i, std::size_t chunk, std::size_t) { visit(i, chunk); });
    });
  }

  Array from_slots(const Context& context, const Selection& rows, const Bitmap& validity,
                   const Buffer<std::byte>& slots) const override {
    return assemble(context, rows.size, validity, slots, [&](auto visit) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        visit(i, source_.locate(readable(rows.rows[i])).chunk);
      }
    });
  }

 private:
  /// The chunks' dictionaries, less those that repeat the one before, or one in the same memory.
  /// Numbers their values if there are several.
  Column find_dictionaries(const Context& context) {
    Column distinct(source_.type()->children[0].type, {});
    std::vector<std::size_t> positions;
    std::unordered_map<const void*, std::size_t> chunk_at;
    for (const Array& chunk : source_.chunks()) {
      const Array& values = chunk.children[0];
      const std::size_t index = positions.size();
      std::size_t twin = index - 1;
      if (index > 0 && values.buffers.size() > 1) {
        const auto [entry, is_new] = chunk_at.emplace(values.buffers[1], index);
        if (!is_new) twin = std::exchange(entry->second, index);
      }
      if (index > 0 && same_values(source_[twin].children[0], values)) {
        positions.push_back(positions[twin]);
      } else {
        positions.push_back(distinct.chunks.size());
        distinct.chunks.push_back(values);
      }
    }
    size_ = distinct.rows();
    if (distinct.chunks.size() < 2) return distinct;
    ValueSet set(context);
    std::vector<Buffer<RowId>> numbers;
    for (const Array& values : distinct.chunks) numbers.push_back(set.add(values));
    for (const std::size_t position : positions) numbers_.push_back(numbers[position]);
    rows_ = set.first_rows();
    size_ = rows_.size();
    return distinct;
  }

  /// `for_each_chunk(visit)` calls `visit(i, chunk)` for each row.
  template <class ForEachChunk>
  Array assemble(const Context& context, std::size_t count, const Bitmap& validity,
                 const Buffer<std::byte>& slots, ForEachChunk for_each_chunk) const {
    Array array = owning_array(source_.type(), count, validity, slots);
    with_unsigned(source_.type()->width, [&]<class Code>(Code) {
      const std::span codes(reinterpret_cast<Code*>(slots.data()), count);
      if (numbers_.empty()) check(codes, validity);
      if (numbers_.empty() && shared_) return array.children.push_back(*shared_);
      const auto numbers = context.allocate<RowId>(count);
      for_each_chunk([&](std::size_t i, std::size_t chunk) {
        numbers[i] = is_valid(validity.data(), i) ? number_of(chunk, codes[i]) : no_row;
      });
      array.children.push_back(shared_ ? *shared_ : keep_used(context, numbers));
      for (std::size_t i = 0; i < count; ++i) codes[i] = static_cast<Code>(readable(numbers[i]));
    });
    return array;
  }

  /// Zeroes the codes of NULLs, and checks the others. Read as unsigned, a negative code is past
  /// the type's capacity.
  template <class Code>
  void check(std::span<Code> codes, const Bitmap& validity) const {
    if (source_.has_validity()) {
      for_each_null(validity, codes.size(), [&](std::size_t i) { codes[i] = 0; });
    }
    if (size_ == 0) {
      const auto valid =
          validity.empty() ? codes.size() : count_bits(validity.data(), 0, codes.size());
      if (valid > 0) throw_bad_code(0);
      return;
    }
    const auto last = static_cast<Code>(std::min(size_, capacity_) - 1);
    Code beyond = 0;
    for (const Code code : codes) beyond |= code > last;
    if (beyond) throw_bad_code(size_);
  }

  RowId number_of(std::size_t chunk, std::size_t code) const {
    if (numbers_.empty()) return static_cast<RowId>(code);
    const Buffer<RowId>& numbers = numbers_[chunk];
    if (code >= std::min(numbers.size(), capacity_)) throw_bad_code(numbers.size());
    return numbers[code];
  }

  /// A dictionary of just these values. Turns their numbers into its codes.
  Array keep_used(const Context& context, const Buffer<RowId>& numbers) const {
    const Buffer<RowId> used = renumber(context, numbers, size_);
    check_codes(*source_.type(), used.size());
    if (!numbers_.empty()) {
      for (RowId& number : used) number = rows_[number];
    }
    return values_->take(context, Selection::sorted(used));
  }

  const std::size_t capacity_;
  std::size_t size_ = 0;  ///< How many numbers there are.
  std::vector<Buffer<RowId>>
      numbers_;         ///< By chunk and code. Empty if codes are numbers as they are.
  Buffer<RowId> rows_;  ///< Where `values_` has each number, if they are not.
  GatherPtr values_;
  std::optional<Array> shared_;  ///< The dictionary of every result, if they have the same.
};

}  // namespace

GatherPtr make_dictionary_gather(const Context& context, Column column, Dictionaries dictionaries) {
  return std::make_unique<DictionaryGather>(context, std::move(column), dictionaries);
}

}  // namespace rabbet::cpu

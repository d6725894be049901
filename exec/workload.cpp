#include "rabbet/workload.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "core/allocate.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "kernels/bits.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

/// The standard fixes this engine's output, but not that of its distributions or its shuffle.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// `bound` is at most 2^64.
  std::uint64_t below(UInt128 bound) { return static_cast<std::uint64_t>(engine_() * bound >> 64); }
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  /// Permutes the whole runs of `run` items.
  template <class T>
  void shuffle(std::span<T> items, std::size_t run) {
    for (std::size_t runs = items.size() / run; runs > 1; --runs) {
      T* last = &items[(runs - 1) * run];
      if (T* other = &items[below(runs) * run]; other != last) {
        std::swap_ranges(last, last + run, other);
      }
    }
  }

 private:
  std::mt19937_64 engine_;
};

/// A row's key as one number, and which of the right's keys that is.
struct Draw {
  std::uint64_t code;
  RowId key;  ///< `no_row` if it can match nothing.
};

void check(const Workload& w) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw ValueError(std::string("a workload's ") + rule);
  };
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  require(w.left_rows <= max_rows && w.right_rows <= max_rows, "rows must be below 2^32 - 1");
  require(w.key_columns >= 1 && w.key_columns <= 8, "key_columns must be from 1 to 8");
  require(w.text_length <= 1 << 20, "text_length must be at most 2^20");
  require(w.key_shift < (w.key_type == KeyType::int32 ? 32 : 64),
          "key_shift must be less than the key's bits");
  require(is_share(w.density), "density must be from 0 to 1");
  require(is_share(w.hit_rate), "hit_rate must be from 0 to 1");
  require(is_share(w.hot_share), "hot_share must be from 0 to 1");
  require(is_share(w.null_share), "null_share must be from 0 to 1");
  require(w.duplicates >= 1, "duplicates must be at least 1");
  require(w.skew >= 0 && w.skew <= 100, "skew must be from 0 to 100");
  require(w.payload_columns <= 1000, "payload_columns must be at most 1,000");
}

class Generator {
 public:
  explicit Generator(const Workload& workload)
      : w_(workload),
        random_(w_.seed),
        hot_rows_(static_cast<std::size_t>(w_.hot_share * static_cast<double>(w_.right_rows))),
        plain_keys_(std::max(1.0, static_cast<double>(w_.right_rows - hot_rows_) / w_.duplicates)),
        codes_(allocate<std::uint64_t>(budget_, plain_keys_ + (hot_rows_ > 0))) {
    place_keys();
  }

  WorkloadData run() {
    const Buffer<Draw> left = arrange(draw_left());
    const Buffer<Draw> right = arrange(draw_right());
    WorkloadData data{.left = make_table(left, "left_"),
                      .right = make_table(right, "right_"),
                      .options = {.how = w_.how}};
    for (std::size_t i = 0; i < w_.key_columns; ++i) {
      data.options.on.push_back(data.left.schema.fields[i].name);
    }
    count_matches(left, right, data);
    return data;
  }

 private:
  /// Cuts the range into one cell for each right key, and puts the key anywhere in its cell.
  void place_keys() {
    const std::size_t bits = (w_.key_type == KeyType::int32 ? 32 : 64) - w_.key_shift;
    const UInt128 capacity = UInt128{1} << bits;
    const UInt128 keys = codes_.size();
    if (2 * keys > capacity) {
      throw ValueError("a workload's " + format_count(codes_.size()) + " keys and their misses " +
                       "do not fit " + std::to_string(bits) + " bits");
    }
    const double wanted = w_.density > 0 ? static_cast<double>(keys) / w_.density : 0x1p64;
    range_ = std::min(capacity, static_cast<UInt128>(std::min(wanted, 0x1p64)));
    const bool has_gaps = range_ >= 2 * keys;
    if (!has_gaps) range_ = std::min(range_, capacity - keys);
    const auto highest = static_cast<std::uint64_t>(range_ + (has_gaps ? 0 : keys) - 1);
    column_bits_ = ceil_div(std::bit_width(highest) + w_.key_shift, w_.key_columns);
    for (std::size_t key = 0; key < codes_.size(); ++key) {
      codes_[key] = static_cast<std::uint64_t>(cell_start(key)) + random_.below(cell_size(key));
    }
  }

  UInt128 cell_start(std::size_t key) const { return range_ * key / codes_.size(); }
  UInt128 cell_size(std::size_t key) const { return cell_start(key + 1) - cell_start(key); }

  /// A code near this key's that no right row has.
  std::uint64_t miss(std::size_t key) {
    const UInt128 size = cell_size(key);
    if (size == 1) return static_cast<std::uint64_t>(range_) + key;
    const std::uint64_t code =
        static_cast<std::uint64_t>(cell_start(key)) + random_.below(size - 1);
    return code + (code >= codes_[key]);
  }

  /// Inverts the continuous form of Zipf's distribution.
  std::size_t draw_key() {
    if (w_.skew == 0) return random_.below(plain_keys_);
    const auto top = static_cast<double>(plain_keys_ + 1);
    const double u = random_.fraction();
    const double power = 1 - w_.skew;
    const double rank =
        power == 0 ? std::pow(top, u) : std::pow((std::pow(top, power) - 1) * u + 1, 1 / power);
    // A prime multiplier scatters the popular keys over the range.
    return (static_cast<std::size_t>(std::clamp(rank, 1.0, top - 1)) - 1) * 4'294'967'291U %
           plain_keys_;
  }

  Draw hit(std::size_t key) const { return {codes_[key], static_cast<RowId>(key)}; }

  Buffer<Draw> draw_left() {
    const auto draws = allocate<Draw>(budget_, w_.left_rows);
    for (Draw& draw : draws) {
      const std::size_t key = draw_key();
      draw = random_.fraction() < w_.hit_rate ? hit(key) : Draw{miss(key), no_row};
    }
    if (hot_rows_ > 0 && !draws.empty()) draws[0] = hit(plain_keys_);
    return draws;
  }

  Buffer<Draw> draw_right() {
    const auto draws = allocate<Draw>(budget_, w_.right_rows);
    for (std::size_t row = 0; row < draws.size(); ++row) {
      draws[row] = hit(row < hot_rows_ ? plain_keys_ : (row - hot_rows_) % plain_keys_);
    }
    return draws;
  }

  Buffer<Draw> arrange(Buffer<Draw> draws) {
    constexpr std::size_t cluster_rows = 3000;
    if (w_.order == RowOrder::shuffled) {
      random_.shuffle<Draw>(draws, 1);
      return draws;
    }
    // An integer that fills its column wraps to negative, and so sorts first.
    const std::size_t bits = w_.key_type == KeyType::int32 ? 32 : 64;
    const bool wraps = w_.key_type != KeyType::text && column_bits_ == bits;
    const std::uint64_t sign = wraps ? std::uint64_t{1} << (bits - 1 - w_.key_shift) : 0;
    std::ranges::sort(draws, {}, [sign](const Draw& draw) { return draw.code ^ sign; });
    if (w_.order == RowOrder::clustered) random_.shuffle<Draw>(draws, cluster_rows);
    return draws;
  }

  /// The bits of a code that go to one column. The first column takes the highest.
  std::uint64_t part(const Draw& draw, std::size_t column) const {
    const UInt128 shifted = UInt128{draw.code} << w_.key_shift;
    const UInt128 mask = (UInt128{1} << column_bits_) - 1;
    return static_cast<std::uint64_t>(shifted >> (w_.key_columns - 1 - column) * column_bits_ &
                                      mask);
  }

  template <class T, class ValueAt>
  Array integer_array(std::size_t rows, const ValueAt& value_at) const {
    const auto values = allocate<T>(budget_, rows);
    for (std::size_t row = 0; row < rows; ++row) values[row] = static_cast<T>(value_at(row));
    return Array::of(values);
  }

  /// Hexadecimal digits of one length, so that the text sorts as the numbers do.
  Array text_array(std::span<const Draw> draws, std::size_t column) const {
    const std::size_t digits = ceil_div(column_bits_, 4);
    const std::size_t length = std::max(digits, w_.text_length);
    const auto text = allocate<char>(budget_, draws.size() * length);
    std::memset(text.data(), 'k', text.size());
    for (std::size_t row = 0; row < draws.size(); ++row) {
      std::uint64_t value = part(draws[row], column);
      for (std::size_t i = 1; i <= digits; ++i, value /= 16) {
        text[(row + 1) * length - i] = "0123456789abcdef"[value % 16];
      }
    }
    const bool large = text.size() > std::numeric_limits<std::int32_t>::max();
    const auto offset_at = [length](std::size_t row) { return row * length; };
    const Array offsets = large ? integer_array<std::int64_t>(draws.size() + 1, offset_at)
                                : integer_array<std::int32_t>(draws.size() + 1, offset_at);
    return {.type = make_type(large ? "U" : "u"),
            .length = draws.size(),
            .buffers = {nullptr, offsets.buffers[1], text.data()},
            .owner = own_all({offsets.owner, text.owner()})};
  }

  Array key_array(std::span<const Draw> draws, std::size_t column) const {
    if (w_.key_type == KeyType::text) return text_array(draws, column);
    const auto value_at = [&](std::size_t row) { return part(draws[row], column); };
    return w_.key_type == KeyType::int32 ? integer_array<std::int32_t>(draws.size(), value_at)
                                         : integer_array<std::int64_t>(draws.size(), value_at);
  }

  void add_nulls(Array& array, std::span<Draw> draws) {
    const auto validity = allocate<std::uint8_t>(budget_, ceil_div(draws.size(), 8));
    std::ranges::fill(validity, 0xff);
    for (std::size_t row = 0; row < draws.size(); ++row) {
      if (random_.fraction() >= w_.null_share) continue;
      validity[row / 8] ^= 1U << row % 8;
      draws[row].key = no_row;
    }
    array.buffers[0] = validity.data();
    array.owner = own_all({array.owner, validity.owner()});
  }

  Table make_table(std::span<Draw> draws, const std::string& payload_prefix) {
    std::vector<std::pair<std::string, Column>> columns;
    for (std::size_t i = 0; i < w_.key_columns; ++i) {
      Array key = key_array(draws, i);
      if (w_.null_share > 0) add_nulls(key, draws);
      columns.emplace_back("key_" + std::to_string(i), std::move(key));
    }
    for (std::size_t i = 0; i < w_.payload_columns; ++i) {
      columns.emplace_back(
          payload_prefix + std::to_string(i),
          integer_array<std::int64_t>(draws.size(), [i](std::size_t row) { return row + i; }));
    }
    return Table::of(columns);
  }

  void count_matches(std::span<const Draw> left, std::span<const Draw> right,
                     WorkloadData& data) const {
    const auto copies = allocate<RowId>(budget_, codes_.size());
    std::ranges::fill(copies, 0);
    for (const Draw& draw : right) {
      if (draw.key != no_row) ++copies[draw.key];
    }
    data.matches = allocate<RowId>(budget_, left.size());
    for (std::size_t row = 0; row < left.size(); ++row) {
      data.matches[row] = left[row].key == no_row ? 0 : copies[left[row].key];
    }
    data.unmatched_right = right.size();
    for (const Draw& draw : left) {
      if (draw.key != no_row) data.unmatched_right -= std::exchange(copies[draw.key], 0);
    }
  }

  Workload w_;
  Random random_;
  BudgetPtr budget_ = std::make_shared<MemoryBudget>(available_memory());
  std::size_t hot_rows_;
  std::size_t plain_keys_;       ///< The hot key, if there is one, comes after these.
  Buffer<std::uint64_t> codes_;  ///< Of each right key, ascending.
  UInt128 range_ = 0;
  std::size_t column_bits_ = 0;
};

}  // namespace

WorkloadData generate(const Workload& workload) {
  check(workload);
  return Generator(workload).run();
}

}  // namespace rabbet

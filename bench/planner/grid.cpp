#include "bench/planner/grid.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <random>
#include <sstream>
#include <utility>

namespace rabbet::bench {
namespace {

constexpr double least_rows = 150'000, most_rows = 4'000'000;  // Of the larger side.
constexpr double most_result_values = 24'000'000;

// Nine ratios and eight kinds, taken in step, meet in every pair.
constexpr double ratios[] = {0.001, 0.01, 0.1, 0.33, 1, 3, 10, 100, 1000};
constexpr std::size_t kinds = 8;

/// The standard distributions differ between libraries, and a grid must not.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::uint64_t seed() { return random_(); }
  double fraction() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

 private:
  std::mt19937_64 random_;
};

Shape make_shape(std::size_t number, Dice& dice) {
  using enum RowOrder;
  const double larger = least_rows * std::pow(most_rows / least_rows, dice.fraction());
  const double ratio = ratios[number % std::size(ratios)];
  Shape shape{.swapped = dice.pick({false, false, true})};
  Workload& w = shape.workload;
  w.how = static_cast<JoinKind>(number % kinds);
  w.left_rows = static_cast<std::size_t>(larger * std::min(ratio, 1.0));
  w.right_rows = static_cast<std::size_t>(larger / std::max(ratio, 1.0));
  if (shape.swapped) std::swap(w.left_rows, w.right_rows);
  const int keys = dice.pick({0, 0, 0, 0, 0, 0, 0, 1, 2, 3});
  w.key_type = keys == 1 ? KeyType::int32 : keys == 2 ? KeyType::text : KeyType::int64;
  w.key_columns = keys == 3 ? 2 : 1;
  w.density = dice.pick({0.0, 0.0, 0.0, 1.0, 0.4, 0.05});
  w.hit_rate = dice.pick({1.0, 1.0, 0.9, 0.5, 0.1, 0.01});
  w.duplicates = dice.pick({1.0, 1.0, 1.0, 2.0, 5.0, 30.0});
  w.skew = dice.pick({0.0, 0.0, 0.0, 0.8, 1.2});
  w.order = dice.pick({shuffled, shuffled, shuffled, sorted, clustered});
  w.payload_columns = dice.pick<std::size_t>({0, 1, 1, 2, 5});
  w.seed = dice.seed();
  if (number % 7 == 0)
    shape.tail = dice.pick({Tail::skewed, Tail::skewed, Tail::shuffled, Tail::far});
  if (shape.tail == Tail::shuffled) w.order = sorted;
  if (shape.tail == Tail::far) w.density = 0.4;

  const double values = static_cast<double>(w.left_rows * (1 + 2 * w.payload_columns)) * w.hit_rate;
  if (w.how <= JoinKind::full)
    w.duplicates = std::min(w.duplicates, std::max(1.0, std::floor(most_result_values / values)));
  return shape;
}

/// Replaces the last rows of the larger side by those of a workload that differs in one way.
void add_tail(const Shape& shape, WorkloadData& data) {
  Workload other = shape.workload;
  const bool on_left = other.left_rows >= other.right_rows;
  Table& table = on_left ? data.left : data.right;
  const std::size_t rows = shape.tail == Tail::skewed ? table.rows() / 3 : 20;
  other.order = RowOrder::shuffled;
  other.left_rows = rows;
  if (shape.tail == Tail::far) other.density = 0;
  if (shape.tail == Tail::skewed) {
    other.skew = 1.5;
    other.hit_rate = on_left ? other.hit_rate : 0;  // Else two hot keys would multiply.
  }
  const Table drawn = generate(other).left;
  table = table.slice(0, table.rows() - rows);
  table.batches.insert(table.batches.end(), drawn.batches.begin(), drawn.batches.end());
}

}  // namespace

std::vector<Shape> make_grid(std::size_t count, std::uint64_t seed) {
  Dice dice(seed);
  std::vector<Shape> grid;
  grid.reserve(count);
  for (std::size_t number = 0; number < count; ++number) grid.push_back(make_shape(number, dice));
  return grid;
}

Tables generate(const Shape& shape) {
  WorkloadData data = generate(shape.workload);
  if (shape.tail != Tail::none) add_tail(shape, data);
  if (shape.swapped) std::swap(data.left, data.right);
  return {std::move(data.left), std::move(data.right), std::move(data.options)};
}

bool misleads(const Shape& shape) {
  return shape.tail != Tail::none || shape.workload.order != RowOrder::shuffled;
}

std::string describe(const Shape& shape) {
  constexpr const char* tails[] = {"", " tail=skewed", " tail=shuffled", " tail=far"};
  const Workload& w = shape.workload;
  std::ostringstream text;
  text << to_string(w.how) << ' ' << (shape.swapped ? w.right_rows : w.left_rows) << 'x'
       << (shape.swapped ? w.left_rows : w.right_rows) << (shape.swapped ? " swapped " : " ")
       << to_string(w.key_type) << '*' << w.key_columns << " density=" << w.density
       << " hits=" << w.hit_rate << " duplicates=" << w.duplicates << " skew=" << w.skew << ' '
       << to_string(w.order) << " payload=" << w.payload_columns
       << tails[static_cast<std::size_t>(shape.tail)];
  return text.str();
}

}  // namespace rabbet::bench

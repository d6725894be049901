#include "tests/cpp/support/random_keys.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace rabbet::test {

Value dense(std::uint64_t number) { return static_cast<std::int64_t>(number) - 3; }

Value sparse(std::uint64_t number) {
  const std::uint64_t product = number * 0xd1342543de82ef95;
  return static_cast<std::int64_t>(product ^ product >> 29);
}

Value high_bits(std::uint64_t number) { return static_cast<std::int64_t>(number << 40); }

Value short_text(std::uint64_t number) {
  return (number < 3 ? "" : std::to_string(number / 3 % 100'000)) + std::string(number % 3, '\0');
}

Value prefix_text(std::uint64_t number) { return "https://example.org/" + std::to_string(number); }

Value any_text(std::uint64_t number) {
  const std::size_t padding = number % 67;
  return std::string(padding / 2, 'a') + std::to_string(number / 67) +
         std::string(padding - padding / 2, 'z');
}

Values spell(std::size_t rows, const std::function<Value(std::size_t row)>& value_at) {
  Values values(rows);
  for (std::size_t row = 0; row < rows; ++row) values[row] = value_at(row);
  return values;
}

Values draw(const Draws& draws, Random& random) {
  std::bernoulli_distribution is_null(draws.null_share);
  return spell(draws.rows, [&](std::size_t) {
    return is_null(random) ? null : draws.spelling(draws.first + random() % draws.keys);
  });
}

Values draw_from(const Values& pool, std::size_t rows, Random& random) {
  return spell(rows, [&](std::size_t) { return pool[random() % pool.size()]; });
}

Values integer_limits(std::string_view format) {
  const Int128 count = Int128{1} << 8 * make_type(format)->width;
  const Int128 least = std::isupper(format[0]) != 0 ? 0 : -count / 2;
  Values values;
  for (const int bits : {0, 7, 8, 15, 16, 31, 32, 63, 64}) {
    const Int128 power = Int128{1} << bits;
    for (const Int128 value : {-power, power - 1, power}) {
      if (value >= least && value < least + count) values.emplace_back(value);
    }
  }
  return values;
}

Values sorted(Values values) {
  std::ranges::sort(values);
  return values;
}

Values clustered(Values values, Random& random) {
  constexpr std::size_t run = 300;
  std::ranges::sort(values);
  for (std::size_t runs = values.size() / run; runs > 1; --runs) {
    Value* last = &values[(runs - 1) * run];
    std::swap_ranges(last, last + run, &values[random() % (runs - 1) * run]);
  }
  return values;
}

}  // namespace rabbet::test

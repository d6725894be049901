#include "tests/cpp/support/key_shapes.hpp"

#include <cmath>

#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

Values joined(Values values, const Values& more) {
  values.insert(values.end(), more.begin(), more.end());
  return values;
}

KeyPart part(const char* format, const char* other, const Spelling& spelling, std::size_t keys,
             const Values& strangers = {}) {
  return {format, spell(keys, [&](std::size_t i) { return spelling(i + 1); }), other,
          joined(spell(keys + 2, spelling), strangers)};
}

KeyPart limits(const char* format, const char* other) {
  return {format, integer_limits(format), other, integer_limits(other)};
}

}  // namespace

std::vector<KeyShape> key_shapes() {
  const Values reals = {0.0, -0.0, 1.5, -2.0, 3.0, 0x1p54, HUGE_VAL, -HUGE_VAL, std::nan("")};
  const Values odd_texts = {"", "\xff\xff", std::string(1, '\0'), "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"};
  const std::int64_t big = std::int64_t{1} << 54;
  const Spelling wide = [](std::uint64_t n) { return Value((Int128{n % 5} - 2) * big * big + n); };
  const Spelling eight = [](std::uint64_t n) {
    return Value(std::to_string(n * 9'999'991 % 89'999'999 + 10'000'000));
  };
  const KeyPart small = part("c", "g", dense, 5, {-2.5, 0.5, 1e30, -1e30, std::nan("")});
  const KeyPart in_prefix = part("u", "vu", prefix_text, 40,
                                 joined(odd_texts, {prefix_text(1).bytes().substr(0, 9),
                                                    prefix_text(3).bytes() + "0000000000"}));
  return {
      {part("l", "l", sparse, 300)},
      {part("i", "l", dense, 3000, {INT64_MIN, INT64_MAX})},
      {limits("l", "L")},
      {limits("L", "c")},
      {small},
      {{"g", reals, "l", {0, 1, 2, 3, -2, big, big + 1, big - 1, INT64_MAX, INT64_MIN}}},
      {{"g", reals, "f", reals}},
      {{"b", {0, 1}, "b", {0, 1}}},
      {{"n", {null}, "l", {1, 2}}},
      {{"u", odd_texts, "n", {null}}},
      {part("d:38,0", "d:38,0", wide, 40)},
      {part("u", "U", short_text, 60, odd_texts)},
      {part("z", "vz", eight, 60, joined(odd_texts, {eight(2).bytes() + "x"}))},
      {in_prefix},
      {part("s/u", "u", any_text, 200, odd_texts)},
      {small, part("s", "i", dense, 30, {70'000, -70'000})},
      {limits("i", "l"), limits("I", "l")},
      {small, part("l", "l", sparse, 20), small},
      {part("l", "l", sparse, 8), part("u", "s/u", any_text, 20)},
      {in_prefix, small},
      {part("vu", "u", any_text, 6), part("u", "u", short_text, 6), small},
  };
}

std::string describe(const KeyShape& shape) {
  std::string text = "keys";
  for (const KeyPart& each : shape)
    text += std::string(" ") + each.format + '~' + each.other_format;
  return text;
}

std::vector<Values> draw_rows(const KeyShape& shape, bool other, std::size_t rows,
                              double null_share, Random& random) {
  std::bernoulli_distribution is_null(null_share);
  std::vector<Values> drawn(rows);
  for (Values& row : drawn) {
    for (const KeyPart& each : shape) {
      const Values& pool = other ? each.other_pool : each.pool;
      row.push_back(is_null(random) ? null : pool[random() % pool.size()]);
    }
  }
  return drawn;
}

Table shaped_table(const KeyShape& shape, bool other, const std::vector<Values>& rows,
                   std::size_t columns, Random& random) {
  std::vector<Column> made;
  made.reserve(columns);
  for (std::size_t c = 0; c < columns; ++c) {
    const Values values = spell(rows.size(), [&](std::size_t row) { return rows[row][c]; });
    made.push_back(make_chunks(other ? shape[c].other_format : shape[c].format, values, random));
  }
  return key_table(made);
}

}  // namespace rabbet::test

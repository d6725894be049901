#include <algorithm>
#include <numeric>
#include <thread>

#include "rabbet/kernels.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

/// Every table that suits the keys, the one chosen without hints included.
std::vector<BuildOptions> table_choices(const RunOptions& machine, bool dense_keys) {
  const BuildOptions plain = {.hints = machine.hints, .resources = machine.resources};
  std::vector<BuildOptions> choices(dense_keys ? 4 : 3, plain);
  choices[1].hints.strategy = choices[2].hints.strategy = Strategy::hash;
  choices[2].hints.bloom_filter = true;
  if (dense_keys) choices[3].hints.strategy = Strategy::direct;
  return choices;
}

void expect_probes(const JoinTable& table, const Table& keys, std::size_t limit,
                   const RowPairs& expected) {
  std::vector<RowId> probe_rows;
  std::vector<RowId> build_rows;
  std::uint64_t announced = 0;
  RowId first = 0;
  for (const Batch& batch : keys.batches) {
    Probe probe = table.probe(batch);
    announced += probe.size();
    for (Pairs pairs; pairs = probe.next(limit), !pairs.probe.empty();) {
      ASSERT_LE(pairs.probe.size(), limit);
      for (const RowId row : pairs.probe) probe_rows.push_back(first + row);
      build_rows.insert(build_rows.end(), pairs.build.begin(), pairs.build.end());
    }
    first += batch.rows;
  }
  EXPECT_EQ(announced, expected.size());
  EXPECT_TRUE(same_pairs(probe_rows, build_rows, expected, Order::left));
}

void expect_contains(const JoinTable& table, const Table& keys, const RowPairs& expected) {
  std::vector<RowId> kept;
  RowId row = 0;
  for (const Batch& batch : keys.batches) {
    for (const std::uint8_t found : table.contains(batch)) {
      if (found != 0) kept.insert(kept.end(), found, row);
      ++row;
    }
  }
  EXPECT_EQ(row, keys.rows());
  EXPECT_TRUE(same_pairs(kept, {}, expected, Order::left)) << "contains";
}

void expect_tables(const Table& probe, const Table& build, const RunOptions& machine,
                   bool dense_keys, bool nulls_equal, std::size_t limit) {
  const ReferenceJoin reference(probe, build, {.on = names_of(build), .nulls_equal = nulls_equal});
  const RowPairs pairs = reference.rows(JoinKind::inner);
  const RowPairs kept = reference.rows(JoinKind::semi);
  for (BuildOptions options : table_choices(machine, dense_keys)) {
    options.nulls_equal = nulls_equal;
    const JoinTable table(build, options);
    EXPECT_EQ(table.strategy(), options.hints.strategy.value_or(table.strategy()));
    expect_probes(table, probe, limit, pairs);
    expect_contains(table, probe, kept);
    options.keys_only = true;
    expect_contains(JoinTable(build, options), probe, kept);
  }
}

TEST_P(EveryPath, JoinTableAroundVectorsAndBlocks) {
  for (const std::size_t rows : boundary_sizes) {
    for (const bool dense_keys : {true, false}) {
      const Spelling spelling = dense_keys ? dense : sparse;
      const Table build = key_table(
          {make_chunks("l", draw({1 + rows / 2, 1 + rows, spelling, 0.02}, random), random)});
      const Table probe =
          key_table({make_chunks("l", draw({rows, 2 + rows, spelling, 0.02}, random), random)});
      for_each_machine(rows, [&](const RunOptions& machine) {
        expect_tables(probe, build, machine, dense_keys, random() % 2 == 0, 1 + random() % 40);
      });
    }
  }
}

TEST_P(EveryPath, JoinTableServesProbesOfOtherTypes) {
  const auto column = [&](const char* format, const Spelling& spelling, std::size_t keys) {
    return make_chunks(format, draw({100, keys, spelling, 0.05}, random), random);
  };
  for_each_machine(0, [&](const RunOptions& machine) {
    const Table integers = key_table({column("s", dense, 50)});
    for (const char* format : {"c", "l", "g", "c/i"}) {
      expect_tables(key_table({column(format, dense, 100)}), integers, machine, true, false, 64);
    }
    expect_tables(key_table({column("vu", any_text, 30), column("l", dense, 3)}),
                  key_table({column("s/u", any_text, 20), column("i", dense, 3)}), machine, false,
                  true, 7);
  });
}

TEST_P(EveryPath, JoinTableOfManyRows) {
  const Table build = key_table({make_array("i", draw({310'000, 60'000, dense}, random))});
  const Table probe = key_table({int64s(draw({70'000, 200'000, dense, 0.01}, random))});
  for_each_machine(build.rows(), [&](const RunOptions& machine) {
    expect_tables(probe, build, machine, true, false, 50'000);
  });
}

TEST_P(EveryPath, ThreadsShareOneJoinTable) {
  std::vector<std::int64_t> keys(1'000'000);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<RowId> rows(keys.begin(), keys.end());
  // Each thread brings a type of its own, so that whatever a probe prepares is prepared at once.
  const std::vector<std::int32_t> narrow(keys.begin(), keys.end());
  const std::vector<double> reals(keys.begin(), keys.end());
  const Array probes[] = {Array::of(keys), Array::of(rows), Array::of(narrow), Array::of(reals)};
  for (const BuildOptions& options : table_choices({{.backend = GetParam().backend}}, true)) {
    const JoinTable table(keys, options);
    std::vector<std::jthread> threads;
    for (const Array& probe_keys : probes) {
      threads.emplace_back([&] {
        for (int round = 0; round < 3; ++round) {
          const Pairs pairs = table.probe(probe_keys).next(rows.size());
          EXPECT_TRUE(same_rows(pairs.probe, rows));
          EXPECT_TRUE(same_rows(pairs.build, rows));
        }
      });
    }
  }
}

TEST(JoinTable, CountsPairsWithoutWritingThem) {
  const std::vector<std::int64_t> keys(65'536, 7);
  Probe probe = JoinTable(keys).probe(Array::of(keys));
  EXPECT_EQ(probe.size(), 4'294'967'296U);
  EXPECT_EQ(probe.next(3).build[2], 2U) << "a probe keeps its table alive";
}

TEST(JoinTable, ABitmapIsFarSmallerThanAHashTable) {
  const Array keys = int64s(spell(100'000, dense));
  const JoinTable bitmap(keys, {.keys_only = true});
  EXPECT_EQ(bitmap.strategy(), Strategy::direct);
  EXPECT_LT(bitmap.bytes(), keys.length / 4);
  EXPECT_GT(JoinTable(keys, {.hints = {.strategy = Strategy::hash}}).bytes(), keys.length * 4);
}

TEST(JoinTable, RefusesMisuse) {
  const Array keys = int64s({1, INT64_MAX});
  const JoinTable table(keys);
  EXPECT_TRUE(throws<TypeError>([&] { table.probe(make_array("u", {"1"})); }, {"string", "int64"}));
  EXPECT_TRUE(throws<ValueError>([&] { table.probe(Batch{2, {keys, keys}}); }));
  EXPECT_TRUE(
      throws<ValueError>([&] { JoinTable(keys, {.keys_only = true}).probe(keys); }, {"keys_only"}));
  for (const Strategy strategy : {Strategy::direct, Strategy::merge}) {
    EXPECT_TRUE(throws<ValueError>([&] { JoinTable(keys, {.hints = {.strategy = strategy}}); },
                                   {to_string(strategy)}));
  }
}

}  // namespace
}  // namespace rabbet::test

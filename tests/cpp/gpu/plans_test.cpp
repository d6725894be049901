// What a plan on the GPU says of the host's part.

#include <algorithm>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

class DevicePlans : public Device {
 protected:
  Table make_table(std::size_t rows) {
    const TypePtr number = type_from("i");
    return Table::of({{"id", int64s(spell(rows, sparse))},
                      {"tag", make_chunks("s/u", draw({rows, 9, any_text}, random), random)},
                      {"runs", random_array(nested_type("+r", {number, number}), rows, random)},
                      {"items", random_array(nested_type("+l", {number}), rows, random)}});
  }

  static std::string on_host(const Plan& plan) {
    std::string names;
    for (const Step& step : plan.steps)
      names += step.label == "Gather on the host" ? step.detail : "";
    return names;
  }

  Plan last;
  const Resources noting{.on_plan = [this](const Plan& plan) { last = plan; }};
};

TEST_F(DevicePlans, EveryCallNamesItsNestedColumns) {
  const Table host = make_table(50), table = there(host);
  const Table ids = Table::of({{"id", int64s({sparse(3), sparse(1)})}});
  const JoinOptions by_id{.on = {"id"}, .resources = noting};
  const Index index(table, {"id"}, {.kind = IndexKind::sorted});
  const std::function<void()> calls[] = {
      [&] { join(table, ids, by_id); },
      [&] { last = explain(table, ids, by_id); },
      [&] { join_batches(table, ids, by_id).collect(); },
      [&] { last = distinct(table, {"tag"}).profile(); },
      [&] { distinct_batches(table, {"tag"}, {.resources = noting}).collect(); },
      [&] { last = top_k(table, {{"id"}}, 5).profile(); },
      [&] { index.lookup(ids, {.resources = noting}); },
      [&] { index.range(ids, std::nullopt, {.resources = noting}); }};
  for (const auto& call : calls) {
    last = {};
    call();
    EXPECT_EQ(on_host(last), "items") << last;
  }
  join_indices(table, ids, by_id);
  EXPECT_EQ(on_host(last), "");
  EXPECT_EQ(on_host(aggregate(table, {"tag", "runs"}, {{"n", AggregateFunction::count}}).profile()),
            "");
  EXPECT_EQ(on_host(join(host, ids, by_id).profile()), "");
}

TEST_F(DevicePlans, ACallThatSpillsHostDataNamesEveryColumn) {
  const Table host = make_table(20'000), ids = Table::of({{"id", host.column("id")}});
  const RunOptions run{{.backend = Backend::cuda}, {.device_memory_limit = 150'000}};
  const JoinOptions options{.on = {"id"}, .hints = run.hints, .resources = run.resources};
  EXPECT_EQ(on_host(join(host, ids, options).profile()), "id, tag, runs, items");
  EXPECT_EQ(on_host(distinct(host, {"id"}, run).profile()), "id, tag, runs, items");
  EXPECT_EQ(on_host(join(there(host), ids, options).profile()), "items");
}

}  // namespace
}  // namespace rabbet::test

#include "cpu/keys/compare.hpp"

#include <algorithm>
#include <utility>

#include "cpu/keys/columns.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {
namespace {

void apply_status(const Values& a, const Values& b, std::int8_t* signs) {
  if (a.status == nullptr && b.status == nullptr) return;
  for (std::size_t i = 0; i < a.size; ++i) {
    signs[i] = sign_with_status(signs[i], a.status_at(i), b.status_at(i));
  }
}

class ColumnFilter final : public PairFilter {
 public:
  ColumnFilter(Column build, Comparison op) : build_(std::move(build)), reader_(build_), op_(op) {}

  RowPairs filter(const Context& context, const Array& probe,
                  const RowPairs& pairs) const override {
    const ColumnReader probe_reader(probe, reader_.domain());
    const auto probe_rows = context.allocate<RowId>(pairs.size());
    const auto build_rows = context.allocate<RowId>(pairs.size());
    std::size_t kept = 0;
    Values a, b;
    for_each_block(0, pairs.size(), [&](std::size_t first, std::size_t count) {
      probe_reader.read(pairs.probe.slice(first, count), a);
      reader_.read(pairs.build.slice(first, count), b);
      std::int8_t signs[block_rows];
      compare(reader_.domain(), a, b, signs);
      for (std::size_t i = 0; i < count; ++i) {
        probe_rows[kept] = pairs.probe[first + i];
        build_rows[kept] = pairs.build[first + i];
        const bool known = a.status_at(i) != null_value && b.status_at(i) != null_value;
        kept += known && holds(op_, signs[i]) ? 1 : 0;
      }
    });
    if (kept == pairs.size()) return pairs;
    return {Selection::sorted(probe_rows.slice(0, kept)),
            Selection::list(build_rows.slice(0, kept))};
  }

 private:
  Column build_;
  ColumnReader reader_;
  Comparison op_;
};

}  // namespace

void compare(Domain domain, const Values& a, const Values& b, std::int8_t* __restrict signs) {
  const std::size_t size = a.size;
  if (domain.kind == Domain::Kind::text) {
    for (std::size_t i = 0; i < size; ++i) {
      signs[i] = static_cast<std::int8_t>(compare_text(a.texts[i], b.texts[i]));
    }
  } else {
    std::fill_n(signs, size, 0);
    for (int w = domain.words - 1; w >= 0; --w) {
      const Word* x = a.words[w];
      const Word* y = b.words[w];
      for (std::size_t i = 0; i < size; ++i) {
        const auto same = static_cast<std::int8_t>(x[i] == y[i] ? -1 : 0);
        signs[i] = static_cast<std::int8_t>((signs[i] & same) | three_way(x[i], y[i]));
      }
    }
  }
  apply_status(a, b, signs);
}

void mark_unequal(Domain domain, const Values& a, const Values& b, std::uint8_t* differ) {
  std::int8_t signs[block_rows];
  if (domain.kind == Domain::Kind::text) {
    for (std::size_t i = 0; i < a.size; ++i) signs[i] = same_text(a.texts[i], b.texts[i]) ? 0 : 1;
    apply_status(a, b, signs);
  } else {
    compare(domain, a, b, signs);
  }
  for (std::size_t i = 0, size = a.size; i < size; ++i) differ[i] |= signs[i] != 0 ? 1 : 0;
}

std::unique_ptr<PairFilter> make_pair_filter(Column build, Comparison op) {
  return std::make_unique<ColumnFilter>(std::move(build), op);
}

}  // namespace rabbet::cpu

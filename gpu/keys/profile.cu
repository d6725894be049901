#include <algorithm>
#include <vector>

#include "core/key_sample.hpp"
#include "gpu/keys/profile.cuh"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"

namespace rabbet::gpu {
namespace {

/// A `ColumnRange` without the common prefix of texts, which is not looked for.
struct Range {
  WordRange words[most_words];
  unsigned has_nulls = 0;

  RABBET_HOST_DEVICE static Range of(Domain domain, const Value& value) {
    Range range;
    range.has_nulls = value.status == exact ? 0 : 1;
    for (int w = 0; w < most_words && value.status == exact; ++w) {
      const Word word =
          domain.kind == Domain::Kind::text ? static_cast<Word>(value.text.size) : value.words[w];
      range.words[w] = {word, word};
    }
    return range;
  }

  RABBET_HOST_DEVICE void add(const Range& other) {
    for (int w = 0; w < most_words; ++w) words[w].add(other.words[w]);
    has_nulls |= other.has_nulls;
  }
};

KeyLayout layout_of(const KeyColumns& keys, const std::vector<Range>& ranges, bool nulls_equal) {
  std::vector<ColumnRange> columns(ranges.size());
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    columns[c].has_nulls = ranges[c].has_nulls != 0;
    std::ranges::copy(ranges[c].words, columns[c].words);
  }
  KeyLayout layout = choose_layout(keys.domains(), columns, nulls_equal);
  return layout.words == 1 ? layout : KeyLayout{.form = KeyLayout::Form::hashed};
}

Range measure(const Context& context, const DeviceColumn& source) {
  const ColumnView column = source.view;
  return reduce<Range>(context, source.rows, [=] RABBET_DEVICE(std::size_t row) {
    return Range::of(column.domain, column.read(row));
  });
}

/// One column of one sampled row.
struct Glimpse {
  Word words[most_words];
  std::uint64_t hash;
  std::uint32_t text_size;
  Status status;
  std::int8_t signs[2];  ///< Against the next sampled row, and against the next row.
};

std::vector<Glimpse> glimpse(const Context& context, const DeviceColumn& source,
                             const Buffer<RowId>& list) {
  const auto glimpses = make<Glimpse>(context.working, list.size());
  const ColumnView column = source.view;
  const RowId* picked = list.data();
  const std::size_t count = list.size();
  Glimpse* out = glimpses.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t i) {
    const Value value = column.read(picked[i]);
    Glimpse seen{{},
                 hash_value(0, column.domain, value),
                 static_cast<std::uint32_t>(value.text.size),
                 value.status,
                 {}};
    for (int w = 0; w < most_words; ++w) seen.words[w] = value.words[w];
    for (int k = 0; k < 2 && i + 1 < count; ++k) {
      seen.signs[k] =
          compare(column.domain, value, column.read(k == 0 ? picked[i + 1] : picked[i] + 1));
    }
    out[i] = seen;
  });
  return read_all(glimpses);
}

/// What the columns so far have shown of one sampled row.
struct SampledRow {
  bool has_null = false;
  bool differs[2] = {};
};

struct Directions {
  unsigned seen = 0;
  RABBET_HOST_DEVICE void add(Directions other) { seen |= other.seen; }
};

/// Compares each row that is not yet known to start a run with the row before.
Directions observe(const Context& context, ColumnView column, const Mask& starts) {
  std::uint8_t* changed = starts.data();
  return reduce<Directions>(context, starts.size(), [=] RABBET_DEVICE(std::size_t row) {
    if (changed[row] != 0) return Directions{};
    const std::int8_t sign = compare(column.domain, column.read(row - 1), column.read(row));
    changed[row] = sign != 0 ? 1 : 0;
    return Directions{seen_in(sign)};
  });
}

}  // namespace

KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal,
                      std::size_t size) {
  if (size == 0) return {.span = 0, .sorted = true};
  const Buffer<RowId> picked = spread_on_device(context, keys.rows, size);
  std::vector<SampledRow> rows(size);
  std::vector<std::uint64_t> hashes(size);
  std::vector<Range> ranges;
  bool sorted = true;
  for (const DeviceColumn& column : keys.columns) {
    Range& range = ranges.emplace_back();
    std::uint8_t seen = 0;
    std::size_t i = 0;
    for (const Glimpse& at : glimpse(context, column, picked)) {
      Value value{.text = {nullptr, at.text_size}, .status = at.status};
      std::ranges::copy(at.words, value.words);
      range.add(Range::of(column.view.domain, value));
      hashes[i] = hash_word(hashes[i], at.hash);
      SampledRow& row = rows[i++];
      row.has_null |= at.status != exact;
      for (int k = 0; k < 2; ++k) {
        if (!row.differs[k]) seen |= seen_in(at.signs[k]);
        row.differs[k] |= at.signs[k] != 0;
      }
    }
    sorted &= one_direction(seen);
  }
  const auto share = [&](std::size_t count) {
    return static_cast<double>(count) / static_cast<double>(size);
  };
  const auto all = static_cast<double>(keys.rows);
  const KeyLayout layout = layout_of(keys, ranges, nulls_equal);
  // The last sampled row was compared with nothing.
  const double repeats =
      share(std::ranges::count_if(rows, [](const SampledRow& row) { return !row.differs[1]; }) - 1);
  return {.distinct = std::min(estimate_distinct(context, hashes, static_cast<double>(size) / all),
                               all * (1 - repeats)),
          .null_share = share(std::ranges::count(rows, true, &SampledRow::has_null)),
          .repeat_share = repeats,
          .span = layout.span,
          .hashed = layout.form == KeyLayout::Form::hashed,
          .sorted = sorted};
}

KeyLayout measure_layout(const Context& context, const KeyColumns& keys, bool nulls_equal) {
  std::vector<Range> ranges;
  for (const DeviceColumn& column : keys.columns) ranges.push_back(measure(context, column));
  return layout_of(keys, ranges, nulls_equal);
}

std::optional<Runs> find_runs(const Context& context, const KeyColumns& keys) {
  Runs runs{make_filled<std::uint8_t>(context.working, keys.rows, 0), {}};
  runtime::fill(runs.starts.data(), 1, std::min<std::size_t>(keys.rows, 1));
  for (const DeviceColumn& column : keys.columns) {
    runs.seen.push_back(static_cast<std::uint8_t>(observe(context, column.view, runs.starts).seen));
    if (!one_direction(runs.seen.back())) return std::nullopt;
  }
  return runs;
}

}  // namespace rabbet::gpu
